import json
import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

import observer

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Run a script in an empty folder, and return its variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        return runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    return run


def test_a_prompt_steers_the_audience(example, tmp_path):
    free, steered = example("own_clip.py")["shares"]
    assert steered > free + 0.05 and (tmp_path / "steered/report.html").exists()


def test_from_exports_to_a_comparison_a_fit_and_a_sweep(example, tmp_path):
    example("recordings.py", "light")
    assert json.loads((tmp_path / "comparison/metrics.json").read_text())["measures"]["audience_bits"]["humans"] > 1
    bits = pd.read_csv(tmp_path / "sweep/sweep.csv").groupby("policy.weights.movers")["prediction.bits_over_centre"]
    assert bits.size().tolist() == [2, 2] and bits.max()[2] > bits.max()[0]  # the people follow a moving ball


def test_own_cue_and_policy(example, viewer):
    made = example("own_parts.py", "light")
    assert made["scores"]["own policy"].generation["audience_bits"] > 0
    # The people follow a red ball, which a viewer with only a centre bias finds through this cue alone.
    blind = viewer({"centre": 0.5})
    cued = blind.changed({"policy.cues.red": made["Redness"](), "policy.weights.red": 5})
    without, with_cue = (observer.evaluate("study", split="dev", model=model).scores for model in (blind, cued))
    assert with_cue.prediction["bits_over_centre"] > without.prediction["bits_over_centre"] + 0.5
    assert with_cue.generation["audience_bits"] > without.generation["audience_bits"] + 0.5


def test_the_shell_takes_the_same_cue_and_policy(example, cli, clip, tmp_path):
    keys = ("watch", clip, "perception=light", "viewers=2", "report=false")
    assert cli(*keys, "+policy.cues.red._target_=own_parts.Redness", "+policy.weights.red=10", "out=cue")[0] == 0
    assert pd.read_csv(tmp_path / "cue/fixations.csv").cue_red.max() > 1
    assert cli(*keys, "policy=own", "policy._target_=own_parts.NearestThing", "out=policy")[0] == 0
    assert not pd.read_csv(tmp_path / "policy/fixations.csv").filter(like="cue_").size


def test_an_agent_learns_to_look_where_people_do(example):
    made = example("train_agent.py", "light", "2048")
    assert made["after"]["generation"]["audience_bits"] > made["before"]["generation"]["audience_bits"] + 0.2


def test_a_recurrent_policy_learns_what_the_readable_one_leaves(example):
    scores = example("recurrent_policy.py", "light")["scores"]
    assert (
        scores["recurrent"].prediction["bits_over_uniform"] > scores["readable"].prediction["bits_over_uniform"] + 0.1
    )


def test_the_motor_model_alone(example):
    made = example("motor_alone.py")
    assert 250 < made["durations_ms"].mean() < 350 and len(set(made["made"]["row"])) == 32
    assert len([line for line in (EXAMPLES / "motor_alone.py").read_text().splitlines() if line]) <= 10

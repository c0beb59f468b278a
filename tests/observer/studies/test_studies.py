import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

import observer
from observer.commands.study import study
from observer.evaluation.corpus import read_corpus
from observer.evaluation.protocol.paired import rerun
from observer.evaluation.protocol.splits import LeakError
from observer.perception.networks import Proposals
from observer.perception.video.stimulus import Stimulus
from observer.studies import experiment


class Corner:
    """A policy that gives no density."""

    def reset(self, viewers, motor):
        pass

    def act(self, percept, eye):
        return np.column_stack([1 + 2 * (eye.step % 2), np.ones(len(eye.rows))])


def gain(findings, comparison, model, outcome="prediction_bits"):
    return findings.comparisons[comparison].outcomes.set_index(["model", "outcome"]).mean_gain[model, outcome]


def test_the_motor_study_finds_the_motor_model_that_made_the_gaze(corpus, viewer, tmp_path, open_page):
    # Short saccades that keep to the horizontal, which no viewer without a motor prior can make.
    prior = {"amplitude": [0, 0, 0, -1, -3, -5, -7, -9], "terms": {"horizontal": {"constant": 2}}}
    planted = viewer(motor={"prior": prior})
    gaze = observer.watch(corpus, viewers=24, seed=99, model=planted).fixations.iloc[:, :6]
    people = replace(read_corpus(corpus), fixations=gaze)
    found = study("motor", people, quick=True, model=planted, out=tmp_path / "out").findings
    assert gain(found, "regime", "coupled") > 0.3
    assert gain(found, "regime", "coupled", "amplitude_error") > 0
    bits = found.tables["scores"].set_index("model").prediction_bits
    worth = {regime: bits[regime] - bits[f"{regime}, no history"] for regime in ("coupled", "independent")}
    assert gain(found, "coupled", "history") == pytest.approx(worth["coupled"])
    assert gain(found, "masking", "history") == pytest.approx(worth["coupled"] - worth["independent"])
    assert set(found.tables["scores"].stimulus) == {"c4"}
    assert set(found.comparisons["regime"].outcomes.verdict) == {"unresolved"}  # one scene group
    assert rerun(tmp_path / "out" / "comparisons", "masking").decisions.equals(found.comparisons["masking"].decisions)
    text = open_page(tmp_path / "out" / "report.html").inner_text("body")
    assert all(words in text for words in ("rehearsal", "unknown bias", "clinical", "Cawley"))


def test_the_gate_study_measures_routes_admission_and_memory(corpus, viewer, tmp_path):
    found = study("gate", corpus, quick=True, model=viewer(), out=tmp_path / "out").findings
    routes = found.tables["routes"].set_index("route")
    assert list(routes.fixations) == [4, 4, 4]
    assert routes.loc["full", ["saliency_correlation", "region_overlap"]].tolist() == pytest.approx([1, 1])
    assert routes.detections["full"] == 8  # two discs at each fixation
    assert routes.saliency_correlation["gated"] < 1
    shallow = found.tables["admission"].query("steepness == 0.25")
    assert shallow.recognised.iloc[0] > shallow.recognised.iloc[-1]
    assert (shallow.recognised <= shallow.detected).all()
    lost = found.tables["turnover"].set_index("steepness").share_lost
    assert lost[0.25] > lost[1]
    assert list(found.comparisons["memory"].decisions.model) == ["over none", "over random_boxes"]
    assert "not credited" in found.summary()
    assert "the plan needs 5 scene groups to score, and has 1" in found.summary()
    assert (tmp_path / "out" / "figures" / "admission.svg").exists()


def nothing_there(rgb, prompts):
    return Proposals(np.float32([[0.1, 0.9, 0.1, 0.1]]), np.full((1, len(prompts)), 0.5, np.float32))


def test_substitutes_that_miss_the_discs_lose_to_the_map_that_finds_them(corpus, viewer):
    keys = {"vlm": nothing_there, "vlm_every_ms": 1500}
    found = study("substitution", corpus, quick=True, model=viewer({"semantics": 1, "centre": 0.5}), **keys).findings
    assert gain(found, "worth", "prompted VLM") > 0.2
    assert gain(found, "substitutes", "wrong frame") < -0.05
    bits = found.tables["scores"].set_index("model").prediction_bits
    alike = bits["other VLM"] - bits["prompted VLM, at the other's rate"]
    assert gain(found, "substitutes", "other VLM") == pytest.approx(alike)
    assert alike < -0.1
    assert not found.tables["weights"].interest.any()


def test_a_heat_map_network_stands_in_unless_it_saw_the_test_clip(corpus, viewer, tmp_path, monkeypatch):
    from transformers import ViTConfig, ViTModel

    config = ViTConfig(hidden_size=8, num_hidden_layers=2, num_attention_heads=1, intermediate_size=8, image_size=64)
    ViTModel(config).save_pretrained(tmp_path / "encoder")
    people = read_corpus(corpus)
    leaky = replace(people, stimuli=people.stimuli.assign(split=people.stimuli.split.to_numpy()[::-1]))
    for name, gaze in {"sound": people, "leaky": leaky}.items():
        observer.heatmap(gaze, encoder=str(tmp_path / "encoder"), epochs=1, out=tmp_path / name)
    keys = dict(quick=True, objective="generation", matching_rounds=0, every_ms=1500, model=viewer())
    monkeypatch.chdir(tmp_path)
    bits = study("substitution", corpus, heatmap="sound", out="out", **keys).findings.tables["scores"].prediction_bits
    assert json.loads((tmp_path / "out" / "run.json").read_text())["config"]["heatmap"] == "sound"
    assert bits.nunique() == 5  # no map, the VLM's, the wrong frame's, the network's, and the semantics cue
    with pytest.raises(LeakError, match="heat-map network's weights were trained on 'c4'"):
        study("substitution", corpus, heatmap=tmp_path / "leaky", **keys)


def test_the_protocol_study_takes_an_entry_and_shows_each_failure_beside_the_right_analysis(corpus, viewer, tmp_path):
    found = study("protocol", corpus, quick=True, model=viewer(), entry=Corner(), out=tmp_path / "out").findings
    assert gain(found, "entries", "entry", "audience_bits") < -0.5
    assert np.isnan(gain(found, "entries", "entry"))
    assert gain(found, "entries", "blind to content") < -0.2
    analyses = found.tables["analyses"].groupby("failure").analysis.agg(set)
    assert list(analyses) == [{"wrong", "right"}] * 6
    with pytest.raises(ValueError, match="if you trust it, give entry again"):
        study(tmp_path / "out")


@pytest.fixture(scope="module")
def first(corpus, tmp_path_factory):
    """A run whose viewer has only shipped parts."""
    out = tmp_path_factory.mktemp("first") / "out"
    study("gate", corpus, quick=True, seed=3, perception="light", objective="generation", matching_rounds=0, out=out)
    return out


def test_a_study_runs_again_from_its_run_file(first, cli, tmp_path):
    code, said, _ = cli("study", first / "run.json", "out=again")
    assert code == 0
    assert "differ" not in said
    for name in ("scores.csv", "routes.csv", "plan.yaml", "run.json"):
        assert (tmp_path / "again" / name).read_text() == (first / name).read_text()


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("policy.cues.centre", {"_target_": "os.mkdir", "path": "made"}, "names the code os.mkdir"),
        ("maps.mine", {"_target_": "os.mkdir", "path": "made"}, "names the code os.mkdir"),
        ("policy._target_", "observer.results.folder.write_json", "names the code observer.results.folder"),
        ("entry", "os.mkdir", "names the code os.mkdir"),
        ("maps", [3], "maps"),
    ],
)
def test_a_run_file_never_chooses_code(first, cli, tmp_path, path, value, message):
    record = json.loads((first / "run.json").read_text())
    node, (*branches, last) = record["config"], path.split(".")
    for branch in branches:
        node = node[branch]
    node[last] = value
    (tmp_path / "run.json").write_text(json.dumps(record))
    code, _, error = cli("study", "run.json")
    assert code == 1
    assert message in error
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


def test_an_edited_plan_shows_and_an_interrupted_study_resumes(first, corpus, tmp_path, monkeypatch, empty_cache):
    plan = yaml.safe_load((first / "plan.yaml").read_text())
    plan["comparisons"]["memory"]["outcomes"][0]["margin"] = 0
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(plan))
    keys = dict(quick=True, seed=3, perception="light", objective="generation", matching_rounds=0)
    fits, fit_model = [], experiment.fit_model

    def counted(*arguments):
        fits.append(1)
        if len(fits) == 4:
            raise KeyboardInterrupt
        return fit_model(*arguments)

    monkeypatch.setattr(experiment, "fit_model", counted)
    with pytest.raises(KeyboardInterrupt):
        study("gate", corpus, plan=tmp_path / "plan.yaml", **keys)
    result = study("gate", corpus, plan=tmp_path / "plan.yaml", **keys)
    assert len(fits) == 6 + 1  # the start, three gates and two memories, and the one that was cut short
    assert result.summary().count("The plan was changed after it was frozen") == 1
    earlier = pd.read_csv(first / "scores.csv")
    assert result.findings.tables["scores"].audience_bits.tolist() == pytest.approx(earlier.audience_bits.tolist())
    assert not list((empty_cache / "journals").iterdir())


def test_a_corpus_without_a_test_split_is_cross_validated(corpus, viewer, tmp_path):
    shutil.copytree(corpus, tmp_path / "c")
    read_corpus(corpus).stimuli.drop(columns="split").to_csv(tmp_path / "c" / "stimuli.csv", index=False)
    keys = dict(quick=True, objective="generation", matching_rounds=0)
    found = study("substitution", tmp_path / "c", model=viewer(), **keys).findings
    scores = found.tables["scores"].query("model == 'no map'")
    assert sorted(scores.stimulus) == ["c0", "c1", "c2", "c3", "c4"]
    assert set(scores.fold) == {0, 1, 2}


def test_weights_are_not_scored_on_clips_that_trained_them(corpus, viewer):
    model = viewer().changed({"trained_on": [Stimulus(corpus / "c4.mkv").sha256]})
    with pytest.raises(LeakError, match="trained on 'c4'"):
        study("motor", corpus, model=model)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["moter"], "must be one of phenomena, protocol, motor"),
        (["motor"], "needs people's gaze"),
        (["CORPUS"], "run.json"),
        (["motor", "CORPUS", "image_fixations=5"], "no key 'image_fixations'"),
        (["gate", "CORPUS", "objective=all"], "objective must be one of"),
        (["substitution", "CORPUS", "perception=light"], "needs a vision-language model"),
        (["protocol", "CORPUS", "perception=light", "entry=builtins.object"], "not a policy"),
        (["motor", "CORPUS", "plan=PLAN"], "comparisons must hold regime"),
        (["FIRST", "viewers=4"], "viewers cannot be changed"),
        (["FIRST", "gate.steepness=3"], "gate.steepness cannot be changed"),
    ],
)
def test_bad_input_gets_one_line(cli, corpus, first, tmp_path, arguments, message):
    paths = {"CORPUS": corpus, "FIRST": first, "plan=PLAN": f"plan={first / 'plan.yaml'}"}
    code, _, error = cli("study", *(paths.get(argument, argument) for argument in arguments))
    assert (code, error.count("\n")) == (1, 1)
    assert message in error
    assert not list(tmp_path.iterdir())

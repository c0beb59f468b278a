import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus
from observer.evaluation.levy.steps import fixation_steps, sample_steps

nan = np.nan
FLAT = pd.DataFrame({"stimulus": ["a"], "width_px": 800, "height_px": 600, "px_per_deg": 10.0, "px_per_deg_y": 20.0})


def test_no_step_spans_a_loss_a_gap_or_a_trials_end():
    table = {
        "viewer": ["v1"] * 8 + ["v2"] * 2,
        "time_ms": [0, 10, 20, 30, 40, 50, 70, 80, 90, 100],
        "x_px": [0, 30, 30, nan, 500, 500, 900, 910, 0, 20],
        "y_px": [0, 80, 100, nan, 0, 0, 0, 0, 0, 0],
    }
    steps = sample_steps(Corpus(FLAT, samples=pd.DataFrame(table).assign(stimulus="a")))
    assert steps.step_deg.tolist() == pytest.approx([5, 1, nan, nan, 0, nan, 1, 2], nan_ok=True)
    assert steps.turn_deg.dropna().tolist() == pytest.approx([36.8699])


def test_fixations_far_apart_in_time_or_after_a_blink_give_no_step():
    table = {"onset_ms": [0, 300, 1000, 1300, 1600], "x_px": [0, 10, 30, 60, 100], "after_gap": np.arange(5) == 3}
    corpus = Corpus(FLAT, pd.DataFrame(table).assign(stimulus="a", viewer="v", duration_ms=250, y_px=0))
    assert fixation_steps(corpus).step_deg.tolist() == pytest.approx([1, nan, nan, 4], nan_ok=True)
    assert fixation_steps(corpus, 500).step_deg.count() == 3


def test_a_panorama_wraps():
    stimuli = pd.DataFrame({"stimulus": ["a"], "width_px": 3600, "height_px": 1800, "px_per_deg": 10.0})
    table = {"onset_ms": [0, 300, 600, 900], "x_px": [3590, 10, 10, 1810], "y_px": [900, 900, 100, 100]}
    steps = fixation_steps(Corpus(stimuli, pd.DataFrame(table).assign(stimulus="a", viewer="v", duration_ms=250)))
    assert steps.step_deg.tolist() == pytest.approx([2, 80, 20])
    assert steps.turn_deg.tolist()[1:] == pytest.approx([-90, 0], abs=1e-6)  # right, then up: a left turn

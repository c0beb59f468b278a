import numpy as np
import pytest
from multimatch_gaze import docomparison

from observer.evaluation.measures.classifier import Trials, tell_apart_auc
from observer.evaluation.measures.density import gaze_at
from observer.evaluation.measures.dispersion import audience_dispersion_deg, viewer_dispersion_deg
from observer.evaluation.measures.multimatch import multimatch
from observer.evaluation.measures.recurrence import recurrence
from observer.evaluation.measures.scanmatch import scanmatch
from observer.evaluation.scanpaths import Scanpaths


def path(xy, duration_ms=100):
    """On a picture of 12° × 8°, where a ScanMatch cell is one degree."""
    n = len(xy)
    return Scanpaths.from_arrays([0] * n, np.arange(n) * 1000, np.ones(n) * duration_ms, xy, (12, 8), 1e5)


def whole(paths):
    return np.array([[0, len(paths)]])


@pytest.mark.parametrize("seed", range(12))
def test_multimatch_matches_multimatch_gaze(seed):
    rng = np.random.default_rng(seed)
    a, b = (path(rng.random((n, 2)) * [12, 8], rng.uniform(60, 900, n)) for n in rng.integers(3, 35, 2))
    theirs = [np.rec.fromarrays([*p.xy_deg.T, p.duration_ms], names="start_x,start_y,duration") for p in (a, b)]
    assert multimatch(a, b, whole(a), whole(b))[0] == pytest.approx(docomparison(*theirs, screensize=[12, 8]))


def test_multimatch_needs_three_fixations():
    a = path([(1, 1), (5, 2), (3, 7)])
    same, short = multimatch(a, a, np.array([[0, 3], [0, 2]]), np.array([[0, 3], [0, 3]]))
    assert same.tolist() == [1] * 5
    assert np.isnan(short).all()


@pytest.mark.parametrize(
    ("other", "duration_ms", "expected"),
    [
        ([(0.5, 0.5), (9.5, 0.5)], 100, 1),
        ([(1.5, 0.5), (9.5, 0.5)], 100, (2.5 + 3.5) / 7),
        ([(9.5, 0.5), (0.5, 0.5)], 100, 0.5),
        ([(0.5, 0.5), (9.5, 0.5)], 200, 0.5),
        ([(5.5, 7.5)], 100, 0),
    ],
)
def test_scanmatch_worked_values(other, duration_ms, expected):
    a, b = path([(0.5, 0.5), (9.5, 0.5)]), path(other, duration_ms)
    assert scanmatch(a, b, whole(a), whole(b))[0] == pytest.approx(expected)


def test_recurrence_worked_values():
    a, b, c = (1, 1), (5, 5), (9, 1)
    # ABAB recurs at (1, 3) and (2, 4), a diagonal; ABCAA at (1, 4) and (1, 5), a row, and (4, 5).
    paths = path([a, b, a, b, a, b, c, a, a])
    found = recurrence(paths, np.array([[0, 4], [4, 9], [4, 7], [0, 1]]))
    nan = np.nan
    np.testing.assert_allclose(
        found, [[100 / 3, 100, 0, 200 / 3], [30, 0, 100 / 3, 200 / 3], [0, nan, nan, nan], [nan] * 4]
    )
    assert recurrence(path([a, a, a]), np.array([[0, 3]]))[0] == pytest.approx([100, 200 / 3, 200 / 3, 200 / 3])


def test_dispersion_worked_values():
    paths = Scanpaths.from_arrays([0, 0, 1], [0, 200, 0], [100] * 3, [(0, 0), (6, 8), (2, 0)], (12, 9), 400)
    np.testing.assert_allclose(viewer_dispersion_deg(paths), [5, np.nan])
    np.testing.assert_allclose(
        audience_dispersion_deg(gaze_at(paths, np.array([50.0, 150, 250]))), [2**0.5, np.nan, np.nan]
    )


def classified(shift, scale, seed):
    """Sixteen viewers a side, each with habits that show in all ten clips."""
    rng = np.random.default_rng(seed)
    label, habits = np.arange(32) < 16, rng.normal(size=(32, 6))
    habits[label] = habits[label] * scale + shift
    clips = [Trials(habits + rng.normal(0, 0.2, habits.shape), label, np.arange(32)) for _ in range(10)]
    return tell_apart_auc(clips).mean()


def test_the_classifier_finds_differences_but_does_not_learn_individuals():
    assert np.mean([classified(0, 1, seed) for seed in range(40)]) == pytest.approx(0.5, abs=0.05)
    assert classified(2, 1, 0) > 0.95
    assert classified(0, 0.2, 0) > 0.85

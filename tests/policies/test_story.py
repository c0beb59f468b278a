import numpy as np
import pytest

from observer.motor.draws import Viewers
from observer.motor.state import EyeState
from observer.perception.percept import THING, Percept
from observer.policies.story import FEATURES, Story

CASTS = [[3], [3], [3, 4], [4], [3, 4], []]


def told(story, casts, rows=(0,), step_ms=2000.0):
    """(steps, viewers, features) for viewers who all see these tracks, and one thing that has no name."""
    rows, states = np.array(rows), []
    for step, tracks in enumerate(casts):
        things = np.zeros((len(rows), 3), THING)
        things["track"], things["label"], things["recognised"] = 99 + step, -1, 1
        things["track"][:, : len(tracks)], things["label"][:, : len(tracks)] = tracks, 0
        percept = Percept(things, {}, 0 * rows - 1, {}, np.array([20.0, 10]), (1, 1), ("a face",))
        now, places = np.full(len(rows), step * step_ms), np.zeros((len(rows), 2))
        made = story(percept, EyeState(rows, 0 * rows + step, now, places, places, 0 * now, now, percept.size_deg))
        states.append(np.column_stack([made[name] for name in FEATURES]))
    return np.array(states)


def started(viewers=1, shuffled=False):
    story = Story(shuffled)
    story.reset(Viewers.of(viewers))
    return story


def test_the_features_follow_the_cast():
    since_cut, present, new, changed = told(started(), CASTS)[:, 0].T
    kept = np.exp(-1)
    assert since_cut[:2] == pytest.approx([-1, np.log(3) - 1])
    assert np.expm1(present[:3] + 1) == pytest.approx([1, 1, 2 - kept])
    assert np.expm1(new[:5] + 1) == pytest.approx([1, kept, 1 + kept**2, kept + kept**3, kept**2 + kept**4])
    assert changed[:4] / 3 == pytest.approx([0, 0, (1 - kept) / 2, (1 - kept**2) / 2])


def test_a_viewer_who_starts_again_has_forgotten():
    story = started()
    assert np.array_equal(told(story, CASTS), told(story, CASTS))


def test_the_control_holds_earlier_states_in_another_order():
    true, shuffled = told(started(), CASTS)[:, 0], told(started(400, True), CASTS, range(400))
    source = np.abs(shuffled[:, :, None] - true).sum(-1)
    assert source.min(-1).max() < 1e-5
    assert np.bincount(source[5].argmin(-1), minlength=6) / 400 == pytest.approx([0.2] * 5 + [0], abs=0.06)
    assert np.array_equal(told(started(400, True), CASTS, [7])[:, 0], shuffled[:, 7])

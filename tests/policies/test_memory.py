from typing import get_args

import numpy as np
import pytest

from observer.config.models import load_model
from observer.motor.draws import Viewers
from observer.motor.state import EyeState
from observer.perception.percept import THING, Percept
from observer.policies.memory import FOVEATED_WORTH, LEAST_WORTH, Control, Memory, memory_settings

SIZE_DEG, GRID = np.array([32.0, 18.0]), (36, 64)


def moment(seen, time_ms, gaze=(16, 1), rows=(0,), since_cut_ms=1e9, foveated=-1):
    """`seen` is (track, x, interest) rows. An interest of None is a thing detected but not recognised."""
    rows = np.array(rows)
    things = np.zeros((len(rows), 12), THING)
    things["track"] = -1
    for slot, (track, x, interest) in enumerate(seen):
        thing = things[:, slot]
        thing["track"], thing["box_deg"], thing["recognised"] = track, (x, 9.25, 2, 3), interest is not None
        thing["interest"] = interest or 0
    ones = np.ones(len(rows))
    gaze_deg = np.outer(ones, gaze)
    eye = EyeState(rows, 0 * rows, time_ms * ones, gaze_deg, 0 * gaze_deg, ones, since_cut_ms * ones, SIZE_DEG)
    return Percept(things, {}, np.full(len(rows), foveated), {}, SIZE_DEG, GRID), eye


def memory_of(*seen, viewers=1, **settings):
    memory = Memory(**settings)
    memory.reset(Viewers.of(viewers))
    memory.recall(*moment(seen, 0, rows=range(viewers)))
    return memory


def recalled_x(memory, *args, **keys):
    boxes, masses = memory.recall(*moment(*args, **keys))
    return sorted(boxes[0, masses[0] > 0, 0].tolist())


FIVE = [(1, 3, 0.5), (2, 8, 4), (3, 15, 0.1), (4, 22, 2), (5, 28, 1)]


@pytest.mark.parametrize(
    ("kind", "expected"), [("selective", [8, 22]), ("everything", [3, 8, 15, 22, 28]), ("most_recent", [15])]
)
def test_what_each_kind_holds(kind, expected):
    assert recalled_x(memory_of(*FIVE, kind=kind, capacity=2), [], 300) == expected


def test_the_map_peaks_where_the_lost_thing_was_and_is_flat_while_it_is_seen():
    memory = memory_of((7, 5.25, 1))
    assert not memory(*moment([(7, 5.25, 1)], 300), None).any()
    drawn = memory(*moment([], 600), None)[0]
    assert np.unravel_index(drawn.argmax(), GRID) == (18, 10)
    assert np.expm1(drawn).mean() == pytest.approx((1 + LEAST_WORTH) * np.exp(-300 / 4000), rel=0.01)


def test_no_memory_draws_nothing():
    memory = Memory("none")
    memory.reset(Viewers.of(1))
    assert not any(memory(*moment(seen, 0), None).any() for seen in (FIVE, []))


def test_only_recognised_things_enter():
    assert recalled_x(memory_of((1, 5, None), (2, 9, 1)), [], 300) == [9]


def test_a_detected_thing_keeps_its_place_fresh_but_goes_stale():
    memory = memory_of((1, 5, 1), decay_ms=1000)
    memory.recall(*moment([(1, 7, None)], 500))
    boxes, masses = memory.recall(*moment([], 1000))
    assert boxes[0, 0, 0] == 7 and masses[0, 0] == pytest.approx((1 + LEAST_WORTH) / np.e)


def test_a_stale_thing_gives_way_to_a_lesser_fresh_one():
    for time_ms, expected in ((1000, [5]), (2000, [20])):  # a worth 4 times greater lasts ln 4 = 1.39 decays
        memory = memory_of((1, 5, 4 - LEAST_WORTH), capacity=1, decay_ms=1000)
        memory.recall(*moment([(2, 20, 1 - LEAST_WORTH)], time_ms))
        assert recalled_x(memory, [], time_ms + 1) == expected


def test_a_foveated_thing_is_worth_more():
    memory = memory_of()
    memory.recall(*moment([(1, 5, 0)], 0, foveated=0))
    assert memory.recall(*moment([], 0))[1][0, 0] == pytest.approx(LEAST_WORTH + FOVEATED_WORTH)


def test_a_cut_or_a_look_that_finds_nothing_erases():
    assert recalled_x(memory_of(*FIVE[:2]), [], 500, since_cut_ms=200) == []
    memory = memory_of(*FIVE[:2])
    assert recalled_x(memory, [], 300, gaze=(8.5, 9)) == recalled_x(memory, [], 600) == [3]


def test_random_choice_ignores_worth():
    boxes, masses = memory_of(*FIVE, kind="random", capacity=2, viewers=1000).recall(*moment([], 1, rows=range(1000)))
    assert masses.shape == (1000, 2) and masses.all()
    assert np.unique(boxes[..., 0], return_counts=True)[1] == pytest.approx([400] * 5, abs=50)


def test_random_boxes_match_in_area_and_mass_and_stay_put():
    real, fake = (memory_of(*FIVE, kind=kind, viewers=500) for kind in ("selective", "random_boxes"))
    (boxes, masses), (moved, same) = (each.recall(*moment([], 1, rows=range(500))) for each in (real, fake))
    assert (masses == same).all() and (boxes[..., 2:] == moved[..., 2:]).all()
    assert moved[..., :2].mean((0, 1)) == pytest.approx([16, 9], abs=0.6)
    assert moved[..., :2].std((0, 1)) == pytest.approx(np.array([30, 15]) / 12**0.5, rel=0.05)
    assert (fake.recall(*moment([], 2, rows=range(500)))[0] == moved).all()


@pytest.mark.parametrize("kind", get_args(Control))
def test_a_viewer_remembers_the_same_alone_and_in_a_crowd(kind):
    rng, alone, crowd = np.random.default_rng(0), Memory(kind), Memory(kind)
    alone.reset(Viewers.of(np.array([2])))
    crowd.reset(Viewers.of(4))
    for step in range(40):
        seen = [(track, 3 * track + 1, rng.random()) for track in rng.permutation(10)[: rng.integers(6)]]
        own, shared = alone(*moment(seen, 300 * step), None), crowd(*moment(seen, 300 * step, rows=[0, 2]), None)
        assert (own == np.broadcast_to(shared, (2, *GRID))[1]).all()


@pytest.mark.parametrize("settings", [{"kind": "all"}, {"capacity": 0}, {"capacity": 2.5}, {"decay_ms": -1}])
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Memory(**settings)


def test_settings_add_it_to_a_model():
    policy = load_model(perception="light").changed(memory_settings("random", 0.5, capacity=3)).policy()
    assert (policy.cues["memory"].kind, policy.cues["memory"].capacity, policy.weights["memory"]) == ("random", 3, 0.5)

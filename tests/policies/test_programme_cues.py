"""The cues that aim at one place: reading, onsets and movers."""

from dataclasses import replace

import numpy as np
import pytest

from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.state import EyeState
from observer.perception.percept import THING, Percept
from observer.perception.things.regions import APPEARED, ENTERED
from observer.policies.movers import Movers, Onsets
from observer.policies.reading import Reading
from observer.policies.weighted import WeightedPolicy

SIZE_DEG = np.array([32.0, 18.0])


def seen(step, gaze_deg, *facts):
    things = np.zeros((1, 3), THING)
    things["track"] = -1
    for thing, own in zip(things[0], facts, strict=False):
        for name, value in own.items():
            thing[name] = value
    now_ms = np.array([250.0 * step])
    eye = EyeState(np.zeros(1, int), np.array([step]), now_ms, np.array([gaze_deg], float), *np.zeros((1, 1, 2)),
                   now_ms, now_ms, SIZE_DEG)  # fmt: skip
    return Percept(things, {}, np.array([-1]), {}, SIZE_DEG, (18, 32), shown_ms=now_ms), eye, None


def likeliest(programmes):
    best = programmes[0, programmes["odds"][0].argmax()]
    return best["place_deg"].round(2).tolist() if best["odds"] else None


def line(track, y_deg, **facts):
    """24 letters of half a degree, from x = 10 to 22."""
    return {"track": track, "box_deg": (16, y_deg, 12, 1), "letter_deg": 0.5, "entry": APPEARED} | facts


def test_two_lines_are_read_once_from_left_to_right_and_again_when_they_change():
    (reading := Reading()).reset(Viewers.of(1))
    path = [[16, 5]]
    while target := likeliest(reading(*seen(len(path) - 1, path[-1], line(2, 16.5), line(1, 15)))["captions"]):
        path.append(target)
    # Five letters in, then eight at a time, and a return sweep.
    assert path[1:] == [[x, y] for y in (15, 16.5) for x in (12.5, 16.5, 20.5)]
    assert likeliest(reading(*seen(8, (16, 5), line(2, 16.5), line(1, 15)))["captions"]) is None
    assert likeliest(reading(*seen(9, (16, 5), line(2, 16.5), line(3, 15)))["captions"]) == [12.5, 15]


def test_text_that_scrolls_or_belongs_to_the_scene_is_no_caption():
    for term, facts in {"scrolling": line(1, 15, velocity_deg_s=(-4, 0)), "starting": line(1, 3, entry=0)}.items():
        (reading := Reading()).reset(Viewers.of(1))
        made = reading(*seen(0, (16, 9), facts))
        assert likeliest(made["captions"]) is None and likeliest(made[term])


def test_an_onset_has_one_chance_and_takes_63_percent_of_saccades():
    policy = WeightedPolicy({"onsets": Onsets()}, {"onsets": 1.7})
    policy.reset(Viewers.of(1), Motor())
    new = {"track": 1, "box_deg": (26, 9, 2, 2), "surprise": 1, "entry": APPEARED}

    def share(step, age_ms):
        return policy.aim(*seen(step, (10, 9), new | {"age_ms": age_ms})[:2]).probabilities()[0, 6:12, 23:29].sum()

    assert share(0, 0) == pytest.approx(0.63, abs=0.03) and share(1, 250) < 0.05


def test_a_thing_that_moves_in_has_a_strength_of_its_own():
    (onsets := Onsets()).reset(Viewers.of(1))
    made = onsets(*seen(0, (10, 9), {"track": 1, "box_deg": (26, 9, 2, 2), "surprise": 1, "entry": ENTERED}))
    assert likeliest(made["appearing"]) is None and likeliest(made["entering"]) == [26, 9]


def test_a_saccade_to_a_mover_aims_where_it_will_land():
    mover = {"track": 1, "box_deg": (11, 9, 1, 1), "velocity_deg_s": (20, 0), "motion": 0.5}
    near, far = (Movers()(*seen(1, gaze_deg, mover)) for gaze_deg in ((10, 9), (20, 9)))
    assert likeliest(near["pursued"]) == likeliest(far["elsewhere"]) == [12.5, 9]
    assert likeliest(near["elsewhere"]) is None and near["pursued"]["odds"].sum() == 0.25


def test_a_catch_up_saccade_goes_to_the_thing_that_got_away():
    things = [{"track": track, "box_deg": (x, 9, 1, 1), "motion": 0.5} for track, x in ((1, 11), (2, 15))]
    percept, eye, _ = seen(1, (10, 9), *things)
    made = Movers()(percept, replace(eye, lost=np.array([2.0])), None)["pursued"]
    assert likeliest(made) == [15, 9] and made["odds"].max() > 100

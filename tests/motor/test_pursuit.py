import numpy as np
import pytest

from observer.motor.crisp import Crisp
from observer.motor.draws import Viewers
from observer.motor.eyes import Eyes, Motor, Timing
from observer.motor.pursuit import TARGET, Flow

TICKS = 12


def foveation(targets, flow_deg_s=0.0, **parts):
    """The first foveation of eyes that start at (30, 20), on a clock too slow to end it."""
    motor = Motor(start_spread=0, clock=Crisp(timer_ms=10_000, labile_ms=10_000), **parts)
    eyes, rows = Eyes(motor, Viewers.of(200), np.array([60.0, 40]), 1000), np.arange(200)
    eyes.open(rows)
    eyes.foveate(rows, flow=Flow(np.full((TICKS, 1, 1, 2), [flow_deg_s, 0], np.float32), targets=targets))
    made = eyes.foveation(rows)
    return np.median(made["duration_ms"]), np.median(made["end_deg"], 0) - [30, 20]


def thing(x_deg, speed_deg_s=0.0, from_tick=0, **facts):
    """It stands at (x, 20) until a tick, and then moves downwards."""
    targets, moving_s = np.zeros((TICKS, 1), TARGET), np.maximum(np.arange(TICKS) - from_tick, 0)[:, None] / 10
    targets["claim"], targets["seen_deg"], targets["box_deg"] = 1, (0, np.inf), (x_deg, 20, 1, 1)
    targets["box_deg"][..., 1] += speed_deg_s * moving_s
    targets["velocity_deg_s"][..., 1] = speed_deg_s * (moving_s > 0)
    for name, value in facts.items():
        targets[name] = value
    return targets


def test_the_eye_follows_the_thing_and_not_the_flow_after_150_ms():
    _, moved_deg = foveation(thing(30, 5, from_tick=3), flow_deg_s=-8)
    assert moved_deg == pytest.approx([0, 5 * (1 - 0.3 - 0.15)], abs=0.02)


def test_an_eye_beside_a_mover_follows_it_and_one_far_away_does_not():
    assert foveation(thing(31.5, 4))[1] == pytest.approx([0, 4 * 0.85], abs=0.02)
    assert foveation(thing(36, 4))[1] == pytest.approx([0, 0])


def test_a_thing_that_the_gate_would_not_admit_is_not_pursued():
    assert foveation(thing(31.5, 4, seen_deg=(0, 1)))[1] == pytest.approx([0, 0])


def test_a_thing_that_gets_away_calls_for_a_saccade():
    assert foveation(thing(30, 3, from_tick=3, motion=1))[0] == 1000
    # The first tick that shows it is at 400 ms. The saccade starts 125 ms later, and is chosen 40 ms before that.
    assert foveation(thing(30, 20, from_tick=3, motion=1))[0] == pytest.approx(485)


@pytest.mark.parametrize(
    ("farthest_deg", "interrupted", "chosen_ms"), [(20, True, 585), (5, True, 1000), (20, False, 1000)]
)
def test_an_onset_that_is_seen_interrupts_the_clock(farthest_deg, interrupted, chosen_ms):
    targets = thing(40, seen_deg=(0, farthest_deg))
    targets["alarm"][5] = 1
    assert foveation(targets, timing=Timing(interrupted=interrupted))[0] == pytest.approx(chosen_ms)

import numpy as np
import pytest
from scipy.special import betainc

from observer.motor.crisp import LONGEST_WAIT_MS, Crisp
from observer.motor.draws import Viewers
from observer.motor.independent import Independent


def test_baseline_figures():
    durations_ms, cancelled = Crisp().fixations(100, viewers=1000)
    assert durations_ms.mean() == pytest.approx(284.6, abs=2)
    assert durations_ms.std() == pytest.approx(148.8, abs=3)
    assert np.median(durations_ms) == pytest.approx(254.5, abs=3)
    assert cancelled == pytest.approx(0.2299, abs=0.005)


@pytest.mark.parametrize(("timer_ms", "mean_ms"), [(100, 915), (150, 388), (200, 294.7), (300, 303.6), (400, 376)])
def test_the_mean_is_u_shaped_in_the_timer(timer_ms, mean_ms):
    durations_ms, cancelled = Crisp(timer_ms=timer_ms).fixations(100, viewers=600)
    assert durations_ms.mean() == pytest.approx(mean_ms, rel=0.015)
    assert cancelled == pytest.approx(betainc(11, 9, 20 / (20 + timer_ms / 11)), abs=0.006)


@pytest.mark.parametrize(("execution_ms", "mean_ms"), [(40, 154.8), (24, 170.8)])
def test_shorter_fixations_need_timer_and_stages_scaled_together(execution_ms, mean_ms):
    assert Crisp(150, 108, 24, execution_ms).fixations(100, viewers=600)[0].mean() == pytest.approx(mean_ms, abs=2)


def running(viewers=4000, **settings):
    return Crisp(**settings).start(Viewers.of(viewers)), np.arange(viewers)


@pytest.mark.parametrize(("tempo", "slowing", "cycle_ms"), [(1, 1.6, 376 + 40), (0.6, 1, 0.6 * (284.6 + 40))])
def test_pace(tempo, slowing, cycle_ms):
    clock, rows = running(1000)
    clock.set_pace(rows, tempo, slowing)
    choices_ms = [clock.wait_for_choice(rows) for _ in range(51)]
    assert np.diff(choices_ms, axis=0).mean() == pytest.approx(cycle_ms, rel=0.01)


def test_a_cancelled_programme_waits_for_the_timer():
    (clock, rows), (untouched, _) = running(timer_ms=2000), running(timer_ms=2000)
    clock.run_until(rows, np.full(len(rows), 10.0))
    clock.cancel(rows, np.full(len(rows), 0.3))
    delays_ms = clock.wait_for_choice(rows) - untouched.wait_for_choice(rows)
    assert (delays_ms > 1).mean() == pytest.approx(0.3, abs=0.025)
    assert delays_ms[delays_ms > 1].mean() == pytest.approx(2000, rel=0.04)


def test_a_cut_starts_a_programme_at_once():
    clock, rows = running(timer_ms=10_000)
    clock.wait_for_choice(rows)
    assert clock.wait_for_choice(rows, np.full(len(rows), 1000.0)).mean() == pytest.approx(1180, abs=4)


def test_a_timer_that_cancels_everything_still_lets_the_eye_move():
    clock, rows = running(3, timer_ms=5)
    assert clock.wait_for_choice(rows) == pytest.approx(LONGEST_WAIT_MS)


def test_independent_durations_are_lognormal_and_have_no_memory():
    clock, rows = Independent(300, 0.5).start(Viewers.of(20_000)), np.arange(20_000)
    first, second = (np.log(clock.wait_for_choice(rows) + clock.non_labile_ms(rows)) for _ in range(2))
    assert (first.mean(), first.std()) == pytest.approx((np.log(300), 0.5), abs=0.012)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.025

import numpy as np
import pytest

from observer.motor.alone import free_run
from observer.motor.crisp import Crisp
from observer.motor.draws import Viewers
from observer.motor.eyes import FOVEATION, Eyes, Motor, Timing
from observer.motor.kinematics import Kinematics, reflect
from observer.motor.pursuit import Flow, Pursuit
from observer.motor.returns import ReturnDelay, Trace
from observer.motor.trace import DRIFT_DEG, LABELS, trace

SIZE_DEG = np.array([60.0, 40.0])


def opened(viewers=3000, **parts):
    eyes, rows = Eyes(Motor(start_spread=0, **parts), Viewers.of(viewers), SIZE_DEG, 1e6), np.arange(viewers)
    eyes.open(rows)
    return eyes, rows


def look(eyes, rows, target_deg, **seen):
    seen = {name: np.full(len(rows), float(value)) for name, value in seen.items()}
    eyes.foveate(rows, eyes.pace_features(rows) | seen if seen else None)
    return eyes.saccade(rows, np.tile(np.array(target_deg, float), (len(rows), 1)))


def test_a_ten_degree_saccade_takes_50_ms_and_lands_with_scatter():
    eyes, rows = opened(kinematics=Kinematics(23, 2.7, scatter_share=0.05, least_scatter_deg=1e-6))
    ended = look(eyes, rows, (38, 26))
    landed = eyes.state(rows)
    assert (landed.time_ms - ended["duration_ms"]).mean() == pytest.approx(50, abs=0.2)
    assert landed.gaze_deg.mean(0) == pytest.approx([38, 26], abs=0.04)
    assert landed.gaze_deg.std(0) == pytest.approx([0.5, 0.5], abs=0.03)


def test_scatter_folds_back_onto_the_picture():
    assert reflect(np.array([[-1.0, 41.0], [61.5, 7.0]]), SIZE_DEG).tolist() == [[1, 39], [58.5, 7]]


def cycle_ms(timing, difficulty):
    eyes, rows = opened(500, timing=timing)
    onsets_ms = [look(eyes, rows, (30, 20), difficulty=difficulty)["onset_ms"] for _ in range(42)]
    return np.diff(onsets_ms[1:], axis=0).mean()


def test_difficulty_slows_the_timer_and_cancels_programmes():
    easy_ms = cycle_ms(Timing(slowing=np.log(1.6), cancelling=1), 0)
    assert easy_ms == pytest.approx(284.6 + 40, rel=0.015)
    assert cycle_ms(Timing(slowing=np.log(1.6)), 1) == pytest.approx(376 + 40, rel=0.015)  # a 400 ms timer
    assert cycle_ms(Timing(cancelling=1), 1) > easy_ms + 20


def test_duration_follows_the_incoming_saccade():
    def after(target_deg):
        eyes, rows = opened(timing=Timing(tempo={"amplitude": 0.3}))
        look(eyes, rows, target_deg)
        return look(eyes, rows, (30, 20))["duration_ms"].mean()

    assert after((45, 20)) > 1.5 * after((31, 20))


@pytest.mark.parametrize(("target_deg", "delay_ms"), [((45, 20), 0), ((35, 30), 15), ((15, 20), 30), ((30, 20), 80)])
def test_the_delay_before_turning_round_and_returning(target_deg, delay_ms):
    def second_duration_ms(delay):
        eyes, rows = opened(5, return_delay=delay, kinematics=Kinematics(scatter_share=0, least_scatter_deg=1e-6))
        look(eyes, rows, (35, 20))
        return look(eyes, rows, target_deg)["duration_ms"]

    added_ms = second_duration_ms(ReturnDelay(reversal_ms=30, return_ms=50)) - second_duration_ms(ReturnDelay())
    assert added_ms == pytest.approx(delay_ms, abs=0.01)


def test_a_trace_fades_and_skips_the_current_place():
    heights = Trace(width_deg=1, decay_ms=500).heights(np.array([[0, 500, 1000, np.inf]]))
    assert heights[0] == pytest.approx([0, np.exp(-1), np.exp(-2), 0])


@pytest.mark.parametrize(("speed_deg_s", "gain"), [(0.5, 0), (10, 0.98), (-60, 0.75)])
def test_pursuit_gain_falls_with_speed(speed_deg_s, gain):
    eyes, rows = opened(50, pursuit=Pursuit(1, 1), clock=Crisp(timer_ms=5000))
    eyes.foveate(rows, flow=Flow(np.float32([[[[speed_deg_s, 0]]]])))
    made = eyes.foveation(rows)
    assert made["end_deg"][:, 0] - 30 == pytest.approx(gain * speed_deg_s * made["duration_ms"] / 1000)
    assert made["mean_deg"] == pytest.approx((made["start_deg"] + made["end_deg"]) / 2)
    assert made["end_deg"][:, 1] == pytest.approx(20)


def test_alone_the_eyes_fill_the_time_and_stay_on_the_picture():
    made = free_run(Motor(), Viewers.of(20), 5000, (30, 17))
    end_ms, same = made["onset_ms"] + made["duration_ms"], np.diff(made["row"]) == 0
    amplitudes_deg = np.hypot(*(made["start_deg"][1:] - made["end_deg"][:-1]).T)
    assert (made["onset_ms"][1:] - end_ms[:-1])[same] == pytest.approx(23 + 2.7 * amplitudes_deg[same])
    assert (end_ms[np.append(~same, True)] > 4850).all() and end_ms.max() <= 5000 + 1e-9
    assert ((made["mean_deg"] >= 0) & (made["mean_deg"] <= (30, 17))).all()


def test_the_raw_trace():
    made = np.array(
        [(0, 0, 0, 4000, (5, 5), (5, 5), (5, 5)), (0, 1, 4050, 500, (17.5, 5), (15, 5), (20, 5))], FOVEATION
    )
    times_ms = np.arange(0, 4550, 2.0)
    gaze_deg, labels = trace(made, times_ms, Viewers.of(1), Kinematics(23, 2.7))
    assert LABELS[labels[[1000, 2001, 2024, 2100]]].tolist() == ["fixation", "saccade", "saccade", "pursuit"]
    speeds = np.hypot(*np.diff(gaze_deg, axis=0).T) * 500
    assert speeds.max() == pytest.approx(1.875 * 10 / 0.05, rel=0.03)  # the peak of a minimum-jerk profile
    assert gaze_deg[:2000].std(0) == pytest.approx([DRIFT_DEG] * 2, rel=0.25) and speeds[:1999].max() < 10
    assert gaze_deg[2150] == pytest.approx([17.5, 5], abs=0.2)
    assert trace(made, times_ms[::5], Viewers.of(1), Kinematics(23, 2.7))[0] == pytest.approx(gaze_deg[::5])


def test_gate_luck_lasts_a_period_and_is_uniform():
    viewers, rows, tracks = Viewers.of(5000), np.arange(5000), np.tile([3, 4], (5000, 1))
    now, soon, later = (viewers.lasting("gate", rows, tracks, np.full(5000, period)) for period in (2.0, 2.25, 3.0))
    assert (now == soon).mean() == pytest.approx(0.75, abs=0.02) and not (now == later).any()
    assert np.quantile(now, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.02)
    assert abs(np.corrcoef(now.T)[0, 1]) < 0.05


def log_tempos(timing, target_deg):
    """Of the first foveation, and of the one after a saccade to the target."""
    eyes, rows = opened(20_000, timing=timing)
    tempos = []
    for _ in range(2):
        look(eyes, rows, target_deg)
        tempos.append(np.log(eyes.clock.state["labile_ms"] / 180))
    return tempos


def test_only_the_first_foveation_is_stretched_by_the_opening():
    first, second = log_tempos(Timing(opening=0.35), (35, 20))
    assert first == pytest.approx(0.35) and second == pytest.approx(0)


def test_skewed_noise_has_a_longer_slow_tail():
    quantiles = np.quantile(log_tempos(Timing(noise=0.2, skew=0.5), (35, 20))[0], [0.1587, 0.5, 0.8413])
    assert quantiles == pytest.approx([-0.157, 0, 0.259], abs=0.01)  # 0.2 (exp(0.5 z) - 1) / 0.5 at z = -1, 0, 1


def test_the_pace_is_steadier_after_a_long_saccade():
    # 23.04° is 2 on the amplitude's scale: 4 (4.8 - 1.6) / (4.8 + 1.6).
    assert log_tempos(Timing(noise=0.2, steadying=0.5), (53.04, 20))[1].std() == pytest.approx(0.2 / np.e, rel=0.03)

import numpy as np
import pytest

from observer.evaluation.events import LABELS, Detector, RateTooLowError, draw_trace
from observer.evaluation.events.labels import kappa

PLACES = np.array([[5.0, 5.0], [12.0, 6.0], [9.0, 11.0]])
ONSETS, DURATIONS = np.array([0.0, 440.0, 880.0]), np.full(3, 400.0)


def three(time_ms, noise_deg=0.0, seed=0):
    noise = np.random.default_rng(seed).normal(0, noise_deg, (len(time_ms), 2))
    return draw_trace(time_ms, ONSETS, DURATIONS, PLACES, PLACES) + noise


@pytest.mark.parametrize("noise_deg", [0, 0.02, 0.15])
@pytest.mark.parametrize("rate_hz", [25, 30, 60, 120, 300, 1000, 2000])
def test_three_fixations_are_three_at_any_rate(rate_hz, noise_deg):
    time_ms = np.arange(0, 1280, 1000 / rate_hz)
    for seed in range(5):
        found = Detector()(time_ms, three(time_ms, noise_deg, seed))
        assert found.xy_deg == pytest.approx(PLACES, abs=0.02 + noise_deg)
        assert found.duration_ms == pytest.approx(DURATIONS, abs=1000 / rate_hz + 12 + 100 * noise_deg)
        assert not found.pursuit.any()


def test_irregular_clock():
    time_ms = np.cumsum(np.random.default_rng(1).choice([1, 2, 3, 8], 360)).astype(float)
    assert Detector()(time_ms, three(time_ms, 0.03)).xy_deg == pytest.approx(PLACES, abs=0.03)


@pytest.mark.parametrize("size_deg", [10, 10 / 35])
@pytest.mark.parametrize("rate_hz", [25, 30, 60, 120, 250, 500, 1000])
def test_a_step_gives_exact_centres(rate_hz, size_deg):
    xy = np.repeat([[0.0, 0.0], [size_deg, size_deg]], 20, axis=0)
    assert Detector()(np.arange(40) * 1000 / rate_hz, xy).xy_deg.tolist() == [[0, 0], [size_deg, size_deg]]


@pytest.mark.parametrize("method", ["adaptive", "ivt"])
def test_motionless_gaze_is_one_fixation_to_the_end(method):
    found = Detector(method)(np.arange(0, 1000, 4.0), np.full((250, 2), 3.0))
    assert (found.onset_ms.tolist(), found.duration_ms.tolist(), found.pursuit.tolist()) == ([0], [1000], [False])


def test_pursuit_with_a_catch_up_saccade():
    time_ms = np.arange(0, 1200, 2.0)
    x = 0.015 * time_ms + np.clip((time_ms - 600) / 20, 0, 1) * 1.5
    found = Detector()(time_ms, np.column_stack([x, 0 * x]))
    assert found.pursuit.tolist() == [True, True]
    assert found.xy_deg[:, 0] == pytest.approx([4.5, 15.15], abs=0.1)
    assert LABELS[found.labels[305]] == "saccade"


@pytest.mark.parametrize("rate_hz", [60, 250, 1000])
def test_brief_fast_pursuits_are_not_saccades(rate_hz):
    rng = np.random.default_rng(0)
    time_ms, onset_ms = np.arange(0, 30_000, 1000 / rate_hz), np.arange(0, 30_000, 300.0)
    start = np.column_stack([12.0 * (np.arange(100) % 2), rng.uniform(0, 5, 100)])
    end = start + rng.choice([0, 0, -4, 5], (100, 1))  # up to 28 degrees a second
    xy = draw_trace(time_ms, onset_ms, np.full(100, 250.0), start, end) + rng.normal(0, 0.02, (len(time_ms), 2))
    found = Detector()(time_ms, xy)
    assert len(found.onset_ms) == pytest.approx(100, abs=3)
    assert np.quantile(found.duration_ms, 0.1) > 230


def test_a_blink_is_no_saccade_and_a_dropout_is_no_blink():
    time_ms, xy = np.arange(0, 1500, 2.0), np.zeros((750, 2))
    xy[100:110] = np.nan
    xy[380:400, 1], xy[400:475], xy[475:495, 1] = np.linspace(0, 9, 20), np.nan, np.linspace(9, 0, 20)
    found = Detector()(time_ms, xy)
    assert found.xy_deg.tolist() == [[0, 0], [0, 0]]
    assert found.after_gap.tolist() == [False, True]
    assert [LABELS[found.labels[i]] for i in (105, 390, 430, 485)] == ["lost", "blink", "lost", "blink"]
    assert LABELS.index("saccade") not in found.labels


def test_spikes_and_oscillations_start_no_foveation():
    time_ms = np.arange(0, 1280, 2.0)
    xy = three(time_ms, 0.02)
    xy[100] += 4
    since = np.maximum(time_ms - 440, 0)
    xy[:, 0] -= 0.8 * np.exp(-since / 15) * np.sin(since / 4)
    found = Detector()(time_ms, xy)
    assert found.xy_deg == pytest.approx(PLACES, abs=0.05)
    assert LABELS[found.labels[226]] == "pso"


@pytest.mark.parametrize("rate_hz", [120, 500])
def test_half_the_rows_lost(rate_hz):
    time_ms = np.arange(0, 1280, 1000 / rate_hz)
    xy = three(time_ms, 0.02)
    xy[np.random.default_rng(0).random(len(xy)) < 0.5] = np.nan
    assert Detector()(time_ms, xy).xy_deg == pytest.approx(PLACES, abs=0.1)


@pytest.mark.parametrize("method", ["adaptive", "ivt"])
def test_any_input_gives_ordered_foveations_inside_the_recording(method):
    rng = np.random.default_rng(0)
    for _ in range(400):
        n = rng.choice([0, 1, 2, 3, 10, 300])
        time_ms = np.cumsum(rng.choice([0, 1, 4, 30, 200], n, p=[0.1, 0.3, 0.5, 0.09, 0.01])).astype(float)
        xy = np.cumsum(rng.standard_cauchy((n, 2)) * rng.choice([0, 0.01, 1]), axis=0)
        xy[rng.random(n) < rng.choice([0, 0.5, 1])] = np.nan
        found = Detector(method)(time_ms, xy, 4.0)
        assert np.isfinite(found.xy_deg).all() and (found.duration_ms > 0).all()
        assert ((found.onset_ms + found.duration_ms)[:-1] <= found.onset_ms[1:]).all()
        assert ((found.labels == LABELS.index("lost")) == np.isnan(xy[:, 0])).all()


def test_a_slow_clock_is_refused():
    with pytest.raises(RateTooLowError, match=r"10 Hz.*25 Hz"):
        Detector()(np.arange(0, 2000, 100.0), np.zeros((20, 2)))


def test_ivt_obeys_its_threshold():
    time_ms = np.arange(0, 1000, 4.0)
    xy = np.column_stack([0.02 * time_ms, 0 * time_ms])
    assert [len(Detector("ivt", 40, limit)(time_ms, xy).onset_ms) for limit in (19, 21)] == [0, 1]


def test_a_detector_is_known_by_its_name():
    for detector in (Detector(), Detector("ivt", 100, 22.5)):
        assert Detector.named(str(detector)) == detector
    with pytest.raises(ValueError, match="detector column"):
        Detector.named("magic")


def test_kappa():
    a, b = np.repeat([1, 1, 0, 0], [20, 5, 10, 15]), np.repeat([1, 0, 1, 0], [20, 5, 10, 15])
    assert kappa(a > 0, b > 0) == pytest.approx(0.4)

import numpy as np
import pytest

from observer.evaluation.events.quality import measure_quality


@pytest.mark.parametrize("rate_hz", [30, 60, 300, 500, 1000, 1200, 2000])
def test_rate_from_whole_milliseconds_with_a_gap(rate_hz):
    time_ms = np.delete(np.floor(np.arange(4000) * 1000 / rate_hz), np.s_[1000:2000])
    quality = measure_quality(time_ms, np.zeros((3000, 2)))
    assert quality == pytest.approx((rate_hz, 0, 0.25), rel=0.005)


def test_precision_ignores_saccades_and_loss():
    xy = np.random.default_rng(0).normal(0, 0.1, (5000, 2)) + np.arange(5000)[:, None] // 30 * 5
    xy[:500] = np.nan
    assert measure_quality(np.arange(5000) * 10.0, xy) == pytest.approx((100, 0.2, 0.1), rel=0.03)


def test_too_little_to_measure():
    assert np.isnan(measure_quality(np.zeros(0), np.zeros((0, 2)))).all()
    rate_hz, precision_deg, loss = measure_quality(np.arange(3.0), np.full((3, 2), np.nan))
    assert (rate_hz, loss) == (1000, 1) and np.isnan(precision_deg)


def test_a_clock_that_stamps_in_bursts_has_no_loss():
    time_ms = np.cumsum(np.tile([4.0, 4.0, 4.0, 8.0], 200))
    quality = measure_quality(time_ms, np.zeros((800, 2)))
    assert quality.rate_hz == pytest.approx(200, rel=0.01)
    assert quality.loss == 0

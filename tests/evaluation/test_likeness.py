import numpy as np
import pytest
from scipy import stats

from observer.evaluation.likeness import Reference, Scanpaths, pool

SIZE = np.array([20.0, 10.0])


def still(*places):
    n = len(places)
    return Scanpaths.from_arrays(range(n), [0] * n, [1000] * n, places, SIZE, 1000)


def wandering(time_scale=1, space_scale=1):
    rng = np.random.default_rng(0)
    xy = np.c_[np.tile([-1, 1], 40), np.zeros(80)] + rng.uniform(-0.6, 0.6, (80, 2))
    onset, duration = np.tile(np.arange(20) * 400, 4), rng.uniform(100, 300, 80)
    trial = np.repeat(range(4), 20)
    return Scanpaths.from_arrays(
        trial, onset * time_scale, duration * time_scale, SIZE / 2 + xy * space_scale, SIZE, 16e3
    )


def cut_normal(at, mean, sd):
    return stats.truncnorm.pdf(at, -mean / sd, (SIZE - mean) / sd, mean, sd).prod() * SIZE.prod()


def test_audience_bits_match_the_densities_written_out():
    look, audience = np.array([1.0, 2.0]), np.array([[0.5, 1.5], [15.0, 5.0]])
    centre = 0.99 * cut_normal(look, SIZE / 2, 0.2 * SIZE) + 0.01
    mixture = np.mean([cut_normal(look, place, 1) for place in audience]) / 2 + centre / 2
    score = Reference(still(look)).score(still(*audience))
    assert score.audience_bits_over_uniform == pytest.approx(np.log2(mixture))
    assert score.audience_bits == pytest.approx(np.log2(mixture / centre))


def test_the_right_places_at_the_wrong_times_earn_nothing():
    def visiting(*places):
        return Scanpaths.from_arrays([0, 0], [0, 500], [500, 500], places, SIZE, 1000)

    reference = Reference(visiting((3, 5), (17, 5)))
    assert reference.score(visiting((17, 5), (3, 5))).audience_bits == pytest.approx(-1)
    assert reference.score(visiting((3, 5), (17, 5))).audience_bits > 3


def test_errors_are_in_log2_units():
    reference = Reference(wandering())
    slower, wider = reference.score(wandering(time_scale=2)), reference.score(wandering(space_scale=4))
    assert (slower.duration_error, slower.amplitude_error) == pytest.approx((1, 0))
    assert (wider.duration_error, wider.amplitude_error, wider.dispersion_error) == pytest.approx((0, 2, 2))
    assert wider.audience_dispersion_error == pytest.approx(2)
    assert slower.time_covered == pytest.approx(2 * slower.human_time_covered)


def test_an_empty_clip_is_left_out_of_the_pool_and_counted():
    reference = Reference(wandering())
    scored = reference.score(wandering(space_scale=2))
    empty = reference.score(Scanpaths.from_arrays([], [], [], [], SIZE, 16e3))
    assert pool([scored, empty]) == pytest.approx(pool([scored]) | {"clips_left_out": 1})
    assert np.isnan(pool([empty])["duration_ks"])

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from observer.evaluation.measures.distances import (
    binned_distances,
    circular_distances,
    distances,
    ordered,
    projections,
    sliced,
)


def test_worked_values():
    assert distances(ordered([3, 0, 1, np.nan]), ordered([5, 6, 8]))[:2] == pytest.approx((5, 1))
    assert np.isnan(distances(ordered([]), ordered([1]))).all()
    assert distances(ordered([0.1 + 0.2]), ordered([0.3])).ks == 0


@pytest.mark.parametrize("seed", range(5))
def test_distances_match_scipy_with_ties(seed):
    rng = np.random.default_rng(seed)
    a, b = ordered(rng.integers(0, 12, 40)), ordered(rng.integers(3, 20, 25))
    expected = stats.wasserstein_distance(a, b), stats.ks_2samp(a, b).statistic, stats.energy_distance(a, b) ** 2
    assert distances(a, b) == pytest.approx(expected)
    counts = (np.bincount(side.astype(int), minlength=20) for side in (a, b))
    assert binned_distances(*counts, width=1, circular=False) == pytest.approx(expected)


def test_angles_go_the_short_way_round():
    assert circular_distances(np.radians([-175.0]), np.radians([175.0])).wasserstein == pytest.approx(10)
    a, b = np.radians([-170.0, 10, 100]), np.radians([-20.0, 90, 160])
    assert circular_distances(a, b).wasserstein == pytest.approx((30 + 30 + 10) / 3)
    turned = (ordered((side + 2 + np.pi) % (2 * np.pi) - np.pi) for side in (a, b))
    assert circular_distances(*turned)[:2] == pytest.approx(circular_distances(a, b)[:2])
    assert binned_distances(np.eye(36)[0], np.eye(36)[35], np.radians(10), circular=True)[0] == pytest.approx(10)


def test_joint_energy_matches_every_pair_of_points():
    rng = np.random.default_rng(0)
    a = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 300)
    b = a * [1, -1]
    along = np.array([distances(ordered(x), ordered(y)) for x, y in zip(projections(a), projections(b), strict=True)])
    assert sliced(along)[2] == pytest.approx(2 * cdist(a, b).mean() - cdist(a, a).mean() - cdist(b, b).mean(), rel=0.03)

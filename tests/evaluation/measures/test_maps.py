import numpy as np
import pytest

from observer.evaluation.measures.centre_bias import STANDARD, CentreBias, fit_centre_bias
from observer.evaluation.measures.information import bits_over_centre, bits_over_uniform
from observer.evaluation.measures.maps import auc, cc, kl, nss, sim
from observer.evaluation.scanpaths import Scanpaths

HALVING, FIRST, FLAT = np.array([1 / 2, 1 / 4, 1 / 8, 1 / 8]), [1, 0, 0, 0], np.ones(4)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-20, 0), (250, -7), (1, 1e9)])
def test_nss_ignores_scale_and_offset(scale, offset):
    assert nss(np.array([0, 0, 0, 4]) * scale + offset, [0, 0, 0, 1]) == pytest.approx(3**0.5)


def test_worked_values():
    assert nss(HALVING, FIRST) == pytest.approx(1.633, abs=1e-3)
    assert auc(HALVING, FIRST) == 0.875
    assert sim(FLAT, HALVING) == 0.75
    assert kl(FLAT, HALVING) == pytest.approx(0.1733, abs=1e-4)
    assert bits_over_uniform(HALVING, 4).tolist() == [1, 0, -1, -1]
    assert (nss(np.full(7, 0.1), np.eye(7)[0]), auc(FLAT, FIRST), cc(FLAT, HALVING)) == (0, 0.5, 0)


def test_a_map_with_no_fixations_has_no_score():
    assert np.isnan([nss(HALVING, np.zeros(4)), auc(HALVING, np.zeros(4)), auc(HALVING, FIRST, np.zeros(4))]).all()


def test_batches_match_counting_every_pair():
    rng = np.random.default_rng(0)
    maps, fixated, negatives = rng.integers(0, 6, (3, 30)), rng.poisson(1, (3, 30)), rng.poisson(2, 30)
    for k in range(3):
        ahead = np.sign(np.repeat(maps[k], fixated[k])[:, None] - np.repeat(maps[k], negatives))
        assert auc(maps, fixated, negatives)[k] == pytest.approx((ahead.mean() + 1) / 2)
        assert cc(maps, fixated)[k] == pytest.approx(np.corrcoef(maps[k], fixated[k])[0, 1])


def test_the_centre_bias_is_a_density_and_gains_nothing_over_itself():
    cells = (np.indices((200, 200)).reshape(2, -1).T + 0.5) / 200
    probability = STANDARD.over_uniform(cells) / len(cells)
    assert probability.sum() == pytest.approx(1, abs=1e-4)
    assert bits_over_centre(probability, len(cells), cells) == pytest.approx(0, abs=1e-9)


def test_a_centre_bias_is_recovered_from_its_samples():
    xy = CentreBias(0.15, 0.3).sample(np.random.default_rng(0), n := 20_000)
    paths = Scanpaths.from_arrays(range(n), np.zeros(n), np.ones(n), xy * [30, 20], (30, 20), 10)
    assert fit_centre_bias([paths]) == pytest.approx((0.15, 0.3), rel=0.04)

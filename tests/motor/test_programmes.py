import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from observer.motor.aiming import DRAWS, Aim
from observer.motor.prior import COEFFICIENTS
from observer.motor.programmes import PROGRAMME, drop_ruled_out
from observer.motor.state import EyeState

SIZE_DEG = np.array([32.0, 16.0])


def aim(programmes, count=1):
    ones = np.ones(count)
    eye = EyeState(np.arange(count), ones, ones, np.full((count, 2), 8.0), np.zeros((count, 2)), ones, ones, SIZE_DEG)
    flat = np.zeros((count, 8, 16), np.float32), np.zeros((count, COEFFICIENTS), np.float32)
    return Aim(*flat, eye, np.tile(np.array(programmes, PROGRAMME), (count, 1)))


def test_odds_are_against_the_map():
    made = aim([(3, (5, 5), (0.1, 0.1)), (0, (0, 0), (0, 0)), (1, (21, 9), (0.1, 0.1))])
    assert made.probabilities()[0, [2, 4, 0], [2, 10, 0]] == pytest.approx(np.array([3, 1, 0]) / 5 + 1 / 5 / 128)
    assert made.target_density(np.array([[[5.0, 5]]]))[0, 0] == pytest.approx((3 / (2 * np.pi * 0.01) + 1 / 512) / 5)


@given(st.floats(0, 9), st.floats(-5, 40), st.floats(-5, 20), st.floats(0.5, 3))
def test_targets_are_drawn_from_the_density_that_scores_them(odds, x_deg, y_deg, spread_deg):
    programme = [(odds, (x_deg, y_deg), (spread_deg, 1))]
    chances, targets = aim(programme).probabilities()[0], aim(programme, 4000)
    x, y = targets.sample(np.random.default_rng(0).random((4000, DRAWS))).T
    assert chances.sum() == pytest.approx(1, abs=1e-4)
    assert np.histogram2d(y, x, (8, 16), [(0, 16), (0, 32)])[0] / 4000 == pytest.approx(chances, abs=0.025)
    places = np.stack(np.meshgrid(np.arange(128), np.arange(64)), -1).reshape(1, -1, 2) / 4 + 1 / 8
    density = aim(programme).target_density(places).reshape(8, 8, 16, 8)
    assert density.sum((1, 3)) / 16 == pytest.approx(chances, abs=0.005)


def test_a_place_that_the_map_forbids_draws_no_programme():
    priority = np.zeros((2, 8, 16), np.float32)
    priority[0, :, 8:], priority[1, :, 8:] = -100, -10
    programmes = np.tile(
        np.array([(3, (5, 5), (1, 1)), (2, (21, 9), (1, 1)), (1, (99, -4), (1, 1))], PROGRAMME), (2, 1)
    )
    drop_ruled_out(programmes, priority, SIZE_DEG)
    assert programmes["odds"].tolist() == [[3, 0, 0], [3, 2, 1]]
    drop_ruled_out(programmes, priority, SIZE_DEG, np.array([1, 0.2]))  # -10 while roaming was -50
    assert programmes["odds"].tolist() == [[3, 0, 0], [3, 0, 0]]

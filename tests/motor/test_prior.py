import numpy as np
import pytest
from scipy.special import i0, i1

from observer.motor.aiming import DRAWS, UNIFORM_SHARE, Aim
from observer.motor.prior import KNOTS, KNOTS_DEG, SaccadePrior, basis, flatness
from observer.motor.state import EyeState

COUNT = 3000
NARROW = [-(np.log(knot / 3) ** 2) / 0.5 - 2 * np.log(knot) for knot in KNOTS_DEG]  # lognormal: 3°, SD 0.5


def state(incoming_deg=(0, 3), since_cut_ms=1e5, count=COUNT):
    ones = np.ones(count)
    places = (np.tile(np.array(place, float), (count, 1)) for place in ((20, 20), incoming_deg))
    return EyeState(np.arange(count), ones, ones, *places, 230 * ones, since_cut_ms * ones, np.array([40.0, 40.0]))


def saccades(prior, eye):
    aim = Aim(np.zeros((COUNT, 48, 48), np.float32), prior.coefficients(eye.features), eye)
    return (aim.sample(np.random.default_rng(0).random((COUNT, DRAWS))) - 20) @ [1, 1j]


def test_amplitudes_follow_the_knots_in_every_direction():
    made = saccades(SaccadePrior(NARROW), state())
    assert np.quantile(np.log(abs(made) / 3), [0.16, 0.5, 0.84]) == pytest.approx([-0.5, 0, 0.5], abs=0.08)
    assert abs((made / abs(made)).mean()) < 0.04


@pytest.mark.parametrize(
    ("term", "statistic"),
    [
        ("horizontal", lambda angle: np.cos(2 * angle)),
        ("cardinal", lambda angle: np.cos(4 * angle)),
        ("down", np.sin),
        ("onward", lambda angle: np.cos(angle - np.pi / 4)),
        ("in_line", lambda angle: np.cos(2 * angle - np.pi / 2)),
    ],
)
def test_a_direction_term_gives_a_von_mises_density(term, statistic):
    made = saccades(SaccadePrior(NARROW, {term: {"constant": 1}}), state(incoming_deg=(2, 2)))
    assert statistic(np.angle(made)).mean() == pytest.approx(i1(1) / i0(1), abs=0.045)


def test_the_prior_depends_on_the_state():
    prior = SaccadePrior(NARROW, {"long": {"amplitude": 1, "onset": -2}})
    short, long, after_cut = (
        np.median(abs(saccades(prior, eye))) for eye in (state((0.5, 0)), state((12, 0)), state((12, 0), 0))
    )
    assert long > 1.6 * short and long > 1.4 * after_cut


def test_the_basis_for_fitting_is_one_at_its_own_knot():
    saccades_deg = np.c_[KNOTS_DEG, 0 * KNOTS_DEG][None]
    assert basis(saccades_deg, np.zeros((1, 2)), 0)[0, :, :KNOTS] == pytest.approx(np.eye(KNOTS), abs=1e-4)


def test_guidance_multiplies_a_cells_chance_and_a_floor_remains():
    eye, guidance = state(count=1), np.log(np.float32([[[1, 2], [5, 1e-30]]]))
    aim = Aim(guidance, 0 * SaccadePrior().coefficients(eye.features), eye)
    wanted = (1 - UNIFORM_SHARE) * np.array([[1, 2], [5, 0]]) / 8 + UNIFORM_SHARE / 4
    assert aim.probabilities()[0] == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_guidance_that_is_not_finite_is_refused(bad):
    eye = state(count=1)
    with pytest.raises(ValueError, match="NaN or infinity"):
        Aim(np.float32([[[0, bad], [0, 0]]]), SaccadePrior().coefficients(eye.features), eye)


@pytest.mark.parametrize(("open_share", "filled"), [(1, 1), (0.25, 1), (0.25, 0.25), (1 / 64, 1)])
def test_flatness_is_the_width_that_a_map_leaves_open(open_share, filled):
    priority = np.where(np.arange(1024) < 1024 * open_share, 3, -60).astype(np.float32).reshape(1, 32, 32)
    assert flatness(priority, filled) + 0.25 == pytest.approx(np.sqrt(open_share / filled), rel=1e-3)

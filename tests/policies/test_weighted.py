import numpy as np
import pytest

from observer.motor.aiming import UNIFORM_SHARE
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.prior import SaccadePrior
from observer.motor.returns import Trace
from observer.motor.state import EyeState
from observer.perception.percept import THING, Percept
from observer.policies.blobs import blobs, shares
from observer.policies.cues import Centre, Interest, Returns, Semantics
from observer.policies.history import History
from observer.policies.weighted import WeightedPolicy

SIZE_DEG = np.array([32.0, 18.0])
A, B = np.array([[4, 2], [1, 1]]) / 8, np.array([[1, 1], [1, 5]]) / 8


def percept(grid=(36, 64), **thing):
    things = np.zeros((1, 2), THING)
    things["track"] = things["label"] = -1
    for name, value in thing.items():
        things[name][0, 0] = value
    return Percept(things, {}, np.array([0 if thing else -1]), {}, SIZE_DEG, grid)


def eye(gaze_deg=(16, 9), step=1, time_ms=1000, since_cut_ms=1e5):
    places = np.array([gaze_deg], float), np.zeros((1, 2))
    times = np.array([[time_ms], [200], [since_cut_ms]], float)
    return EyeState(np.array([0]), np.array([step]), times[0], *places, *times[1:], SIZE_DEG)


def deliberated(state=None, **settings):
    cues = {"a": lambda *seen: np.log(A), "b": lambda *seen: np.log(B)}
    policy = WeightedPolicy(**{"cues": cues, "weights": {"a": 1, "b": 2}, "motor_prior": False} | settings)
    policy.reset(Viewers.of(1), Motor())
    made = policy.deliberate(percept((2, 2)), state or eye())
    chances = (made.aim.probabilities()[0] - UNIFORM_SHARE / 4) / (1 - UNIFORM_SHARE)
    return chances, {cue: values[0] for cue, values in made.fused.contributions(np.array([0])).items()}


def test_a_product_multiplies_powers_and_credits_bits_over_the_mean():
    chances, contributions = deliberated(fusion="product")
    assert chances == pytest.approx(np.array([[4, 2], [1, 25]]) / 32, rel=1e-3)
    assert contributions == pytest.approx({"a": 2 - 3 / 4, "b": -2 * np.log2(5) / 4}, abs=1e-5)


def test_a_mixture_averages_and_credits_shares():
    chances, contributions = deliberated(fusion="mixture")
    assert chances == pytest.approx(np.array([[6, 4], [3, 11]]) / 24, rel=1e-3)
    assert contributions == pytest.approx({"a": 2 / 3, "b": 1 / 3}, abs=1e-5)


@pytest.mark.parametrize(("since_cut_ms", "state_dependent", "power"), [(0, True, 2), (1e5, True, 1), (0, False, 1)])
def test_a_weight_can_depend_on_the_state(since_cut_ms, state_dependent, power):
    settings = {"weights": {"a": 1, "b": 0}, "modulation": {"a": {"onset": np.log(2)}}}
    chances, contributions = deliberated(eye(since_cut_ms=since_cut_ms), state_dependent=state_dependent, **settings)
    assert chances == pytest.approx(A**power / (A**power).sum(), rel=1e-3) and contributions["b"] == 0


def test_a_cue_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"'odd' gave shape \(3, 3\)"):
        deliberated(cues={"odd": lambda *seen: np.zeros((3, 3))}, weights={"odd": 1})


def test_blobs_are_gaussians_and_shares_keep_their_mass():
    seen, centre, spread = percept(), np.array([[[10.1, 8.2]]]), np.array([[[3.0, 2.0]]])
    x, y = seen.cell_centres_deg()
    wanted = 5 * np.exp(-(((x - 10.1) / 3) ** 2 + ((y[:, None] - 8.2) / 2) ** 2) / 2)
    assert blobs(seen, centre, spread, np.array([[5.0]]))[0] == pytest.approx(wanted, abs=0.03)
    assert shares(seen, centre, spread / 5, np.array([[2.0]])).mean() == pytest.approx(2, rel=0.01)


def peak_deg(values):
    return (np.array(np.unravel_index(values.argmax(), (36, 64))[::-1]) + 0.5) / 2


def test_where_each_cue_points():
    box = {"track": 3, "box_deg": (8.25, 4.25, 2, 2)}
    known = percept(**box, recognised=1, label=0, score=0.4, interest=2, focus_deg=(8.25, 3.75), spread_deg=(1, 1))
    assert peak_deg(Semantics()(known, eye(), None)).tolist() == [8.25, 4.25]
    assert peak_deg(Interest()(known, eye(), None)["regions"]).tolist() == [8.25, 3.75]
    assert not Semantics()(percept(**box), eye(), None).any()
    assert not Semantics()(percept(**box, recognised=1, score=0.09), eye(), None).any()  # too weak to be named
    assert Centre(0.25)(percept((1, 4)), eye(), None)[0, 0] == pytest.approx([-1.125, -0.125, -0.125, -1.125])


@pytest.mark.parametrize(
    ("anchored", "since_cut_ms", "place_deg"),
    [(True, 1e5, [10.25, 4.25]), (False, 1e5, [8.25, 4.25]), (True, 100, None)],
)
def test_a_visited_place_moves_with_its_thing_until_a_cut(anchored, since_cut_ms, place_deg):
    history, seen = History(1, anchored), percept(track=3, velocity_deg_s=(4, 0))
    history.record(seen, eye((8.25, 4.25), step=0, time_ms=500))
    history.record(seen, now := eye((25, 12), time_ms=1000, since_cut_ms=since_cut_ms))
    marks = Returns({"facilitation": Trace(1, 5000)})(seen, now, history)["facilitation"]
    assert (peak_deg(marks).tolist() if marks.any() else None) == place_deg


def test_the_centre_moves_to_where_a_pan_brings_things_in():
    seen = percept()
    seen.features.update(pan_x=np.array([-1.0]), pan_y=np.array([0.5]))  # the scene slides left and down
    assert peak_deg(sum(Centre(lead=0.2)(seen, eye(), None).values())) == pytest.approx([0.7 * 32, 0.4 * 18], abs=0.26)


@pytest.mark.parametrize(("since_cut_ms", "power"), [(0, 1), (1500 * np.log(2), 0.5), (1e5, 0.25)])
def test_roaming_sets_in_as_a_shot_goes_on(since_cut_ms, power):
    settings = {"weights": {"a": 1, "b": 0}, "roaming": {"share": 1, "factor": 0.25}}
    chances, _ = deliberated(eye(since_cut_ms=since_cut_ms), **settings)
    assert chances == pytest.approx(A**power / (A**power).sum(), rel=1e-3)


@pytest.mark.parametrize(("share", "leaning"), [(0, 0), (1, -2)])
def test_the_saccade_prior_knows_when_the_viewer_roams(share, leaning):
    def chances(rule, share):
        policy = WeightedPolicy({}, {}, roaming={"share": share})
        policy.reset(Viewers.of(1), Motor(prior=SaccadePrior(terms={"long": rule})))
        return policy.aim(percept(), eye()).probabilities()

    assert chances({"roaming": -2}, share) == pytest.approx(chances({"constant": leaning}, 0), rel=1e-4)


def test_footage_counts_as_edited_only_after_a_cut():
    assert eye(time_ms=3000, since_cut_ms=3000).features["edited"] == 0
    assert eye(time_ms=20_000, since_cut_ms=15_000).features["edited"] == pytest.approx(1 / np.e)

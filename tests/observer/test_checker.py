import numpy as np
import pytest

import observer
from observer.policies.cues import Centre
from observer.policies.protocol import Choice
from observer.policies.weighted import WeightedPolicy


class Wanderer:
    def reset(self, viewers, motor):
        self.viewers = viewers

    def act(self, percept, eye):
        return self.viewers.uniform("wander", eye.rows, eye.step, 2) * eye.size_deg


def acting(act):
    return type("Own", (Wanderer,), {"act": lambda self, percept, eye: act(percept, eye)})()


class Greedy(WeightedPolicy):
    def act(self, percept, eye):
        return np.tile(eye.size_deg / 2, (len(eye.rows), 1))


def layer(percept):
    return next(iter(percept.maps.values()))


def in_place(percept, eye, history):
    return np.log1p(layer(percept), out=layer(percept))


@pytest.mark.parametrize("preset", ["default", "joy"])
def test_sound_policies_and_cues_pass(clip, preset):
    model = observer.load_model(perception="light", policy="light" if preset == "default" else "joy")
    for policy in (model.policy(), Wanderer()):
        assert observer.check_policy(policy, clip, perception="light") is None
    for cue in (Centre(), lambda percept, eye, history: {"log": np.log1p(layer(percept))}):
        assert observer.check_cue(cue, clip, perception="light") is None


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (Wanderer, "pass an instance"),
        (object(), r"needs the method reset\(viewers, motor\)"),
        (acting(lambda percept, eye: eye.size_deg / 2), "targets of shape"),
        (acting(lambda percept, eye: eye.gaze_deg * 40), "give degrees"),
        (acting(lambda percept, eye: Choice(eye.gaze_deg, {"own": 1.0})), "contribution of 'own'"),
        (acting(lambda percept, eye: np.random.default_rng().random((len(eye.rows), 2))), "same seed"),
        (acting(lambda percept, eye: eye.gaze_deg[::-1]), "rest of the audience"),
        (Greedy({"centre": Centre()}, {"centre": 1}), "does not draw from the density"),
    ],
)
def test_a_faulty_policy_is_told_its_fault(clip, policy, message):
    with pytest.raises(ValueError, match=message):
        observer.check_policy(policy, clip, perception="light")


@pytest.mark.parametrize(
    ("cue", "message"),
    [
        (Centre, "an instance"),
        (in_place, r"percept.maps.\w+ was changed in place"),
        (lambda percept, eye, history: np.full(percept.grid, -np.inf), "finite log weights"),
        (lambda percept, eye, history: np.eye(5), "does not fit"),
        (lambda percept, eye, history: eye.time_ms[:, None, None] * np.ones(percept.grid), "flat at every choice"),
        (lambda percept, eye, history: 9 * layer(percept) / layer(percept).max(), "rest of the"),
    ],
)
def test_a_faulty_cue_is_told_its_fault(clip, cue, message):
    with pytest.raises(ValueError, match=message):
        observer.check_cue(cue, clip, perception="light")

"""Checks that users run on their own cue or policy. Each raises a ValueError that says what to change."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from observer.config.commands import Extent
from observer.config.models import Model, load_model
from observer.motor.aiming import Aim
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.programmes import PROGRAMME
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.policies.history import History
from observer.policies.protocol import Choice, Cue, Policy
from observer.policies.weighted import WeightedPolicy
from observer.simulation.clips import Clip, viewing_of
from observer.simulation.files import file_clip
from observer.simulation.loop import simulate

VIEWERS, SOME = 24, np.array([17, 5])
CLIP_S = 4
SAME_DEG = 1e-3  # a network rounds differently in a batch of another size
KS_ONE_IN_A_MILLION = 2.7


def check_policy(policy: Policy, stimulus: str | Path | None = None, **settings: Any) -> None:
    """Run small audiences with a policy, and raise a ValueError that says what to change if it breaks the contract.

    Args:
        policy: an instance with `reset(viewers, motor)`, `act(percept, eye)` and perhaps `aim(percept, eye)`.
        stimulus: a clip whose first four seconds are watched; by default the built-in scene.
        settings: the rest of the viewer, as `load_model` takes it.
    """
    if isinstance(policy, type):
        raise ValueError(f"pass an instance, {policy.__name__}(), and not the class")
    for method in ("reset(viewers, motor)", "act(percept, eye)"):
        if not callable(getattr(policy, method.partition("(")[0], None)):
            raise ValueError(f"a policy needs the method {method}")
    clip, model = file_clip(stimulus, Extent(end=CLIP_S)), load_model(**settings)

    def gaze(viewers: int | np.ndarray) -> list[np.ndarray]:
        made = simulate(viewing := viewing_of(clip, model, viewers, 0), _Watchful(policy)).foveations
        return [made["start_deg"][made["row"] == row] for row in range(len(viewing.viewers))]

    whole = gaze(VIEWERS)
    if not _same(whole, gaze(VIEWERS)):
        raise ValueError(
            "the same seed gave different gaze: clear every memory in reset, "
            "and draw random numbers from viewers.uniform or viewers.normal"
        )
    if not _same([whole[viewer] for viewer in SOME], gaze(SOME)):
        raise ValueError(
            "a viewer's gaze changed with the rest of the audience: index memories by eye.rows, "
            "reduce over each viewer's own axes only, and draw random numbers from viewers.uniform or viewers.normal"
        )
    if hasattr(policy, "aim"):
        _check_density(policy, clip, model)


def check_cue(cue: Cue, stimulus: str | Path | None = None, **settings: Any) -> None:
    """Run small audiences that only this cue guides, and raise a ValueError if it breaks the contract.

    `cue(percept, eye, history)` must return log weights that broadcast to (viewers, rows, columns). The other arguments
    are those of `check_policy`.
    """
    if isinstance(cue, type) or not callable(cue):
        raise ValueError("a cue is a function, or an instance that can be called, of (percept, eye, history)")
    watchful = _WatchfulCue(cue)
    check_policy(WeightedPolicy({"own": watchful}, {"own": 1.0}), stimulus, **settings)
    if not watchful.varied:
        raise ValueError("the cue was flat at every choice, so it guides nothing; try a stimulus that should stir it")


class _Watchful:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.policy.reset(viewers, motor)

    def act(self, percept: Percept, eye: EyeState) -> np.ndarray:
        with _untouched(percept, eye):
            made = self.policy.act(percept, eye)
        targets, contributions = made if isinstance(made, Choice) else (made, {})
        if np.shape(targets) != (len(eye.rows), 2) or not np.isfinite(targets).all():
            raise ValueError(f"act must give finite targets of shape {(len(eye.rows), 2)}, not {np.shape(targets)}")
        if (abs(targets / eye.size_deg - 0.5) > 1.5).any():
            raise ValueError("a target is over a picture's length off the picture: give degrees from its top left")
        if wrong := [cue for cue, values in contributions.items() if np.shape(values) != (len(eye.rows),)]:
            raise ValueError(f"the contribution of {wrong[0]!r} must have one value for each viewer")
        return targets


class _WatchfulCue:
    def __init__(self, cue: Any) -> None:
        self.cue, self.varied = cue, False

    def reset(self, viewers: Viewers) -> None:
        if hasattr(self.cue, "reset"):
            self.cue.reset(viewers)

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Any:
        with _untouched(percept, eye, history=history.visits):
            made = self.cue(percept, eye, history)
        for values in made.values() if isinstance(made, dict) else [made]:
            if getattr(values, "dtype", None) == PROGRAMME:
                _check_programmes(values, len(eye.rows))
                self.varied |= bool(values["odds"].any())
                continue
            if values is None or not np.isfinite(values).all():
                raise ValueError("a cue must return finite log weights: add a background before taking a logarithm")
            self.varied |= bool(np.ptp(values, axis=tuple(range(np.ndim(values)))[-2:]).any())
        return made


def _check_programmes(programmes: np.ndarray, viewers: int) -> None:
    if programmes.ndim != 2 or len(programmes) != viewers:
        raise ValueError(f"programmes must have the shape ({viewers}, k), not {programmes.shape}")
    if not all(np.isfinite(programmes[name]).all() for name in ("odds", "place_deg", "spread_deg")):
        raise ValueError("a programme's odds, place and spread must be finite")
    if (programmes["odds"] < 0).any() or (programmes["spread_deg"][programmes["odds"] > 0] <= 0).any():
        raise ValueError("a programme's odds must not be negative, and its spread must be above 0")


@contextmanager
def _untouched(percept: Percept, eye: EyeState, **others: np.ndarray) -> Iterator[None]:
    """Check that a call leaves its arguments unchanged, since other cues are given the same arrays."""
    named = {"percept": vars(percept), "percept.maps": percept.maps, "percept.features": percept.features}
    arrays = others | {
        f"{owner}.{name}": values
        for owner, parts in (named | {"eye": vars(eye)}).items()
        for name, values in parts.items()
        if isinstance(values, np.ndarray)
    }
    before = {name: values.tobytes() for name, values in arrays.items()}
    yield
    if changed := [name for name, values in arrays.items() if values.tobytes() != before[name]]:
        raise ValueError(f"{changed[0]} was changed in place; work on a copy")


def _same(first: list[np.ndarray], second: list[np.ndarray]) -> bool:
    return all(a.shape == b.shape and np.allclose(a, b, 0, SAME_DEG) for a, b in zip(first, second, strict=True))


class _Ranked:
    """Notes how much of `aim`'s density lies above the cell that `act` chose. If they agree, that is uniform."""

    def __init__(self, policy: Any) -> None:
        self.policy, self.twin, self.rng = policy, deepcopy(policy), np.random.default_rng(0)
        self.ranks: list[float] = []

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.policy.reset(viewers, motor)
        self.twin.reset(viewers, motor)

    def act(self, percept: Percept, eye: EyeState) -> np.ndarray:
        if not isinstance(aim := self.twin.aim(percept, eye), Aim):
            raise ValueError(f"aim must return an observer.motor.aiming.Aim, not {type(aim).__name__}")
        targets = _Watchful(self.policy).act(percept, eye)
        chances = aim.probabilities().reshape(len(targets), -1)
        chosen = np.take_along_axis(chances, percept.cells(np.maximum(targets, 0))[:, None], 1)
        tied = (chances * (chances == chosen)).sum(1) * self.rng.random(len(targets))
        self.ranks += ((chances * (chances > chosen)).sum(1) + tied).tolist()
        return targets


def _check_density(policy: Policy, clip: Clip, model: Model) -> None:
    simulate(viewing_of(clip, model, 4 * VIEWERS, 0), ranked := _Ranked(policy))
    ranks = np.sort(ranked.ranks)
    if len(ranks) and abs(ranks - np.linspace(0, 1, len(ranks))).max() > KS_ONE_IN_A_MILLION / np.sqrt(len(ranks)):
        raise ValueError("act does not draw from the density that aim gives, so prediction would score another policy")

"""The two contracts that a user's own code can meet: a cue, and a whole policy."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.policies.history import History


class Choice(NamedTuple):
    targets_deg: np.ndarray  # (viewers, 2)
    contributions: Mapping[str, np.ndarray] = {}  # by cue; they become the `cue_<name>` columns


class Cue(Protocol):
    """A cue that remembers may also have `reset(viewers)`, called before each clip."""

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> np.ndarray | dict[str, np.ndarray]:
        """Log weights that broadcast to (viewers, rows, columns), or several named terms of that kind."""


class Policy(Protocol):
    """To be scored on prediction too, a policy also has `aim(percept, eye) -> Aim`, called in place of `act`."""

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        """A new clip begins. Draw random numbers from `viewers`, so that seeds belong to them."""

    def act(self, percept: Percept, eye: EyeState) -> Choice | np.ndarray:
        """Where the viewers at `eye.rows` look next, in degrees. Called once for each of their foveations."""

"""What the eye knows of itself at a point of choice, and linear rules on that state."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from numba import njit

from observer.support.schema import Setting

ORIENTING_MS = 600.0
SETTLING_MS = 1500.0
EDITED_MS = 15_000.0  # a few shots of an edited film
TYPICAL_DURATION_MS = 280.0
TYPICAL_PICTURE_DEG = 22.0

LARGEST = 1e4  # no setting of the motor model or the policy is further from zero
Coefficient = Annotated[float, Setting("", -LARGEST, LARGEST)]
Rule = Mapping[str, Coefficient]  # a coefficient for each named feature


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def amplitude_scale(amplitude_deg: np.ndarray) -> np.ndarray:
    """tanh(ln(A / 2.56°) / 4): near-logarithmic, but bounded, and it needs no logarithm."""
    root = np.sqrt(amplitude_deg)
    return (root - np.float32(1.6)) / (root + np.float32(1.6))


@dataclass(frozen=True)
class EyeState:
    """What the eyes know of themselves when a target is chosen.

    Each array has a row for each viewer at `rows` of the audience. Places are (viewers, 2) degrees from the top left.
    """

    rows: np.ndarray
    step: np.ndarray  # saccades made so far
    time_ms: np.ndarray
    gaze_deg: np.ndarray
    saccade_deg: np.ndarray  # the one that led here; zero before the first
    elapsed_ms: np.ndarray  # of the current foveation
    since_cut_ms: np.ndarray  # or since the stimulus began
    size_deg: np.ndarray  # (2,) of the frame
    filled: np.ndarray | float = 1.0  # the share of the frame that the picture takes, within any bars
    lost: np.ndarray | float = -1.0  # the track of a pursued thing that has got away, or -1

    @cached_property
    def amplitude_deg(self) -> np.ndarray:
        return np.hypot(self.saccade_deg[:, 0], self.saccade_deg[:, 1])

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        """The state's features by name. Each is about 0 in a typical state, and varies by about 1."""
        constant = np.ones(len(self.rows))
        side_deg = np.sqrt(self.size_deg[0] * self.size_deg[1] * self.filled * constant)
        return {
            "constant": constant,
            "amplitude": 4 * amplitude_scale(self.amplitude_deg) * (self.step > 0),
            "duration": duration_scale(self.elapsed_ms + 50),
            "first": 1.0 * (self.step == 0),
            "onset": np.exp(-self.since_cut_ms / ORIENTING_MS),
            "settled": -np.expm1(-self.since_cut_ms / SETTLING_MS),
            "edited": np.exp(-self.since_cut_ms / EDITED_MS) * (self.since_cut_ms < self.time_ms),
            "picture": np.minimum(np.maximum(np.log2(side_deg / TYPICAL_PICTURE_DEG), -2), 1),
        }


def duration_scale(duration_ms: np.ndarray) -> np.ndarray:
    return np.log2(np.minimum(np.maximum(duration_ms, 60), 2000) / TYPICAL_DURATION_MS)


class Rules:
    """Several linear rules on named features, applied as one matrix."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.features = sorted({"constant"}.union(*rules.values()))
        rows = [[rule.get(feature, 0.0) for rule in rules.values()] for feature in self.features]
        self.matrix = np.array(rows, float)

    def __call__(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """Each rule's value, as (viewers, rules)."""
        if unknown := [name for name in self.features if name not in features]:
            raise ValueError(f"no state feature is called {unknown[0]!r}; there are {', '.join(features)}")
        return _apply(np.array([features[name] for name in self.features], float), self.matrix)


@njit(cache=True)
def _apply(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    # BLAS would round differently with the batch's size, and a viewer's gaze must not depend on that.
    result = np.zeros((features.shape[1], matrix.shape[1]))
    for row in range(len(result)):
        for feature in range(len(matrix)):
            for rule in range(matrix.shape[1]):
                result[row, rule] += features[feature, row] * matrix[feature, rule]
    return result

"""The acuity gate: what a retina can tell of a thing from where it is looking.

Cycles across the thing come from the resolution field, and become a probability by the target transfer function
with Johnson's (1958) criteria. Crowding follows Bouma (1970). None of this is ever fitted.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from observer.perception.retina import cutoff_cpd
from observer.support.schema import Setting, validated

DETECTION_CYCLES, RECOGNITION_CYCLES = 1.0, 4.0
BOUMA = 0.5


@validated
@dataclass(frozen=True)
class Gate:
    steepness: Annotated[float, Setting("scales the transfer function's exponent", 0, 10_000, above=True)] = 1.0
    luck_ms: Annotated[float, Setting("how long one draw of gate noise lasts", 0, 10_000, above=True)] = 1000.0

    def probabilities(
        self,
        size_deg: ArrayLike,
        eccentricity_deg: ArrayLike,
        contrast: ArrayLike = 1.0,
        spacing_deg: ArrayLike = np.inf,
        px_per_deg: float = np.inf,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of detecting and of recognising a thing. Its size is the square root of its area."""
        cycles = np.multiply(size_deg, np.minimum(cutoff_cpd(eccentricity_deg, contrast), px_per_deg / 2))
        uncrowded = np.minimum(1, np.divide(spacing_deg, np.multiply(eccentricity_deg, BOUMA) + 1e-9))
        ratio = np.maximum(np.array([cycles / DETECTION_CYCLES, cycles * uncrowded / RECOGNITION_CYCLES]), 1e-9)
        log_odds = np.minimum(self.steepness * (2.7 + 0.7 * ratio) * np.log(ratio), 50)
        detected, recognised = 1 / (1 + np.exp(-np.maximum(log_odds, -50)))
        return detected, recognised

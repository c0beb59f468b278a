"""How a saccade gets there: the main sequence and landing scatter."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from observer.support.schema import Setting, validated


@validated
@dataclass(frozen=True)
class Kinematics:
    """Durations follow Collewijn et al. (1988). There is no undershoot: the prior is fitted on landed saccades."""

    base_ms: Annotated[float, Setting("the duration of the smallest saccade", 0, 10_000, above=True)] = 23.0
    ms_per_deg: Annotated[float, Setting("what each degree adds to that", 0, 10_000)] = 2.7
    scatter_share: Annotated[float, Setting("the landing's SD, as a share of the amplitude", 0, 10_000)] = 0.04
    least_scatter_deg: Annotated[float, Setting("its SD for the smallest saccade", 0, 10_000, above=True)] = 0.05

    def duration_ms(self, amplitude_deg: np.ndarray) -> np.ndarray:
        return self.base_ms + self.ms_per_deg * amplitude_deg

    def scatter_deg(self, amplitude_deg: np.ndarray) -> np.ndarray:
        """The SD of the landing place on each axis."""
        return np.hypot(self.least_scatter_deg, self.scatter_share * amplitude_deg)


def reflect(places_deg: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
    """Fold places back onto the picture, so that scatter neither leaves it nor piles up on its edge."""
    return size_deg - np.abs(size_deg - places_deg % (2 * size_deg))

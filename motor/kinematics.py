"""How a saccade gets there: the main sequence and landing scatter."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Kinematics:
    """Durations follow Collewijn et al. (1988). There is no undershoot: the prior is fitted on landed saccades."""

    base_ms: float = 23.0
    ms_per_deg: float = 2.7
    scatter_share: float = 0.04  # of the amplitude
    least_scatter_deg: float = 0.05

    def __post_init__(self) -> None:
        if min(self.base_ms, self.least_scatter_deg) <= 0:
            raise ValueError("the kinematics' base_ms and least_scatter_deg must be above 0")

    def duration_ms(self, amplitude_deg: np.ndarray) -> np.ndarray:
        return self.base_ms + self.ms_per_deg * amplitude_deg

    def scatter_deg(self, amplitude_deg: np.ndarray) -> np.ndarray:
        """The SD of the landing place on each axis."""
        return np.hypot(self.least_scatter_deg, self.scatter_share * amplitude_deg)


def progress(share_of_time: np.ndarray) -> np.ndarray:
    """The share of a saccade's length covered, on the minimum-jerk profile."""
    return share_of_time**3 * (10 - 15 * share_of_time + 6 * share_of_time**2)


def reflect(places_deg: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
    """Fold places back onto the picture, so that scatter neither leaves it nor piles up on its edge."""
    return size_deg - np.abs(size_deg - places_deg % (2 * size_deg))

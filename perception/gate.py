"""The acuity gate: what a retina can tell of a thing from where it is looking.

Cycles across the thing come from the resolution field, and become a probability by the target transfer function
with Johnson's (1958) criteria. Crowding follows Bouma (1970). None of this is ever fitted.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from observer.perception.retina import cutoff_cpd, cutoff_eccentricity_deg
from observer.support.schema import Setting, validated

DETECTION_CYCLES, RECOGNITION_CYCLES = 1.0, 4.0
BOUMA = 0.5
MASK_SHADE = 128


@validated
@dataclass(frozen=True)
class Gate:
    steepness: Annotated[float, Setting("scales the transfer function's exponent", 0, 10_000, above=True)] = 1.0
    luck_ms: Annotated[float, Setting("how long one draw of gate noise lasts", 0, 10_000, above=True)] = 1000.0
    window_deg: Annotated[float | None, Setting("nothing is seen beyond this radius of the gaze", 0, above=True)] = None
    mask_deg: Annotated[float, Setting("nothing is seen within this radius of the gaze", 0)] = 0.0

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
        if self.window_deg or self.mask_deg:
            shown = self.shows(eccentricity_deg, np.divide(size_deg, 2))
            return detected * shown, recognised * shown
        return detected, recognised

    def shows(self, eccentricity_deg: ArrayLike, radius_deg: ArrayLike = 0.0) -> np.ndarray:
        """Whether a thing's centre is in the window, and some of it is clear of the mask."""
        inside = np.less_equal(eccentricity_deg, self.window_deg or np.inf)
        return inside & (np.add(eccentricity_deg, radius_deg) >= self.mask_deg)

    def detection_range_deg(self, size_deg: np.ndarray, contrast: np.ndarray) -> np.ndarray:
        """(..., 2): the eccentricities between which a thing is detected more often than not."""
        farthest_deg = cutoff_eccentricity_deg(DETECTION_CYCLES / np.maximum(size_deg, 1e-6), contrast)
        return np.stack([self.mask_deg - size_deg / 2, np.minimum(farthest_deg, self.window_deg or np.inf)], -1)

    def masked(self, rgb: np.ndarray, gaze_deg: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
        """A picture with mid grey where the window or mask hides it."""
        if not (self.window_deg or self.mask_deg):
            return rgb
        x, y = ((np.arange(n) + 0.5) * side / n for n, side in zip(rgb.shape[1::-1], size_deg, strict=True))
        return np.where(self.shows(np.hypot(x - gaze_deg[0], y[:, None] - gaze_deg[1]))[..., None], rgb, MASK_SHADE)

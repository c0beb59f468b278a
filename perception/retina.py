"""The resolution field of Geisler & Perry (1998), and the picture as it leaves it."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

DECAY = 0.106  # alpha
HALF_RESOLUTION_DEG = 2.3  # e2
LEAST_THRESHOLD = 1 / 64  # CT0


def cutoff_cpd(eccentricity_deg: ArrayLike, contrast: ArrayLike = 1.0) -> np.ndarray:
    """The highest frequency that can be seen, in cycles per degree."""
    headroom = np.log(np.maximum(np.divide(contrast, LEAST_THRESHOLD), 1))
    return HALF_RESOLUTION_DEG * headroom / (DECAY * np.add(eccentricity_deg, HALF_RESOLUTION_DEG))


def visibility(frequency_cpd: ArrayLike, eccentricity_deg: ArrayLike) -> np.ndarray:
    """Contrast sensitivity as a share of the fovea's, and zero past the cut-off."""
    share = np.exp(-DECAY * np.multiply(frequency_cpd, eccentricity_deg) / HALF_RESOLUTION_DEG)
    return np.where(np.less(frequency_cpd, cutoff_cpd(eccentricity_deg)), share, 0.0)


def pyramid_level(eccentricity_deg: ArrayLike, px_per_deg: float) -> np.ndarray:
    return np.maximum(0, np.log2(px_per_deg / (2 * cutoff_cpd(eccentricity_deg))))


def foveate(frame: np.ndarray, gaze_px: ArrayLike, px_per_deg: float) -> np.ndarray:
    """An (height, width, 3) byte picture seen from `gaze_px` (x, y), blending neighbouring pyramid levels.

    Each level is blended only in the square where it has any weight, which is what makes this fast.
    """
    import cv2

    height, width = frame.shape[:2]
    gaze = np.clip(np.asarray(gaze_px, float), 0, [width - 1, height - 1])
    farthest_deg = np.hypot(*np.maximum(gaze, [width, height] - gaze)) / px_per_deg
    levels = [frame]
    for _ in range(math.ceil(pyramid_level(farthest_deg, px_per_deg))):
        levels.append(cv2.pyrDown(levels[-1]))
    seen = levels[-1] if len(levels) > 1 else frame.copy()
    for level in reversed(range(len(levels) - 1)):
        rows, columns = levels[level].shape[:2]
        seen = cv2.pyrUp(seen, dstsize=(columns, rows))
        sharp, blurred = _level_weights(level, float(px_per_deg), max(rows, columns))
        reach = len(sharp) // 2
        x, y = (gaze / 2**level).astype(int)
        left, top, right, bottom = max(x - reach, 0), max(y - reach, 0), min(x + reach, columns), min(y + reach, rows)
        inside = np.s_[top:bottom, left:right]
        around = np.s_[top - y + reach : bottom - y + reach, left - x + reach : right - x + reach]
        seen[inside] = cv2.blendLinear(levels[level][inside], seen[inside], sharp[around], blurred[around])
    return seen


@lru_cache(maxsize=16)
def _level_weights(level: int, px_per_deg: float, longest_px: int) -> tuple[np.ndarray, np.ndarray]:
    """A level's weight and its complement, on a gaze-centred square of that level's pixels."""
    radii_deg = np.arange(longest_px) * 2**level / px_per_deg
    reach = int((pyramid_level(radii_deg, px_per_deg) < level + 1).sum()) + 1
    offsets_deg = np.arange(-reach, reach + 1, dtype=np.float32) * 2**level / px_per_deg
    levels = pyramid_level(np.hypot(offsets_deg, offsets_deg[:, None]), px_per_deg)
    weight = np.clip(level + 1 - levels, 0, 1).astype(np.float32)
    return weight, 1 - weight

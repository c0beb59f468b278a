"""The resolution field of Geisler & Perry (1998), and the picture as it leaves it."""

import math
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

DECAY = 0.106  # alpha
HALF_RESOLUTION_DEG = 2.3  # e2
LEAST_THRESHOLD = 1 / 64  # CT0
LEARNED_CYCLES = 48.0  # the detail, across the picture's mean side, that a learned map is taken to rest on
WHOLE = 256  # a blending weight of 1


def cutoff_cpd(eccentricity_deg: ArrayLike, contrast: ArrayLike = 1.0) -> np.ndarray:
    """The highest frequency that can be seen, in cycles per degree."""
    headroom = np.log(np.maximum(np.divide(contrast, LEAST_THRESHOLD), 1))
    return HALF_RESOLUTION_DEG * headroom / (DECAY * np.add(eccentricity_deg, HALF_RESOLUTION_DEG))


def cutoff_eccentricity_deg(frequency_cpd: ArrayLike, contrast: ArrayLike = 1.0) -> np.ndarray:
    """Where a frequency is the highest that can be seen. It is negative if the fovea cannot see it either."""
    return HALF_RESOLUTION_DEG * (cutoff_cpd(0, contrast) / frequency_cpd - 1)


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
        weights = _level_weights(level, float(px_per_deg), max(rows, columns))
        left, top = (gaze / 2**level).astype(int) - len(weights) // 2
        _blend(seen.reshape(rows, -1), np.ascontiguousarray(levels[level]).reshape(rows, -1), weights, 3 * left, top)
    return seen


@njit(cache=True)
def _blend(seen: np.ndarray, sharp: np.ndarray, weights: np.ndarray, left: int, top: int) -> None:
    """Mix `sharp` into `seen` by `weights`, whose corner lies at (left, top). Sixteen-bit sums let it vectorise."""
    first, last = max(left, 0), min(left + weights.shape[1], seen.shape[1])
    for y in range(max(top, 0), min(top + len(weights), len(seen))):
        under, over, shares = seen[y, first:last], sharp[y, first:last], weights[y - top, first - left : last - left]
        for x in range(len(under)):
            total = np.uint16(over[x] * shares[x] + under[x] * np.uint16(WHOLE - shares[x]) + WHOLE // 2)
            under[x] = total // np.uint16(WHOLE)


@lru_cache(maxsize=16)
def _level_weights(level: int, px_per_deg: float, longest_px: int) -> np.ndarray:
    """A level's weight, out of WHOLE, for each byte in a gaze-centred square of that level's pixels."""
    radii_deg = np.arange(longest_px) * 2**level / px_per_deg
    reach = int((pyramid_level(radii_deg, px_per_deg) < level + 1).sum()) + 1
    offsets_deg = np.arange(-reach, reach + 1, dtype=np.float32) * 2**level / px_per_deg
    levels = pyramid_level(np.hypot(offsets_deg, offsets_deg[:, None]), px_per_deg)
    return np.rint(WHOLE * np.clip(level + 1 - levels, 0, 1)).astype(np.uint16).repeat(3, axis=1)

"""How widely gaze spreads: root-mean-square distance from the centroid, in degrees."""

import numpy as np
from numba import njit

from observer.evaluation.scanpaths import Scanpaths


def viewer_dispersion_deg(paths: Scanpaths) -> np.ndarray:
    """The dispersion of each trial's fixations; NaN with fewer than two."""
    return np.sqrt(_by_trial(paths.bounds, paths.xy_deg))


def audience_dispersion_deg(gaze: np.ndarray) -> np.ndarray:
    """Across viewers at each moment of `gaze_at`. The divisor is n − 1, so that the audience's size does not matter."""
    return np.sqrt(_by_moment(gaze))


@njit(cache=True)
def _by_trial(bounds: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return np.array([_variance(xy[bounds[k] : bounds[k + 1]], 0) for k in range(len(bounds) - 1)])


@njit(cache=True)
def _by_moment(gaze: np.ndarray) -> np.ndarray:
    return np.array([_variance(gaze[k], 1) for k in range(len(gaze))])


@njit(cache=True)
def _variance(xy: np.ndarray, lost_degrees: int) -> float:
    n, mean_x, mean_y, squares = 0, 0.0, 0.0, 0.0
    for row in range(len(xy)):
        if not np.isnan(xy[row, 0]):
            n += 1
            dx, dy = xy[row, 0] - mean_x, xy[row, 1] - mean_y
            mean_x, mean_y = mean_x + dx / n, mean_y + dy / n
            squares += (dx * dx + dy * dy) * (n - 1) / n
    return squares / (n - lost_degrees) if n > 1 else np.nan

"""Recurrence quantification of a scanpath (Anderson, Bischof, Laidlaw, Risko and Kingstone 2013)."""

import numpy as np
from numba import njit

from observer.evaluation.event_rule import RETURN_DEG
from observer.evaluation.scanpaths import Scanpaths

NAMES = ("recurrence", "determinism", "laminarity", "centre_of_recurrence_mass")


def recurrence(paths: Scanpaths, rows: np.ndarray, radius_deg: float = RETURN_DEG) -> np.ndarray:
    """(paths, 4) percentages, as `NAMES`. `rows` is (paths, 2): each path's first and end row.

    A path of one fixation has none of them, and one that never recurs has only the first.
    """
    return _recurrence(paths.xy_deg, rows, radius_deg)


@njit(cache=True)
def _recurrence(xy: np.ndarray, rows: np.ndarray, radius_deg: float) -> np.ndarray:
    found = np.full((len(rows), 4), np.nan)
    for path in range(len(rows)):
        first, n = rows[path, 0] - 1, rows[path, 1] - rows[path, 0]
        near = np.zeros((n + 2, n + 2), np.bool_)  # above the diagonal only, with an empty border
        for i in range(1, n + 1):
            for j in range(i + 1, n + 1):
                squared = (xy[first + i, 0] - xy[first + j, 0]) ** 2 + (xy[first + i, 1] - xy[first + j, 1]) ** 2
                near[i, j] = squared <= radius_deg**2 + 1e-9
        points = diagonal = straight = lag = 0
        for i in range(1, n + 1):
            for j in range(i + 1, n + 1):
                if near[i, j]:
                    points += 1
                    diagonal += near[i - 1, j - 1] | near[i + 1, j + 1]
                    straight += near[i, j - 1] | near[i, j + 1]
                    straight += near[i - 1, j] | near[i + 1, j]
                    lag += j - i
        if n > 1:
            found[path, 0] = 200 * points / (n * (n - 1))
        if points:
            found[path, 1], found[path, 2] = 100 * diagonal / points, 50 * straight / points
            found[path, 3] = 100 * lag / ((n - 1) * points)
    return found

"""MultiMatch (Dewhurst et al. 2012), without its optional simplification, for many pairs of scanpaths at once."""

import numpy as np
from numba import njit

from observer.evaluation.scanpaths import Scanpaths

DIMENSIONS = ("shape", "direction", "length", "position", "duration")
FEWEST_FIXATIONS = 3


def multimatch(a: Scanpaths, b: Scanpaths, a_rows: np.ndarray, b_rows: np.ndarray) -> np.ndarray:
    """(pairs, 5) similarities, as `DIMENSIONS`. `a_rows` and `b_rows` are (pairs, 2): each path's first and end row.

    A pair with a path of fewer than three fixations gives NaN.
    """
    diagonal = np.hypot(*b.size_deg)
    return 1 - _medians(_saccades(a), _saccades(b), a_rows, b_rows) / [2 * diagonal, np.pi, diagonal, diagonal, 1]


def _saccades(paths: Scanpaths) -> np.ndarray:
    """Rows dx, dy, direction, length, x, y and duration, for the saccade that leaves each fixation."""
    dx, dy = np.diff(paths.xy_deg, axis=0, append=paths.xy_deg[-1:]).T
    return np.array([dx, dy, np.arctan2(dy, dx), np.hypot(dx, dy), *paths.xy_deg.T, paths.duration_ms])


@njit(cache=True)
def _medians(a: np.ndarray, b: np.ndarray, a_rows: np.ndarray, b_rows: np.ndarray) -> np.ndarray:
    medians = np.full((len(a_rows), 5), np.nan)
    for pair in range(len(a_rows)):
        a0, b0 = a_rows[pair, 0], b_rows[pair, 0]
        n, m = a_rows[pair, 1] - a0 - 1, b_rows[pair, 1] - b0 - 1
        if min(n, m) < FEWEST_FIXATIONS - 1:
            continue
        cost = np.full((n + 1, m + 1), np.inf)  # of the cheapest alignment that ends with saccades i and j, from 1
        cost[0, 0] = 0
        for i in range(n):
            for j in range(m):
                step = np.sqrt((a[0, a0 + i] - b[0, b0 + j]) ** 2 + (a[1, a0 + i] - b[1, b0 + j]) ** 2)
                cost[i + 1, j + 1] = step + min(min(cost[i, j], cost[i, j + 1]), cost[i + 1, j])
        gaps, aligned, i, j = np.empty((5, n + m)), 0, n, m
        while i:
            p, q = a0 + i - 1, b0 + j - 1
            turn = abs(a[2, p] - b[2, q])
            _insert(gaps[0], aligned, np.sqrt((a[0, p] - b[0, q]) ** 2 + (a[1, p] - b[1, q]) ** 2))
            _insert(gaps[1], aligned, min(turn, 2 * np.pi - turn))
            _insert(gaps[2], aligned, abs(a[3, p] - b[3, q]))
            _insert(gaps[3], aligned, np.sqrt((a[4, p] - b[4, q]) ** 2 + (a[5, p] - b[5, q]) ** 2))
            _insert(gaps[4], aligned, abs(a[6, p] - b[6, q]) / max(a[6, p], b[6, q], 1e-9))
            aligned += 1
            if cost[i - 1, j - 1] <= min(cost[i - 1, j], cost[i, j - 1]):
                i, j = i - 1, j - 1
            elif cost[i - 1, j] <= cost[i, j - 1]:
                i -= 1
            else:
                j -= 1
        for k in range(5):
            medians[pair, k] = (gaps[k, (aligned - 1) // 2] + gaps[k, aligned // 2]) / 2
    return medians


@njit(cache=True)
def _insert(ascending: np.ndarray, held: int, value: float) -> None:
    while held and ascending[held - 1] > value:
        ascending[held] = ascending[held - 1]
        held -= 1
    ascending[held] = value

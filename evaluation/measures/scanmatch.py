"""ScanMatch (Cristino, Mathôt, Theeuwes and Gilchrist 2010): Needleman-Wunsch alignment of the cells looked at."""

import numpy as np
from numba import njit

from observer.evaluation.scanpaths import Scanpaths

GRID = (12, 8)
THRESHOLD_CELLS = 3.5
SYMBOL_MS = 100.0


def scanmatch(a: Scanpaths, b: Scanpaths, a_rows: np.ndarray, b_rows: np.ndarray) -> np.ndarray:
    """One similarity a pair, from 0 to 1, with gaps free. Rows are as for `multimatch`; an empty path gives NaN."""
    x, y = np.divmod(np.arange(GRID[0] * GRID[1]), GRID[1])
    substitution = 1 - np.hypot(x[:, None] - x, y[:, None] - y) / THRESHOLD_CELLS
    (a_symbols, a_starts), (b_symbols, b_starts) = _symbols(a), _symbols(b)
    return _align(a_symbols, b_symbols, a_starts[a_rows], b_starts[b_rows], substitution)


def _symbols(paths: Scanpaths) -> tuple[np.ndarray, np.ndarray]:
    """Each fixation's cell, repeated for its duration, and where each fixation's symbols start."""
    x, y = np.clip((paths.xy_deg / paths.size_deg * GRID + 1e-9).astype(np.int64), 0, np.subtract(GRID, 1)).T
    repeats = np.maximum(np.floor(paths.duration_ms / SYMBOL_MS + 0.5), 1).astype(np.int64)
    return np.repeat(x * GRID[1] + y, repeats), np.concatenate([[0], np.cumsum(repeats)])


@njit(cache=True, fastmath={"nnan", "nsz"})
def _align(a: np.ndarray, b: np.ndarray, a_rows: np.ndarray, b_rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    similarity = np.full(len(a_rows), np.nan)
    for pair in range(len(a_rows)):
        first, second = a[a_rows[pair, 0] : a_rows[pair, 1]], b[b_rows[pair, 0] : b_rows[pair, 1]]
        if not (len(first) and len(second)):
            continue
        best = np.zeros(len(second))
        for symbol in first:
            row, left, diagonal = scores[symbol], 0.0, 0.0
            for j in range(len(second)):
                above = best[j]
                left = max(left, max(above, diagonal + row[second[j]]))
                best[j], diagonal = left, above
        similarity[pair] = best[-1] / max(len(first), len(second))
    return similarity

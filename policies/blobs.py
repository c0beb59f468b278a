"""Sums of Gaussians on a percept's grid."""

import math

import numpy as np
from numba import njit

from observer.perception.percept import Percept

FAINTEST = 0.02  # of a blob's height, on maps whose background is about 1


def blobs(
    percept: Percept,
    centres_deg: np.ndarray,
    spreads_deg: np.ndarray | float,
    heights: np.ndarray,
    saturating: bool = False,
) -> np.ndarray:
    """(viewers, rows, columns) from (viewers, k, 2) centres and spreads and (viewers, k) peak heights.

    With `saturating`, a sum s becomes s / (1 + s).
    """
    spreads = np.empty(centres_deg.shape, np.float32)
    spreads[:] = spreads_deg
    places = (np.ascontiguousarray(values, np.float32) for values in (centres_deg, spreads, heights))
    return _blobs(*places, percept.size_deg / percept.grid[::-1], *percept.grid, saturating)


def shares(percept: Percept, centres_deg: np.ndarray, spreads_deg: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """As `blobs`, where a mass of 1 holds as much as a map of ones over the picture."""
    area_deg2 = percept.picture[:, 2:3] * percept.picture[:, 3:] * np.float32(percept.size_deg.prod())
    footprints = spreads_deg[..., 0] * spreads_deg[..., 1] * (np.float32(2 * np.pi) / area_deg2)
    return blobs(percept, centres_deg, spreads_deg, masses / (footprints + np.float32(1e-12)))


@njit(cache=True, fastmath=True, error_model="numpy")
def _profile(centre: float, variance: float, reach: float, values: np.ndarray) -> tuple[int, int]:
    """Fill `values` with a Gaussian where it matters, by products in place of exponentials, and return that span."""
    first, end = max(math.ceil(centre - reach), 0), min(math.floor(centre + reach) + 1, len(values))
    value = math.exp(-((first - centre) ** 2) / (2 * variance))
    ratio, change = math.exp(-(first - centre + 0.5) / variance), math.exp(-1 / variance)
    for index in range(first, end):
        values[index] = value
        value, ratio = value * ratio, ratio * change
    return first, end


@njit(cache=True, fastmath=True, error_model="numpy")
def _blobs(
    centres: np.ndarray,
    spreads: np.ndarray,
    heights: np.ndarray,
    cell: np.ndarray,
    rows: int,
    columns: int,
    saturating: bool,
) -> np.ndarray:
    maps = np.empty((len(heights), rows, columns), np.float32)
    across, down = np.empty(columns, np.float32), np.empty(rows, np.float32)
    for v in range(len(heights)):
        total = maps[v].reshape(-1)
        total[:] = 0
        for k in range(heights.shape[1]):
            if heights[v, k] <= FAINTEST:
                continue
            # A cell's value is the mean over it, which widens the blob and lowers its peak.
            spread_x, spread_y = spreads[v, k, 0] / cell[0], spreads[v, k, 1] / cell[1]
            wide, tall = spread_x**2 + 1 / 12, spread_y**2 + 1 / 12
            height = np.float32(heights[v, k] * spread_x * spread_y / math.sqrt(wide * tall))
            squared_reach = 2 * math.log(heights[v, k] / FAINTEST)
            across[:] = 0
            _profile(centres[v, k, 0] / cell[0] - 0.5, wide, math.sqrt(squared_reach * wide), across)
            first, end = _profile(centres[v, k, 1] / cell[1] - 0.5, tall, math.sqrt(squared_reach * tall), down)
            for row in range(first, end):
                start, level = np.uint64(row * columns), height * down[row]
                for column in range(np.uint64(columns)):
                    total[start + column] += level * across[column]
        if saturating:
            for index in range(len(total)):
                total[index] /= np.float32(1) + total[index]
    return maps

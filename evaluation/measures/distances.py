"""Distances between two samples of one quantity, from the gap between their distribution functions.

Samples must be sorted and finite: pass them through `ordered`. An empty sample gives NaN.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike


class Distances(NamedTuple):
    wasserstein: float  # ∫|F − G|
    ks: float  # max|F − G|
    energy: float  # 2E|X − Y| − E|X − X′| − E|Y − Y′| = 2∫(F − G)²; SciPy's is the square root of this


NONE = Distances(np.nan, np.nan, np.nan)
DIRECTIONS = 8  # lengths are then right to within 1.3%


def ordered(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, float)
    return np.sort(array[np.isfinite(array)])


def distances(a: np.ndarray, b: np.ndarray) -> Distances:
    return Distances(*_distances(a, b)) if len(a) and len(b) else NONE


def circular_distances(a_rad: np.ndarray, b_rad: np.ndarray) -> Distances:
    """For angles, wherever zero lies: Wasserstein round the circle in degrees, and Kuiper's V in place of KS."""
    if not (len(a_rad) and len(b_rad)):
        return NONE
    gap, width = _gaps(a_rad, b_rad)
    width[-1] = 2 * np.pi - width.sum()  # from the last angle round to the first
    order = np.argsort(gap)
    median = gap[order[np.searchsorted(np.cumsum(width[order]), np.pi)]]
    return Distances(float(np.degrees(np.abs(gap - median) @ width)), float(np.ptp(gap)), np.nan)


def projections(points: np.ndarray) -> np.ndarray:
    """(n, 2) points along evenly spaced directions, as (directions, n); points with a NaN are left out."""
    angle = (np.arange(DIRECTIONS) + 0.5) * np.pi / DIRECTIONS
    return np.column_stack([np.cos(angle), np.sin(angle)]) @ points[np.isfinite(points).all(axis=1)].T


def sliced(along: np.ndarray) -> np.ndarray:
    """Distances in the plane from (..., directions, 3) distances between `projections`.

    Wasserstein is their mean and KS their largest. A length in the plane is π/2 times its mean projection,
    which gives the plane's own energy distance without visiting every pair of points.
    """
    return np.stack([along[..., 0].mean(-1), along[..., 1].max(-1), along[..., 2].mean(-1) * np.pi / 2], axis=-1)


def binned_distances(a_counts: np.ndarray, b_counts: np.ndarray, width: float, circular: bool) -> np.ndarray:
    """(..., 3) distances between many pairs of histograms at once, for resampling."""
    with np.errstate(invalid="ignore"):
        gap = np.cumsum(a_counts / a_counts.sum(-1, keepdims=True) - b_counts / b_counts.sum(-1, keepdims=True), -1)
    if circular:
        moved = np.degrees(np.abs(gap - np.median(gap, axis=-1, keepdims=True)).sum(-1) * width)
        return np.stack([moved, np.ptp(gap, axis=-1), np.full_like(moved, np.nan)], axis=-1)
    return np.stack([np.abs(gap).sum(-1) * width, np.abs(gap).max(-1), 2 * (gap**2).sum(-1) * width], axis=-1)


@njit(cache=True)
def _gaps(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """F − G at each distinct value, and the distance from that value to the next."""
    gap, width = np.zeros(len(a) + len(b)), np.zeros(len(a) + len(b))
    i = j = steps = 0
    before = 0.0
    while i < len(a) or j < len(b):
        value = a[i] if j == len(b) or (i < len(a) and a[i] <= b[j]) else b[j]
        # Values that differ by rounding alone are ties, or KS would count a tracker's whole clock tick.
        while i < len(a) and not a[i] > value + 1e-9:
            i += 1
        while j < len(b) and not b[j] > value + 1e-9:
            j += 1
        if steps:
            width[steps - 1] = value - before
        gap[steps], before = i / len(a) - j / len(b), value
        steps += 1
    return gap[:steps], width[:steps]


@njit(cache=True)
def _distances(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float]:
    gap, width = _gaps(a, b)
    return (np.abs(gap) * width).sum(), np.abs(gap).max(), 2 * (gap * gap * width).sum()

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


def ordered(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, float)
    return np.sort(array[np.isfinite(array)])


def distances(a: np.ndarray, b: np.ndarray) -> Distances:
    return Distances(*_distances(a, b)) if len(a) and len(b) else Distances(np.nan, np.nan, np.nan)


def circular_wasserstein(a_rad: np.ndarray, b_rad: np.ndarray) -> float:
    """The least mean rotation, in radians, that turns one sample of angles into the other: min_c ∫|F − G − c|."""
    if not (len(a_rad) and len(b_rad)):
        return np.nan
    gap, width = _gaps(a_rad, b_rad)
    width[-1] = 2 * np.pi - width.sum()  # from the last angle round to the first
    order = np.argsort(gap)
    median = gap[order[np.searchsorted(np.cumsum(width[order]), np.pi)]]
    return float(np.abs(gap - median) @ width)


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

"""Vietoris-Rips persistence of a point cloud, and its summary features."""

from typing import NamedTuple

import numpy as np
from numba import njit


class Diagrams(NamedTuple):
    bars: tuple[np.ndarray, np.ndarray]  # H0 and H1: rows of birth and death, as edge lengths
    landmarks: np.ndarray  # the rows of the cloud that were used
    error: float  # the most that a bar of the whole cloud lies from these, or from the diagonal


def rips(cloud: np.ndarray, most_landmarks: int) -> Diagrams:
    from gudhi.sklearn.rips_persistence import RipsPersistence

    if not len(cloud):
        return Diagrams((np.empty((0, 2)), np.empty((0, 2))), np.empty(0, int), 0.0)
    chosen, radius = farthest_points(np.ascontiguousarray(cloud.T, float), most_landmarks)
    h0, h1 = RipsPersistence([0, 1]).fit_transform([cloud[chosen]])[0]
    # Stability: the bottleneck distance between Rips diagrams is at most twice the Hausdorff distance.
    return Diagrams((h0, h1), chosen, 2 * radius)


@njit(cache=True)
def farthest_points(axes: np.ndarray, most: int) -> tuple[np.ndarray, float]:
    """Distinct points of `axes` (d, n), each the farthest from those before, and how far any other is from them."""
    nearest, squares = np.full(axes.shape[1], np.inf), np.empty(axes.shape[1])
    chosen, count, pick = np.empty(most, np.int64), 0, 0
    while count < most and nearest[pick] > 0:
        chosen[count] = pick
        count += 1
        squares[:] = 0
        for axis in range(axes.shape[0]):
            centre = axes[axis, pick]
            for i in range(len(squares)):
                squares[i] += (axes[axis, i] - centre) ** 2
        farthest = -1.0
        for i in range(len(squares)):
            nearest[i] = min(nearest[i], squares[i])
            if nearest[i] > farthest:
                pick, farthest = i, nearest[i]
    return chosen[:count], np.sqrt(nearest[pick])


def summarise(bars: np.ndarray) -> dict[str, float]:
    """The finite bars' count, and the mean, maximum and entropy of their births, deaths and persistences.

    With no bars, every feature is zero.
    """
    birth, death = bars[np.isfinite(bars[:, 1])].T
    features = {"count": float(len(birth))}
    for name, values in (("birth", birth), ("death", death), ("persistence", death - birth)):
        total = float(values.sum())
        shares = values[values > 0] / (total or 1)
        features[f"{name}_mean"] = total / max(len(values), 1)
        features[f"{name}_max"] = float(values.max(initial=0))
        features[f"{name}_entropy"] = abs(float(shares @ np.log(shares)))
    return features

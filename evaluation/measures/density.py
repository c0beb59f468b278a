"""Where an audience looks, moment by moment, and how well that predicts another audience."""

import math

import numpy as np
from numba import njit

from observer.evaluation.scanpaths import Scanpaths

MOMENT_MS = 100.0
KERNEL_DEG = 1.0
AUDIENCE_SHARE = 0.5  # of the mixture that predicts; the rest is the centre bias


def moments_ms(clip_ms: float) -> np.ndarray:
    return np.arange(min(MOMENT_MS, clip_ms) / 2, clip_ms, MOMENT_MS)


def gaze_at(paths: Scanpaths, times_ms: np.ndarray) -> np.ndarray:
    """(times, trials, 2) positions in degrees; NaN during saccades and losses. Times must ascend."""
    return _gaze_at(paths.bounds, paths.onset_ms, paths.duration_ms, paths.xy_deg, times_ms)


@njit(cache=True)
def _gaze_at(
    bounds: np.ndarray, onset_ms: np.ndarray, duration_ms: np.ndarray, xy_deg: np.ndarray, times_ms: np.ndarray
) -> np.ndarray:
    gaze = np.full((len(times_ms), len(bounds) - 1, 2), np.nan)
    for trial in range(len(bounds) - 1):
        row = bounds[trial] - 1
        for moment, time_ms in enumerate(times_ms):
            while row + 1 < bounds[trial + 1] and onset_ms[row + 1] <= time_ms:
                row += 1
            if row >= bounds[trial] and time_ms < onset_ms[row] + duration_ms[row]:
                gaze[moment, trial, 0], gaze[moment, trial, 1] = xy_deg[row, 0], xy_deg[row, 1]
    return gaze


@njit(cache=True)
def share_on_picture(at_deg: float, extent_deg: float) -> float:
    """How much of a kernel lies on the picture, along one axis."""
    reach = math.sqrt(2) * KERNEL_DEG
    near, far = at_deg / reach, (extent_deg - at_deg) / reach
    return ((math.erf(near) if near < 4 else 1.0) + (math.erf(far) if far < 4 else 1.0)) / 2


@njit(cache=True)
def kernel_density(audience: np.ndarray, targets: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
    """The audience's density at each target's gaze, relative to a uniform one. Both are as `gaze_at` gives them.

    Every kernel is cut at the picture's edges and sums to one. NaN where the target, or the whole audience, is absent.
    """
    density = np.full(targets.shape[:2], np.nan)
    peak = size_deg[0] * size_deg[1] / (2 * np.pi * KERNEL_DEG**2)
    present = np.empty((3, audience.shape[1]))
    xs, ys, weights = present[0], present[1], present[2]
    for moment in range(len(audience)):
        n = 0
        for x, y in audience[moment]:
            if not np.isnan(x):
                xs[n], ys[n] = x, y
                weights[n] = peak / (share_on_picture(x, size_deg[0]) * share_on_picture(y, size_deg[1]))
                n += 1
        for target in range(targets.shape[1] if n else 0):
            x, y = targets[moment, target, 0], targets[moment, target, 1]
            if not np.isnan(x):
                density[moment, target] = _kernel_sum(xs[:n], ys[:n], weights[:n], x, y) / n
    return density


@njit(cache=True, fastmath=True)
def _kernel_sum(xs: np.ndarray, ys: np.ndarray, weights: np.ndarray, x: float, y: float) -> float:
    total = 0.0
    for k in range(len(xs)):
        # exp(−u) as a series for exp(−u/64), squared six times: right to 1e-8 of the peak, and it vectorises.
        u = min(((xs[k] - x) ** 2 + (ys[k] - y) ** 2) / (128 * KERNEL_DEG**2), 1.0)
        value = 1 - u * (1 - u * (1 / 2 - u * (1 / 6 - u * (1 / 24 - u / 120))))
        for _ in range(6):
            value *= value
        total += weights[k] * value
    return total


def mixed(density: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The audience's prediction. At a moment when nobody in it fixates, that is the centre bias alone."""
    return np.where(np.isnan(density), centre, AUDIENCE_SHARE * density + (1 - AUDIENCE_SHARE) * centre)

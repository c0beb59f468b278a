"""What is read straight off a histogram of steps: the published slope, and the mode."""

import numpy as np

SLOPE_BINS = 50


def usual_range(steps: np.ndarray) -> tuple[float, float]:
    """The 80th to the 99.8th percentile: from above the noise to where the bins start to empty."""
    if not len(steps):
        return np.nan, np.nan
    low, high = (float(f"{edge:.2g}") for edge in np.quantile(steps, [0.8, 0.998]))
    return low, high


def loglog_slope(steps: np.ndarray, span: tuple[float, float]) -> float:
    """The least-squares line through log count against log length, over the filled ones of 50 equal bins."""
    if not 0 < span[0] < span[1]:
        return np.nan
    counts, edges = np.histogram(steps, SLOPE_BINS, span)
    if np.count_nonzero(counts) < 5 or counts.sum() < SLOPE_BINS:
        return np.nan
    return float(np.polyfit(np.log(edges[:-1] + edges[1:])[counts > 0], np.log(counts[counts > 0]), 1)[0])


def mode(steps: np.ndarray) -> float:
    """The half-sample mode: keep the narrowest half, again and again. It needs no bins."""
    steps = np.sort(steps)
    while len(steps) > 3:
        half = len(steps) // 2
        first = np.argmin(steps[half:] - steps[:-half])
        steps = steps[first : first + half + 1]
    return float(np.median(steps)) if len(steps) else np.nan

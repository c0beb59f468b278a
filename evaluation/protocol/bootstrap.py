"""Intervals over scene groups. Clips of one scene are not independent, so whole groups are resampled."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

RESAMPLES = 400
FEWEST_GROUPS = 5  # with fewer, no difference is called resolved
CONFIDENCE = 0.95


def resampled_counts(groups: int, seed: int = 0) -> np.ndarray:
    """(resamples, groups): how often each group is drawn."""
    return np.random.default_rng(seed).multinomial(groups, np.full(groups, 1 / groups), RESAMPLES).astype(float)


def resampled_means(values: ArrayLike, group: np.ndarray, counts: np.ndarray, weights: ArrayLike = 1.0) -> np.ndarray:
    """The mean over items in each resample. `group` numbers each item's group; NaN values are left out."""
    items = np.asarray(values, float)
    weight = np.where(np.isnan(items), 0, weights)
    sums, sizes = (np.bincount(group, part, counts.shape[1]) for part in (np.nan_to_num(items) * weight, weight))
    with np.errstate(invalid="ignore"):
        return counts @ sums / (counts @ sizes)


def interval(estimate: float, draws: np.ndarray, groups: int, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """Student's t on the bootstrap's standard error. Percentiles of the draws are far too narrow with few groups."""
    draws = draws[np.isfinite(draws)]
    if groups < 2 or len(draws) < 2:
        return np.nan, np.nan
    margin = stdtrit(groups - 1, (1 + confidence) / 2) * draws.std() * np.sqrt(groups / (groups - 1))
    return float(estimate - margin), float(estimate + margin)

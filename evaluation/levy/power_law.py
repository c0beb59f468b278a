"""The power law of a tail, by maximum likelihood (Clauset, Shalizi & Newman 2009).

The search for x_min reads the steps at a ladder of ranks: each of the longest, then one in every 1%. A bootstrap
replicate needs only those order statistics, which can be drawn directly, so it costs the same for any number of steps.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

FEWEST_STEPS = 50
NARROWEST_SPAN = 2.0  # longest step over x_min


class PowerLaw(NamedTuple):
    exponent: float
    x_min: float
    n_tail: int
    ks: float


def refusal(descending: np.ndarray) -> str:
    """Why these positive steps can have no exponent, or nothing."""
    reasons = []
    if len(descending) < FEWEST_STEPS:
        reasons.append(f"only {len(descending)} steps have a length, and {FEWEST_STEPS} are needed")
    if len(descending) > 1 and descending[0] < NARROWEST_SPAN * descending[-1]:
        reasons.append(f"the steps span only {descending[-1]:.3g}° to {descending[0]:.3g}°, too narrow for a power law")
    return "; ".join(reasons)


def fit_power_law(descending: np.ndarray) -> PowerLaw:
    """`descending`: positive steps, longest first, for which there is no `refusal`."""
    ranks = _ladder(len(descending))
    at, _, ks = _search(ranks, np.log(descending[ranks - 1]))
    return fit_above(descending, descending[ranks[at] - 1])._replace(ks=ks)


def fit_above(descending: np.ndarray, x_min: float) -> PowerLaw:
    tail = descending[descending >= x_min]
    return PowerLaw(1 + 1 / float(np.log(tail / x_min).mean()), float(x_min), len(tail), np.nan)


def bootstrap(
    descending: np.ndarray, fit: PowerLaw, replicates: int, rng: np.random.Generator
) -> tuple[float, float, float]:
    """The exponent's 95% interval and the goodness of fit's p-value. Every replicate chooses its own x_min.

    The interval resamples the steps. The p-value is the share of replicates, with their tail drawn from the fitted
    law, that the law fits no better than it does the data.
    """
    n, logs = len(descending), np.log(descending)
    ranks, share = _ladder(n), fit.n_tail / n
    exponents, worse = [], 0
    for _ in range(replicates):
        # Running sums of gamma variates, over their total, are order statistics of n uniform draws.
        sums = np.cumsum(rng.standard_gamma(np.diff(ranks, prepend=0, append=n + 1)))
        survival = sums[:-1] / sums[-1]
        resampled = logs[np.minimum((survival * n).astype(int), n - 1)]
        exponents.append(_search(ranks, resampled)[1])
        from_law = np.log(fit.x_min) - np.log(survival / share) / (fit.exponent - 1)
        worse += _search(ranks, np.where(survival < share, from_law, resampled))[2] >= fit.ks
    low, high = np.nanquantile(exponents, [0.025, 0.975])
    return float(low), float(high), worse / replicates


def _ladder(n: int) -> np.ndarray:
    return np.unique(np.geomspace(1, n, int(100 * np.log(n)) + 2).round().astype(np.int64))


@njit(cache=True)
def _search(ranks: np.ndarray, logs: np.ndarray) -> tuple[int, float, float]:
    """The rung whose tail is nearest its own power law by KS distance, with that exponent and distance."""
    best, best_exponent, best_ks = len(ranks) - 1, np.nan, np.inf
    sums = np.full(len(ranks), logs[0])
    for j in range(1, len(ranks)):
        sums[j] = sums[j - 1] + logs[j] + (ranks[j] - ranks[j - 1] - 1) * (logs[j] + logs[j - 1]) / 2
    for at in range(len(ranks) - 1, -1, -1):
        size = ranks[at]
        if size < FEWEST_STEPS or logs[0] - logs[at] < np.log(NARROWEST_SPAN) - 1e-9:
            break
        if at + 1 < len(ranks) and logs[at + 1] == logs[at]:  # a tail holds all of a tie or none of it
            continue
        rate, ks = 1 / (sums[at] / size - logs[at]), 0.0
        for j in range(at, -1, -1):
            expected = size * np.exp(-rate * (logs[j] - logs[at]))
            ks = max(ks, (abs(expected - ranks[j] + 0.5) + 0.5) / size)
            if ks >= best_ks:
                break
        if ks < best_ks:
            best, best_exponent, best_ks = at, 1 + rate, ks
    return best, best_exponent, best_ks

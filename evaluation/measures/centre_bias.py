"""The baseline that knows nothing of the picture: people look at its middle."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import erf, erfinv

from observer.evaluation.scanpaths import Scanpaths

UNIFORM_SHARE = 0.01  # keeps one look into a corner from deciding a score
SPREADS = np.geomspace(0.03, 2, 400)


class CentreBias(NamedTuple):
    """A Gaussian on the picture's centre, cut at its edges. Spreads are shares of its width and height."""

    spread_x: float
    spread_y: float

    def over_uniform(self, xy_share: np.ndarray) -> np.ndarray:
        """Density relative to a uniform one at (..., 2) positions, given as shares of the picture's size."""
        spread = np.array(self)
        gaussian = np.exp(-0.5 * (((xy_share - 0.5) / spread) ** 2).sum(axis=-1)) / _mass(spread).prod()
        return (1 - UNIFORM_SHARE) * gaussian + UNIFORM_SHARE

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """(n, 2) positions as shares of the picture's size."""
        reach, drawn = math.sqrt(2) * np.array(self), rng.random((n, 2))
        gaussian = 0.5 + reach * erfinv((2 * drawn - 1) * erf(0.5 / reach))
        return np.where(rng.random((n, 1)) < UNIFORM_SHARE, drawn, gaussian)


# Midway between the fits to the training splits of hevc33 (0.17) and osie (0.23).
# Being fixed, it gives a clip one score whichever clips are scored with it.
STANDARD = CentreBias(0.2, 0.2)


def fit_centre_bias(clips: Iterable[Scanpaths]) -> CentreBias:
    """The likeliest spreads for these clips, each counting once. Score other stimuli with it, never these."""
    variances = [centre_variance(paths) for paths in clips if len(paths)]
    if not variances:
        raise ValueError("a centre bias needs at least one fixation to be fitted on")
    return centre_bias_of(np.mean(variances, axis=0))


def centre_variance(paths: Scanpaths) -> np.ndarray:
    """Mean squared offset from the centre on each axis: all that the fit needs to know of a clip."""
    return np.average((paths.xy_deg / paths.size_deg - 0.5) ** 2, axis=0, weights=paths.duration_ms)


def centre_bias_of(variance: np.ndarray) -> CentreBias:
    cost = variance[:, None] / (2 * SPREADS**2) + np.log(_mass(SPREADS))
    return CentreBias(*SPREADS[cost.argmin(axis=1)].tolist())


def _mass(spread: np.ndarray) -> np.ndarray:
    """The area under exp(−x²/2σ²) from −½ to ½."""
    return math.sqrt(2 * math.pi) * spread * erf(0.5 / (math.sqrt(2) * spread))

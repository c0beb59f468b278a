"""Other laws for the same tail, and likelihood ratios against them.

Densities are of z = ln(x / x_min), in which a power law is an exponential. Ratios do not depend on that choice.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize
from scipy.special import erfc, log_ndtr, logsumexp, ndtr

from observer.evaluation.levy.power_law import PowerLaw

LogDensity = Callable[[np.ndarray], np.ndarray]
SEARCH = {"method": "Nelder-Mead", "options": {"xatol": 1e-5, "fatol": 1e-11}}


class Ratio(NamedTuple):
    log_ratio: float  # positive favours the first law
    p: float

    def favours(self, sign: int) -> bool:
        return self.p < 0.05 and self.log_ratio * sign > 0


class Rivals(NamedTuple):
    laws: dict[str, LogDensity]  # power_law, exponential, lognormal, truncated
    ratios: dict[str, Ratio]  # the power law against each of the others
    truncated_exponent: float
    cutoff: float  # 1 / lambda, in the steps' unit
    truncated_wins: bool  # it fits, and beats the other three


def compare_rivals(descending: np.ndarray, fit: PowerLaw) -> Rivals:
    z, rate = np.log(descending[: fit.n_tail] / fit.x_min), fit.exponent - 1
    scale = np.expm1(z).mean()
    truncated, exponent, decay = _truncated(z)
    laws: dict[str, LogDensity] = {
        "power_law": lambda z: np.log(rate) - rate * z,
        "exponential": lambda z: z - np.expm1(z) / scale - np.log(scale),
        "truncated": truncated,
    }
    # The power law is the lognormal's limit, and is its best fit when z is as spread as an exponential.
    laws["lognormal"] = _lognormal(z) if z.std() < z.mean() else laws["power_law"]
    scores = {name: law(z) for name, law in laws.items()}
    ratios = {name: vuong(scores["power_law"] - scores[name]) for name in ("lognormal", "exponential")}
    gain = max(float((scores["truncated"] - scores["power_law"]).sum()), 0.0)
    ratios["truncated"] = Ratio(-gain, float(erfc(np.sqrt(gain))))  # nested: twice the gain is chi-squared
    wins = all(vuong(scores["truncated"] - scores[name]).favours(1) for name in ("lognormal", "exponential"))
    return Rivals(
        laws, ratios, exponent, fit.x_min / decay, wins and ratios["truncated"].favours(-1) and _fits(truncated, z)
    )


def _fits(law: LogDensity, descending: np.ndarray) -> bool:
    """Whether a law passes a test of fit, since the best of several wrong laws is still wrong."""
    grid = np.linspace(0, descending[0], 4001)
    below = np.interp(descending, grid, cumulative_trapezoid(np.exp(law(grid)), grid, initial=0))
    return _passes_ks(below)


def all_lognormal(descending: np.ndarray) -> bool:
    logs = np.log(descending)
    return _passes_ks(ndtr((logs - logs.mean()) / logs.std()))


def _passes_ks(below: np.ndarray) -> bool:
    """`below` is a law's distribution function at each step, longest first. 1.22 is Kolmogorov's 10% point."""
    n = len(below)
    return bool((np.abs(1 - below - (np.arange(n) + 0.5) / n).max() + 0.5 / n) * np.sqrt(n) < 1.22)


def vuong(differences: np.ndarray) -> Ratio:
    total, spread = differences.sum(), differences.std() * np.sqrt(2 * len(differences))
    return Ratio(float(total), float(erfc(abs(total) / spread)) if spread > 0 else 1.0)


def _lognormal(z: np.ndarray) -> LogDensity:
    """A normal cut at zero, as exp(-a z - b z²), which stays well behaved as it nears the power law."""
    first, second = z.mean(), (z**2).mean()

    def log_area(a: float, b: float) -> float:
        return np.log(np.pi / b) / 2 + a**2 / (4 * b) + log_ndtr(-a / np.sqrt(2 * b))

    def cost(p: np.ndarray) -> float:
        return p[0] * first + np.exp(p[1]) * second + log_area(p[0], np.exp(p[1]))

    b = 1 / second
    found = minimize(cost, [0.5 / first, np.log(b / 2)], bounds=[(None, None), (np.log(b) - 14, None)], **SEARCH).x
    a, b = found[0], np.exp(found[1])
    return lambda z: -a * z - b * z**2 - log_area(a, b)


def _truncated(z: np.ndarray) -> tuple[LogDensity, float, float]:
    """x^-exponent exp(-decay x / x_min), with that exponent and decay."""
    first, mean_excess = z.mean(), np.expm1(z).mean()
    nodes, weights = np.polynomial.legendre.leggauss(160)

    def log_area(rate: float, decay: float) -> float:
        top = np.log1p((50 + 10 * max(-rate, 0)) / decay)
        top = min(top, 50 / rate) if rate > 0 else top
        grid = (nodes + 1) * top / 2
        return logsumexp(-rate * grid - decay * np.expm1(grid), b=weights * top / 2)

    def cost(p: np.ndarray) -> float:
        return p[0] * first + np.exp(p[1]) * mean_excess + log_area(p[0], np.exp(p[1]))

    start = [0.7 / first, np.log(0.3 / mean_excess)]
    found = minimize(cost, start, bounds=[(None, None), (start[1] - 25, None)], **SEARCH).x
    rate, decay = found[0], np.exp(found[1])
    return (lambda z: -rate * z - decay * np.expm1(z) - log_area(rate, decay)), 1 + rate, decay

"""The saccade prior: a log-linear density over the next saccade's amplitude and direction, given the state."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
from numba import njit

from observer.motor.state import LARGEST, Coefficient, EyeState, Rule, Rules, amplitude_scale
from observer.support.schema import Setting, validated

KNOTS_DEG = np.array([0.25, 0.5, 1, 2, 4, 8, 16, 32])
# With s the amplitude's scale, θ the direction and τ the turn from the last saccade:
TERMS = (
    "long",  # s
    "extreme",  # s²
    "horizontal",  # cos 2θ
    "cardinal",  # cos 4θ
    "level",  # cos³² θ: the narrow peak along the horizon
    "long_horizontal",  # s cos 2θ
    "down",  # sin θ
    "onward",  # cos τ
    "in_line",  # cos 2τ
    "ahead",  # cos¹⁶ τ, forwards only
    "back",  # cos¹⁶ τ, backwards only
    "long_onward",  # s cos τ
    "long_in_line",  # s cos 2τ
)
TYPICAL_WIDTH = 0.25  # of a priority map; it only centres the feature `flat`
KNOTS = len(KNOTS_DEG)
COEFFICIENTS = KNOTS + len(TERMS)
_KNOT_SCALES = 4 * (np.sqrt(KNOTS_DEG) - 1.6) / (np.sqrt(KNOTS_DEG) + 1.6)
_CORNERS = _KNOT_SCALES[:-1].astype(np.float32)
# From values at the knots to a constant and one change of slope at each.
_TO_HINGES = np.linalg.inv(np.c_[np.ones(KNOTS), np.maximum(_KNOT_SCALES[:, None] - _KNOT_SCALES[:-1], 0)])
LOGNORMAL = tuple(-(np.log(KNOTS_DEG / 3) ** 2) / 2 - 2 * np.log(KNOTS_DEG))  # median 3°


@validated
class SaccadePrior:
    def __init__(
        self,
        amplitude: Annotated[Sequence[Coefficient], Setting("log density at KNOTS_DEG", fitted=True)] = LOGNORMAL,
        terms: Annotated[Mapping[str, Rule] | None, Setting("a rule for each of TERMS", fitted=True, rule=True)] = None,
        spread: Annotated[float, Setting("viewers' SD in their leaning to long saccades", 0, LARGEST, fitted=True)] = 0,
    ) -> None:
        self.amplitude, self.terms, self.spread = list(amplitude), dict(terms or {}), spread
        if len(self.amplitude) != KNOTS:
            raise ValueError(f"the prior's amplitude needs {KNOTS} values, not {len(self.amplitude)}")
        if unknown := set(self.terms) - set(TERMS):
            raise ValueError(f"the prior has no term {min(unknown)!r}; there are {', '.join(TERMS)}")
        self._rules = Rules({term: self.terms.get(term, {}) for term in TERMS})
        self._hinges = _TO_HINGES @ self.amplitude

    def coefficients(self, features: Mapping[str, np.ndarray], longer: np.ndarray | float = 0.0) -> np.ndarray:
        """The prior's (viewers, COEFFICIENTS) in this state. `longer` is each viewer's leaning to long saccades.

        A policy may add two features of its own, which are otherwise 0: `roaming`, and `flat` from `flatness`.
        """
        terms = self._rules(dict.fromkeys(("roaming", "flat"), 0 * features["constant"]) | dict(features))
        terms[:, 0] += longer
        coefficients = np.empty((len(terms), COEFFICIENTS), np.float32)
        coefficients[:, :KNOTS], coefficients[:, KNOTS:] = self._hinges, terms
        return coefficients


def flatness(priority: np.ndarray, filled: np.ndarray | float = 1.0) -> np.ndarray:
    """How widely (viewers, rows, columns) log weights spread, as a share of the picture's side, less TYPICAL_WIDTH.

    A peaked map holds the eye near where it is, and the prior must leave room for that. This tells it how much.
    """
    return np.sqrt(np.minimum(_covered(priority, priority.max((1, 2))) / filled, 1)) - TYPICAL_WIDTH


@njit(cache=True, fastmath=True, error_model="numpy")
def _covered(priority: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """The share of cells that equal weights would need, to be as concentrated: (Σw)² / (n Σw²)."""
    shares = np.empty(len(priority))
    for v in range(len(priority)):
        cells, total, squares = priority[v].reshape(-1), np.float32(0), np.float32(0)
        for cell in range(len(cells)):
            weight = quick_exp(max(cells[cell] - peaks[v], np.float32(-20)))
            total, squares = total + weight, squares + weight * weight
        shares[v] = total * total / (squares * len(cells))
    return shares


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def quick_exp(x: np.float32) -> np.float32:
    """The (2, 2) Padé approximant, squared six times: within 0.03% from e^-20 to 1."""
    x = np.float32(x * np.float32(1 / 64))
    even = np.float32(12) + x * x
    weight = (even + np.float32(6) * x) / (even - np.float32(6) * x)
    for _ in range(6):
        weight *= weight
    return weight


def headings(eye: EyeState) -> np.ndarray:
    """Unit vectors of the last saccades; zero where there was none."""
    return (eye.saccade_deg / np.maximum(eye.amplitude_deg, 1e-9)[:, None]).astype(np.float32)


def basis(saccades_deg: np.ndarray, heading: np.ndarray, blur_deg: np.ndarray | float) -> np.ndarray:
    """Each knot's and term's share of the log prior at (n, m, 2) saccades: (n, m, COEFFICIENTS), for fitting."""
    units = np.eye(COEFFICIENTS, dtype=np.float32)
    units[:KNOTS, :KNOTS] = _TO_HINGES.T
    blur = np.broadcast_to(np.float32(blur_deg), len(heading)).copy()
    return _basis(saccades_deg.astype(np.float32), heading.astype(np.float32), blur, units)


@njit(cache=True, fastmath=True, error_model="numpy")
def _basis(saccades_deg: np.ndarray, heading: np.ndarray, blur_deg: np.ndarray, units: np.ndarray) -> np.ndarray:
    result = np.empty((*saccades_deg.shape[:2], COEFFICIENTS), np.float32)
    for row in range(len(result)):
        for column in range(result.shape[1]):
            dx, dy = saccades_deg[row, column]
            for term in range(COEFFICIENTS):
                result[row, column, term] = log_prior(
                    dx, dy, heading[row, 0], heading[row, 1], blur_deg[row], unpack(units[term])
                )
    return result


@njit(cache=True, inline="always")
def unpack(c: np.ndarray) -> tuple:
    """Coefficients as values, which the compiler keeps in registers across a row of cells."""
    return (*(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8], c[9], c[10]),
            *(c[11], c[12], c[13], c[14], c[15], c[16], c[17], c[18], c[19], c[20]))  # fmt: skip


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def log_prior(dx: float, dy: float, heading_x: float, heading_y: float, blur_deg: float, c: tuple) -> float:
    """The unnormalised log prior. `blur_deg` is the RMS radius of the cell that (dx, dy) stands for."""
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    amplitude_deg = np.sqrt(dx * dx + dy * dy + blur_deg * blur_deg)
    s = np.float32(4) * amplitude_scale(amplitude_deg)
    inverse = one / amplitude_deg
    cos, sin = dx * inverse, dy * inverse
    cos2, sin2 = cos * cos - sin * sin, two * cos * sin
    turn, side = cos * heading_x + sin * heading_y, cos * heading_y - sin * heading_x
    turn2 = turn * turn - side * side
    level, straight = cos * cos, turn * turn
    for _ in range(3):  # the floor keeps the powers out of the slow subnormal range
        level, straight = max(level * level, np.float32(1e-6)), max(straight * straight, np.float32(1e-6))
    total = c[0] + c[1] * max(s - _CORNERS[0], zero) + c[2] * max(s - _CORNERS[1], zero)
    total += c[3] * max(s - _CORNERS[2], zero) + c[4] * max(s - _CORNERS[3], zero) + c[5] * max(s - _CORNERS[4], zero)
    total += c[6] * max(s - _CORNERS[5], zero) + c[7] * max(s - _CORNERS[6], zero)
    total += s * (c[8] + c[9] * s + c[13] * cos2 + c[19] * turn + c[20] * turn2)
    total += c[10] * cos2 + c[11] * (cos2 * cos2 - sin2 * sin2) + c[12] * level * level + c[14] * sin
    return total + c[15] * turn + c[16] * turn2 + straight * (c[17] if turn > zero else c[18])

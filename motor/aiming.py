"""One density for the next landing place, which is both sampled and scored.

A cell is chosen by priority times prior, then a spot in it by the prior alone, so small saccades are not tied to the
grid. Programmes that aim at one place compete with that map. A small share of saccades goes anywhere, and all land
with scatter.
"""

import math
from statistics import NormalDist

import numpy as np
from numba import njit

from observer.motor.kinematics import Kinematics, reflect
from observer.motor.prior import headings, log_prior, quick_exp, unpack
from observer.motor.programmes import PROGRAMME, RULED_OUT, cell_masses, densities, draw_programmes
from observer.motor.state import EyeState

UNIFORM_SHARE = 0.003
SPOTS = 4  # to a cell's side
DRAWS = 5  # uniform numbers that one sample uses


@njit(cache=True)
def cell_blur_deg(cell_deg: np.ndarray) -> float:
    """The RMS distance of a cell's points from its centre."""
    return math.sqrt((cell_deg[0] ** 2 + cell_deg[1] ** 2) / 12)


class Aim:
    """The density of the next saccade's target: the priority map times the saccade prior.

    Args:
        priority: (viewers, rows, columns) log weights in float32. The array is overwritten.
        coefficients: (viewers, COEFFICIENTS) from `motor.prior.coefficients`; zeros give no prior.
        eye: the same viewers' state.
        programmes: (viewers, k) PROGRAMME records, if any saccades are aimed at one place.
    """

    def __init__(
        self, priority: np.ndarray, coefficients: np.ndarray, eye: EyeState, programmes: np.ndarray | None = None
    ) -> None:
        self.eye = eye
        self.programmes = np.zeros((len(priority), 0), PROGRAMME) if programmes is None else programmes
        self._cell_deg = (eye.size_deg / priority.shape[:0:-1]).astype(np.float32)
        self._where = (eye.gaze_deg.astype(np.float32), headings(eye), coefficients, self._cell_deg)
        _add_prior(priority, *self._where)
        peaks = priority.max((1, 2))
        self.weights, self._row_sums = priority, _exponentiate(priority, peaks)
        if not np.isfinite(peaks).all():
            raise ValueError("a cue gave NaN or infinity; cues must return finite log weights")

    def probabilities(self) -> np.ndarray:
        """The probability that each cell is aimed at, as (viewers, rows, columns)."""
        masses = cell_masses(self.programmes, self.weights.shape[1:], self.eye.size_deg)
        return (self.map_probabilities() + masses) / self._total_odds()[..., None]

    def map_probabilities(self) -> np.ndarray:
        """The same, given that no programme is chosen."""
        cells = self.weights / self._row_sums.sum(1)[:, None, None]
        return (1 - UNIFORM_SHARE) * cells + UNIFORM_SHARE / self.weights[0].size

    def sample(self, uniforms: np.ndarray) -> np.ndarray:
        """Targets (viewers, 2) in degrees, from (viewers, DRAWS) uniform numbers."""
        return self.choose(uniforms)[0]

    def choose(self, uniforms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `sample`, with the index of each viewer's programme, or -1 where the map chose."""
        chosen, aimed_deg, uniforms = draw_programmes(self.programmes, uniforms, self.eye.size_deg)
        mapped_deg = _sample(self.weights, self._row_sums, *self._where, uniforms)
        return np.where(chosen[:, None] < 0, mapped_deg, aimed_deg), chosen

    def target_density(self, places_deg: np.ndarray) -> np.ndarray:
        """The target's density per square degree, at (viewers, m, 2) places on the picture."""
        mapped = _density(self.weights, self._row_sums, *self._where, places_deg)
        return (mapped + densities(self.programmes, places_deg, self.eye.size_deg)) / self._total_odds()

    def _total_odds(self) -> np.ndarray:
        return 1 + self.programmes["odds"].sum(1, float, keepdims=True)

    def landing_density(self, places_deg: np.ndarray, kinematics: Kinematics, nodes: int = 7) -> np.ndarray:
        """The landing's density per square degree at (viewers, 2) places: the target's, blurred by the scatter."""
        axis = np.array([NormalDist().inv_cdf((node + 0.5) / nodes) for node in range(nodes)])
        offsets = np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2) / axis.std()
        gaze = self.eye.gaze_deg[:, None]
        scatter = kinematics.scatter_deg(np.linalg.norm(places_deg[:, None] - gaze, axis=-1))
        targets = reflect(places_deg[:, None] + scatter[..., None] * offsets, self.eye.size_deg)
        # Scatter belongs to the target's amplitude, while the nodes were spread by the landing's.
        ratio = (scatter / kinematics.scatter_deg(np.linalg.norm(targets - gaze, axis=-1))) ** 2
        return (self.target_density(targets) * ratio * np.exp((offsets**2).sum(1) * (1 - ratio) / 2)).mean(1)


@njit(cache=True, fastmath=True, error_model="numpy")
def _add_prior(logits: np.ndarray, gaze: np.ndarray, heading: np.ndarray, coefs: np.ndarray, cell: np.ndarray) -> None:
    blur = np.float32(cell_blur_deg(cell))
    dx = np.empty(logits.shape[2], np.float32)
    for v in range(len(logits)):
        c, heading_x, heading_y = unpack(coefs[v]), heading[v, 0], heading[v, 1]
        for column in range(len(dx)):
            dx[column] = (column + 0.5) * cell[0] - gaze[v, 0]
        for row in range(logits.shape[1]):
            dy, line = np.float32((row + 0.5) * cell[1] - gaze[v, 1]), logits[v, row]
            for column in range(len(dx)):
                line[column] += log_prior(dx[column], dy, heading_x, heading_y, blur, c)


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _exponentiate(logits: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Replace logits by exp(logit - peak), and return each row's sum. Library exponentials take a cell at a time."""
    sums = np.empty(logits.shape[:2])
    for v in range(len(logits)):
        cells, peak = logits[v].reshape(-1), peaks[v]
        for cell in range(len(cells)):
            cells[cell] = quick_exp(max(cells[cell] - peak, np.float32(-RULED_OUT)))
        for row in range(logits.shape[1]):
            total = np.float32(0)
            for column in range(logits.shape[2]):
                total += logits[v, row, column]
            sums[v, row] = total
    return sums


@njit(cache=True, fastmath=True, error_model="numpy")
def _spots(
    row: int, column: int, gaze: np.ndarray, heading: np.ndarray, coefs: np.ndarray, cell: np.ndarray
) -> np.ndarray:
    """The prior's weights on one cell's spots, row by row."""
    blur, c = np.float32(cell_blur_deg(cell) / SPOTS), unpack(coefs)
    logits = np.empty(SPOTS * SPOTS)
    for spot in range(len(logits)):
        dx = np.float32((column + (spot % SPOTS + 0.5) / SPOTS) * cell[0] - gaze[0])
        dy = np.float32((row + (spot // SPOTS + 0.5) / SPOTS) * cell[1] - gaze[1])
        logits[spot] = log_prior(dx, dy, heading[0], heading[1], blur, c)
    return np.exp(logits - logits.max())


@njit(cache=True)
def _pick(weights: np.ndarray, share: float) -> tuple[int, float]:
    """The index under `share` of the total, and how far through its weight that fell: a fresh uniform number."""
    total = 0.0
    for weight in weights:
        total += weight
    left = share * total
    for index in range(len(weights) - 1):
        if left < weights[index]:
            return index, left / weights[index]
        left -= weights[index]
    return len(weights) - 1, min(left / weights[-1], 1.0)


@njit(cache=True)
def _sample(
    weights: np.ndarray,
    row_sums: np.ndarray,
    gaze: np.ndarray,
    heading: np.ndarray,
    coefs: np.ndarray,
    cell: np.ndarray,
    uniforms: np.ndarray,
) -> np.ndarray:
    targets = np.empty((len(weights), 2))
    for v in range(len(weights)):
        u = uniforms[v]
        if u[0] < UNIFORM_SHARE:
            x, y = u[1] * weights.shape[2], u[2] * weights.shape[1]
        else:
            row, _ = _pick(row_sums[v], u[1])
            column, _ = _pick(weights[v, row], u[2])
            spot, across = _pick(_spots(row, column, gaze[v], heading[v], coefs[v], cell), u[3])
            x, y = column + (spot % SPOTS + across) / SPOTS, row + (spot // SPOTS + u[4]) / SPOTS
        targets[v, 0], targets[v, 1] = x * cell[0], y * cell[1]
    return targets


@njit(cache=True)
def _density(
    weights: np.ndarray,
    row_sums: np.ndarray,
    gaze: np.ndarray,
    heading: np.ndarray,
    coefs: np.ndarray,
    cell: np.ndarray,
    places: np.ndarray,
) -> np.ndarray:
    rows, columns = weights.shape[1:]
    density = np.empty(places.shape[:2])
    for v in range(len(weights)):
        total, last, spots = row_sums[v].sum(), (-1, -1), np.ones(1)
        for index in range(places.shape[1]):
            x = min(max(int(places[v, index, 0] / cell[0] * SPOTS), 0), columns * SPOTS - 1)
            y = min(max(int(places[v, index, 1] / cell[1] * SPOTS), 0), rows * SPOTS - 1)
            row, column = y // SPOTS, x // SPOTS
            if (row, column) != last:
                last, spots = (row, column), _spots(row, column, gaze[v], heading[v], coefs[v], cell)
            aimed = weights[v, row, column] / total * spots[y % SPOTS * SPOTS + x % SPOTS] / spots.mean()
            density[v, index] = ((1 - UNIFORM_SHARE) * aimed + UNIFORM_SHARE / (rows * columns)) / (cell[0] * cell[1])
    return density

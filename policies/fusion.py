"""Two ways of putting cues together. Each also says how much every cue contributed to the cell that was chosen."""

import math
from collections.abc import Mapping

import numpy as np
from numba import njit

from observer.policies.cues import Terms

Strengths = Mapping[str, Mapping[str, float]]


class Product:
    """Log weights add. A contribution is the bits by which a cue lifts the chosen cell above its mean."""

    def __init__(
        self, terms: dict[str, Terms], weights: Mapping[str, np.ndarray], strengths: Strengths, shape: tuple[int, ...]
    ) -> None:
        self.priority, self._cues = np.zeros(shape, np.float32), list(weights)
        self._parts = []
        for cue, own in terms.items():
            for name, values in own.items():
                gains = weights[cue] * strengths.get(cue, {}).get(name, 1.0)
                self._parts.append((cue, values, gains, _add(self.priority, values, gains)))

    def contributions(self, cells: np.ndarray) -> dict[str, np.ndarray]:
        """`cells` is each viewer's flat index into the grid."""
        bits = {cue: np.zeros(len(cells)) for cue in self._cues}
        for cue, values, gains, means in self._parts:
            bits[cue] += gains * (at_cells(values, cells[:, None])[:, 0] - means) / math.log(2)
        return bits

    @staticmethod
    def sole_contribution(footprint: np.ndarray) -> np.ndarray:
        """That of a programme whose targets cover this share of the frame."""
        return -np.log2(footprint)


class Mixture:
    """Each cue is a density, and they are averaged. A contribution is a cue's share of the chosen cell's mass."""

    def __init__(
        self, terms: dict[str, Terms], weights: Mapping[str, np.ndarray], strengths: Strengths, shape: tuple[int, ...]
    ) -> None:
        self._cues, self.densities, self._weights = list(weights), {}, weights
        total = np.full(shape, 1e-20, np.float32)
        for cue, own in terms.items():
            logits = Product({cue: own}, {cue: np.ones(shape[0])}, strengths, shape).priority
            density = np.exp(np.maximum(logits - logits.max((1, 2), keepdims=True), np.float32(-40)))
            self.densities[cue] = np.divide(density, density.sum((1, 2), keepdims=True), out=density)
            _add(total, density, weights[cue])
        self.priority = np.log(total, out=total)

    def contributions(self, cells: np.ndarray) -> dict[str, np.ndarray]:
        masses = {cue: np.zeros(len(cells)) for cue in self._cues}
        for cue, density in self.densities.items():
            masses[cue] = self._weights[cue] * at_cells(density, cells[:, None])[:, 0]
        return {cue: mass / (sum(masses.values()) + 1e-30) for cue, mass in masses.items()}

    @staticmethod
    def sole_contribution(footprint: np.ndarray) -> np.ndarray:
        return np.ones(len(footprint))


FUSIONS: dict[str, type[Product] | type[Mixture]] = {"product": Product, "mixture": Mixture}


def at_cells(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """A map for each viewer, or one for all, at (viewers, m) flat cell indices."""
    return values.reshape(len(values), -1)[np.arange(len(values))[:, None], cells]


@njit(cache=True, fastmath={"reassoc", "contract"})
def _add(total: np.ndarray, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Add each viewer's map times its gain, and return the maps' means."""
    means = np.empty(len(total))
    for v in range(len(total)):
        into, own = total[v].reshape(-1), values[v % len(values)].reshape(-1)
        gain, running = np.float32(gains[v]), np.float32(0)
        for cell in range(len(into)):
            into[cell] += gain * own[cell]
            running += own[cell]
        means[v] = running / len(into)
    return means

"""The saliency benchmarks' measures of a map (Bylinskii et al. 2019).

The last axis is a map's cells, flattened; leading axes are a batch. `fixated` counts the fixations in each cell.
"""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

EPSILON = float(np.finfo(float).eps)


def nss(maps: ArrayLike, fixated: ArrayLike) -> np.ndarray:
    """Mean z-score of the map at the fixations. A flat map scores 0."""
    return (_standard(maps) * _shares(fixated)).sum(-1)


def cc(maps: ArrayLike, human_maps: ArrayLike) -> np.ndarray:
    return (_standard(maps) * _standard(human_maps)).mean(-1)


def sim(maps: ArrayLike, human_maps: ArrayLike) -> np.ndarray:
    return np.minimum(_shares(maps), _shares(human_maps)).sum(-1)


def kl(maps: ArrayLike, human_maps: ArrayLike) -> np.ndarray:
    """The KL divergence of the humans' map from the model's, in nats."""
    human = _shares(human_maps)
    return (human * np.log(EPSILON + human / (_shares(maps) + EPSILON))).sum(-1)


def auc(maps: ArrayLike, fixated: ArrayLike, negatives: ArrayLike = 1.0) -> np.ndarray:
    """The chance that a fixated cell outscores a random one, ties counting half.

    For shuffled AUC, `negatives` counts other stimuli's fixations in each cell.
    """
    values, positives = np.broadcast_arrays(np.asarray(maps, float), _shares(fixated))
    cells = values.shape[-1]
    rows = (np.array(part.reshape(-1, cells), order="C") for part in (values, positives))
    return _auc(*rows, _shares(np.ones(cells) * np.asarray(negatives, float))).reshape(values.shape[:-1])


@njit(cache=True, fastmath={"reassoc"})
def _auc(maps: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    area = np.zeros(len(maps))
    for k in range(len(maps)):
        values = maps[k]
        for cell in range(len(values)):
            if positives[k, cell] != 0:
                beaten, own = 0.0, values[cell]
                for other in range(len(values)):
                    beaten += negatives[other] * (0.5 * (values[other] < own) + 0.5 * (values[other] <= own))
                area[k] += positives[k, cell] * beaten
    return area


def _shares(maps: ArrayLike) -> np.ndarray:
    values = np.asarray(maps, float)
    if values.min(initial=0) < 0:
        raise ValueError("a density or a count cannot be negative")
    with np.errstate(invalid="ignore"):
        return values / values.sum(-1, keepdims=True)


def _standard(maps: ArrayLike) -> np.ndarray:
    values = np.asarray(maps, float)
    values = values - values[..., :1]  # makes a flat map exactly zero, whatever its level
    values -= values.mean(-1, keepdims=True)
    spread = np.sqrt(np.einsum("...k,...k->...", values, values) / values.shape[-1])[..., None]
    return values / np.where(spread == 0, 1, spread)

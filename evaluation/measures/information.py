"""A density's likelihood as bits per fixation, over a named baseline (Kümmerer, Wallis and Bethge 2015)."""

import numpy as np
from numpy.typing import ArrayLike

from observer.evaluation.measures.centre_bias import STANDARD, CentreBias


def bits_over_uniform(probability: ArrayLike, cells: float) -> np.ndarray:
    """For each fixation, from the probability that the model gave to its cell, one of `cells` of equal area.

    For a density per square degree, `cells` is the picture's area in square degrees.
    """
    with np.errstate(divide="ignore"):
        return np.log2(np.asarray(probability, float) * cells)


def bits_over_centre(
    probability: ArrayLike, cells: float, xy_share: ArrayLike, centre: CentreBias = STANDARD
) -> np.ndarray:
    """The information gain of each fixation. `xy_share` is (n, 2): positions as shares of the picture's size."""
    return bits_over_uniform(probability, cells) - np.log2(centre.over_uniform(np.asarray(xy_share, float)))

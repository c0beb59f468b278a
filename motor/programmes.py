"""Saccades that are aimed at one place, as in reading, capture and catching up. They bypass the prior.

Each has odds against the priority map, whose own odds are 1. Its target is a Gaussian, folded at the picture's edges.
"""

import math

import numpy as np
from numba import njit

PROGRAMME = np.dtype([("odds", "f4"), ("place_deg", "f4", 2), ("spread_deg", "f4", 2)])  # odds of 0 mark an empty slot
RULED_OUT = 40.0  # a log weight this far below the map's peak counts as nothing


@njit(cache=True, forceinline=True)
def set_programme(
    programme: np.void, odds: float, x_deg: float, y_deg: float, wide_deg: float, tall_deg: float
) -> None:
    programme["odds"] = odds
    programme["place_deg"][0], programme["place_deg"][1] = x_deg, y_deg
    programme["spread_deg"][0], programme["spread_deg"][1] = wide_deg, tall_deg


def drop_ruled_out(
    programmes: np.ndarray, priority: np.ndarray, size_deg: np.ndarray, scale: np.ndarray | float = 1.0
) -> None:
    """Zero the odds of those aimed where the (viewers, rows, columns) map forbids, so that a cue can act as a mask.

    `scale` is what each viewer's map has been multiplied by. A place stays forbidden however weak that makes it.
    """
    if len(live := np.flatnonzero(programmes["odds"].any(1))):
        cells = np.array(priority.shape[:0:-1])
        column, row = np.clip(programmes["place_deg"][live] / size_deg * cells, 0, cells - 1).astype(int).T
        floors = priority.max((1, 2)) - RULED_OUT * scale
        programmes["odds"][live] *= (priority[live, row, column] >= floors[live]).T


@njit(cache=True)
def draw_programmes(programmes: np.ndarray, uniforms: np.ndarray, size_deg: np.ndarray) -> tuple:
    """Each viewer's programme or -1, its target, and the uniform numbers with the first made fresh for the map."""
    chosen, targets, fresh = np.full(len(programmes), -1), np.zeros((len(programmes), 2)), uniforms.copy()
    for v, own in enumerate(programmes):
        total = 1.0
        for programme in own:
            total += programme["odds"]
        left = uniforms[v, 0] * total
        for slot, programme in enumerate(own):
            if left < programme["odds"]:
                radius, turn = math.sqrt(-2 * math.log(uniforms[v, 1])), 2 * math.pi * uniforms[v, 2]
                for axis, side in enumerate(size_deg):
                    offset = programme["spread_deg"][axis] * radius * (math.sin(turn) if axis else math.cos(turn))
                    place = min(max(programme["place_deg"][axis], 0), side) + offset
                    targets[v, axis] = side - abs(side - place % (2 * side))
                chosen[v] = slot
                break
            left -= programme["odds"]
        fresh[v, 0] = left
    return chosen, targets, fresh


def densities(programmes: np.ndarray, places_deg: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
    """(viewers, m): the sum of odds times density per square degree, at (viewers, m, 2) places."""
    apart, spreads = _standardised(programmes, places_deg, size_deg)
    along = np.exp(-(apart**2) / 2).sum(0) / (spreads * math.sqrt(2 * math.pi))
    return (programmes["odds"][..., None] * along.prod(-1)).sum(1)


def cell_masses(programmes: np.ndarray, grid: tuple[int, ...], size_deg: np.ndarray) -> np.ndarray:
    """(viewers, rows, columns): the sum of odds times probability."""
    from scipy.special import ndtr

    shares = []
    for axis, cells in enumerate(grid[::-1]):
        edges_deg = np.linspace(0, size_deg, cells + 1)[None]
        shares.append(np.diff(ndtr(_standardised(programmes, edges_deg, size_deg)[0][..., axis]).sum(0)))
    return (programmes["odds"][..., None] * shares[1]).transpose(0, 2, 1) @ shares[0]


def _standardised(
    programmes: np.ndarray, places_deg: np.ndarray, size_deg: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(3, viewers, programmes, m, 2) SDs from each aim and its two mirror images, and the spreads."""
    aims, spreads = (
        np.clip(programmes["place_deg"], 0, size_deg),
        np.maximum(programmes["spread_deg"], 1e-3)[:, :, None],
    )
    return (places_deg[:, None] - np.stack([aims, -aims, 2 * size_deg - aims])[:, :, :, None]) / spreads, spreads

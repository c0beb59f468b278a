"""Motion over one tick: dense flow, the camera's part of it, and how much it explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

FAINTEST_EDGE = 1.0  # grey levels a pixel, in the mean over a cell; a plainer cell has no flow to measure
STEADY_PX = 0.1  # in a tick; less is the error of the fit
LEAST_TEXTURE = 0.08  # of the cells; with fewer, what moves is a thing and not the camera


@dataclass(frozen=True)
class Motion:
    """Displacements over one tick, (rows, columns, 2), in shares of the picture's width and height."""

    leaving: np.ndarray  # of what was in each cell
    arriving: np.ndarray  # of what is in each cell now
    camera: np.ndarray  # the part of `arriving` that the whole scene shares
    change: np.ndarray  # (height, width) luminance change that the camera does not explain
    likeness: float = 1.0  # the share of the picture's texture that the flow accounts for
    cut: bool = False

    @classmethod
    def none(cls, picture: tuple[int, ...], grid: tuple[int, int], cut: bool = False) -> Motion:
        still = np.zeros((*grid, 2), np.float32)
        return cls(still, still, still, np.zeros(picture[:2], np.float32), cut=cut)


def foreseen(arriving: np.ndarray, camera: np.ndarray, ticks: float) -> np.ndarray:
    """Where to read a map to get it as it will be some ticks on. Of things bound for one cell, the fastest wins."""
    rows, columns = arriving.shape[:2]
    cells, steps = cell_centres(rows, columns), (ticks * arriving).reshape(-1, 2)
    x, y = np.clip((cells.reshape(-1, 2) + steps) * (columns, rows), 0, (columns - 1, rows - 1)).astype(int).T
    order = np.argsort(((arriving - camera) ** 2).sum(-1), axis=None, kind="stable")
    front = np.empty_like(order)
    front[order] = np.arange(len(order))
    np.maximum.at(front, y * columns + x, front.copy())
    return cells - steps[order[front]].reshape(cells.shape)


def leaving_of(arriving: np.ndarray, camera: np.ndarray) -> np.ndarray:
    """The same motion, read from the cells where it started."""
    return foreseen(arriving, camera, -1) - cell_centres(*arriving.shape[:2])


def steadied(before: np.ndarray, now: np.ndarray, camera: np.ndarray) -> np.ndarray:
    """An earlier picture, moved with the camera. What the camera has just revealed is taken from `now`."""
    if not camera.any():
        return before
    corners, size_px = (np.array([0, 0, -1]), np.array([0, -1, 0])), np.array(now.shape[1::-1], np.float32)
    places = cell_centres(*camera.shape[:2])[corners]
    affine = cv2.getAffineTransform(places * size_px - 0.5, (places - camera[corners]) * size_px - 0.5)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(before, affine, now.shape[1::-1], now.copy(), flags, cv2.BORDER_TRANSPARENT)


@lru_cache(maxsize=32)
def cell_centres(rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 2) of x and y, in shares of the picture."""
    x, y = ((np.arange(cells) + 0.5) / cells for cells in (columns, rows))
    centres = np.stack(np.meshgrid(x, y), -1, dtype="f4")
    centres.flags.writeable = False
    return centres


def shrink(picture: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """Resample to (rows, columns), averaging when it gets smaller."""
    method = cv2.INTER_AREA if picture.shape[1] > grid[1] else cv2.INTER_LINEAR
    return cv2.resize(picture, (grid[1], grid[0]), interpolation=method)


def sample(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Bilinear values at (h, w, 2) places given in shares of the picture."""
    pixels = cv2.transform(np.asarray(places, np.float32), np.c_[np.diag(picture.shape[1::-1]), [-0.5, -0.5]])
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class DisFlow:
    """Dense inverse search (Kroeger et al. 2016)."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(1)

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), ()  # OpenCV's object cannot be pickled

    def __call__(self, pictures: Sequence[np.ndarray], grid: tuple[int, int]) -> Motion:
        """The motion from the first of some grey pictures to the last, chained so that fast things are not lost."""
        before, now = pictures[0], pictures[-1]
        steps = [pair for pair in pairwise(pictures) if not np.array_equal(*pair)]
        if not steps:
            return Motion.none(now.shape, grid)
        arriving = -self._chained([pair[::-1] for pair in reversed(steps)], grid)
        half = now.shape[0] // 2, now.shape[1] // 2
        small = shrink(now, half)
        likeness = _likeness(sample(shrink(before, half), cell_centres(*half) - shrink(arriving, half)), small)
        textured = shrink(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, None), grid) > 4 * FAINTEST_EDGE
        camera = _camera(arriving, textured, np.array(now.shape[::-1], np.float32))
        # The search spreads a thing's motion over any plain ground around it.
        measured = cv2.dilate(textured.astype(np.uint8), None)[..., None] > 0
        arriving = np.where(measured, arriving, camera)
        change = (now.astype(np.float32) - steadied(before, now, camera)) / 255
        return Motion(leaving_of(arriving, camera), arriving, camera, change, likeness)

    def _chained(self, steps: Sequence[tuple[np.ndarray, ...]], grid: tuple[int, int]) -> np.ndarray:
        """How far what starts in each cell goes, followed from one step into the next."""
        start = places = cell_centres(2 * grid[0], 2 * grid[1])
        size_px = np.array(steps[0][0].shape[::-1], np.float32)
        for first, second in steps:
            places = places + sample(self._search.calc(first, second, None), places) / size_px
        return shrink(places - start, grid)


def _camera(arriving: np.ndarray, textured: np.ndarray, size_px: np.ndarray) -> np.ndarray:
    """The similarity transform that most of the textured cells agree on, as a displacement of each cell."""
    centres = cell_centres(*textured.shape) * size_px
    if textured.mean() > LEAST_TEXTURE:
        every = max(textured.sum() // 400, 1)
        now, before = (places[textured][::every].copy() for places in (centres, centres - arriving * size_px))
        if (affine := cv2.estimateAffinePartial2D(now, before, method=cv2.LMEDS)[0]) is not None:
            shift_px = centres - cv2.transform(centres, affine)
            return shift_px / size_px * np.float32(abs(shift_px).max() > STEADY_PX)
    return np.zeros_like(arriving)


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The share of textured places whose fine pattern is in both pictures; 1 when both are flat."""
    a, b = (picture - cv2.blur(picture, (5, 5)) for picture in (first.astype(np.float32), second.astype(np.float32)))
    ab, aa, bb = (cv2.blur(product, (9, 9)) for product in (a * b, a * a, b * b))
    texture = np.minimum((aa + bb) / 20, 1)
    matched = ab > 0.6 * np.sqrt((aa + 0.2) * (bb + 0.2))
    return float(((texture * matched).mean() + 0.01) / (texture.mean() + 0.01))

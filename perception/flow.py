"""Motion over one tick: dense flow, the camera's part of it, and how much it explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

FOLLOWED_CELLS = 2.5  # about a degree
FAINTEST_MOTION = 0.002  # of the picture in a tick; slower is the flow's own noise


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
    def none(cls, picture: tuple[int, ...], grid: tuple[int, int], cut: bool = False) -> "Motion":
        still = np.zeros((*grid, 2), np.float32)
        return cls(still, still, still, np.zeros(picture[:2], np.float32), cut=cut)


def followed(motion: Motion) -> np.ndarray:
    """The velocity that pursuit would have in each cell: that of whatever nearby moves most against the scene.

    People pursue a thing that they look at or beside, while the flow at one point is often its background's.
    """
    own = motion.arriving - motion.camera
    weight = ((own**2).sum(-1) / FAINTEST_MOTION**2 + 1)[..., None] ** 1.5
    window = (2 * int(2 * FOLLOWED_CELLS) + 1,) * 2
    pooled = cv2.GaussianBlur(np.dstack([motion.arriving * weight, weight]), window, FOLLOWED_CELLS)
    return pooled[..., :2] / pooled[..., 2:]


def foreseen(motion: Motion, ticks: float) -> np.ndarray:
    """Where to read a map to get it as it will be some ticks on. Of things bound for one cell, the fastest wins."""
    rows, columns = motion.arriving.shape[:2]
    cells, steps = cell_centres(rows, columns), (ticks * motion.arriving).reshape(-1, 2)
    x, y = np.clip((cells.reshape(-1, 2) + steps) * (columns, rows), 0, (columns - 1, rows - 1)).astype(int).T
    order = np.argsort(((motion.arriving - motion.camera) ** 2).sum(-1), axis=None, kind="stable")
    ranks = np.argsort(order)
    front = ranks.copy()
    np.maximum.at(front, y * columns + x, ranks)
    return cells - steps[order[front]].reshape(cells.shape)


def cell_centres(rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 2) of x and y, in shares of the picture."""
    return np.stack(np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows), -1, dtype="f4")


def shrink(picture: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """Resample to (rows, columns), averaging when it gets smaller."""
    method = cv2.INTER_AREA if picture.shape[1] > grid[1] else cv2.INTER_LINEAR
    return cv2.resize(picture, (grid[1], grid[0]), interpolation=method)


def sample(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Bilinear values at (h, w, 2) places given in shares of the picture."""
    pixels = (places * np.array(picture.shape[1::-1], np.float32) - 0.5).astype(np.float32)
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
        size_px = np.array(now.shape[::-1], np.float32)
        leaving = self._chained(steps, grid)
        arriving = -self._chained([pair[::-1] for pair in reversed(steps)], grid)
        centres = cell_centres(*grid)
        half = now.shape[0] // 2, now.shape[1] // 2
        origins = cell_centres(*half) - shrink(arriving, half)
        likeness = _likeness(sample(shrink(before, half), origins), shrink(now, half))
        affine, _ = cv2.estimateAffinePartial2D(
            (centres * size_px - 0.5)[::2, ::2].reshape(-1, 2),
            ((centres - arriving) * size_px - 0.5)[::2, ::2].reshape(-1, 2),
            method=cv2.LMEDS,
        )
        affine = np.eye(2, 3) if affine is None else affine
        camera = centres - (cv2.transform(centres * size_px - 0.5, affine) + 0.5) / size_px
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        # Where the camera reveals something new there is nothing to compare with, so it counts as unchanged.
        steadied = cv2.warpAffine(before, affine, now.shape[::-1], now.copy(), flags, cv2.BORDER_TRANSPARENT)
        return Motion(leaving, arriving, camera, (now.astype(np.float32) - steadied) / 255, likeness)

    def _chained(self, steps: Sequence[tuple[np.ndarray, ...]], grid: tuple[int, int]) -> np.ndarray:
        """How far what starts in each cell goes, followed from one step into the next."""
        start = places = cell_centres(2 * grid[0], 2 * grid[1])
        size_px = np.array(steps[0][0].shape[::-1], np.float32)
        for first, second in steps:
            places = places + sample(self._search.calc(first, second, None), places) / size_px
        return shrink(places - start, grid)


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The share of textured places whose fine pattern is in both pictures; 1 when both are flat."""
    a, b = (picture - cv2.blur(picture, (5, 5)) for picture in (first.astype(np.float32), second.astype(np.float32)))
    ab, aa, bb = (cv2.blur(product, (9, 9)) for product in (a * b, a * a, b * b))
    texture = np.minimum((aa + bb) / 20, 1)
    matched = ab > 0.6 * np.sqrt((aa + 0.2) * (bb + 0.2))
    return float(((texture * matched).mean() + 0.01) / (texture.mean() + 0.01))

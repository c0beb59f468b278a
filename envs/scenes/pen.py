"""Anti-aliased, shaded vector drawing on an RGB image."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

Colour = tuple[int, int, int]
WHITE: Colour = (255, 252, 245)
INK: Colour = (40, 24, 34)
SHIFT = 4  # OpenCV takes sub-pixel positions as fixed point
_ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_PARABOLA = np.vander(np.linspace(-1, 1, 13), 3, increasing=True)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def oval(x: float, y: float, radius_x: float, radius_y: float | None = None) -> np.ndarray:
    return _CIRCLE * (radius_x, radius_x if radius_y is None else radius_y) + (x, y)


def box(left: float, top: float, right: float, bottom: float, radius: float = 0) -> np.ndarray:
    centres = [(right - radius, bottom - radius), (left + radius, bottom - radius)]
    centres += [(left + radius, top + radius), (right - radius, top + radius)]
    return _CIRCLE * radius + np.repeat(centres, len(_CIRCLE) // 4, axis=0)


@lru_cache(maxsize=512)
def blob(*corners: tuple[float, float]) -> np.ndarray:
    """A smooth closed outline, by cutting a polygon's corners (Chaikin's rule)."""
    points = np.array(corners, float)
    for _ in range(3):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + 3 * step / 4], axis=1).reshape(-1, 2)
    return points


def symmetric(*right_half: tuple[float, float]) -> np.ndarray:
    return blob(*right_half, *((-x, y) for x, y in reversed(right_half)))


def arc(x: float, y: float, half_width: float, sag: float, slope: float = 0) -> np.ndarray:
    """A parabola from left to right whose middle hangs `sag` below its ends."""
    return _PARABOLA @ np.array([[x, y + sag], [half_width, slope], [0, -sag]])


@lru_cache(maxsize=256)
def _ramp(colour: Colour, depth: float) -> np.ndarray:
    stops = np.array([mix(colour, (70, 25, 50), depth), colour, mix(colour, WHITE, depth * 0.3)])
    ramp = np.column_stack([np.interp(np.arange(256), [20, 215, 255], stops[:, channel]) for channel in range(3)])
    return ramp.round().astype(np.uint8)[:, None]


@dataclass(frozen=True)
class Pen:
    """Draws in its own coordinates, which `matrix` and `origin` take to the image's pixels."""

    image: np.ndarray
    matrix: np.ndarray
    origin: np.ndarray

    @property
    def scale(self) -> float:
        return math.hypot(self.matrix[0, 0], self.matrix[0, 1])

    def at(self, x: float, y: float, scale: float = 1, tilt_rad: float = 0) -> Pen:
        cos, sin = scale * np.cos(tilt_rad), scale * np.sin(tilt_rad)
        return Pen(self.image, np.array([[cos, sin], [-sin, cos]]) @ self.matrix, self._pixels((x, y)))

    def _pixels(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points) @ self.matrix + self.origin

    def flat(self, outline: ArrayLike, colour: Colour) -> None:
        cv2.fillPoly(self.image, [_fixed(self._pixels(outline))], colour, cv2.LINE_AA, SHIFT)

    def line(self, points: ArrayLike, colour: Colour, width: float) -> None:
        """One stroke, (points, 2), or many at once, (strokes, points, 2)."""
        thickness = max(1, round(width * self.scale))
        strokes = _fixed(self._pixels(points))
        cv2.polylines(
            self.image, list(strokes) if strokes.ndim == 3 else [strokes], False, colour, thickness, cv2.LINE_AA, SHIFT
        )

    def solid(self, outline: ArrayLike, colour: Colour, depth: float = 0.5, rounding: float = 16) -> None:
        """A shape lit from the upper left: its own blurred outline, shifted towards the light, is the shading."""
        points = self._pixels(outline)
        if (found := self._mask(points, 2)) is None:
            return
        patch, mask, corner = found
        cell = max(rounding * self.scale / 2, 1)  # shade on a coarse grid; the blur hides it
        coarse = np.zeros([max(2, round(side / cell)) for side in mask.shape], np.uint8)
        to_coarse = np.divide(coarse.shape, mask.shape)[::-1]
        cv2.fillPoly(coarse, [_fixed((points - corner) * to_coarse - (1.7, 1.5))], 255, cv2.LINE_AA, SHIFT)
        light = cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 2), mask.shape[::-1])
        _blend(patch, cv2.applyColorMap(light, _ramp(colour, depth)), mask, 1)

    def glow(self, outline: ArrayLike, colour: Colour, opacity: float, blur: float) -> None:
        """A soft, see-through shape: a shadow, a blush, a shaft of light."""
        reach = 2 * round(blur * self.scale) + 1
        if (found := self._mask(self._pixels(outline), reach)) is not None:
            patch, mask, _ = found
            soft = cv2.blur(cv2.blur(mask, (reach, reach)), (reach, reach))
            _blend(patch, cv2.add(np.zeros_like(patch), (*colour, 0)), soft, opacity)

    def _mask(self, points: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        low = np.maximum(points.min(axis=0) - margin, 0).astype(int)
        high = np.minimum(points.max(axis=0) + margin + 1, self.image.shape[1::-1]).astype(int)
        if (high <= low).any():
            return None
        patch = self.image[low[1] : high[1], low[0] : high[0]]
        mask = np.zeros(patch.shape[:2], np.uint8)
        cv2.fillPoly(mask, [_fixed(points - low)], 255, cv2.LINE_AA, SHIFT)
        return patch, mask, low


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.rint(points * (1 << SHIFT)).astype(np.int32)


def _blend(patch: np.ndarray, paint: np.ndarray, mask: np.ndarray, opacity: float) -> None:
    weight = mask * np.float32(opacity / 255)
    cv2.blendLinear(paint, patch, weight, 1 - weight, dst=patch)

"""The card's stimuli. Each is a function from a time in ms to a picture, and places are degrees from the top left."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from observer.envs.scenes import false_belief, frames

SIZE_PX, PX_PER_DEG, FPS = (800, 450), 25.0, 25
SIZE_DEG = np.divide(SIZE_PX, PX_PER_DEG)
EM_DEG = 1.0
SUBTITLES = (  # 60 characters in 3 s, which is the speed of the published figure
    ("I left it here only a moment ago,", "and now I cannot find it."),
    ("Nobody came in while you were", "out there, as far as I know."),
    ("We could look in the garden", "before it gets too dark to see."),
    ("You always say the same thing", "when something goes missing."),
)
Film = Callable[[float], np.ndarray]
Track = Callable[[ArrayLike], np.ndarray]  # from times in ms to (..., 2) places


@cache
def clutter(seed: int) -> np.ndarray:
    """Shapes that overlap, with sizes that follow a power law, as things in a photograph do."""
    rng, picture = np.random.default_rng(seed), np.full((*SIZE_PX[::-1], 3), 120, np.uint8)
    for radius_px in np.sort(6 / np.sqrt(rng.uniform(0.004, 1, 1500)))[::-1] * rng.uniform(0.7, 1.3, 1500):
        colour = (rng.uniform(50, 200) + rng.normal(0, 14, 3)).tolist()
        shape = rng.uniform(0, SIZE_PX).tolist(), (rng.uniform(1, 3, 2) * radius_px).tolist(), rng.uniform(0, 180)
        if rng.random() < 0.5:
            cv2.ellipse(picture, shape, colour, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(shape).astype(np.int32), colour, cv2.LINE_AA)
    return picture


def story(seed: int, start_ms: float = 0) -> Film:
    script = false_belief(seed)
    return lambda time_ms: cv2.resize(next(frames(script, [start_ms + time_ms])), SIZE_PX, interpolation=cv2.INTER_AREA)


@cache
def scene(seed: int) -> np.ndarray:
    """A still picture: clutter for an even seed, and a room with people for an odd one."""
    return story(seed)(0) if seed % 2 else clutter(seed)


def with_disc(picture: np.ndarray, place_deg: np.ndarray, diameter_deg: float, colour: tuple[int, ...]) -> np.ndarray:
    centre = np.rint(16 * (place_deg * PX_PER_DEG - 0.5)).astype(int).tolist()
    return cv2.circle(picture.copy(), centre, round(8 * diameter_deg * PX_PER_DEG), colour, -1, cv2.LINE_AA, 4)


def cut(before: np.ndarray, after: np.ndarray, cut_ms: float) -> Film:
    return lambda time_ms: after if time_ms >= cut_ms else before


def onset(seed: int, place_deg: np.ndarray, onset_ms: float) -> Film:
    """A 2° thing appears in a still scene."""
    after = with_disc(scene(seed), place_deg, 2, ((200, 70, 50), (60, 90, 190), (50, 140, 70))[seed % 3])
    return cut(scene(seed), after, onset_ms)


def spot(track: Track) -> Film:
    """A white spot of 0.8° alone on grey."""
    ground = np.full((*SIZE_PX[::-1], 3), 90, np.uint8)
    return lambda time_ms: with_disc(ground, track(time_ms), 0.8, (255, 255, 255))


def figure_of_eight(peak_deg_s: float) -> Track:
    reach_deg, turns = np.array([10.0, 3.0]), np.array([1, 2])
    rate = peak_deg_s / np.hypot(*reach_deg * turns) / 1000
    return lambda time_ms: SIZE_DEG / 2 + reach_deg * np.sin(np.multiply.outer(time_ms, turns * rate))


def step_ramp(start_ms: float, step_deg: float, speed_deg_s: float) -> Track:
    """Still at the centre, then a step and a steady motion along the horizontal (Rashbass's paradigm)."""

    def track(time_ms: ArrayLike) -> np.ndarray:
        since_s = np.subtract(time_ms, start_ms) / 1000
        return SIZE_DEG / 2 + np.multiply.outer((step_deg + speed_deg_s * since_s) * (since_s >= 0), [1, 0])

    return track


@dataclass(frozen=True)
class Subtitle:
    """Two lines, white with a black outline."""

    lines: tuple[str, ...]
    start_ms: float
    end_ms: float

    @property
    def rows_deg(self) -> np.ndarray:
        return SIZE_DEG[1] - 1.3 * EM_DEG * np.array([2, 1])

    @property
    def widths_deg(self) -> np.ndarray:
        return np.array([_font().getlength(line) for line in self.lines]) / PX_PER_DEG

    @property
    def letter_deg(self) -> float:
        return float(self.widths_deg.sum() / sum(map(len, self.lines)))

    def holds(self, places_deg: np.ndarray) -> np.ndarray:
        """Whether each of (..., 2) places is on the text, with a margin of half a degree."""
        half_deg = np.array([self.widths_deg.max(), np.ptp(self.rows_deg) + EM_DEG]) / 2 + 0.5
        return (abs(places_deg - [SIZE_DEG[0] / 2, self.rows_deg.mean()]) < half_deg).all(-1)

    def over(self, film: Film) -> Film:
        def draw(time_ms: float) -> np.ndarray:
            if not self.start_ms <= time_ms < self.end_ms:
                return film(time_ms)
            pen = ImageDraw.Draw(image := Image.fromarray(film(time_ms)))
            for line, y_deg in zip(self.lines, self.rows_deg, strict=True):
                place_px = SIZE_PX[0] / 2, y_deg * PX_PER_DEG
                pen.text(place_px, line, "white", _font(), "mm", stroke_width=2, stroke_fill="black")
            return np.asarray(image)

        return draw


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), EM_DEG * PX_PER_DEG)

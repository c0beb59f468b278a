"""The percept: all that a policy may know of the stimulus at one point of choice."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numba import njit

LEAST_SPREAD_DEG = 0.45  # people, and trackers, are no more exact than this
SCROLLING_LETTERS_S, TICKER_LETTERS = 2.0, 15
THING = np.dtype(
    [
        ("track", "f4"),  # -1 in an empty slot, where all else is 0 and label is -1
        ("recognised", "f4"),  # 1, or 0 if the viewer can tell only that something is there
        ("box_deg", "f4", 4),  # centre x, y, width, height
        ("velocity_deg_s", "f4", 2),
        ("own_velocity_deg_s", "f4", 2),  # against the scene, where the other is against the camera
        ("age_ms", "f4"),  # since its track began
        ("entry", "f4"),  # 0 if it was there when the shot began, 1 if it moved in, 2 if it appeared from nothing
        ("motion", "f4"),  # a small thing's share of all that moves against the scene
        ("surprise", "f4"),  # how far its coming stood out from the scene's motion, from 0 to 1
        # The rest need recognition. Without it the label is -1 and the others are 0.
        ("label", "f4"),  # index into `prompts`, or -1
        ("score", "f4"),  # the vision-language model's, under the best prompt
        ("interest", "f4"),  # the read-out's share of looks, where the whole background has 1
        ("focus_deg", "f4", 2),  # where in it the eye tends to land
        ("spread_deg", "f4", 2),
        ("letter_deg", "f4"),  # the mean width of a letter, if it is a line of text
    ]
)


@njit(cache=True, forceinline=True)
def is_on_line(thing: np.void, x_deg: float, y_deg: float) -> bool:
    """Whether a THING is a line of text with this place on it."""
    x, y, width, em = thing["box_deg"]
    margin_deg = max(em, 2 * LEAST_SPREAD_DEG)
    return thing["letter_deg"] > 0 and abs(x_deg - x) < width / 2 + 2 * margin_deg and abs(y_deg - y) < margin_deg


@njit(cache=True, forceinline=True)
def is_moving_line(thing: np.void) -> bool:
    return abs(thing["velocity_deg_s"][0]) >= SCROLLING_LETTERS_S * thing["letter_deg"] > 0


@njit(cache=True, forceinline=True)
def is_ticker(thing: np.void) -> bool:
    """Whether a THING is a long line that scrolls level, unlike a sign in a pan or a name on a shirt."""
    (across, down), long = thing["velocity_deg_s"], thing["box_deg"][2] >= TICKER_LETTERS * thing["letter_deg"]
    return is_moving_line(thing) and long and abs(down) < abs(across) / 10


@dataclass(frozen=True)
class Percept:
    """What the gate lets through to the viewers who are choosing. Each array's first axis runs over those viewers."""

    things: np.ndarray  # (viewers, slots) THING records, those admitted first
    maps: dict[str, np.ndarray]  # (viewers, rows, columns) over the picture, weighted by visibility
    foveated: np.ndarray  # (viewers,) slot of the thing under the fovea, or -1
    features: dict[str, np.ndarray]  # of what is at the fovea, for rules on the state
    size_deg: np.ndarray  # (2,)
    grid: tuple[int, int]  # rows, columns
    prompts: tuple[str, ...] = ()
    # Given (width, height), the foveated pictures as (viewers, height, width, 3) bytes. Slow, so made on request.
    frames: Callable[[tuple[int, int]], np.ndarray] | None = None
    # (viewers, 4): the centre and size of the picture within any bars, in shares of the frame.
    picture: np.ndarray = field(default_factory=lambda: np.array([[0.5, 0.5, 1, 1]], np.float32))
    shown_ms: np.ndarray | float = 0.0  # the time of this evidence, a little before the eye's

    @property
    def foveated_track(self) -> np.ndarray:
        return np.where(self.foveated >= 0, self.things["track"][np.arange(len(self.things)), self.foveated], -1)

    def cell_centres_deg(self) -> tuple[np.ndarray, np.ndarray]:
        """x of each column and y of each row."""
        x, y = ((np.arange(n) + 0.5) * side / n for n, side in zip(self.grid[::-1], self.size_deg, strict=True))
        return x.astype(np.float32), y.astype(np.float32)

    @property
    def cell_offsets(self) -> tuple[np.ndarray, np.ndarray]:
        """(viewers, columns) and (viewers, rows) from the picture's centre, in shares of its sides."""
        boxes = self.picture[..., None]
        x, y = (((np.arange(n) + 0.5) / n - boxes[:, k]) / boxes[:, k + 2] for k, n in enumerate(self.grid[::-1]))
        return x, y

    def cells(self, places_deg: np.ndarray) -> np.ndarray:
        """Flat indices into the grid of (..., 2) places."""
        rows, columns = self.grid
        x, y = np.minimum(places_deg / self.size_deg * (columns, rows), (columns - 1, rows - 1)).astype(np.int64).T
        return (y * columns + x).T

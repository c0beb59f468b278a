"""Percepts as arrays of a fixed shape, and actions as targets. Places run from -1 to 1 across the picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from gymnasium import spaces
from numba import njit

from observer.motor.state import EyeState
from observer.perception.percept import Percept

Observation = dict[str, np.ndarray]
THING_COLUMNS = (
    *("present", "recognised", "foveated", "x", "y", "width", "height", "velocity_x", "velocity_y"),
    *("score", "log_interest", "focus_x", "focus_y", "spread_x", "spread_y"),
)
LARGEST = 16.0  # no observation is further from zero
BOUNDS = {"gaze": (-1, 1), "maps": (0, LARGEST), "frame": (0, 255)}


@dataclass(frozen=True)
class Observations:
    """Turns a percept and the eye's state into the environment's observation: a dict of (viewers, ...) arrays.

    Args:
        frame_px: the foveated frame's (width, height), or None for no frame.
        grid: the maps' (rows, columns).
        things: how many things are kept, or None for all.
    """

    frame_px: tuple[int, int] | None = None
    grid: tuple[int, int] = (36, 64)
    things: int | None = None

    @classmethod
    def like(cls, space: spaces.Dict) -> Observations:
        """The observations of the environment that had this space."""
        shapes = {name: part.shape or () for name, part in space.items()}
        # Learners keep pictures with their channels first or last.
        frame, maps = shapes.get("frame"), shapes.get("maps", (1, 1, 1))
        frame_px = None if not frame else (frame[1], frame[0]) if frame[2] == 3 else (frame[2], frame[1])
        return cls(frame_px, (maps[1], maps[2]), shapes.get("things", (1,))[0])

    def __call__(self, percept: Percept, eye: EyeState) -> Observation:
        """Each array's first axis runs over the viewers."""
        features = percept.features | eye.features
        made = {
            "gaze": actions_of(eye.gaze_deg, eye.size_deg).astype(np.float32),
            "saccade": (2 * eye.saccade_deg / eye.size_deg).astype(np.float32),
            "state": _within(np.array(list(features.values()), np.float32).T, LARGEST),
            "things": self._things(percept, eye),
            "maps": self._maps(percept),
        }
        if self.frame_px:
            assert percept.frames
            made["frame"] = percept.frames(self.frame_px)
        return made

    def space(self, percept: Percept, eye: EyeState) -> spaces.Dict:
        boxes: dict[str, spaces.Space] = {}
        for name, values in self(percept, eye).items():
            low, high = BOUNDS.get(name, (-LARGEST, LARGEST))
            boxes[name] = spaces.Box(low, high, values.shape[1:], values.dtype.type)
        return spaces.Dict(boxes)

    @staticmethod
    def names(percept: Percept, eye: EyeState) -> Mapping[str, tuple[str, ...]]:
        """What the layers of `maps`, the entries of `state` and the columns of `things` are."""
        state = tuple(percept.features | eye.features)
        return {"maps": tuple(percept.maps), "state": state, "things": (*THING_COLUMNS, *percept.prompts)}

    def _things(self, percept: Percept, eye: EyeState) -> np.ndarray:
        shape = len(eye.rows), self.things or percept.things.shape[1], len(THING_COLUMNS) + len(percept.prompts)
        table = np.zeros(shape, np.float32)
        _fill(table, percept.things, percept.foveated, eye.gaze_deg, eye.size_deg)
        return table

    def _maps(self, percept: Percept) -> np.ndarray:
        maps = np.concatenate([layer[:, None] for layer in percept.maps.values()], axis=1)
        maps = resampled(maps, self.grid)
        maps += np.float32(1)
        return np.minimum(np.log(maps, out=maps), np.float32(LARGEST), out=maps)


def resampled(maps: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """(..., rows, columns) maps on another grid, by the area that cells share."""
    if maps.shape[-2:] == tuple(grid):
        return maps
    down, across = map(_overlaps, maps.shape[-2:], grid, strict=True)
    return down @ maps @ across.T


def targets_of(actions: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
    return (_within(actions, 1) + 1) * (size_deg / 2)


def actions_of(places_deg: np.ndarray, size_deg: np.ndarray) -> np.ndarray:
    return 2 * places_deg / size_deg - 1


def _within(values: np.ndarray, reach: float) -> np.ndarray:
    return np.minimum(np.maximum(values, -reach), reach, order="C")  # np.clip takes thrice as long on one viewer


@lru_cache(maxsize=256)
def _overlaps(old: int, new: int) -> np.ndarray:
    """(new, old): the share of each new cell that each old one covers."""
    before, after = np.linspace(0, new, old + 1), np.arange(new + 1)[:, None]
    return np.maximum(np.minimum(before[1:], after[1:]) - np.maximum(before[:-1], after[:-1]), 0).astype(np.float32)


@njit(cache=True)
def _fill(table: np.ndarray, things: np.ndarray, foveated: np.ndarray, gaze: np.ndarray, size: np.ndarray) -> None:
    """Write the admitted things. Track numbers and slot order come from the ungated scene, so neither is kept."""
    for v in range(len(table)):
        own = things[v]
        ranks = np.full(len(own), np.inf)
        for slot in range(len(own)):
            if own[slot]["track"] >= 0:
                box = own[slot]["box_deg"]
                apart = np.hypot(box[0] - gaze[v, 0], box[1] - gaze[v, 1])
                ranks[slot] = 1e-9 * apart - np.float64(own[slot]["interest"]) - own[slot]["score"]
        for index, slot in enumerate(np.argsort(ranks)[: table.shape[1]]):
            thing, row = own[slot], table[v, index]
            if thing["track"] < 0:
                break
            row[0], row[1], row[2] = 1, thing["recognised"], slot == foveated[v]
            row[9], row[10] = thing["score"], np.log1p(thing["interest"])
            for axis in range(2):
                scale = 2 / size[axis]
                row[3 + axis], row[5 + axis] = thing["box_deg"][axis] * scale - 1, thing["box_deg"][2 + axis] * scale
                row[7 + axis] = thing["velocity_deg_s"][axis] * scale
                row[11 + axis] = (thing["focus_deg"][axis] * scale - 1) * thing["recognised"]
                row[13 + axis] = thing["spread_deg"][axis] * scale
            for column in range(15):
                row[column] = min(max(row[column], -LARGEST), LARGEST)
            if 0 <= thing["label"] < len(row) - 15:
                row[15 + int(thing["label"])] = 1

"""The cheap pass over a stimulus: one look every tick, using only frames already shown."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from observer.perception.flow import Motion, cell_centres, sample
from observer.perception.geometry import GRID_CELLS, TICK_MS, fitted_size
from observer.perception.networks import keyframe_size
from observer.perception.video.stimulus import Stimulus

CELL_PX = 6
FLOW_STEPS = 3  # in a tick
CUT_LIKENESS = 0.22  # of the tick before's: a cut is abrupt, while fast motion is unlike itself for a while
HABIT_MS = 1000.0  # how long motion is remembered
PAN_MS = 330.0  # a shake is over sooner
FULL_PAN = 0.01  # of the picture in a tick


@dataclass(frozen=True)
class Look:
    rgb: np.ndarray
    motion: Motion
    layers: dict[str, np.ndarray]
    activity: np.ndarray  # (rows, columns, 3): flicker, own motion, and the recent mean of both
    pan: np.ndarray  # (2,) which way the whole scene is sliding, from -1 to 1
    keyframe: np.ndarray | None  # the larger picture for the networks


def tick_count(stimulus: Stimulus) -> int:
    return 1 if stimulus.is_still else math.ceil(stimulus.duration_ms / TICK_MS - 1e-6)


def grid_of(width_px: int, height_px: int) -> tuple[int, int]:
    """(rows, columns) of the evidence."""
    return fitted_size(width_px, height_px, GRID_CELLS)[::-1]


class Scanner:
    """Computes flow, cuts and saliency for each tick. All that it carries is in `state`, so a scan can resume."""

    def __init__(self, flow: Callable[..., Motion], saliency: Callable[..., dict], keyframe_ms: float) -> None:
        self.flow, self.saliency = flow, saliency
        self.keyframe_ticks = max(round(keyframe_ms / TICK_MS), 1)

    def scan(self, stimulus: Stimulus, state: dict[str, np.ndarray], first_tick: int = 0) -> Iterator[Look]:
        rows, columns = grid_of(stimulus.width_px, stimulus.height_px)
        small, large = VideoReformatter(), VideoReformatter()
        ticks, size_px = range(first_tick, tick_count(stimulus)), (columns * CELL_PX, rows * CELL_PX)
        earlier = np.arange(FLOW_STEPS)[::-1] / FLOW_STEPS
        frames = stimulus.shown_at(max(tick - share, 0) * TICK_MS for tick in ticks for share in earlier)
        for tick in ticks:
            *between, frame = islice(frames, FLOW_STEPS)
            pictures = [stimulus.rgb(each, size_px, small) for each in between if each is not frame]
            look = self.look(stimulus.rgb(frame, size_px, small), state, pictures)
            if tick % self.keyframe_ticks == 0 or look.motion.cut:
                keyframe = stimulus.rgb(frame, keyframe_size(stimulus.width_px, stimulus.height_px), large)
                look = replace(look, keyframe=keyframe)
            yield look

    def look(self, rgb: np.ndarray, state: dict[str, np.ndarray], between: Sequence[np.ndarray] = ()) -> Look:
        """One tick's flow and saliency. `between` are the pictures shown since the last tick."""
        grid = rgb.shape[0] // CELL_PX, rgb.shape[1] // CELL_PX
        *passed, grey = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (*between, rgb))
        motion = self.flow([state["grey"], *passed, grey], grid) if "grey" in state else Motion.none(grey.shape, grid)
        usual, state["likeness"] = state.get("likeness", [1.0])[0], np.array([motion.likeness])
        if motion.likeness < CUT_LIKENESS * usual:
            motion = Motion.none(grey.shape, grid, cut=True)
        layers = self.saliency(rgb, motion)
        flicker, moving = (
            layers[name].sum(0) if name in layers else np.zeros(grid, "f4") for name in ("flicker", "motion")
        )
        active = (flicker + moving) / 2
        if motion.cut or "habit" not in state:
            state.update(habit=np.zeros(grid, np.float32), slide=np.zeros(2, np.float32))
        state["slide"] = state["slide"] + (motion.camera.mean((0, 1)) - state["slide"]) * np.float32(TICK_MS / PAN_MS)
        habit = sample(state["habit"], cell_centres(*grid) - motion.arriving)
        state.update(grey=grey, habit=habit + (active - habit) * np.float32(TICK_MS / HABIT_MS))
        return Look(rgb, motion, layers, np.dstack([flicker, moving, habit]), np.tanh(state["slide"] / FULL_PAN), None)

"""One look at a stimulus every tick, using only frames already shown."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from observer.perception.flow import Motion, cell_centres, sample, shrink
from observer.perception.geometry import GRID_CELLS, TICK_MS, fitted_size
from observer.perception.networks import keyframe_size
from observer.perception.scanning import bars, cuts, keyframes, movers
from observer.perception.video.stimulus import Stimulus

CELL_PX = 6
FLOW_STEPS = 3  # in a tick
FAST_CELLS = 1.5  # in a tick; faster motion is followed through the frames between
FLASH_TICKS = 4  # a washed-out picture that stays for longer is a new shot
HABIT_MS = 1000.0  # how long motion is remembered
PAN_MS = 330.0  # a shake is over sooner
FULL_PAN = 0.01  # of the picture in a tick
WHOLE_FRAME = np.array([0.5, 0.5, 1, 1], np.float32)
State = dict[str, np.ndarray]


@dataclass(frozen=True)
class Look:
    """All but `frame` and `box` are of the picture alone, without its bars."""

    frame: np.ndarray  # grey
    box: np.ndarray  # the picture's centre and size, in shares of the frame
    fresh: bool  # nothing carries over from the last tick: it is the first, a cut, or the box has changed
    rgb: np.ndarray
    motion: Motion
    movers: np.ndarray  # REGION records
    layers: dict[str, np.ndarray]
    activity: np.ndarray  # (rows, columns, 3): flicker, own motion, and the recent mean of both
    pan: np.ndarray  # (2,) which way the whole scene is sliding, from -1 to 1
    keyframe: np.ndarray | None = None  # the larger picture for the networks


def tick_count(stimulus: Stimulus) -> int:
    return 1 if stimulus.is_still else math.ceil(stimulus.duration_ms / TICK_MS - 1e-6)


def grid_of(width_px: float, height_px: float) -> tuple[int, int]:
    """(rows, columns) of the evidence."""
    return fitted_size(width_px, height_px, GRID_CELLS)[::-1]


def frame_size(width_px: int, height_px: int) -> tuple[int, int]:
    """(width, height) at which frames are read: 576 by 320 or the like, which is enough for subtitles."""
    return fitted_size(width_px, height_px, 72 * 40, 8)


class Scanner:
    """Computes each tick's `Look`. All that it carries is in `state`, so a scan can resume."""

    def __init__(self, flow: Callable[..., Motion], saliency: Callable[..., dict], keyframe_ms: float) -> None:
        self.flow, self.saliency, self.keyframe_ms = flow, saliency, max(keyframe_ms, TICK_MS)

    def scan(self, stimulus: Stimulus, state: State, first_tick: int = 0) -> Iterator[Look]:
        small, large = VideoReformatter(), VideoReformatter()
        shown_px = np.array([stimulus.width_px, stimulus.height_px])
        ticks, size_px = range(first_tick, tick_count(stimulus)), frame_size(*shown_px)
        earlier = np.arange(FLOW_STEPS)[::-1] / FLOW_STEPS
        frames = stimulus.shown_at(max(tick - share, 0) * TICK_MS for tick in ticks for share in earlier)
        for _ in ticks:
            *between, frame = islice(frames, FLOW_STEPS)
            pictures = (stimulus.rgb(each, size_px, small) for each in between if each is not frame)
            look = self.look(stimulus.rgb(frame, size_px, small), state, pictures, shown_px)
            surprise = look.movers["surprise"][look.movers["age"] == 0].max(initial=0)
            if not state["washed"][0] and keyframes.is_due(look.rgb, look.motion, surprise, self.keyframe_ms, state):
                wanted_px = keyframe_size(*(shown_px * look.box[2:]))
                whole = stimulus.rgb(frame, tuple(np.rint(wanted_px / look.box[2:]).astype(int).tolist()), large)
                look = replace(look, keyframe=cropped(whole, look.box, wanted_px))
            yield look

    def look(
        self, rgb: np.ndarray, state: State, between: Iterable[np.ndarray] = (), shown_px: np.ndarray | None = None
    ) -> Look:
        """`between` are the frames shown since the last tick, and `shown_px` is the frames' true (width, height)."""
        state.setdefault("next_track", np.zeros(1, int))
        frame, before = _grey(rgb), state.get("frame", rgb)
        box, moved = _picture_box(frame, _grey(before), state)
        grid = grid_of(*(rgb.shape[1::-1] if shown_px is None else shown_px) * box[2:])
        size_px = CELL_PX * grid[1], CELL_PX * grid[0]
        picture = cropped(rgb, box, size_px)
        last = cropped(before, box, size_px) if moved else state["picture"]
        grey, last_grey, washed = _grey(picture), _grey(last), state.get("washed", [0])[0]
        if washed < FLASH_TICKS and cuts.is_washed_out(grey, last_grey):  # the last picture stands in for a flash
            rgb, frame, picture, grey, between, washed = before, _grey(before), last, last_grey, (), washed + 1
        else:
            washed = 0
        fast = state.get("fast", [False])[0]
        motion = Motion.none(grey.shape, grid) if fast else self.flow([last_grey, grey], grid)
        if fast or _is_fast(motion):
            passed = (cropped(_grey(each), box, size_px) for each in between)
            motion = self.flow(
                [last_grey, *(one for one in passed if not cuts.is_washed_out(one, last_grey)), grey], grid
            )
        state["fast"] = np.array([_is_fast(motion)])
        if moved:
            state.pop("thumbnails", None)
            cuts.measures(last, Motion.none(grey.shape, grid), state)
        if cuts.ends_a_shot(picture, motion, state):
            motion = Motion.none(grey.shape, grid, cut=True)
        if fresh := motion.cut or moved:
            movers.forget(state)
            state.pop("keyed", None)
            state.update(habit=np.zeros(grid, np.float32), slide=np.zeros(2, np.float32))
        found, motion = movers.follow_movers(picture, motion, state)
        layers = self.saliency(picture, motion)
        flicker, moving = (
            layers[name].sum(0) if name in layers else np.zeros(grid, "f4") for name in ("flicker", "motion")
        )
        habit = sample(state["habit"], cell_centres(*grid) - motion.arriving)
        state["habit"] = habit + ((flicker + moving) / 2 - habit) * np.float32(TICK_MS / HABIT_MS)
        state["slide"] = state["slide"] + (motion.camera.mean((0, 1)) - state["slide"]) * np.float32(TICK_MS / PAN_MS)
        state.update(frame=rgb, picture=picture, washed=np.array([washed]))
        activity, pan = np.dstack([flicker, moving, habit]), np.tanh(state["slide"] / FULL_PAN)
        return Look(frame, box, fresh, picture, motion, found, layers, activity, pan)


def cropped(frame: np.ndarray, box: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """The part of a frame in a box of shares, at (width, height)."""
    (left, top), (right, bottom) = (
        np.rint((box[:2] + side * box[2:]) * frame.shape[1::-1]).astype(int) for side in (-0.5, 0.5)
    )
    return shrink(frame[top:bottom, left:right], size_px[::-1])


def _is_fast(motion: Motion) -> bool:
    """Whether a part of the picture moved far, or in a way that the flow does not explain."""
    steps = abs(motion.arriving * motion.arriving.shape[1::-1]).max(-1)
    return bool((steps > FAST_CELLS).mean() > 0.01 or motion.likeness < 0.7)


def _grey(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def _picture_box(frame: np.ndarray, before: np.ndarray, state: State) -> tuple[np.ndarray, bool]:
    """The picture's box in shares of the frame, and whether it differs from the last tick's."""
    whole = bars.whole(frame)
    barred, surrounded, last = state.get("boxes", [whole, whole, 0 * whole])
    barred = bars.between_bars(frame, barred)
    surrounded = bars.within_surround(frame, before, surrounded) if (barred == whole).all() else whole
    corners = np.r_[np.maximum(barred, surrounded)[:2], np.minimum(barred, surrounded)[2:]]
    state["boxes"] = np.array([barred, surrounded, corners])
    box = np.r_[(corners[:2] + corners[2:]) / 2, corners[2:] - corners[:2]] / np.tile(whole[2:], 2)
    return box.astype(np.float32), bool((corners != last).any())

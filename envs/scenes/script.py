"""A scene as data: who and what is where, what happens, who witnesses it, and how it is edited.

The stage is 1600 by 900 units. Everything moves in story time; an edit is a list of shots taken from it.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from observer.envs.scenes.pen import Colour

STAGE = (1600, 900)
HEAD_Y, SHOULDER_Y, TABLE_Y, RIM_Y = 265, 455, 735, 690
FACE_HALF = (92, 116)
TOY_RADIUS = 46
CONTAINER_HALF, CONTAINER_HEIGHT = 104, 135
BOX_COLUMNS = ["left_px", "top_px", "right_px", "bottom_px"]


class Curve:
    """A value that eases from one keyframe to the next, and rests between moves."""

    def __init__(self, *start: float) -> None:
        self.times_ms, self.values = [0.0], [np.array(start, float)]

    def move(self, start_ms: float, end_ms: float, *value: float) -> None:
        if not self.times_ms[-1] <= start_ms < end_ms:
            raise ValueError(
                f"a move from {start_ms:g} to {end_ms:g} ms must follow the last, at {self.times_ms[-1]:g}"
            )
        self.times_ms += [start_ms, end_ms]
        self.values += [self.values[-1], np.array(value, float)]

    def __call__(self, time_ms: float) -> np.ndarray:
        place = np.interp(time_ms, self.times_ms, range(len(self.times_ms)))
        key, share = int(place), place % 1
        before, after = self.values[key], self.values[min(key + 1, len(self.values) - 1)]
        return before + (after - before) * share**2 * (3 - 2 * share)


@dataclass(frozen=True)
class Look:
    skin: Colour
    hair: Colour
    eyes: Colour
    shirt: Colour
    hairstyle: str  # long, bob, bun, short or curls
    glasses: bool = False


@dataclass
class Actor:
    name: str
    look: Look
    x: Curve
    blink_period_ms: float
    hands: tuple[Curve, Curve]  # left and right in the picture; x is relative to the body
    gaze: Curve = field(default_factory=lambda: Curve(0, 0))  # right and down, each from -1 to 1
    mood: Curve = field(default_factory=lambda: Curve(0.7, 0))  # smile and surprise
    speech: Curve = field(default_factory=lambda: Curve(0))


@dataclass
class Container:
    name: str
    kind: str  # basket, box, tin or chest
    colour: Colour
    x: float
    lid: Curve = field(default_factory=lambda: Curve(0))  # 0 shut, 1 lifted off


@dataclass
class Toy:
    kind: str  # ball, apple, duck or bear
    colour: Colour
    place: Curve


@dataclass(frozen=True)
class Room:
    wall: Colour
    wood: Colour
    accent: Colour
    window_x: float
    seed: int


@dataclass(frozen=True)
class Shot:
    start_ms: float  # story time
    end_ms: float
    setting: str = "room"  # or garden
    centre: tuple[float, float] = (STAGE[0] / 2, STAGE[1] / 2)
    zoom: float = 1


@dataclass(frozen=True)
class Event:
    """Something that happens, timed in the clip. One that the edit leaves out is timed by what is shown instead."""

    name: str
    start_ms: float
    end_ms: float
    actor: str
    witnesses: tuple[str, ...]
    place: str | None = None  # the container that holds the object afterwards, if the event moves it
    shown: bool = True


@dataclass(frozen=True)
class Script:
    room: Room
    actors: dict[str, list[Actor]]  # by setting
    containers: list[Container]
    toy: Toy
    shots: list[Shot]
    events: list[Event]
    windows_ms: dict[str, tuple[float, float]]  # named stretches of the clip, for analysis
    mirrored: bool = False
    width_px: int = 960
    fps: int = 25

    @property
    def height_px(self) -> int:
        return round(self.width_px * STAGE[1] / STAGE[0] / 2) * 2

    @cached_property
    def _starts_ms(self) -> np.ndarray:
        return np.cumsum([0, *(shot.end_ms - shot.start_ms for shot in self.shots)])

    @property
    def duration_ms(self) -> float:
        return float(self._starts_ms[-1])

    @property
    def cuts_ms(self) -> np.ndarray:
        return self._starts_ms[1:-1]

    @property
    def times_ms(self) -> np.ndarray:
        """When each frame is shown."""
        return np.arange(round(self.duration_ms * self.fps / 1000)) * 1000 / self.fps

    @property
    def labels(self) -> dict[str, str]:
        """What each entity is, in words."""
        people = [actor.name for actor in self.actors["room"]]
        labels = dict.fromkeys(people, "person") | {f"{name}_face": "face" for name in people}
        return labels | {container.name: container.kind for container in self.containers} | {"object": self.toy.kind}

    def shot_at(self, time_ms: float) -> tuple[Shot, float]:
        """The shot on screen at a time of the clip, and the story time that it shows."""
        index = int(np.searchsorted(self.cuts_ms, time_ms, side="right"))
        return self.shots[index], self.shots[index].start_ms + time_ms - self._starts_ms[index]

    def camera(self, shot: Shot) -> tuple[float, np.ndarray]:
        """The scale and offset that take the stage to pixels, before any mirroring."""
        scale = shot.zoom * self.width_px / STAGE[0]
        return scale, np.array([self.width_px, self.height_px]) / 2 - np.multiply(shot.centre, scale)

    def boxes(self, time_ms: float) -> dict[str, tuple[float, ...]]:
        """Left, top, right and bottom in pixels of each entity that can be seen at a time of the clip."""
        shot, story_ms = self.shot_at(time_ms)
        scale, offset = self.camera(shot)
        seen: dict[str, tuple[float, ...]] = {}
        for name, corners in self._stage_boxes(shot.setting, story_ms).items():
            pixels = np.reshape(corners, (2, 2)) * scale + offset
            left, top, right, bottom = pixels.clip(0, (self.width_px, self.height_px)).ravel().tolist()
            if self.mirrored:
                left, right = self.width_px - right, self.width_px - left
            if right > left and bottom > top:
                seen[name] = (left, top, right, bottom)
        return seen

    def box_table(self) -> pd.DataFrame:
        """One row for each frame and entity: `entity`, `time_ms` and its box, which is empty while it is unseen."""
        rows, entities = [], list(self.labels)
        for time_ms in self.times_ms:
            seen = self.boxes(time_ms)
            rows += [(name, time_ms, *seen.get(name, [np.nan] * 4)) for name in entities]
        return pd.DataFrame(rows, columns=["entity", "time_ms", *BOX_COLUMNS])

    def _stage_boxes(self, setting: str, story_ms: float) -> dict[str, tuple[float, ...]]:
        found: dict[str, tuple[float, ...]] = {}
        half_x, half_y = FACE_HALF
        for actor in self.actors[setting]:
            (x,) = actor.x(story_ms)
            found[actor.name] = (x - 165, HEAD_Y - 150, x + 165, TABLE_Y)
            found[f"{actor.name}_face"] = (x - half_x, HEAD_Y - half_y, x + half_x, HEAD_Y + half_y)
        if setting == "room":
            for container in self.containers:
                left, right = container.x - CONTAINER_HALF, container.x + CONTAINER_HALF
                found[container.name] = (left, RIM_Y - 30, right, RIM_Y + CONTAINER_HEIGHT)
            x, y = self.toy.place(story_ms)
            covered = any(abs(x - container.x) < CONTAINER_HALF for container in self.containers)
            bottom = min(y + TOY_RADIUS, RIM_Y) if covered else y + TOY_RADIUS
            found["object"] = (x - TOY_RADIUS, y - TOY_RADIUS, x + TOY_RADIUS, bottom)
        return found

"""Dense maps from elsewhere, such as another model's saliency. Each becomes a gated layer of the evidence."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Protocol

import cv2
import numpy as np

from observer.perception.geometry import TICK_MS
from observer.perception.networks import keyframe_size
from observer.perception.scanning.scanner import tick_count
from observer.perception.video.stimulus import Stimulus
from observer.support.files import sha256_of
from observer.support.schema import Setting, validated

EveryMs = Annotated[float, Setting("how often the map is renewed", 0)]


class MapSource(Protocol):
    def maps(self, stimulus: Stimulus, first_tick: int) -> Iterator[np.ndarray]:
        """One non-negative (height, width) map of any size and scale for each tick from `first_tick` on."""

    def fingerprint(self, stimulus: Stimulus) -> Any:
        """Plain data that changes whenever the maps would. It goes into the cache's key."""


class MapFiles:
    """Precomputed maps: `path` is one file, or a folder with a file named like each stimulus's.

    A file is a video, an image, or a `.npy` of (height, width) or (frames, height, width) spread evenly over the clip.
    """

    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()

    def _file(self, stimulus: Stimulus) -> Path:
        if not self.path.is_dir():
            return self.path
        found = [path for path in self.path.iterdir() if path.stem == stimulus.path.stem]
        if len(found) != 1:
            raise ValueError(f"{self.path} must hold one map named {stimulus.path.stem}.*, and has {len(found)}")
        return found[0]

    def fingerprint(self, stimulus: Stimulus) -> str:
        return sha256_of(self._file(stimulus))

    def maps(self, stimulus: Stimulus, first_tick: int) -> Iterator[np.ndarray]:
        path, times_ms = self._file(stimulus), stimulus.start_ms + TICK_MS * np.arange(first_tick, tick_count(stimulus))
        if path.suffix.lower() != ".npy":
            video = Stimulus(path)
            if not video.is_still and video.duration_ms < times_ms[-1]:
                raise ValueError(f"{path} lasts {video.duration_ms / 1000:g} s, which is less than {stimulus.path}")
            yield from (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in video.frames_at(times_ms))
            return
        try:
            maps: np.ndarray = np.lib.format.open_memmap(path, "r")
        except ValueError as error:
            raise ValueError(f"{path} is damaged or not an array of numbers ({error})") from error
        if maps.ndim not in (2, 3) or not maps.size:
            raise ValueError(f"{path} must be (height, width) or (frames, height, width), not {maps.shape}")
        maps, whole_ms = maps.reshape(-1, *maps.shape[-2:]), Stimulus(stimulus.path).duration_ms
        yield from (maps[min(int(time_ms / whole_ms * len(maps) + 1e-6), len(maps) - 1)] for time_ms in times_ms)


@validated
class NetworkMaps:
    """Maps that a function computes from the frames, as one of a viewer's `maps`.

    Args:
        network: turns (height, width, 3) RGB bytes into a non-negative map of any size. If it has a `fingerprint`, that
            goes into the cache's key.
        every_ms: how often the map is renewed.
    """

    def __init__(self, network: Callable[[np.ndarray], np.ndarray], every_ms: EveryMs = 500) -> None:
        self.network, self.every_ticks = network, max(round(every_ms / TICK_MS), 1)

    def fingerprint(self, stimulus: Stimulus) -> Any:
        return getattr(self.network, "fingerprint", None)

    def maps(self, stimulus: Stimulus, first_tick: int) -> Iterator[np.ndarray]:
        keyframes = np.arange(first_tick, tick_count(stimulus)) // self.every_ticks * self.every_ticks
        last = None
        for frame in stimulus.frames_at(keyframes * TICK_MS, keyframe_size(stimulus.width_px, stimulus.height_px)):
            if frame is not last:
                last, made = frame, self.network(frame)
            yield made

"""Pictures at even steps of time, in any order, for the routes that show a viewer pixels."""

import os
from collections.abc import Generator
from itertools import count
from typing import Any
from weakref import WeakSet

import numpy as np

from observer.perception.geometry import TICK_MS
from observer.perception.video.stimulus import Stimulus

HELD_BYTES = 600e6
READ_ON_MS = 10_000  # nearer than this, decoding on is cheaper than seeking


class Frames:
    """Keeps the pictures that it has decoded, up to `held_bytes`, since viewers and episodes come back to them."""

    def __init__(
        self,
        stimulus: Stimulus,
        size_px: tuple[int, int] | None = None,
        held_bytes: float = HELD_BYTES,
        step_ms: float = TICK_MS,
    ) -> None:
        self.stimulus, self.size_px, self.held_bytes, self.step_ms = stimulus, size_px, held_bytes, step_ms
        self._held: dict[int, np.ndarray] = {}
        self._reader: Generator[np.ndarray] | None = None
        self._next_step = 0

    def at(self, step: int) -> np.ndarray:
        step = 0 if self.stimulus.is_still else max(int(step), 0)
        while step not in self._held:
            if self._reader is None or not 0 <= (step - self._next_step) * self.step_ms < READ_ON_MS:
                self._next_step = step
                _reading.add(self)
                self._reader = self.stimulus.frames_at((each * self.step_ms for each in count(step)), self.size_px)
            self._held.pop(self._next_step, None)
            self._held[self._next_step] = frame = next(self._reader)
            self._next_step += 1
            if len(self._held) > max(self.held_bytes / frame.nbytes, 2):
                del self._held[next(iter(self._held))]
        return self._held[step]

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reader": None, "_held": {}}  # a copy decodes for itself


def _disown_readers() -> None:
    """A forked child lacks its parent's decoder threads, and would hang if it used or freed their decoder."""
    for frames in _reading:
        _inherited.append(frames._reader)
        frames._reader = None


_reading: WeakSet[Frames] = WeakSet()
_inherited: list[Any] = []
if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_disown_readers)

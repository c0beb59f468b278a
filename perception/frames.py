"""Pictures by tick, in any order, for the routes that show a viewer pixels."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from observer.perception.scan import TICK_MS
from observer.perception.stimulus import Stimulus

HELD_BYTES = 600e6
READ_ON_TICKS = 100  # nearer than this, decoding on is cheaper than seeking


class Frames:
    """Keeps the pictures that it has decoded, up to `held_bytes`, since viewers and episodes come back to them."""

    def __init__(
        self, stimulus: Stimulus, size_px: tuple[int, int] | None = None, held_bytes: float = HELD_BYTES
    ) -> None:
        self.stimulus, self.size_px, self.held_bytes = stimulus, size_px, held_bytes
        self._held: dict[int, np.ndarray] = {}
        self._reader: Iterator[np.ndarray] | None = None
        self._next_tick = 0

    def at(self, tick: int) -> np.ndarray:
        tick = 0 if self.stimulus.is_still else max(int(tick), 0)
        while tick not in self._held:
            if self._reader is None or not 0 <= tick - self._next_tick < READ_ON_TICKS:
                self._next_tick = tick
                self._reader = self.stimulus.frames_at((each * TICK_MS for each in count(tick)), self.size_px)
            self._held.pop(self._next_tick, None)
            self._held[self._next_tick] = frame = next(self._reader)
            self._next_tick += 1
            if len(self._held) > max(self.held_bytes / frame.nbytes, 2):
                del self._held[next(iter(self._held))]
        return self._held[tick]

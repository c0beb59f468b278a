"""The evidence cache: a folder for each clip and extractor, holding checked chunks of ten seconds."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from observer.perception.cache.storage import read_arrays, write_arrays
from observer.perception.cache.usage import cache_folder, in_use, keep_within_limit, lock_of

CHUNK_TICKS = 100
STATE = "state/"

Arrays = dict[str, np.ndarray]
# Given the state left by the tick before `first_tick`, yields each tick's arrays and keeps that state up to date.
Producer = Callable[[Arrays, int], Iterator[Arrays]]


class Entry:
    """One extractor's work on one clip. A missing or damaged chunk is made when it is asked for."""

    def __init__(self, identity: dict[str, Any], name: str, ticks: int, produce: Producer) -> None:
        key = hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()[:32]
        self.folder, self.name, self.ticks, self.produce = cache_folder() / "evidence" / key, name, ticks, produce
        self.chunks = -(-ticks // CHUNK_TICKS)
        in_use.add(self)

    def _path(self, index: int) -> Path:
        return self.folder / f"{index:05d}-{min(CHUNK_TICKS, self.ticks - index * CHUNK_TICKS)}.safetensors"

    def missing(self) -> list[int]:
        return [index for index in range(self.chunks) if not self._path(index).exists()]

    def read(self, index: int) -> Arrays:
        while (arrays := read_arrays(self._path(index))) is None:
            self.extract(index)
        with suppress(OSError):  # a cache may be read-only
            os.utime(self.folder)
        return {name: array for name, array in arrays.items() if not name.startswith(STATE)}

    def extract(self, index: int, advance: Callable[[float], None] = lambda ticks: None) -> None:
        """Make chunk `index` and any missing ones after it, resuming from the last sound chunk before it."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with lock_of(self.folder):
            if read_arrays(self._path(index)) is not None:  # another job made it while this one waited
                return
            first, before = index, None
            while first and (before := read_arrays(self._path(first - 1))) is None:
                first -= 1
            state = {
                name.removeprefix(STATE): array for name, array in (before or {}).items() if name.startswith(STATE)
            }
            self.folder.mkdir(exist_ok=True)
            for left in self.folder.glob("*.partial"):  # by a job that was killed
                left.unlink()
            (self.folder / "name.txt").write_text(self.name, encoding="utf-8", errors="replace")
            ticks = self.produce(state, first * CHUNK_TICKS)
            for chunk in range(first, max([index, *self.missing()]) + 1):
                made = []
                for _ in range(min(CHUNK_TICKS, self.ticks - chunk * CHUNK_TICKS)):
                    made.append(next(ticks))
                    advance(1)
                arrays = {name: np.stack([tick[name] for tick in made]) for name in made[0]}
                if len(made) == CHUNK_TICKS:
                    arrays |= {STATE + name: array for name, array in state.items()}
                write_arrays(self._path(chunk), arrays)
            keep_within_limit()

"""The evidence cache: a folder for each clip and extractor, holding checked chunks of ten seconds."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs
from filelock import FileLock, Timeout

from observer.perception.storage import read_arrays, write_arrays

CHUNK_TICKS = 100
DEFAULT_LIMIT_GB = 20.0
STATE = "state/"
KEY = re.compile(r"[0-9a-f]{32}")

Arrays = dict[str, np.ndarray]
# Given the state left by the tick before `first_tick`, yields each tick's arrays and keeps that state up to date.
Producer = Callable[[Arrays, int], Iterator[Arrays]]


def cache_folder() -> Path:
    return Path(os.environ.get("OBSERVER_CACHE") or platformdirs.user_cache_dir("artificial-observer")).expanduser()


def limit_bytes() -> float:
    text = os.environ.get("OBSERVER_CACHE_GB") or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if float(text) > 0:
            return float(text) * 1e9
    raise ValueError(f"OBSERVER_CACHE_GB must be a number above 0, not {text!r}")


class Entry:
    """One extractor's work on one clip. A missing or damaged chunk is made when it is asked for."""

    def __init__(self, identity: dict[str, Any], name: str, ticks: int, produce: Producer) -> None:
        key = hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()[:32]
        self.folder, self.name, self.ticks, self.produce = cache_folder() / "evidence" / key, name, ticks, produce
        self.chunks = -(-ticks // CHUNK_TICKS)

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
        with _lock(self.folder):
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
            prune(limit_bytes())


class Held(NamedTuple):
    folder: Path
    name: str
    size_bytes: int
    used_s: float


def _lock(folder: Path, timeout_s: float = -1) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=timeout_s)


def _own_files(folder: Path) -> list[Path]:
    """OBSERVER_CACHE may name a folder that holds the user's files too, and those are never counted or removed."""
    return [file for file in folder.iterdir() if KEY.fullmatch(folder.name) or KEY.fullmatch(file.name.split(".")[0])]


def contents() -> list[Held]:
    """Everything in the cache, least recently used first."""
    held = []
    for folder in [*cache_folder().glob("evidence/*/"), *cache_folder().glob("features/")]:
        with suppress(FileNotFoundError):  # another job may be pruning
            if files := _own_files(folder):
                label = folder / "name.txt"
                name = label.read_text("utf-8", "replace") if label in files else "network outputs kept by training"
                held.append(Held(folder, name, sum(file.stat().st_size for file in files), folder.stat().st_mtime))
    return sorted(held, key=lambda entry: entry.used_s)


def prune(most_bytes: float) -> list[Held]:
    """Remove the least recently used entries until the rest fit, sparing any being written. Returns those removed."""
    held, removed = contents(), []
    excess_bytes = sum(entry.size_bytes for entry in held) - most_bytes
    for entry in held:
        if excess_bytes < 0:
            break
        with suppress(Timeout, FileNotFoundError), _lock(entry.folder, timeout_s=0):
            for file in _own_files(entry.folder):
                file.unlink()
            with suppress(OSError):
                entry.folder.rmdir()
            excess_bytes -= entry.size_bytes
            removed.append(entry)
    return removed

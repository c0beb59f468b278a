"""Where the cache lies, how much it holds, and what is removed when that is too much."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import platformdirs
from filelock import FileLock, Timeout

DEFAULT_LIMIT_GB = 20.0
SLACK = 0.1  # of the limit; pruning frees this much more than it must, so that the cache is seldom scanned
KEY = re.compile(r"[0-9a-f]{32}")
# Entries that this process still holds. Pruning them would have a large corpus extracted twice.
in_use: WeakSet[Any] = WeakSet()


class Stored(NamedTuple):
    folder: Path
    name: str
    size_bytes: int
    used_s: float


def cache_folder() -> Path:
    return Path(os.environ.get("OBSERVER_CACHE") or platformdirs.user_cache_dir("artificial-observer")).expanduser()


def limit_bytes() -> float:
    text = os.environ.get("OBSERVER_CACHE_GB") or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if float(text) > 0:
            return float(text) * 1e9
    raise ValueError(f"OBSERVER_CACHE_GB must be a number above 0, not {text!r}")


def lock_of(folder: Path, timeout_s: float = -1) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=timeout_s)


def contents() -> list[Stored]:
    """Everything in the cache, least recently used first."""
    stored = []
    for folder in [*cache_folder().glob("evidence/*/"), *cache_folder().glob("features/")]:
        with suppress(FileNotFoundError):  # another job may be pruning
            if files := _own_files(folder):
                label = folder / "name.txt"
                name = label.read_text("utf-8", "replace") if label in files else "network outputs kept by training"
                stored.append(Stored(folder, name, sum(file.stat().st_size for file in files), folder.stat().st_mtime))
    return sorted(stored, key=lambda entry: entry.used_s)


def tally(added_bytes: int = 0, counted_bytes: int | None = None) -> float:
    """The cache's running total, which spares a scan after every clip. It is infinite until the first count."""
    path = cache_folder() / "evidence" / "total_bytes"
    path.parent.mkdir(parents=True, exist_ok=True)
    with lock_of(path):
        total = float("inf")
        with suppress(FileNotFoundError, ValueError):
            total = float(path.read_bytes())
        path.write_text(str(total := total + added_bytes if counted_bytes is None else counted_bytes))
    return total


def keep_within_limit(slack: float = SLACK) -> None:
    """Prune if the total is over the limit, or has grown by `slack` since entries in use kept it over."""
    limit, spared = limit_bytes(), _spared_bytes.get(cache_folder(), 0)
    if tally() > max(limit, spared + slack * limit if slack else 0):
        prune((1 - SLACK) * limit, {entry.folder for entry in in_use}, limit)


def settle() -> None:
    """At the end of a command, remove what was spared while it ran."""
    if _spared_bytes.get(cache_folder(), 0) > limit_bytes():
        keep_within_limit(slack=0)


def prune(most_bytes: float, spared: Collection[Path] = (), tolerated_bytes: float = 0) -> list[Stored]:
    """Remove the least recently used entries until the rest fit, unless all are within `tolerated_bytes`.

    Entries that are being written stay. Returns those removed.
    """
    stored, removed = contents(), []
    total = sum(entry.size_bytes for entry in stored)
    for entry in stored if total > tolerated_bytes else ():
        if total >= most_bytes and entry.folder not in spared:
            with suppress(Timeout, FileNotFoundError), lock_of(entry.folder, timeout_s=0):
                for file in _own_files(entry.folder):
                    file.unlink()
                with suppress(OSError):
                    entry.folder.rmdir()
                total -= entry.size_bytes
                removed.append(entry)
    _spared_bytes[cache_folder()] = tally(counted_bytes=total)
    return removed


def _own_files(folder: Path) -> list[Path]:
    """The files that the cache itself wrote. OBSERVER_CACHE may name a folder that holds the user's files too."""
    return [file for file in folder.iterdir() if KEY.fullmatch(folder.name) or KEY.fullmatch(file.name.split(".")[0])]


_spared_bytes: dict[Path, float] = {}  # what this process's last pruning left in each cache

"""A clip's evidence, extracted once for the whole audience and read a window at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from observer.perception.cache.entries import CHUNK_TICKS, Arrays, Entry
from observer.perception.features.extractor import LAYER, Extractor
from observer.perception.flow import shrink
from observer.perception.gate import Gate
from observer.perception.geometry import TICK_MS, Geometry
from observer.perception.maps import MapSource
from observer.perception.retina import LEARNED_CYCLES
from observer.perception.scanning.scanner import grid_of, tick_count
from observer.perception.video.stimulus import Stimulus
from observer.perception.window import Window

EVIDENCE_VERSION = 8  # raise it whenever extraction changes
WINDOW_MS = CHUNK_TICKS * TICK_MS
ROUTES = ("gated", "full", "image")


@dataclass(frozen=True)
class Perception:
    """How evidence is made and how much of it reaches a viewer. `identity` describes the extractor and each map."""

    extractor: Extractor
    identity: Mapping[str, Any]
    maps: Mapping[str, MapSource] = field(default_factory=dict)
    gate: Gate = field(default_factory=Gate)
    route: str = "gated"


class Evidence:
    def __init__(self, stimulus: Stimulus, geometry: Geometry, perception: Perception) -> None:
        self.stimulus, self.geometry, self.perception = stimulus, geometry, perception
        self.grid, extractor = grid_of(stimulus.width_px, stimulus.height_px), perception.extractor
        self.cycles = extractor.cycles | dict.fromkeys(perception.maps, (LEARNED_CYCLES,))

        def entry(part: str, fingerprint: Any, produce: Any) -> Entry:
            made_by = [EVIDENCE_VERSION, perception.identity[part], fingerprint]
            identity = {"file": stimulus.sha256, "start_ms": stimulus.start_ms, "made_by": made_by}
            return Entry(identity, f"{stimulus.path.name} ({part})", tick_count(stimulus), produce)

        self._entry = entry("extractor", extractor.fingerprint, partial(extractor.ticks, stimulus))
        self._map_entries = {
            name: entry(f"maps.{name}", source.fingerprint(stimulus), partial(_map_ticks, name, source, stimulus))
            for name, source in perception.maps.items()
        }
        self._windows: dict[int, Window] = {}
        self.held_windows = 2

    def missing_ticks(self) -> int:
        entries = (self._entry, *self._map_entries.values())
        return sum(min(len(entry.missing()) * CHUNK_TICKS, entry.ticks) for entry in entries)

    def extract(self, advance: Callable[[float], None] = lambda ticks: None) -> None:
        """Fill the cache now, rather than when each window is first needed."""
        for entry in (self._entry, *self._map_entries.values()):
            if missing := entry.missing():
                entry.extract(missing[0], advance)

    def window_numbers(self, time_ms: np.ndarray) -> np.ndarray:
        """Which window serves a step that starts at each time. A short clip is one window."""
        return (time_ms // WINDOW_MS).astype(np.int64) * (self._entry.chunks > 3 and not self.stimulus.is_still)

    def window(self, number: int) -> Window:
        """A window of evidence. It reaches a chunk either way, which is further than one step or look back can go."""
        if number not in self._windows:
            if len(self._windows) >= self.held_windows:
                del self._windows[next(iter(self._windows))]
            first = max(number - 1, 0)
            chunks = [self._chunk(index) for index in range(first, min(first + 3, self._entry.chunks))]
            arrays = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
            self._windows[number] = self.window_of(arrays, first * CHUNK_TICKS)
        return self._windows[number]

    def window_of(self, arrays: Arrays, first_tick: int) -> Window:
        perception = self.perception
        gate = perception.gate if perception.route == "gated" else None
        cycles = {name: bands for name, bands in self.cycles.items() if LAYER + name in arrays}
        return Window(arrays, first_tick, cycles, self.geometry, gate, perception.extractor.prompts)

    def windows(self) -> Iterator[tuple[Window, slice]]:
        """Every window in turn, with the ticks of it that no other gives."""
        if self._entry.chunks <= 3:
            yield self.window(0), slice(None)
            return
        for number in range(self._entry.chunks):
            start = CHUNK_TICKS * (number > 0)
            yield self.window(number), slice(start, start + CHUNK_TICKS)

    def _chunk(self, index: int) -> Arrays:
        maps = {LAYER + name: entry.read(index)["map"] for name, entry in self._map_entries.items()}
        return self._entry.read(index) | maps


def _map_ticks(name: str, source: MapSource, stimulus: Stimulus, state: Arrays, first_tick: int) -> Iterator[Arrays]:
    for values in source.maps(stimulus, first_tick):
        if not (np.ndim(values) == 2 and np.isfinite(values).all() and values.min() >= 0):
            raise ValueError(f"maps.{name} must be two-dimensional, finite and not negative (no log densities)")
        small = shrink(np.asarray(values, np.float32), grid_of(stimulus.width_px, stimulus.height_px))
        yield {"map": (small / max(small.mean(), 1e-30)).astype(np.float16)[None]}

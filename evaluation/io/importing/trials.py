"""A recording cut into trials, each on the clock of its stimulus."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.io.importing.marks import Mark, Place, find_marks, variables
from observer.evaluation.io.importing.setup import Setup, Stimuli
from observer.evaluation.io.readers.layout import MEDIA_SUFFIX
from observer.evaluation.io.readers.recording import Recording
from observer.evaluation.io.readers.tabular import BOX

SACCADE_MS = 40.0  # put between fixations whose onsets were not recorded
OWN_CLOCK_MS, RESTARTED_CLOCK_MS = 2000.0, 60_000.0  # a trial that starts later is not on its stimulus's clock


@dataclass
class Trial:
    viewer: str | None
    stimulus: str | None  # as the export spells it
    time_ms: np.ndarray
    xy: np.ndarray  # (n, 2), in the file's units
    duration_ms: np.ndarray | None
    facts: dict[str, str]
    place: Place | str | None = None
    size_px: tuple[float, float] | None = None
    marked: bool = False  # something other than its first row says when it began
    file: Path | None = None

    def cut(self, end_ms: float) -> None:
        """Keep what lies from 0 to `end_ms`. A fixation that crosses either is shortened."""
        if self.duration_ms is None:
            kept: slice | np.ndarray = slice(*np.searchsorted(self.time_ms, [0, end_ms]))
        else:
            ends_ms = np.minimum(self.time_ms + self.duration_ms, end_ms)
            self.time_ms = np.maximum(self.time_ms, 0)
            kept = (ends_ms > self.time_ms) & (np.diff(self.time_ms, append=np.inf) > 0)
            self.duration_ms = (ends_ms - self.time_ms)[kept]
        self.time_ms, self.xy = self.time_ms[kept], self.xy[kept]

    @property
    def length_ms(self) -> float:
        if self.duration_ms is not None:
            return float((self.time_ms + self.duration_ms).max())
        return float(self.time_ms[-1] + max(np.ptp(self.time_ms) / max(len(self.time_ms) - 1, 1), 0.001))


def rebuilt_onsets(duration_ms: np.ndarray) -> np.ndarray:
    return np.cumsum(duration_ms + SACCADE_MS) - duration_ms - SACCADE_MS


def spread(time_ms: np.ndarray) -> np.ndarray:
    """Samples that share a stamp are spaced evenly over its tick: 10, 10, 11, 11 becomes 10, 10.5, 11, 11.5."""
    waits_ms = np.diff(time_ms)
    if waits_ms.all() or not waits_ms.any():
        return time_ms
    starts = np.flatnonzero(np.r_[True, waits_ms > 0])
    counts, ticks_ms = np.diff(starts, append=len(time_ms)), np.diff(time_ms[starts])
    ticks_ms = np.minimum(np.r_[ticks_ms, np.inf], np.median(ticks_ms))
    rank = np.arange(len(time_ms)) - np.repeat(starts, counts)
    return time_ms + rank * np.repeat(ticks_ms / counts, counts)


def stretches(found: Recording) -> list[np.ndarray]:
    """Rows that share a viewer, a stimulus, a trial and a running clock, each in order of time."""
    rows, time_ms = found.rows, found.rows.time_ms.to_numpy()
    codes = [rows[name].factorize()[0] for name in ("viewer", "trial", "stimulus") if name in rows]

    def changes(order: np.ndarray) -> np.ndarray:
        changed = np.zeros(len(order) - 1, bool)
        for code in codes:
            changed |= np.diff(code[order]) != 0
        return changed

    order = np.argsort(codes[0], kind="stable") if "viewer" in rows else np.arange(len(rows))
    breaks = changes(order) | found.restarts(np.diff(time_ms[order]))
    if found.format.startswith("table") and breaks.sum() > 0.4 * len(breaks):  # sorted by something else
        order = np.lexsort([time_ms, *codes[::-1]])
        breaks = changes(order)
    parts = np.split(order, np.flatnonzero(breaks) + 1)
    return [part[np.argsort(time_ms[part], kind="stable")] for part in parts]


def _starts_at_zero(found: Recording, parts: list[np.ndarray]) -> bool:
    """Whether a clock that nothing describes starts with each stimulus, or runs through the session."""
    time_ms, viewers = found.rows.time_ms.to_numpy(), found.rows.get("viewer")
    start_ms = abs(np.median([time_ms[part[0]] for part in parts]))
    spans = defaultdict(list)
    for part in parts:
        spans[None if viewers is None else viewers.iloc[part[0]]].append((time_ms[part[0]], time_ms[part[-1]]))
    overlaps = [later[0] <= early[1] for one in spans.values() for early, later in pairwise(sorted(one))]
    return bool(np.mean(overlaps) > 0.5 and start_ms < RESTARTED_CLOCK_MS if overlaps else start_ms < OWN_CLOCK_MS)


def split_trials(found: Recording, setup: Setup, stimuli: Stimuli, stimulus: str | None) -> Iterator[Trial]:
    """`stimulus` is the one that the user or the file's name gives to the whole file."""
    rows, parts = found.rows, stretches(found)
    clock = setup.clock or found.clock
    own_clock = not found.has_onsets or clock == "zero" or (clock == "auto" and _starts_at_zero(found, parts))
    said = defaultdict(list)
    if found.messages:
        part_of = np.empty(len(rows), np.int32)
        part_of[np.concatenate(parts)] = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        for message in found.messages:
            said[part_of[message.row]].append(message)
    numbers = {name: rows[name].to_numpy() for name in ("time_ms", "x", "y", "duration_ms", *BOX) if name in rows}
    texts = {name: pd.factorize(rows[name]) for name in rows if name.startswith(("viewer", "stimulus", "fact:"))}
    spellings = {name: values.tolist() for name, (_, values) in texts.items()}
    for number, part in enumerate(parts):
        facts = {}
        for name, (codes, _) in texts.items():
            if len(used := set(pd.unique(codes[part])) - {-1}) == 1:
                facts[name] = spellings[name][used.pop()]
        viewer, named = facts.pop("viewer", None), facts.pop("stimulus", None)
        named = stimulus or (None if named in (".", "-", "No media") else named)
        facts = {name.removeprefix("fact:"): value for name, value in facts.items()} | variables(said[number])
        time_ms, xy = numbers["time_ms"][part], np.column_stack([numbers["x"][part], numbers["y"][part]])
        duration_ms = numbers["duration_ms"][part] if "duration_ms" in numbers else None
        if duration_ms is not None and setup.zero_is_lost:
            xy[(xy == 0).all(axis=1)] = np.nan  # the fixation took place, but where is not known
        if duration_ms is None:
            time_ms = spread(time_ms)
        elif not found.has_onsets:
            time_ms = rebuilt_onsets(duration_ms)
        place, size_px = _box(numbers, part[len(part) // 2])
        for mark in find_marks(said[number], (time_ms[0], time_ms[-1]), bool(named), found, setup, stimuli):
            timed = math.isfinite(mark.start_ms)
            zero_ms = (mark.start_ms if timed else 0 if own_clock else time_ms[0]) + setup.delay_ms
            first, last = np.searchsorted(time_ms, [zero_ms, mark.end_ms])
            within = slice(max(first - 1, 0), last)
            trial = Trial(
                viewer,
                _stimulus(mark, named, facts, setup, stimuli),
                time_ms[within] - zero_ms,
                xy[within],
                None if duration_ms is None else duration_ms[within],
                facts | mark.facts,
                mark.place or place,
                size_px,
                timed or own_clock or "stimulus" in rows,
            )
            trial.cut(mark.end_ms - zero_ms)
            if len(trial.time_ms):
                yield trial


def _box(numbers: dict[str, np.ndarray], row: int) -> tuple[Place | None, tuple[float, float] | None]:
    left, top, width, height, *own = (numbers[name][row] if name in numbers else math.nan for name in BOX)
    size_px = (own[0], own[1]) if min(own) > 0 else (width, height) if min(width, height) > 0 else None
    placed = np.isfinite(left + top) and min(width, height) > 0
    return Place("corner", left, top, width, height) if placed else None, size_px


def _stimulus(mark: Mark, named: str | None, facts: dict[str, str], setup: Setup, stimuli: Stimuli) -> str | None:
    if setup.onset and "stimulus" in setup.onset.groupindex:
        return mark.stimulus
    if named or mark.stimulus:
        return named or mark.stimulus
    files = [value for value in facts.values() if re.search(MEDIA_SUFFIX, value, re.I)]
    words = [value for value in facts.values() if re.search(r"[^\W\d_]", value)]
    known = {found: value for value in files + words if (found := stimuli.find(value))}
    choices = list(known.values()) or files
    return choices[0] if len(choices) == 1 else None

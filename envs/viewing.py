"""The one loop's world: an audience's eyes in front of one stimulus. It decides when, and how the eye gets there."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from observer.envs.moving import flow_of
from observer.envs.retinal import RetinalFrames
from observer.motor.draws import Viewers
from observer.motor.eyes import EYE_TO_BRAIN_MS, Eyes, Motor
from observer.motor.state import EyeState
from observer.perception.evidence import Evidence
from observer.perception.fovea import on_text
from observer.perception.literal import LiteralRoute
from observer.perception.percept import Percept
from observer.perception.window import Window

BATCH = 128  # viewers whose maps fit the processor's cache together


class Viewing:
    """An audience in front of one clip. Methods act on the viewers at `rows`, which must be one of the `batches`."""

    def __init__(self, evidence: Evidence, motor: Motor, viewers: Viewers) -> None:
        self.evidence, self.viewers = evidence, viewers
        self.duration_ms = evidence.stimulus.duration_ms
        self.eyes = Eyes(motor, viewers, evidence.geometry.size_deg, self.duration_ms)
        self.retinal = RetinalFrames(evidence)
        self._literal = LiteralRoute(evidence) if evidence.perception.route == "image" else None

    @property
    def time_ms(self) -> np.ndarray:
        return self.eyes.read("time_ms")

    @property
    def done(self) -> np.ndarray:
        return self.time_ms >= self.duration_ms

    def batches(
        self, active: np.ndarray, earliest_only: bool = False, time_ms: np.ndarray | None = None
    ) -> Iterator[np.ndarray]:
        """Rows of the viewers in a mask, grouped so that each group needs one window, now or at `time_ms`."""
        rows = np.flatnonzero(active)
        numbers = self.evidence.window_numbers(self.time_ms[rows] if time_ms is None else time_ms)
        for number in sorted(set(numbers.tolist()))[: 1 if earliest_only else None]:
            group = rows[numbers == number]
            yield from np.array_split(group, -(-len(group) // BATCH)) if len(group) > BATCH else [group]

    def window(self, rows: np.ndarray) -> Window:
        return self.evidence.window(min(self.evidence.window_numbers(self.time_ms[rows]).tolist()))

    def reset(self, rows: np.ndarray) -> np.ndarray:
        """Run to the first point of choice. Returns the foveations of any viewers for whom the clip ends first."""
        window = self.evidence.window(0)
        self.eyes.open(rows, window.picture[0])
        return self._foveate(rows, window)

    def perceive(self, rows: np.ndarray) -> tuple[Percept, EyeState]:
        """What the viewers have to choose from. Asking changes nothing."""
        window = self.window(rows)
        index = window.index(self.time_ms[rows] - EYE_TO_BRAIN_MS)
        eye = self.eyes.state(rows, window.last_cut_ms[index], window.filled[index])
        frames = partial(self.retinal, index + window.first_tick, eye.gaze_deg)
        if self._literal is None:
            return replace(self._see(window, index, rows, maps=True), frames=frames), eye
        percept = self._literal.perceive(window, index, eye.time_ms, eye.gaze_deg, lambda tracks: 0 * tracks)
        cached = self._see(window, index, rows, maps=False)
        return replace(percept, features=cached.features, shown_ms=cached.shown_ms, frames=frames), eye

    def step(self, rows: np.ndarray, targets_deg: np.ndarray) -> np.ndarray:
        """Look at the targets, up to the next point of choice. Returns the FOVEATION records that this completes."""
        if np.shape(targets_deg) != (len(rows), 2) or not np.isfinite(targets_deg).all():
            raise ValueError(f"targets must be finite (x, y) pairs, one for each of {len(rows)} viewers")
        window = self.window(rows)
        ended = self.eyes.saccade(rows, np.minimum(np.maximum(targets_deg, 0), window.size_deg), flow_of(window))
        last = self._foveate(rows[self.time_ms[rows] < self.duration_ms], window)
        return np.concatenate([ended, last]) if len(last) else ended

    def force(self, rows: np.ndarray, places_deg: np.ndarray, onset_ms: np.ndarray, steps: np.ndarray) -> None:
        """Put the eyes where somebody else's landed, in place of `reset` (step 0) or a `step`."""
        self.eyes.force(rows, places_deg, onset_ms, steps)

    def landing_features(self, rows: np.ndarray, window: Window) -> dict[str, np.ndarray]:
        """What sets the clock's pace as the eye lands: its own state, and what the fovea finds."""
        index = window.index(self.time_ms[rows])
        own = self.eyes.pace_features(rows, window.last_cut_ms[index], window.filled[index])
        seen = self._see(window, index, rows, maps=False)
        text, ticker = on_text(seen.things, self.eyes.read("gaze_deg")[rows])
        return own | seen.features | {"text": text, "ticker": ticker}

    def close(self) -> None:
        """Stop the decoders behind the retinal frames."""
        self.retinal.close()
        if self._literal:
            self._literal.scanned.close()
            self._literal.keyframes.close()

    def _foveate(self, rows: np.ndarray, window: Window) -> np.ndarray:
        next_cut_ms = window.next_cut_ms[np.maximum(self._looked_index(window, rows), 0)]
        self.eyes.foveate(rows, self.landing_features(rows, window), flow_of(window), next_cut_ms)
        return self.eyes.foveation(rows[self.time_ms[rows] >= self.duration_ms])

    def _see(self, window: Window, index: np.ndarray, rows: np.ndarray, maps: bool) -> Percept:
        time_ms, gaze_deg = self.time_ms[rows], self.eyes.read("gaze_deg")[rows]
        periods = time_ms / self.evidence.perception.gate.luck_ms

        def noise(tracks: np.ndarray) -> np.ndarray:
            return self.viewers.lasting("gate", rows, tracks, periods)

        return window.perceive(index, time_ms, gaze_deg, self._looked_index(window, rows), noise, maps)

    def _looked_index(self, window: Window, rows: np.ndarray) -> np.ndarray:
        return window.index(self.eyes.read("looked_ms")[rows])

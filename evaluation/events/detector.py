"""Events in one recording, arrays in and arrays out."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from observer.evaluation.events import foveations, saccades
from observer.evaluation.events.labels import LOST, OTHER, PURSUIT
from observer.evaluation.events.quality import sample_interval_ms

LOWEST_RATE_HZ = 25
LONGEST_BRIDGE_MS = 75.0  # a foveation goes on through a shorter loss, unless the gaze moved meanwhile
SHORTEST_BLINK_MS = 20.0  # a saccade goes on through a shorter loss


class RateTooLowError(ValueError):
    """The samples are too far apart to hold fixations and saccades. Positions can still be compared."""


class Events(NamedTuple):
    labels: np.ndarray  # (samples,) codes of `LABELS`
    onset_ms: np.ndarray  # (foveations,)
    duration_ms: np.ndarray
    xy_deg: np.ndarray  # (foveations, 2)
    pursuit: np.ndarray
    after_gap: np.ndarray  # tracking was lost since the foveation before, so the way here is not one known saccade


@dataclass(frozen=True)
class Detector:
    method: str = "adaptive"
    shortest_ms: float = 40.0
    threshold_deg_s: float = 30.0  # I-VT only
    saccade_tuning: saccades.Tuning = saccades.Tuning()  # noqa: RUF009 (a tuple)
    foveation_tuning: foveations.Tuning = foveations.Tuning()  # noqa: RUF009

    def __str__(self) -> str:
        """As stored in the `detector` column, so that simulated gaze can later go the same way."""
        return f"{self.method} {self.shortest_ms:g} ms" + f" {self.threshold_deg_s:g} deg/s" * (self.method == "ivt")

    @classmethod
    def named(cls, text: str) -> Detector:
        if not (found := re.fullmatch(r"(adaptive|ivt) (\d+\.?\d*) ms(?: (\d+\.?\d*) deg/s)?", str(text).strip())):
            raise ValueError(f"the detector column holds {text!r}, not a setting such as '{cls()}'")
        return cls(found[1], float(found[2]), float(found[3] or cls.threshold_deg_s))

    def __call__(
        self, time_ms: np.ndarray, xy_deg: np.ndarray, interval_ms: float | None = None, still: bool = False
    ) -> Events:
        """`time_ms` (n,) ascends; `xy_deg` (n, 2) is NaN where lost. Give `interval_ms` to save measuring it.

        A `still` stimulus has nothing to pursue, so slow movement on it is drift.
        """
        interval_ms = sample_interval_ms(time_ms) if interval_ms is None else interval_ms
        if 1000 / interval_ms < LOWEST_RATE_HZ - 0.5:
            raise RateTooLowError(
                f"gaze sampled at {1000 / interval_ms:.3g} Hz is too slow to hold fixations and saccades, "
                f"which need {LOWEST_RATE_HZ} Hz"
            )
        valid = np.flatnonzero(np.isfinite(xy_deg[:, 0] + xy_deg[:, 1]))
        labels = np.full(len(time_ms), LOST, np.int8)
        labels[valid] = OTHER
        found, after_gap = np.empty((0, 7)), np.empty(0, bool)
        if len(valid) > 1 and interval_ms > 0:
            t, x, y = (np.asarray(values[valid], float) for values in (time_ms, xy_deg[:, 0], xy_deg[:, 1]))
            waits_ms = np.diff(t)
            joined = waits_ms <= max(LONGEST_BRIDGE_MS, 2.2 * interval_ms)
            if adaptive := self.method == "adaptive":
                moves = saccades.adaptive_moves(t, x, y, joined, interval_ms, self.saccade_tuning)
            else:
                moves = saccades.ivt_moves(t, x, y, joined, self.threshold_deg_s)
            gaps = ~joined | ((moves > 0) & (waits_ms > max(SHORTEST_BLINK_MS, 3.5 * interval_ms)))
            labels[valid], found = foveations.foveations(
                t,
                x,
                y,
                moves,
                gaps,
                interval_ms,
                float(self.shortest_ms),
                adaptive and not still,
                self.foveation_tuning,
            )
            gaps_before = np.searchsorted(np.flatnonzero(gaps), found[:, 5])
            after_gap = np.diff(gaps_before, prepend=gaps_before[:1]) > 0
        return Events(labels, found[:, 0], found[:, 1], found[:, 2:4], found[:, 4] == PURSUIT, after_gap)

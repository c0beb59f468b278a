"""What a reader returns: one file's gaze in the file's own units, and whatever else the file says."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

FARTHEST = 30_000  # trackers write lost gaze as -32768 or 1e8
RESTART_MS = 200.0  # a sample clock that goes back by less is only out of order
MS_PER = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}


class UnknownFormatError(ValueError):
    """The file is no export at all, which in a folder of other things is no fault."""


class Message(NamedTuple):
    row: int  # a row of the trial that it belongs to
    time_ms: float
    text: str


@dataclass
class Recording:
    """`rows` has `time_ms`, `x` and `y` (NaN where lost), and `duration_ms` if they are fixations.

    It may have `viewer`, `stimulus`, `trial`, the picture's place on the screen (`left`, `top`, `width`, `height`),
    its own size (`picture_width`, `picture_height`), and `fact:NAME` columns that describe the trial.
    """

    path: Path
    format: str
    rows: pd.DataFrame
    messages: list[Message] = field(default_factory=list)
    unit: str = "px"
    origin: str = "top-left"
    on_picture: bool = False  # positions are on the picture or scene video, not on a screen
    clock: str = "auto"  # `zero` if the clock starts with each trial, `first` if it runs on
    has_onsets: bool = True
    onset: str | None = None  # the vendor's usual messages for a stimulus's start and end
    offset: str | None = None
    placement: str | None = None
    screen_px: tuple[float, float] | None = None
    screen_cm: tuple[float, ...] | None = None
    distance_cm: float | None = None
    px_per_deg: tuple[float, float] | None = None
    viewer: str | None = None
    stimulus: str | None = None
    aliases: tuple[str, ...] = ()  # other names for the viewer, to be kept out of the corpus
    notes: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return "fixations" if "duration_ms" in self.rows else "samples"

    def restarts(self, waits_ms: np.ndarray) -> np.ndarray:
        return waits_ms < (0 if self.kind == "fixations" else -RESTART_MS)

    def describe(self) -> dict[str, Any]:
        """The whole file's counts, before trials are cut out of it."""
        time_ms, valid = self.rows.time_ms.to_numpy(), self.rows.x.notna().to_numpy()
        waits_ms = np.diff(time_ms)
        restarts = self.restarts(waits_ms)
        waits_ms, rate_hz = waits_ms[~restarts], None
        if self.kind == "samples" and (waits_ms > 0).any():
            usual_ms = np.quantile(waits_ms, 0.75) or np.median(waits_ms[waits_ms > 0])
            mean_ms = waits_ms[waits_ms <= 3 * usual_ms].mean()
            rate_hz = round(1000 / mean_ms, 2) if mean_ms > 0 else None
        end_ms = time_ms[-1] + (self.rows.duration_ms.iloc[-1] if self.kind == "fixations" else 0)
        return {
            "format": self.format,
            "kind": self.kind,
            f"n_{self.kind}": len(time_ms),
            "n_valid": int(valid.sum()),
            "rate_hz": rate_hz,
            "duration_ms": round(end_ms - time_ms[0], 3) if self.has_onsets and not restarts.any() else None,
            "first_valid_xy": [round(self.rows[axis].iloc[valid.argmax()], 6) for axis in "xy"]
            if valid.any()
            else None,
            "unit": self.unit,
            "origin": self.origin,
        }


def mean_of_eyes(eyes: list[np.ndarray], zero_is_lost: bool) -> np.ndarray:
    """(n, 2): the mean of the eyes that were seen, each (n, 2), and NaN where none was."""
    total, count = np.zeros_like(eyes[0]), np.zeros(len(eyes[0]))
    for eye in eyes:
        x, y = eye.T
        seen = (np.abs(x) < FARTHEST) & (np.abs(y) < FARTHEST)
        if zero_is_lost:
            seen &= (x != 0) | (y != 0)
        total += np.where(seen[:, None], eye, 0)
        count += seen
    return total / np.where(count, count, np.nan)[:, None]

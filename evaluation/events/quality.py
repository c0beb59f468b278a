"""The rate, precision and loss of one recording, measured from its samples."""

from typing import NamedTuple

import numpy as np

RUN = 16


class Quality(NamedTuple):
    rate_hz: float  # NaN with fewer than two time stamps
    precision_deg: float  # RMS distance between neighbouring samples, saccades left out
    loss: float  # share of the expected samples that are empty or absent


def measure_quality(time_ms: np.ndarray, xy_deg: np.ndarray) -> Quality:
    """`time_ms` (n,) ascends; `xy_deg` (n, 2) is NaN where lost. Given pixels, the precision is in pixels."""
    interval_ms = sample_interval_ms(time_ms)
    valid = np.isfinite(xy_deg).all(axis=1)
    if np.isnan(interval_ms):
        return Quality(np.nan, np.nan, 1 - float(valid.mean()) if len(valid) else np.nan)
    waits_ms, joined = np.diff(time_ms), unbroken(time_ms)
    absent = np.maximum(np.round(waits_ms[~joined] / interval_ms) - 1, 0).sum()
    precision_deg = steady_rms(np.hypot(*np.diff(xy_deg, axis=0).T)[joined])
    return Quality(1000 / interval_ms, precision_deg, float(1 - valid.sum() / (len(valid) + absent)))


def unbroken(time_ms: np.ndarray) -> np.ndarray:
    """(n - 1,): false where the clock shows that rows are absent between two samples."""
    waits_ms = np.diff(time_ms)
    if not len(waits_ms):
        return np.zeros(0, bool)
    few = waits_ms[:: len(waits_ms) // 5000 * 2 + 1]
    # Stamps rounded to whole milliseconds stretch some intervals by one: 300 Hz is 3, 3, 4.
    rounding_ms = 1.0 if (few == np.round(few)).all() else 0.0
    joined = waits_ms < 1.5 * np.median(few) + rounding_ms + 1e-6 * (np.median(few) == 0)
    if joined.mean() < 0.9 and _in_bursts(waits_ms[:20_000]):
        return waits_ms < 1.4 * np.quantile(waits_ms[:20_000], 0.95)
    return joined


def _in_bursts(waits_ms: np.ndarray) -> bool:
    """Whether long waits are made up for by short ones, as on a clock that stamps in bursts. Lost rows are not."""
    if len(waits_ms) < 5 * RUN:
        return False
    usual = np.minimum(waits_ms, np.quantile(waits_ms, 0.95))
    runs = usual[: len(usual) // RUN * RUN].reshape(-1, RUN).sum(axis=1)
    return bool(runs.var() < 0.3 * RUN * usual.var())


def sample_interval_ms(time_ms: np.ndarray) -> float:
    """The mean interval, gaps left out. A median would call 300 Hz in whole milliseconds 333 Hz."""
    waits_ms = np.diff(time_ms)[unbroken(time_ms)]
    return float(waits_ms.mean()) if waits_ms.any() else np.nan


def steady_rms(steps: np.ndarray) -> float:
    """The RMS of the steps that are noise.

    Steps beyond four times the RMS are dropped. On a fast clock a saccade is a run of small steps, so the median
    over runs is taken too.
    """
    squares = steps[np.isfinite(steps)] ** 2
    if not len(squares):
        return np.nan
    # Positions rounded to pixels can make most steps zero, so the start is above the median.
    limit = 16 * np.quantile(squares, 0.6, method="lower")
    for _ in range(3):
        limit = 16 * squares[squares <= limit].mean()
    kept = squares[squares <= limit]
    if len(kept) < 10 * RUN or not (typical := np.median(kept[: len(kept) // RUN * RUN].reshape(-1, RUN).mean(axis=1))):
        return float(np.sqrt(kept.mean()))
    return float(np.sqrt(typical))

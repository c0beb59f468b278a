"""A corpus's eye tracker, measured once, to be applied to simulated gaze."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from observer.evaluation.corpus import Corpus
from observer.evaluation.events.quality import sample_interval_ms, steady_rms
from observer.evaluation.events.traces import traces

MEMORY_LAG_MS = 10.0


class Recording(NamedTuple):
    """What one human viewing says about the tracker. It holds no gaze position."""

    waits_ms: np.ndarray  # (n,) from each sample to the next
    lost: np.ndarray  # (n,)
    interval_ms: float
    step_deg: np.ndarray  # (2,) RMS noise from sample to sample, per axis
    memory: float  # the noise's correlation from sample to sample, which trackers' filters raise

    def clock(self, start_ms: float, end_ms: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Times and losses that cover a span, read round and round from a random place in the recording."""
        return _clock(self.waits_ms, self.lost, int(rng.integers(len(self.lost))), float(start_ms), float(end_ms))

    def degrade(self, xy_deg: np.ndarray, lost: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """`xy_deg` (n, 2), at the times of `clock`, with this recording's noise and loss."""
        return _degrade(xy_deg, lost, rng.standard_normal(xy_deg.shape), self.step_deg, self.memory)


@dataclass(frozen=True)
class Tracker:
    recordings: list[Recording]

    @classmethod
    def of(cls, humans: Corpus) -> Tracker:
        measured = (measure_recording(trace.time_ms, trace.xy_deg) for trace in traces(humans))
        if not (recordings := [recording for recording in measured if recording is not None]):
            raise ValueError("no recording has enough valid samples to measure its rate and noise")
        return cls(recordings)

    def pick(self, rng: np.random.Generator) -> Recording:
        return self.recordings[rng.integers(len(self.recordings))]


def measure_recording(time_ms: np.ndarray, xy_deg: np.ndarray) -> Recording | None:
    interval_ms, step_deg = sample_interval_ms(time_ms), noise_deg(xy_deg, 1)
    if np.isnan(interval_ms + step_deg.sum()):
        return None
    memory, lag = 0.0, round(MEMORY_LAG_MS / interval_ms)
    if lag > 1 and step_deg.any() and np.isfinite(far_deg := noise_deg(xy_deg, lag)).all():
        # In first-order autoregressive noise, squared steps grow with the lag as 1 - memory ** lag.
        memories = np.linspace(0, 0.9, 46)
        growth = (far_deg**2).sum() / (step_deg**2).sum()
        memory = float(np.interp(growth, (1 - memories**lag) / (1 - memories), memories))
    return Recording(np.append(np.diff(time_ms), interval_ms), np.isnan(xy_deg[:, 0]), interval_ms, step_deg, memory)


def noise_deg(xy_deg: np.ndarray, lag: int) -> np.ndarray:
    """(2,): RMS noise between samples `lag` apart. Each step is set against a later one, which cancels pursuit."""
    steps = xy_deg[lag:] - xy_deg[:-lag]
    apart = 3 if lag == 1 else 2 * lag
    return np.array([steady_rms(axis) for axis in (steps[apart:] - steps[:-apart]).T]) / np.sqrt(2)


@njit(cache=True)
def _clock(
    waits_ms: np.ndarray, lost: np.ndarray, first: int, start_ms: float, end_ms: float
) -> tuple[np.ndarray, np.ndarray]:
    count, i, now_ms = 0, first, start_ms
    while now_ms < end_ms:
        count, now_ms, i = count + 1, now_ms + waits_ms[i], i + 1 if i + 1 < len(lost) else 0
    time_ms, missing = np.empty(count), np.empty(count, np.bool_)
    i, now_ms = first, start_ms
    for k in range(count):
        time_ms[k], missing[k] = now_ms, lost[i]
        now_ms, i = now_ms + waits_ms[i], i + 1 if i + 1 < len(lost) else 0
    return time_ms, missing


@njit(cache=True)
def _degrade(xy: np.ndarray, lost: np.ndarray, white: np.ndarray, step: np.ndarray, memory: float) -> np.ndarray:
    out, fresh = np.empty(xy.shape), np.sqrt(1 - memory**2)
    for axis in range(2):
        sd, noise = step[axis] / np.sqrt(2 * (1 - memory)), 0.0
        for i in range(len(xy)):
            noise = memory * noise + fresh * white[i, axis] if i else white[i, axis]
            out[i, axis] = np.nan if lost[i] else xy[i, axis] + sd * noise
    return out

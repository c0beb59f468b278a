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
    def of(cls, humans: Corpus) -> "Tracker":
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


@njit(cache=True)
def draw_trace(
    time_ms: np.ndarray, onset_ms: np.ndarray, duration_ms: np.ndarray, start_deg: np.ndarray, end_deg: np.ndarray
) -> np.ndarray:
    """(n, 2) gaze at `time_ms`, from foveations in order of time that each run from `start_deg` to `end_deg` (m, 2).

    Saccades have minimum jerk and end at the next onset. They fill the time between foveations, up to twice the
    main sequence's duration; where there is no time between, they take the main sequence's from the one before.
    """
    out, k = np.empty((len(time_ms), 2)), 0
    for i, now_ms in enumerate(time_ms):
        while k + 1 < len(onset_ms) and onset_ms[k + 1] <= now_ms:
            k += 1
        along, flown = min(max((now_ms - onset_ms[k]) / max(duration_ms[k], 1e-9), 0.0), 1.0), 0.0
        ahead = min(k + 1, len(onset_ms) - 1)
        if ahead > k and onset_ms[ahead] - now_ms < 400:
            amplitude = np.sqrt((start_deg[ahead, 0] - end_deg[k, 0]) ** 2 + (start_deg[ahead, 1] - end_deg[k, 1]) ** 2)
            usual_ms, free_ms = 23 + 2.7 * amplitude, onset_ms[ahead] - onset_ms[k] - duration_ms[k]
            flight_ms = min(free_ms, 2 * usual_ms) if free_ms > 5 else min(usual_ms, duration_ms[k] / 2 + 1e-9)
            s = max(1 - (onset_ms[ahead] - now_ms) / flight_ms, 0.0)
            flown = s**3 * (10 - 15 * s + 6 * s**2)
        for axis in range(2):
            here = start_deg[k, axis] + along * (end_deg[k, axis] - start_deg[k, axis])
            out[i, axis] = here + flown * (start_deg[ahead, axis] - here)
    return out

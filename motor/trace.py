"""A raw gaze trace from foveations: saccades on the main sequence, pursuit, and fixational drift."""

import numpy as np
from numba import njit

from observer.motor.draws import Viewers
from observer.motor.kinematics import Kinematics

DRIFT_DEG = 0.06  # SD on each axis
DRIFT_WAVES_HZ = np.geomspace(0.3, 20, 9)
PURSUIT_DEG_S = 2.0
PUBLISHED = Kinematics()
TRACED = ("onset_ms", "duration_ms", "start_deg", "end_deg", "mean_deg")  # the arguments of `draw_trace`
LABELS = np.array(["fixation", "pursuit", "saccade"])


def is_pursuit(foveations: np.ndarray) -> np.ndarray:
    travelled_deg = np.hypot(*(foveations["end_deg"] - foveations["start_deg"]).T)
    return travelled_deg > PURSUIT_DEG_S * foveations["duration_ms"] / 1000


def trace(
    foveations: np.ndarray, times_ms: np.ndarray, viewers: Viewers, kinematics: Kinematics
) -> tuple[np.ndarray, np.ndarray]:
    """One viewer's gaze (times, 2) in degrees and an index into LABELS, from its FOVEATION records in order."""
    onset_ms, duration_ms, *places_deg = (foveations[name] for name in TRACED)
    index = np.maximum(np.searchsorted(onset_ms, times_ms, "right") - 1, 0)
    flying = (times_ms > (onset_ms + duration_ms)[index]) & (index + 1 < len(foveations))
    gaze = draw_trace(times_ms, onset_ms, duration_ms, *places_deg, kinematics=kinematics)
    return gaze + _drift(times_ms, viewers, foveations["row"][:1]), np.where(flying, 2, is_pursuit(foveations)[index])


def draw_trace(
    time_ms: np.ndarray,
    onset_ms: np.ndarray,
    duration_ms: np.ndarray,
    start_deg: np.ndarray,
    end_deg: np.ndarray,
    mean_deg: np.ndarray | None = None,
    *,
    kinematics: Kinematics | None = None,
) -> np.ndarray:
    """(n, 2) gaze at rising times, from m foveations in order, each running from `start_deg` to `end_deg` (m, 2).

    A foveation is the parabola that has its start, end and mean. Saccades have minimum jerk and end at the next onset.
    They fill the time between foveations, up to twice the main sequence's duration, which is the published one unless
    `kinematics` is given. Where there is no time between, they take it from the foveation before.
    """
    usual_ms = (kinematics or PUBLISHED).duration_ms(np.hypot(*(start_deg[1:] - end_deg[:-1]).T))
    free_ms = np.diff(onset_ms) - duration_ms[:-1]
    flight_ms = np.where(free_ms > 5, np.minimum(free_ms, 2 * usual_ms), np.minimum(usual_ms, duration_ms[:-1] / 2))
    bend_deg = 0 * start_deg if mean_deg is None else 6 * (mean_deg - (start_deg + end_deg) / 2)
    arrays = time_ms, onset_ms, duration_ms, flight_ms + 1e-9, start_deg, end_deg, bend_deg
    return _draw(*(np.ascontiguousarray(values, float) for values in arrays))


@njit(cache=True)
def _draw(
    time_ms: np.ndarray,
    onset_ms: np.ndarray,
    duration_ms: np.ndarray,
    flight_ms: np.ndarray,
    start_deg: np.ndarray,
    end_deg: np.ndarray,
    bend_deg: np.ndarray,
) -> np.ndarray:
    gaze, k, last = np.empty((len(time_ms), 2)), 0, len(onset_ms) - 1
    for i, now_ms in enumerate(time_ms):
        while k < last and onset_ms[k + 1] <= now_ms:
            k += 1
        along = min(max((now_ms - onset_ms[k]) / max(duration_ms[k], 1e-9), 0.0), 1.0)
        s = max(1 - (onset_ms[k + 1] - now_ms) / flight_ms[k], 0.0) if k < last else 0.0
        for axis in range(2):
            start, end = start_deg[k, axis], end_deg[k, axis]
            here = start + along * (end - start + (1 - along) * bend_deg[k, axis])
            gaze[i, axis] = here + s**3 * (10 - 15 * s + 6 * s**2) * (start_deg[min(k + 1, last), axis] - here)
    return gaze


def _drift(times_ms: np.ndarray, viewers: Viewers, row: np.ndarray) -> np.ndarray:
    """Waves with a Brownian spectrum. Unlike a random walk, they are the same at any sampling rate."""
    phases, detuning = viewers.uniform("drift", row, 0 * row, 4 * len(DRIFT_WAVES_HZ)).reshape(2, 2, -1)
    heights = DRIFT_WAVES_HZ**-0.5
    heights *= DRIFT_DEG / np.sqrt((heights**2).sum() / 2)
    drift = np.zeros((2, len(times_ms)))
    for axis, wave in np.ndindex(phases.shape):
        turns = times_ms * (DRIFT_WAVES_HZ[wave] * (0.75 + detuning[axis, wave] / 2) / 1000) + phases[axis, wave]
        drift[axis] += heights[wave] * np.sin((2 * np.pi * (turns - np.floor(turns))).astype(np.float32))
    return drift.T

"""A raw gaze trace from foveations: saccades on the main sequence, pursuit, and fixational drift."""

import numpy as np

from observer.motor.draws import Viewers
from observer.motor.kinematics import progress

DRIFT_DEG = 0.06  # SD on each axis
DRIFT_WAVES_HZ = np.geomspace(0.3, 20, 9)
PURSUIT_DEG_S = 2.0
LABELS = np.array(["fixation", "pursuit", "saccade"])


def is_pursuit(foveations: np.ndarray) -> np.ndarray:
    travelled_deg = np.hypot(*(foveations["end_deg"] - foveations["start_deg"]).T)
    return travelled_deg > PURSUIT_DEG_S * foveations["duration_ms"] / 1000


def trace(foveations: np.ndarray, times_ms: np.ndarray, viewers: Viewers) -> tuple[np.ndarray, np.ndarray]:
    """One viewer's gaze (times, 2) in degrees and an index into LABELS, from its FOVEATION records in order."""
    index = np.maximum(np.searchsorted(foveations["onset_ms"], times_ms, "right") - 1, 0)
    following = np.minimum(index + 1, len(foveations) - 1)
    onset_ms, duration_ms, start, mean, end = (
        foveations[name][index] for name in ("onset_ms", "duration_ms", "start_deg", "mean_deg", "end_deg")
    )
    through = np.minimum((times_ms - onset_ms) / np.maximum(duration_ms, 1e-9), 1)[:, None]
    # The parabola with the foveation's start, end and mean.
    gaze = start + through * (end - start) + 6 * through * (1 - through) * (mean - (start + end) / 2)
    labels = is_pursuit(foveations)[index].astype(np.int8)
    flying = (times_ms > onset_ms + duration_ms) & (following > index)
    launch_ms, landing = (onset_ms + duration_ms)[flying], foveations[following[flying]]
    covered = progress((times_ms[flying] - launch_ms) / (landing["onset_ms"] - launch_ms))
    gaze[flying] += covered[:, None] * (landing["start_deg"] - end[flying])
    labels[flying] = 2
    return gaze + _drift(times_ms, viewers, foveations["row"][:1]), labels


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

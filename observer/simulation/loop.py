"""The closed loop: a policy chooses where, the world moves the eye, and the viewer lives with the result."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from observer.envs.viewing import Viewing
from observer.evaluation.scanpaths import Scanpaths
from observer.motor.eyes import FOVEATION
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.policies.protocol import Choice, Policy

Callback = Callable[[Percept, EyeState], None]


@dataclass(frozen=True)
class Gaze:
    """An audience's foveations on one clip, by viewer and time, with one value for each in the other arrays."""

    foveations: np.ndarray  # FOVEATION records
    tracks: np.ndarray  # the thing under the fovea, or -1
    contributions: dict[str, np.ndarray]  # of each cue to the choice that led here; NaN for a viewer's first
    size_deg: np.ndarray
    clip_ms: float

    def scanpaths(self) -> Scanpaths:
        made = self.foveations
        columns = made["row"], made["onset_ms"], made["duration_ms"], made["mean_deg"]
        return Scanpaths.from_arrays(*columns, self.size_deg, self.clip_ms)


def simulate(
    viewing: Viewing, policy: Policy, callback: Callback | None = None, advance: Callable[[float], None] | None = None
) -> Gaze:
    """Run every viewer to the end. `callback` is shown each percept, and `advance` told the viewer-seconds gone by."""
    policy.reset(viewing.viewers, viewing.eyes.motor)
    made = [viewing.reset(rows) for rows in viewing.batches(np.ones(len(viewing.viewers), bool))]
    choices = []
    while not (done := viewing.done).all():
        before_ms = viewing.time_ms.sum()
        # Viewers' clocks drift apart, so the audience goes through the evidence one window at a time.
        for rows in viewing.batches(~done, earliest_only=True):
            percept, eye = viewing.perceive(rows)
            if callback:
                callback(percept, eye)
            choice = policy.act(percept, eye)
            choice = choice if isinstance(choice, Choice) else Choice(np.asarray(choice, float))
            made.append(viewing.step(rows, choice.targets_deg))
            choices.append((rows, eye.step.copy(), percept.foveated_track, choice.contributions))
        if advance:
            advance((viewing.time_ms.sum() - before_ms) / 1000)
    return _gather(viewing, made, choices)


def _gather(viewing: Viewing, made: list[np.ndarray], choices: list[tuple]) -> Gaze:
    # Joined as bytes: NumPy would otherwise compare the fields of every piece.
    unsorted = np.concatenate([part.view(np.uint8) for part in made]).view(FOVEATION)
    counts = np.bincount(unsorted["row"], minlength=len(viewing.viewers))
    starts = np.cumsum(counts) - counts
    foveations = unsorted.take(np.argsort(starts[unsorted["row"]] + unsorted["step"]))
    tracks, contributions = np.full(len(foveations), -1, np.int32), {}
    for rows, steps, foveated, by_cue in choices:
        here = starts[rows] + steps
        tracks[here] = foveated
        landed = steps + 1 < counts[rows]
        for cue, values in by_cue.items():
            if cue not in contributions:
                contributions[cue] = np.full(len(foveations), np.nan, np.float32)
            contributions[cue][here[landed] + 1] = values[landed]
    return Gaze(foveations, tracks, contributions, viewing.eyes.size_deg, viewing.duration_ms)

"""Story state: a few running features of what a viewer has seen. They hold no place, and move only the weights."""

from collections.abc import Iterable

import numpy as np

from observer.motor.draws import Viewers
from observer.motor.state import EyeState
from observer.perception.percept import Percept

FEATURES = ("story_since_cut", "story_present", "story_new", "story_changed")
FADE_MS = 2000.0
TRACKS = 256  # remembered at once; tracks are numbered in order, so a slot is reused only long afterwards
MOMENTS = 64  # that the shuffled control draws from


def cast(percept: Percept) -> np.ndarray:
    """(viewers, slots): the things that a prompt names or, with no prompts, all that are recognised."""
    return percept.things["label"] >= 0 if percept.prompts else percept.things["recognised"] > 0


class Story:
    """Time since a cut, how many of the cast are present, how many are new, and how much the cast has changed.

    With `shuffled`, the control, each choice gets the state of one of that viewer's earlier moments, drawn at random.
    """

    def __init__(self, shuffled: bool = False) -> None:
        self.shuffled = shuffled

    def reset(self, viewers: Viewers) -> None:
        self.viewers, count = viewers, len(viewers)
        self._met = np.full((count, TRACKS, 2), -1, np.int32)  # each track's number, and when it was last in view
        self._running = np.zeros((count, 3))
        self._last = np.zeros((count, 2))  # the time of the last look, and the size of its cast
        self._moments = np.zeros((count, MOMENTS * self.shuffled, len(FEATURES)), np.float32)

    def __call__(self, percept: Percept, eye: EyeState) -> dict[str, np.ndarray]:
        rows, first = eye.rows, eye.step == 0
        present, new, stayed = self._meet(percept, eye)
        last_ms, before = self._last[rows].T
        either = present + before * ~first - stayed
        changed = np.where(first, 0, (either - stayed) / np.maximum(either, 1))
        kept = np.where(first, 0, np.exp(-np.abs(eye.time_ms - last_ms) / FADE_MS))[:, None]
        arriving = np.column_stack([present, new, changed])
        arriving[:, ::2] *= 1 - kept  # these two are running means, and newcomers are a fading count
        self._running[rows] = running = kept * self._running[rows] + arriving
        self._last[rows] = np.column_stack([eye.time_ms, present])
        counts = np.log1p(running[:, :2]) - 1
        state = np.column_stack([np.log1p(np.minimum(eye.since_cut_ms, 20_000) / 1000) - 1, counts, 3 * running[:, 2]])
        if self.shuffled:
            drawn = self.viewers.uniform("story", rows, eye.step)[:, 0] * np.minimum(eye.step, MOMENTS)
            earlier = self._moments[rows, drawn.astype(np.int64)]
            self._moments[rows, eye.step % MOMENTS] = state
            state = np.where(first[:, None], state, earlier)
        return dict(zip(FEATURES, state.T, strict=True))

    def _meet(self, percept: Percept, eye: EyeState) -> list[np.ndarray]:
        """How many of the cast each viewer sees, sees for the first time, and saw at its last look too."""
        self._met[eye.rows[eye.step == 0]] = -1
        viewer, slot = np.nonzero(cast(percept))
        track, step = percept.things["track"][viewer, slot].astype(np.int64), eye.step[viewer]
        known, when = self._met[eye.rows[viewer], track % TRACKS].T
        self._met[eye.rows[viewer], track % TRACKS] = np.column_stack([track, step])
        kinds = None, known != track, (known == track) & (when == step - 1)
        return [np.bincount(viewer, kind, len(eye.rows)).astype(float) for kind in kinds]


def story_settings(cues: Iterable[str], shuffled: bool = False) -> dict[str, object]:
    """Returns the settings that let story state modulate some cues' weights. The coefficients start at 0, to be fitted.

    With `shuffled`, the control, each choice gets the state of a random earlier moment.

    Example:
        model.changed(story_settings(["interest", "centre"]))
    """
    state = {"policy.states.story._target_": f"{__name__}.Story", "policy.states.story.shuffled": shuffled}
    rules = {f"policy.modulation.{cue}.{feature}": 0.0 for cue in cues for feature in FEATURES}
    return state | rules | {"policy.state_dependent": True}

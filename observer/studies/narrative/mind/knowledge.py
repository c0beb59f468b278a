"""What each viewer knows of a story, and the cue by which that reaches the eye.

Knowledge has no coordinates: it says which entities matter. Where they are is for the gated memory to say.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from observer.motor.draws import Viewers
from observer.motor.state import EyeState
from observer.policies.blobs import blobs
from observer.policies.history import History
from observer.policies.memory import Memory
from observer.studies.narrative.mind.beliefs import FalseBelief, Plot
from observer.studies.narrative.mind.entities import EntityPercept

IRONY = "irony"  # the state feature: 1 while the viewer knows that a character is mistaken
RELEVANCE = {"character": 0.5, "object": 1.0, "believed_place": 1.0, "true_place": 1.0}


class Knowledge:
    """A state for a policy. It learns a placing if it recognises both the object and the place while that is shown.

    It follows the beliefs only of characters whom it has recognised as witnesses. `glimpsed`, its whole state, is a
    (viewers, placings, entities) mask; `earlier` is that mask from the story up to `start_ms`.
    """

    def __init__(self, plot: Plot, start_ms: float = 0.0, earlier: np.ndarray | None = None) -> None:
        self.plot, self.earlier = plot, earlier
        spans = [(one.start_ms, one.end_ms) if one.shown else (np.inf, -np.inf) for one in plot.placings]
        self._from_ms, self._to_ms = np.reshape(spans, (-1, 2)).T - start_ms

    def reset(self, viewers: Viewers) -> None:
        shape = len(viewers), len(self.plot.placings), len(self.plot.entities)
        self.glimpsed = np.zeros(shape, bool) if self.earlier is None else self.earlier.copy()

    def __call__(self, percept: EntityPercept, eye: EyeState) -> dict[str, np.ndarray]:
        now_ms = eye.time_ms[:, None]
        during = (self._from_ms <= now_ms) & (now_ms - eye.elapsed_ms[:, None] < self._to_ms)
        recognised = (percept.entities["label"][..., None] == np.arange(len(self.plot.entities))).any(1)
        self.glimpsed[eye.rows] |= during[..., None] & recognised[:, None]
        return self.features(eye.rows)

    def mistakes(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """As `Plot.mistakes`, where a mind is a position in `rows`."""
        glimpsed = self.glimpsed[rows]
        known = glimpsed[:, np.arange(len(self.plot.placings)), self.plot.objects_and_places].all(1)
        met = (glimpsed.swapaxes(1, 2) & self.plot.witnessed).any(2)
        return self.plot.mistakes(known, met[..., None] & self.plot.witnessed)

    def features(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {IRONY: np.isin(np.arange(len(rows)), self.mistakes(rows)[0]).astype(float)}


class Relevance:
    """A cue. It multiplies the odds of a look at an entity in a known false belief by up to exp(gain × relevance).

    `gain` is one number, or one for each viewer. `memory` is the only source of places.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        gain: float | np.ndarray,
        relevance: Mapping[str, float] = RELEVANCE,
        memory: Memory | None = None,
    ) -> None:
        self.knowledge, self.gain, self.relevance = knowledge, gain, relevance
        self.memory = memory or Memory(capacity=len(knowledge.plot.entities))

    def reset(self, viewers: Viewers) -> None:
        self.memory.reset(viewers)
        self._gains = np.broadcast_to(self.gain, len(viewers))

    def __call__(self, percept: EntityPercept, eye: EyeState, history: History) -> np.ndarray:
        self.memory.recall(replace(percept, things=percept.entities, foveated=np.full(len(eye.rows), -1)), eye)
        held = self.memory.held[eye.rows]
        mind, *roles = self.knowledge.mistakes(eye.rows)
        weights = np.zeros((len(eye.rows), len(self.knowledge.plot.entities)))
        for role, entity in zip(FalseBelief._fields, roles, strict=True):
            np.maximum.at(weights, (mind, entity), self.relevance[role])
        heights = np.take_along_axis(weights, held["label"].astype(int), 1) * (held["track"] >= 0)
        heights *= self._gains[eye.rows, None] * np.exp((held["seen_ms"] - eye.time_ms[:, None]) / self.memory.decay_ms)
        return blobs(percept, held["box_deg"][..., :2], np.hypot(held["box_deg"][..., 2:] / 3, 0.5), heights)

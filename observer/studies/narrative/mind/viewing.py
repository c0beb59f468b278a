"""A viewing of an annotated clip."""

from collections.abc import Callable

import numpy as np

from observer.envs.viewing import Viewing
from observer.motor.draws import Viewers
from observer.motor.eyes import EYE_TO_BRAIN_MS, Motor
from observer.motor.state import EyeState
from observer.perception.evidence import Evidence
from observer.perception.window import Window
from observer.studies.narrative.mind.entities import EntityEvidence, EntityPercept


class AnnotatedViewing(Viewing):
    """Percepts also hold the gated `entities`. `pace(rows)` adds features for the rule that sets the clock's tempo."""

    def __init__(
        self,
        evidence: Evidence,
        motor: Motor,
        viewers: Viewers,
        entities: EntityEvidence,
        pace: Callable[[np.ndarray], dict[str, np.ndarray]],
    ) -> None:
        super().__init__(evidence, motor, viewers)
        self.entities, self.pace = entities, pace

    def perceive(self, rows: np.ndarray) -> tuple[EntityPercept, EyeState]:
        percept, eye = super().perceive(rows)
        window = self.entities.window(int(self.entities.window_numbers(eye.time_ms).min()))
        seen = self._see(window, window.index(eye.time_ms - EYE_TO_BRAIN_MS), rows, maps=False)
        return EntityPercept(**vars(percept), entities=seen.things), eye

    def landing_features(self, rows: np.ndarray, window: Window) -> dict[str, np.ndarray]:
        return super().landing_features(rows, window) | self.pace(rows)

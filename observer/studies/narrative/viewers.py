"""An audience that watches an edit in two parts: the lead-in, where it learns, and the shared scene, where that acts.

Only knowledge crosses from one to the other, and the shared scene's draws are keyed by the item. So the two conditions
differ by what the viewers know and by nothing else.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.config.parts import build
from observer.config.tree import updated
from observer.motor.draws import Viewers
from observer.perception.geometry import TICK_MS
from observer.perception.scanning.scanner import tick_count
from observer.simulation.clips import Clip
from observer.simulation.loop import Gaze, simulate
from observer.simulation.tables import fixation_table
from observer.studies.narrative.edits import Edit, part_of
from observer.studies.narrative.mind.entities import EntityEvidence
from observer.studies.narrative.mind.knowledge import IRONY, RELEVANCE, Knowledge, Relevance
from observer.studies.narrative.mind.viewing import AnnotatedViewing


@dataclass(frozen=True)
class Influence:
    """How knowledge of a false belief acts, besides its gain."""

    relevance: Mapping[str, float] = field(default_factory=RELEVANCE.copy)
    cues: Mapping[str, float] = field(default_factory=dict)  # a cue's weight is multiplied by exp(gain × this)
    slowing: float = 1.0  # the factor on the clock's times, whatever the gain


def check_model(model: Model, influence: Influence) -> None:
    policy = model.settings["policy"]
    if not (isinstance(policy, dict) and policy.get("fusion") == "product" and "cues" in policy):
        raise ValueError("knowledge multiplies the odds of a look, so the study needs cues and policy.fusion=product")
    if model.settings["percept"] == "image":
        raise ValueError("annotated boxes cannot be foveated as pixels; use percept=gated")
    if influence.cues and not policy.get("state_dependent", True):
        raise ValueError("the plan lets knowledge weight cues, which needs policy.state_dependent=true")
    if unknown := set(influence.cues) - set(policy["weights"]):
        raise ValueError(f"the plan weights the cue {min(unknown)!r}; the viewer has {', '.join(policy['weights'])}")


def parts_of(edit: Edit) -> tuple[Clip, Clip]:
    """The lead-in and the shared scene. A clip's name keys its viewers' draws."""
    lead_in = replace(edit.clip, stimulus=part_of(edit.clip.stimulus, 0, edit.start_ms))
    return lead_in, replace(edit.clip, name=f"shared scene of {edit.item}", stimulus=edit.shared)


class Audience:
    """The viewers numbered `ids`, who have watched the lead-in. `knows` says which of them saw the false belief."""

    def __init__(self, edit: Edit, model: Model, ids: np.ndarray, seed: int, influence: Influence) -> None:
        self.edit, self.ids, self.seed, self.influence = edit, ids, seed, influence
        self.model = model.prompted(edit.clip.prompts)
        lead_in, self._shared = parts_of(edit)
        learnt = Knowledge(edit.story.plot)
        self._watch(lead_in, 0, ids, learnt, {}, 1.0)
        self._glimpsed, self.knows = learnt.glimpsed, learnt.features(np.arange(len(ids)))[IRONY] > 0

    def fixations(self, gains: Sequence[float]) -> pd.DataFrame:
        """In the shared scene, timed as in the whole clip. All the viewers come once for each gain, in turn."""
        edit, each = self.edit, np.repeat(np.array(gains, float), len(self.ids))
        knowledge = Knowledge(edit.story.plot, edit.start_ms, np.tile(self._glimpsed, (len(gains), 1, 1)))
        changes = {
            "policy.cues.knowledge": Relevance(knowledge, each, self.influence.relevance),
            "policy.weights.knowledge": 1.0,
            "policy.states.gain": lambda percept, eye: {"gain": each[eye.rows] * knowledge.features(eye.rows)[IRONY]},
            **{f"policy.modulation.{cue}.gain": slope for cue, slope in self.influence.cues.items()},
        }
        ids = np.tile(self.ids, len(gains))
        gaze = self._watch(self._shared, edit.start_ms, ids, knowledge, changes, self.influence.slowing)
        table = fixation_table(edit.clip, gaze)
        return table.assign(onset_ms=(table.onset_ms + edit.start_ms).round(2))

    def _watch(
        self, clip: Clip, start_ms: float, ids: np.ndarray, knowledge: Knowledge, changes: dict, slowing: float
    ) -> Gaze:
        evidence, motor = clip.evidence(self.model), self.model.motor
        size_px = np.tile([clip.geometry.width_px, clip.geometry.height_px], 2)
        edges = self.edit.story.boxes_px(start_ms + np.arange(tick_count(clip.stimulus)) * TICK_MS) / size_px
        low, high = np.split(edges.clip(0, 1), 2, -1)
        entities = EntityEvidence(evidence, np.concatenate([(low + high) / 2, high - low], -1))
        motor = replace(motor, timing=replace(motor.timing, tempo={**motor.timing.tempo, IRONY: math.log(slowing)}))
        viewing = AnnotatedViewing(evidence, motor, Viewers.of(ids, self.seed, clip.name), entities, knowledge.features)
        settings = updated(self.model.settings, {"policy.states.knowledge": knowledge} | changes)
        return simulate(viewing, build(settings["policy"], "policy"))

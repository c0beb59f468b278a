"""What the narrative study found, in words and in files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus, write_corpus
from observer.evaluation.protocol.methods import SELECTION, cautions
from observer.evaluation.protocol.plan import Plan, write_plan
from observer.evaluation.tables import write_table
from observer.reports.narrative import Moment, NarrativeResults, write_narrative_report
from observer.studies.contrast.matching import CREDITED, MATCH, NO_VERDICT
from observer.studies.narrative.edits import Edit
from observer.studies.narrative.scenes import export_scenes

FRAME_PX = 560
REHEARSAL = "This was a rehearsal (quick=true) on two items: its figures settle nothing."
CLARK = (
    "Clark, H. H. (1973). The language-as-fixed-effect fallacy: A critique of language statistics in psychological "
    "research. Journal of Verbal Learning and Verbal Behavior, 12(4), 335–359."
)


@dataclass(frozen=True)
class NarrativeFindings:
    plan: Plan
    tables: dict[str, pd.DataFrame]
    edits: list[Edit]
    simulated: Corpus  # the model's gaze in the shared scenes, each item's at the gain that it was scored with
    scenes: Corpus | None  # if they were generated
    human: bool  # the corpus held people's gaze
    quick: bool
    slowing: bool
    viewers: int
    inputs: dict[str, Any]

    citations = (CLARK, SELECTION)

    @property
    def compared(self) -> bool:
        return bool((self.tables["effects"].source == "people").any())

    @property
    def decision(self) -> str:
        return self.tables["effects"].decision[0]

    @property
    def conclusion(self) -> str:
        if not self.compared:
            return (
                "No human verdict was reached: there is no human gaze for this contrast. The model's effects are "
                f"predictions at an assumed gain of {self.plan.settings['assumed_gain']:g}."
            )
        effects = self.tables["effects"].drop_duplicates("outcome")
        reasons = "; ".join(f"{row.outcome}: {row.verdict}" for row in effects.itertuples() if row.verdict != MATCH)
        said = {CREDITED: "The model is credited", NO_VERDICT: "No human verdict was reached"}
        said = said if self.human else said | {NO_VERDICT: "Nothing is decided"}
        text = said.get(self.decision, "The model is not credited") + (f" ({reasons})." if reasons else ".")
        return text if self.human else f"No human verdict was reached: this corpus is simulated. Against it: {text}"

    @property
    def cautions(self) -> list[str]:
        found = [REHEARSAL] * self.quick + cautions(self.plan)[: self.plan.changed]
        items, largest = self.tables["items"], self.plan.settings["gains"][-1]
        if len(items) < (needed := self.plan.rule.fewest_groups):
            found.append(f"No effect can be resolved: the plan needs {needed:g} items, and there are {len(items)}.")
        if self.compared and (items.gain == largest).any():
            found.append(f"The fit reached the plan's largest gain, {largest:g}; a larger one might do better.")
        if len(blind := items["item"][items.knew_if_shown < 0.5]):
            found.append(
                f"Most simulated viewers missed the false belief in {', '.join(blind)}. A viewer learns an event only "
                "if the object and the place both have boxes during it."
            )
        if len(lacking := items["item"][items.filter(like="people_").isna().any(axis=1)]):
            found.append(f"Items with no gaze in one condition, left out of some effects: {', '.join(lacking)}.")
        return found

    @property
    def methods(self) -> str:
        rule, items, settings = self.plan.rule, self.tables["items"], self.plan.settings
        gain = (
            f"For each of {items.fold.nunique()} folds of items, the gain was chosen from {len(settings['gains'])} "
            "values on the other folds (Cawley & Talbot, 2010)."
            if self.compared
            else "With no gaze to fit it to, the gain was assumed."
        )
        clock = f"slowed the saccade clock by a factor of {settings['slowing']:g}" if self.slowing else ""
        return (
            f"{self.viewers} simulated viewers watched each of the two edits of {len(items)} items, by plan "
            f"{self.plan.hash[:12]} (SHA-256). Annotated boxes passed through the acuity gate, and a viewer knew an "
            "event only if it recognised the object and the place while that was shown. Only this knowledge was "
            "carried into the shared scene, where both conditions met the same footage and random numbers. Knowing of "
            f"a false belief weighted the entities in it, at their remembered places{' and ' * self.slowing}{clock}. "
            f"{gain} A trial that never looked counted the window's length as its time to first fixation. An effect "
            f"is the mean of the items' differences, with {rule.confidence:.0%} Student's t intervals over "
            "participants (clustered standard error), over items, and over both (Clark, 1973). It was resolved if "
            f"all three excluded zero, more than {rule.agreement:.0%} of the items agreed, and there were at least "
            f"{rule.fewest_groups:g} participants and items. The model was credited only if, on every primary "
            "outcome, its effect and the people's were resolved, of one sign and within the plan's margin, and on no "
            "outcome were they resolved with opposite signs."
        )

    def summary(self) -> str:
        lines = [self.conclusion]
        for outcome, rows in self.tables["effects"].groupby("outcome", sort=False):
            parts = (
                f"{row.source} {row.effect:+.{digits}f} [{row.both_low:+.{digits}f}, {row.both_high:+.{digits}f}]"
                for row in rows.itertuples()
                for digits in [0 if outcome.endswith("_ms") else 2]
            )
            lines.append(f"  {outcome}: {', '.join(parts)}")
        return "\n".join(lines + self.cautions)

    def record(self) -> dict[str, Any]:
        plan = {"plan": self.plan.to_dict(), "plan_sha256": self.plan.hash, "plan_changed": self.plan.changed}
        decided = {"decision": self.decision if self.human else NO_VERDICT, "conclusions": [self.conclusion]}
        return plan | decided | {"methods": self.methods, "citations": self.citations} | self.inputs

    def write(self, folder: Path) -> None:
        write_plan(self.plan, folder / "plan.yaml")
        for name, table in self.tables.items():
            write_table(table.round(4), folder / f"{name}.csv")
        stimuli = self.simulated.stimuli
        if self.scenes is not None:
            copies = export_scenes(self.scenes, folder / "scenes").set_index("stimulus").loc[stimuli.stimulus]
            stimuli = stimuli.assign(**{column: ("../scenes/" + copies[column]).array for column in ("file", "story")})
        (folder / "simulated").mkdir()
        write_corpus(replace(self.simulated, stimuli=stimuli), folder / "simulated")
        told = {name: getattr(self, name) for name in NarrativeResults._fields if hasattr(self, name)}
        first, moments = self.edits[0], [self._moment(edit) for edit in self.edits[:2]]
        shown: dict[str, Any] = {"moments": moments, "item": first.item, "character": first.belief.character}
        write_narrative_report(folder, NarrativeResults(**told, **shown, generated=self.scenes is not None))

    def _moment(self, edit: Edit) -> Moment:
        (from_ms, to_ms), geometry, table = edit.anticipation_ms, edit.clip.geometry, self.simulated.fixations
        assert table is not None
        at_ms, width, height = from_ms + 0.8 * (to_ms - from_ms), geometry.width_px, geometry.height_px
        frame = next(edit.clip.stimulus.frames_at([at_ms], (FRAME_PX, max(round(FRAME_PX * height / width), 2))))
        own = table[(table.stimulus == edit.clip.name) & table.onset_ms.between(from_ms, to_ms)]
        boxes = dict(zip(edit.story.plot.entities, edit.story.boxes_px(np.array([at_ms]))[0], strict=True))
        places = [boxes[edit.belief.believed_place], boxes[edit.belief.true_place]]
        return Moment(frame, (width, height), own[["stimulus", "viewer", "onset_ms", "x_px", "y_px"]], places)

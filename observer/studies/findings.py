"""What a study of viewers' variants found, and its files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.evaluation.protocol.methods import cautions
from observer.evaluation.protocol.paired import Paired
from observer.evaluation.tables import write_table
from observer.reports.studies import StudyResults, write_study_report
from observer.studies.design import Design
from observer.studies.experiment import Experiment
from observer.support.yaml_files import write_yaml

REHEARSAL = "This was a rehearsal (quick=true) on a few clips with little fitting: its figures settle nothing."


@dataclass(frozen=True)
class Findings(StudyResults):
    design: Design
    inputs: dict[str, Any]

    @classmethod
    def of(
        cls,
        study: str,
        experiment: Experiment,
        conclusions: list[str],
        comparisons: dict[str, Paired],
        tables: Mapping[str, pd.DataFrame] = {},
        methods: str = "",
    ) -> Findings:
        """The first conclusion answers the study's question. `methods` is what the experiment cannot know."""
        scores = pd.concat(experiment.scores, names=["model", None]).reset_index(0).reset_index(drop=True)
        weights = [
            {"model": name, "fold": fold, **model.settings["policy"].get("weights", {})}
            for name, models in experiment.fitted.items()
            for fold, model in enumerate(models)
            if isinstance(model.settings["policy"], dict)
        ]
        changed = [cautions(plan)[0] for plan in experiment.design.comparisons.values() if plan.changed]
        tables = {**tables, "scores": scores, "weights": pd.DataFrame(weights)}
        groups, needed = scores.group.nunique(), experiment.design.shared.rule.fewest_groups
        few = [f"Every verdict is unresolved: the plan needs {needed:g} scene groups to score, and has {groups}."]
        notes = [REHEARSAL] * experiment.quick + few * (groups < needed) + changed
        experiment.journal.close()
        methods = f"{_methods(experiment)} {methods}".strip()
        return cls(study, conclusions, comparisons, tables, notes, methods, experiment.design, experiment.inputs)

    def summary(self) -> str:
        return "\n".join(self.conclusions + self.cautions)

    def record(self) -> dict[str, Any]:
        judged = {
            name: {key: value for key, value in result.record().items() if key != "plan"}
            for name, result in self.comparisons.items()
        }
        said = {"conclusions": self.conclusions, "cautions": self.cautions, "methods": self.methods}
        return {"plan": self.design.to_dict(), **said, "comparisons": judged} | self.inputs

    def write(self, folder: Path) -> None:
        write_yaml(folder / "plan.yaml", self.design.to_dict())
        for name, table in self.tables.items():
            write_table(table, folder / f"{name}.csv")
        (folder / "comparisons").mkdir()
        for name, result in self.comparisons.items():
            result.write(folder / "comparisons", name)
        write_study_report(folder, self)


def _methods(experiment: Experiment) -> str:
    budget, fold = experiment.budget, experiment.folds[0]
    fitted = fold.fit + fold.select
    fixations, groups = sum(len(one.humans) for one in fitted), len({one.group for one in experiment.evaluated})
    search = f", generations={budget.generations}" * (budget.objective != "prediction")
    return (
        f"Variants were refitted from a common start on {len(fitted)} clips and {fixations:,} fixations"
        f"{' (in the first fold)' * (len(experiment.folds) > 1)}, with objective={budget.objective}{search} and "
        f"matching_rounds={budget.matching_rounds}. They were scored on "
        f"{len(experiment.evaluated)} other clips in {groups} scene groups, with histories={budget.histories} for "
        f"prediction and {budget.viewers} simulated viewers a clip for generation. All variants met the same "
        f"random numbers (seed {experiment.seed}). Each was fitted once, so intervals leave out the variation "
        "between fits."
    )


def gain(result: Paired, model: str, outcome: str) -> str:
    """A gain with its interval, such as `+0.012 [-0.003, +0.027]`; empty if the plan lacks that outcome."""
    rows = result.outcomes[(result.outcomes.model == model) & (result.outcomes.outcome == outcome)]
    return "".join(
        f"{row.mean_gain:+.3f}" + f" [{row.low:+.3f}, {row.high:+.3f}]" * pd.notna(row.low) for row in rows.itertuples()
    )

"""What a study of viewers' variants found, and its files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from observer.evaluation.protocol.methods import cautions
from observer.evaluation.protocol.paired import Paired
from observer.evaluation.tables import write_table
from observer.studies.bench import Bench
from observer.studies.design import Design

REHEARSAL = "This was a rehearsal (quick=true) on a few clips with little fitting: its figures settle nothing."


@dataclass(frozen=True)
class Findings:
    study: str
    conclusions: list[str]
    comparisons: dict[str, Paired]
    tables: dict[str, pd.DataFrame]  # `scores` and `weights` of every variant, and the study's own
    cautions: list[str]
    methods: str
    design: Design
    inputs: dict[str, Any]

    @classmethod
    def of(
        cls,
        study: str,
        bench: Bench,
        conclusions: list[str],
        comparisons: dict[str, Paired],
        tables: Mapping[str, pd.DataFrame] = {},
        methods: str = "",
    ) -> "Findings":
        """The first conclusion answers the study's question. `methods` is what the bench cannot know."""
        scores = pd.concat(bench.scores, names=["model", None]).reset_index(0).reset_index(drop=True)
        weights = [
            {"model": name, "fold": fold, **model.settings["policy"].get("weights", {})}
            for name, models in bench.fitted.items()
            for fold, model in enumerate(models)
            if isinstance(model.settings["policy"], dict)
        ]
        changed = [cautions(plan)[0] for plan in bench.design.comparisons.values() if plan.changed]
        tables = {**tables, "scores": scores, "weights": pd.DataFrame(weights)}
        groups, needed = scores.group.nunique(), bench.design.shared.rule.fewest_groups
        few = [f"Every verdict is unresolved: the plan needs {needed:g} scene groups to score, and has {groups}."]
        notes = [REHEARSAL] * bench.quick + few * (groups < needed) + changed
        bench.journal.close()
        methods = f"{_methods(bench)} {methods}".strip()
        return cls(study, conclusions, comparisons, tables, notes, methods, bench.design, bench.inputs)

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
        from observer.reports.studies import write_study_report

        plan = yaml.safe_dump(self.design.to_dict(), sort_keys=False, default_flow_style=None, width=116)
        (folder / "plan.yaml").write_text(plan, encoding="utf-8")
        for name, table in self.tables.items():
            write_table(table, folder / f"{name}.csv")
        (folder / "comparisons").mkdir()
        for name, result in self.comparisons.items():
            result.write(folder / "comparisons", name)
        write_study_report(folder, self)


def _methods(bench: Bench) -> str:
    budget, fold = bench.budget, bench.folds[0]
    fitted = fold.fit + fold.select
    fixations, groups = sum(len(one.humans) for one in fitted), len({one.group for one in bench.evaluated})
    search = f", generations={budget.generations}" * (budget.objective != "prediction")
    return (
        f"Variants were refitted from a common start on {len(fitted)} clips and {fixations:,} fixations"
        f"{' (in the first fold)' * (len(bench.folds) > 1)}, with objective={budget.objective}{search} and "
        f"matching_rounds={budget.matching_rounds}. They were scored on "
        f"{len(bench.evaluated)} other clips in {groups} scene groups, with histories={budget.histories} for "
        f"prediction and {budget.viewers} simulated viewers a clip for generation. All variants met the same "
        f"random numbers (seed {bench.seed}). Each was fitted once, so intervals leave out the variation between fits."
    )


def gain(result: Paired, model: str, outcome: str) -> str:
    """Such as `+0.012 [-0.003, +0.027]`; empty if the plan lacks that outcome."""
    rows = result.outcomes[(result.outcomes.model == model) & (result.outcomes.outcome == outcome)]
    return "".join(
        f"{row.mean_gain:+.3f}" + f" [{row.low:+.3f}, {row.high:+.3f}]" * pd.notna(row.low) for row in rows.itertuples()
    )

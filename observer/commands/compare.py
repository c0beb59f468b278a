"""`observer compare A B`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer import checks
from observer.evaluation.comparison.run import Tables, compare_corpora, other_scenes
from observer.evaluation.comparison.sides import Source, Where, conditions, narrowed, read_sides, with_events
from observer.evaluation.corpus import unwrapped
from observer.evaluation.event_rule import STATEMENT
from observer.evaluation.measures.audience import MOMENT_MS
from observer.evaluation.protocol.bootstrap import FEWEST_GROUPS
from observer.evaluation.tables import write_table
from observer.outputs import check_out, result_folder, write_json
from observer.progress import progress

SUMMARISED = ("audience_bits", "duration_ks", "amplitude_ks", "return_rate", "tell_apart_auc")


@dataclass(frozen=True)
class Comparison:
    """Every table starts with the column `condition`, which is "all" without `by`."""

    candidate: str
    reference: str
    measures: pd.DataFrame  # each measure for the candidate, the humans and the centre bias, with intervals
    clips: pd.DataFrame  # the same for each clip, worst first
    counts: pd.DataFrame  # what the event rule kept and left out
    distributions: pd.DataFrame
    notes: list[str]
    out: Path | None

    def summary(self) -> str:
        lines = [f"{self.candidate} against {self.reference}", *self.notes]
        for condition, table in self.measures.groupby("condition", sort=False):
            used = (
                f"{table.clips.max()} clips in {table.groups.max()} scene groups, {table.clips_left_out.min()} left out"
            )
            lines.append(used if condition == "all" else f"{condition}: {used}")
            lines.append(f"  {'':16}{'candidate':>10}{'humans':>8}{'centre':>8}{'all viewers':>13}")
            for row in table.set_index("measure").filter(SUMMARISED, axis=0).itertuples():
                figures = f"{row.candidate:10.3f}{row.humans:8.3f}{row.centre_bias:8.3f}{row.all_viewers:13.3f}"
                lines.append(f"  {row.Index:16}{figures.replace('nan', '  –')}  {row.verdict}")
        if self.measures.groups.max() < FEWEST_GROUPS:
            lines.append(f"A verdict needs {FEWEST_GROUPS} scene groups.")
        if self.out:
            report = self.out / "report.html"
            lines.append(f"Wrote {report if report.exists() else self.out / 'metrics.json'}")
        return "\n".join(lines)

    def metrics(self) -> dict[str, Any]:
        """What metrics.json holds. With `by`, the figures lie under `conditions`."""
        found = {}
        for condition in self.measures.condition.unique():
            measures, clips, counts = (
                table[table.condition == condition].drop(columns="condition")
                for table in (self.measures, self.clips, self.counts)
            )
            found[condition] = {
                "measures": measures.set_index("measure").to_dict("index"),
                "counts": counts.set_index("side").to_dict("index"),
                "clips": clips.to_dict("records"),
            }
        head = {"candidate": self.candidate, "reference": self.reference, "event_rule": STATEMENT, "notes": self.notes}
        return head | found.get("all", {"conditions": found})


def compare(
    a: Source,
    b: Source,
    split: str | list[str] | None = None,
    where: Where = None,
    by: str | list[str] | None = None,
    cuts: int = 8,
    slice_ms: float = 500,
    seed: int = 0,
    report: bool = True,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> Comparison:
    """Compare the candidate `a` with the humans `b`. A bare table or a simulated corpus is the candidate anyway."""
    cuts, seed = checks.whole("cuts", cuts, 2, 1000), checks.whole("seed", seed)
    slice_ms, report = checks.number("slice_ms", slice_ms, MOMENT_MS, 1e9), checks.flag("report", report)
    check_out(out, overwrite, a, b)
    candidate, everyone, names, notes = read_sides(unwrapped(a), unwrapped(b))
    candidate, humans = narrowed(candidate, everyone.select(split), where)
    if not (shared := set(candidate.stimuli.stimulus) & set(humans.stimuli.stimulus)):
        raise ValueError(f"{names[0]} has none of the stimuli chosen, such as {humans.stimuli.stimulus.min()}")
    candidate, humans, treatment = with_events(candidate.select(stimuli=shared), humans, seed)
    others, results = other_scenes(everyone), {}
    levels = list(conditions(candidate, humans, by))
    with progress("Comparing", len(levels)) as advance:
        for level, own, people in levels:
            if shared & set(people.stimuli.stimulus):
                results[level] = compare_corpora(own, people, others, cuts, slice_ms, seed, advance)
    if not results:
        raise ValueError(f"by={by} is empty for every trial on the stimuli that both sides have")
    tables = {
        name: pd.concat({level: result[k] for level, result in results.items()}, names=["condition"])
        .reset_index("condition")
        .reset_index(drop=True)
        for k, name in enumerate(Tables._fields)
    }
    result = Comparison(*names, **tables, notes=notes + treatment, out=None if out is None else Path(out))
    if out is not None:
        config = {"split": split, "where": where, "by": by, "cuts": cuts, "slice_ms": slice_ms, "seed": seed}
        paths = [str(side) if isinstance(side, str | Path) else None for side in (a, b)]
        with result_folder(
            out, overwrite, "compare", {"paths": paths, "config": config | {"report": report}}
        ) as folder:
            write_json(folder / "metrics.json", result.metrics())
            write_table(result.measures, folder / "measures.csv")
            write_table(result.clips, folder / "clips.csv")
            if report:
                from observer.reports.compare import write_report

                write_report(result, folder, cuts, slice_ms)
    return result

"""`observer compare`: a candidate's gaze against people's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Compare
from observer.evaluation.comparison.inputs import Source, conditions, narrowed, read_inputs, with_events
from observer.evaluation.comparison.run import Tables, compare_corpora, other_scenes
from observer.evaluation.event_rule import STATEMENT
from observer.evaluation.plausibility import check_gaze
from observer.evaluation.protocol.bootstrap import FEWEST_GROUPS
from observer.evaluation.tables import write_table
from observer.support.progress import progress
from observer.support.records import write_json

SUMMARISED = ("audience_bits", "duration_ks", "amplitude_ks", "return_rate", "tell_apart_auc")


@dataclass(frozen=True)
class Comparison(Result[Compare]):
    """A comparison's tables. Each starts with the column `condition`, which is "all" without `by`."""

    candidate: str
    reference: str
    measures: pd.DataFrame  # each measure for the candidate, the humans and the centre bias, with intervals
    clips: pd.DataFrame  # the same for each clip, worst first
    counts: pd.DataFrame  # what the event rule kept and left out
    distributions: pd.DataFrame
    notes: list[str]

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
        return "\n".join(lines + self.see("report.html", "metrics.json"))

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

    def write(self, folder: Path) -> dict[str, Any]:
        write_json(folder / "metrics.json", self.metrics())
        write_table(self.measures, folder / "measures.csv")
        write_table(self.clips, folder / "clips.csv")
        if self.settings.report:
            from observer.reports.compare import write_comparison_report

            tables, names = Tables(*(getattr(self, name) for name in Tables._fields)), (self.candidate, self.reference)
            write_comparison_report(folder, tables, names, self.notes, self.settings.cuts, self.settings.slice_ms)
        return {}


@command(Compare)
def compare(settings: Compare, a: Source, b: Source) -> Comparison:
    """Compare the candidate `a` with the humans `b`. A bare table or a simulated corpus is the candidate anyway.

    Each is a corpus, a result of `watch`, or a table of fixations. Returns the tables `measures`, `clips` and `counts`.

    Example:
        observer.compare(observer.watch("data/study"), "data/study").measures
    """
    candidate, everyone, names, notes = read_inputs(a, b)
    candidate, humans = narrowed(candidate, everyone.select(settings.split), settings.where)
    if not (shared := set(candidate.stimuli.stimulus) & set(humans.stimuli.stimulus)):
        raise ValueError(f"{names[0]} has none of the stimuli chosen, such as {humans.stimuli.stimulus.min()}")
    check_gaze(candidate := candidate.select(stimuli=shared), names[0])
    check_gaze(humans.select(stimuli=shared), names[1])
    candidate, humans, treatment = with_events(candidate, humans, settings.seed)
    others, results = other_scenes(everyone), {}
    levels = list(conditions(candidate, humans, settings.by))
    with progress("Comparing", len(levels)) as advance:
        for level, own, people in levels:
            if shared & set(people.stimuli.stimulus):
                results[level] = compare_corpora(
                    own, people, others, settings.cuts, settings.slice_ms, settings.seed, advance
                )
    if not results:
        raise ValueError(f"by={settings.by} is empty for every trial on the stimuli that both sides have")
    tables = {
        name: pd.concat({level: result[k] for level, result in results.items()}, names=["condition"])
        .reset_index("condition")
        .reset_index(drop=True)
        for k, name in enumerate(Tables._fields)
    }
    return Comparison(settings, *names, **tables, notes=notes + treatment)

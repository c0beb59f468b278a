"""`observer aoi`: dwell, first looks and revisits in areas of interest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Aoi
from observer.evaluation.aoi.dwell import aoi_trials, informative, summarise
from observer.evaluation.aoi.files import THINGS_FILE, read_areas
from observer.evaluation.corpus import Corpus, column_keys, read_corpus
from observer.evaluation.plausibility import check_gaze
from observer.evaluation.tables import write_table


@dataclass(frozen=True)
class AreaResults(Result[Aoi]):
    trials: pd.DataFrame  # one row for each trial and area
    areas: pd.DataFrame  # one row for each area and level of `by`
    notes: list[str]
    by: list[str]

    def summary(self) -> str:
        lines = [f"{len(self.trials):,} rows on {self.trials.area.nunique():,} areas; the most watched:"]
        for _, row in self.areas.nlargest(5, "dwell_ms").iterrows():
            name = ", ".join(map(str, row[["area", *self.by]]))
            lines.append(f"  {name}: {row.dwell_ms:,.0f} ms a trial, looked at in {row.looked:.0%}")
        return "\n".join([*lines, *self.notes, *self.see("report.html", "aoi.csv")])

    def write(self, folder: Path) -> dict[str, Any]:
        from observer.reports.aoi import write_aoi_report

        write_table(self.trials.round(4), folder / "aoi.csv")
        write_table(self.areas.round(4), folder / "summary.csv")
        write_aoi_report(folder, self.trials, self.areas, self.by, self.notes)
        return {}


@command(Aoi)
def aoi(settings: Aoi, corpus: str | Path | Corpus) -> AreaResults:
    """Measure each trial's gaze in each area of interest, within the trial's window.

    `aois` may also be a DataFrame or a result of `watch`. Returns the tables `trials` and `areas`, in milliseconds.

    Example:
        observer.aoi("data/study", "areas.csv", by="condition").areas
    """
    source = read_corpus(corpus)
    aois = getattr(corpus if settings.aois is None else settings.aois, "things", settings.aois)
    if aois is None and (source.root is None or not (source.root / THINGS_FILE).is_file()):
        raise ValueError("give the areas with aois=FILE: this corpus has no detections of its own to adopt")
    aois = aois if isinstance(aois, pd.DataFrame) else Path(str(aois or source.root)).expanduser()
    check_gaze(chosen := source.select(settings.split, where=settings.where))
    # A track's number means nothing on another clip.
    by = list(dict.fromkeys([*column_keys(settings.by), *["stimulus"] * (settings.adopt == "track")]))
    chosen.conditions(by)  # refuses a column that is nowhere, before the work
    trials = aoi_trials(chosen, read_areas(aois, source, settings.adopt))
    from_stimuli = [column for column in by if column not in trials]
    trials = trials.merge(chosen.stimuli[["stimulus", *from_stimuli]], on="stimulus", how="left")
    if informative(trials).empty:
        raise ValueError("no area is on show during the window of any trial that has gaze")
    return AreaResults(settings, trials, summarise(trials, by), _notes(chosen, trials), by)


def _notes(corpus: Corpus, trials: pd.DataFrame) -> list[str]:
    counts = {
        "Stimuli with no areas or no trials, left out": len(corpus.stimuli) - trials.stimulus.nunique(),
        "Rows with no gaze in the trial's window, kept in the table but not in the summary": (
            trials.gaze_ms == 0
        ).sum(),
        "Rows whose area is not on show in the window, kept in the table but not in the summary": (
            trials.shown_ms == 0
        ).sum(),
    }
    return [f"{text}: {count:,}." for text, count in counts.items() if count]

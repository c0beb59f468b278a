"""`observer aoi`: dwell, first looks and revisits in areas of interest."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.checks import one_of
from observer.evaluation.aoi import aoi_trials, informative, summarise
from observer.evaluation.area_files import ADOPTIONS, THINGS_FILE, read_areas
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.delimited import column_key
from observer.evaluation.tables import write_table
from observer.outputs import check_out, result_folder


@dataclass(frozen=True)
class AreaResults:
    trials: pd.DataFrame  # one row for each trial and area
    areas: pd.DataFrame  # one row for each area and level of `by`
    notes: list[str]
    out: Path | None

    def summary(self) -> str:
        lines = [f"{len(self.trials):,} rows on {self.trials.area.nunique():,} areas; the most watched:"]
        for _, row in self.areas.nlargest(5, "dwell_ms").iterrows():
            name = ", ".join(map(str, row.iloc[: self.areas.columns.get_loc("trials")]))
            lines.append(f"  {name}: {row.dwell_ms:,.0f} ms a trial, looked at in {row.looked:.0%}")
        if self.out is not None:
            return "\n".join(
                [*lines, *self.notes, f"table: {self.out / 'aoi.csv'}", f"report: {self.out / 'report.html'}"]
            )
        return "\n".join([*lines, *self.notes])


def aoi(
    corpus: str | Path | Corpus,
    aois: str | Path | pd.DataFrame | None = None,
    *,
    adopt: str = "label",
    by: str | list[str] | None = None,
    split: str | list[str] | None = None,
    where: Mapping[str, Any] | str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> AreaResults:
    """Measure each trial's gaze in each area of `aois`, within the trial's window."""
    one_of("adopt", adopt, ADOPTIONS)
    check_out(out, overwrite, corpus, aois)
    source = read_corpus(corpus)
    aois = getattr(corpus if aois is None else aois, "things", aois)  # of a result of `watch`
    if aois is None:
        if source.root is None or not (source.root / THINGS_FILE).is_file():
            raise ValueError("give the areas with aois=FILE: this corpus has no detections of its own to adopt")
        aois = source.root
    elif not isinstance(aois, pd.DataFrame):
        aois = Path(str(aois)).expanduser()
    areas = read_areas(aois, source, adopt)
    chosen = source.select(split, where=where)
    # A track's number means nothing on another clip.
    wanted = [*(by.split(",") if isinstance(by, str) else by or []), *["stimulus"] * (adopt == "track")]
    columns = list(dict.fromkeys(map(column_key, wanted)))
    chosen.conditions(columns)  # refuses a column that is nowhere, before the work
    trials = aoi_trials(chosen, areas)
    from_stimuli = [column for column in columns if column not in trials]
    trials = trials.merge(chosen.stimuli[["stimulus", *from_stimuli]], on="stimulus", how="left")
    if informative(trials).empty:
        raise ValueError("no area is on show during the window of any trial that has gaze")
    result = AreaResults(trials, summarise(trials, columns), _notes(chosen, trials), None if out is None else Path(out))
    if out is not None:
        from observer.reports.aoi import write_aoi_report

        named = None if isinstance(aois, pd.DataFrame) else aois
        run = {
            "paths": [source.root],
            "config": {"aois": named, "adopt": adopt, "by": by, "split": split, "where": where},
        }
        with result_folder(out, overwrite, "aoi", run) as folder:
            write_table(result.trials.round(4), folder / "aoi.csv")
            write_table(result.areas.round(4), folder / "summary.csv")
            write_aoi_report(folder, result.trials, result.areas, columns, result.notes)
    return result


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

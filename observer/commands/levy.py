"""`observer levy`: are the steps of gaze those of a Lévy walk?"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.checks import flag, number, whole
from observer.evaluation.corpus import Corpus
from observer.evaluation.levy.analysis import Settings, analyse
from observer.evaluation.tables import write_table
from observer.outputs import check_out, result_folder
from observer.progress import progress
from observer.sides import conditions_of, drop_blinks, matching_notes, read_sides


@dataclass(frozen=True)
class LevyResult:
    fits: pd.DataFrame
    stimuli: pd.DataFrame
    viewers: pd.DataFrame
    spread: pd.DataFrame
    turns: pd.DataFrame
    notes: list[str]
    out: Path | None

    def summary(self) -> str:
        lines = []
        for row in self.fits[self.fits.part == "all"].itertuples():
            counts = f"{row.n_zero:,} of zero length" + f"; {row.n_gaps:,} more span gaps" * bool(row.n_gaps)
            lines.append(f"{row.corpus}, {row.n_steps:,} steps between {row.steps} ({counts})")
            lines.append(f"  {row.verdict}: {row.reason}")
            if pd.notna(row.exponent):
                interval = f"{row.exponent_low:.2f} to {row.exponent_high:.2f}"
                lines.append(f"  exponent {row.exponent:.2f} ({interval}) above {row.x_min_deg:.3g}°")
            if pd.notna(row.slope):
                lines.append(
                    f"  slope {row.slope:.2f} over {row.slope_from_deg:g}° to {row.slope_to_deg:g}°"
                    + f"; gaze with no power law gives {row.null_slope:.2f}" * pd.notna(row.null_slope)
                )
        return "\n".join(lines + ([f"report: {self.out / 'report.html'}"] if self.out else []))


def levy(
    corpus: str | Path | Corpus,
    other: str | Path | Corpus | None = None,
    *,
    slope_range_deg: Sequence[float] | None = None,
    max_gap_ms: float = 200,
    keep_blinks: bool = False,
    replicates: int = 500,
    match: bool | str = "auto",
    by: str | list[str] | None = None,
    where: Mapping[str, Any] | str | None = None,
    split: str | list[str] | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> LevyResult:
    """Test the steps between samples, and between fixations, of one corpus or two."""
    settings = Settings(
        _span(slope_range_deg),
        number("max_gap_ms", max_gap_ms),
        whole("replicates", replicates, 20, 100_000),
        whole("seed", seed),
    )
    check_out(out, overwrite, corpus, other)
    with progress("Fitting step lengths", None):
        sides = read_sides(corpus, other, split, where, match, seed)
        sides, notes = (sides, []) if flag("keep_blinks", keep_blinks) else drop_blinks(sides)
        found = analyse({side.name: side.corpus for side in sides}, conditions_of(sides, by), settings)
    notes = matching_notes(sides) + notes + found.notes
    tables = {name: getattr(found, name) for name in ("fits", "stimuli", "viewers", "spread", "turns")}
    if out is not None:
        from observer.reports.levy import write_levy_report

        config = asdict(settings) | {
            "keep_blinks": keep_blinks,
            "match": match,
            "by": by,
            "where": where,
            "split": split,
        }
        run = {"paths": [side.corpus.root for side in sides], "config": config, "notes": notes}
        with result_folder(out, overwrite, "levy", run) as folder:
            for name, table in tables.items():  # a file called stimuli.csv would make the folder look like a corpus
                write_table(
                    table,
                    folder / {"stimuli": "per_stimulus.csv", "viewers": "per_viewer.csv"}.get(name, f"{name}.csv"),
                )
            write_levy_report(folder, found, notes)
    return LevyResult(**tables, notes=notes, out=None if out is None else Path(out))


def _span(edges: Sequence[float] | None) -> tuple[float, float] | None:
    if edges is None:
        return None
    if isinstance(edges, str) or not isinstance(edges, Sequence) or len(edges) != 2:
        raise ValueError(f"slope_range_deg must be two lengths, such as [0.3,4], not {edges!r}")
    low = number("the start of slope_range_deg", edges[0], above=True)
    return low, number("the end of slope_range_deg", edges[1], low, above=True)

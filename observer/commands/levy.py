"""`observer levy`: are the steps of gaze those of a Lévy walk?"""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.pairing import conditions_of, paired_corpora
from observer.commands.wrapper import Result, command
from observer.config.commands import Levy
from observer.evaluation.corpus import Corpus
from observer.evaluation.levy.analysis import Analysis, Settings, analyse
from observer.evaluation.tables import write_table
from observer.support.progress import progress

# A file called stimuli.csv would make the folder look like a corpus.
TABLES = {"fits": "fits", "stimuli": "per_stimulus", "viewers": "per_viewer", "spread": "spread", "turns": "turns"}


@dataclass(frozen=True)
class LevyResult(Result[Levy]):
    fits: pd.DataFrame
    stimuli: pd.DataFrame
    viewers: pd.DataFrame
    spread: pd.DataFrame
    turns: pd.DataFrame
    notes: list[str]
    analysis: Analysis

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
        return "\n".join(lines + self.see("report.html"))

    def write(self, folder: Path) -> dict[str, Any]:
        from observer.reports.levy import write_levy_report

        for name, file in TABLES.items():
            write_table(getattr(self, name), folder / f"{file}.csv")
        write_levy_report(folder, self.analysis, self.notes)
        return {"notes": self.notes}


@command(Levy)
def levy(settings: Levy, corpus: str | Path | Corpus, other: str | Path | Corpus | None = None) -> LevyResult:
    """Test the steps between samples, and between fixations, of one corpus or two. `fits` holds the verdicts."""
    span = settings.slope_range_deg
    if span is not None and not (len(span) == 2 and 0 < span[0] < span[1] < math.inf):
        raise ValueError(f"slope_range_deg must be two rising lengths above 0, such as [0.3,4], not {span!r}")
    how = Settings((span[0], span[1]) if span else None, settings.max_gap_ms, settings.replicates, settings.seed)
    with progress("Fitting step lengths", None):
        sides, notes = paired_corpora(corpus, other, settings)
        found = analyse({side.name: side.corpus for side in sides}, conditions_of(sides, settings.by), how)
    return LevyResult(
        settings, **{name: getattr(found, name) for name in TABLES}, notes=notes + found.notes, analysis=found
    )

"""A corpus: the one folder format for the gaze of people and of models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.evaluation.tables import read_table, write_table

STIMULUS_COLUMNS = ("stimulus", "width_px", "height_px", "duration_ms", "px_per_deg")
FIXATION_COLUMNS = ("stimulus", "viewer", "onset_ms", "duration_ms", "x_px", "y_px")
SAMPLE_COLUMNS = ("stimulus", "viewer", "time_ms", "x_px", "y_px")
GAZE_TABLES = {
    "fixations": ("fixations.csv", FIXATION_COLUMNS),
    "samples": ("samples.csv.gz", SAMPLE_COLUMNS),
    "trials": ("trials.csv", ("stimulus", "viewer")),
}


@dataclass(frozen=True)
class Corpus:
    stimuli: pd.DataFrame
    fixations: pd.DataFrame | None = None
    samples: pd.DataFrame | None = None
    trials: pd.DataFrame | None = None
    root: Path | None = None  # what `stimuli.file` is relative to

    def select(
        self,
        split: str | Iterable[str] | None = None,
        stimuli: Iterable[str] | None = None,
        where: Mapping[str, Any] | str | None = None,
    ) -> "Corpus":
        """The part in one or more splits, on the named stimuli, or whose trials match `where`."""
        kept = self.stimuli
        if split is not None:
            wanted = [split] if isinstance(split, str) else list(split)
            known = sorted(kept.split.dropna().unique()) if "split" in kept else []
            if unknown := [name for name in wanted if name not in known]:
                raise ValueError(f"no split {unknown[0]!r}; the corpus has {', '.join(known) or 'no splits'}")
            kept = kept[kept.split.isin(wanted)]
        if stimuli is not None:
            kept = kept[kept.stimulus.isin(list(stimuli))]
        if where is not None:
            raise NotImplementedError
        tables = {name: getattr(self, name) for name in GAZE_TABLES}
        tables = {k: t if t is None else t[t.stimulus.isin(kept.stimulus)] for k, t in tables.items()}
        return Corpus(kept, root=self.root, **tables)

    def file(self, stimulus: str) -> Path:
        name = self.stimuli.set_index("stimulus").reindex(columns=["file"]).file[stimulus]
        if not isinstance(name, str) or not name:
            raise ValueError(f"stimuli.csv names no file for {stimulus}")
        return (self.root or Path()) / name

    def px_per_deg(self) -> pd.DataFrame:
        """Columns `x` and `y`, indexed by stimulus."""
        table = self.stimuli.set_index("stimulus").reindex(columns=["px_per_deg", "px_per_deg_x", "px_per_deg_y"])
        return pd.DataFrame({axis: table[f"px_per_deg_{axis}"].fillna(table.px_per_deg) for axis in "xy"})


def trial_keys(table: pd.DataFrame) -> list[str]:
    """The columns that tell one viewing from another."""
    return ["stimulus", "viewer", "trial"] if "trial" in table else ["stimulus", "viewer"]


def read_corpus(folder: str | Path | Corpus) -> Corpus:
    if isinstance(folder, Corpus):
        return folder
    folder = Path(folder)
    if not (folder / "stimuli.csv").is_file():
        raise FileNotFoundError(f"{folder} is not a corpus: it has no stimuli.csv")
    stimuli = read_table(folder / "stimuli.csv", STIMULUS_COLUMNS)
    if "group" not in stimuli:
        stimuli["group"] = stimuli.stimulus
    tables = {
        name: read_table(folder / file, columns)
        for name, (file, columns) in GAZE_TABLES.items()
        if (folder / file).exists()
    }
    return Corpus(stimuli, root=folder, **tables)


def write_corpus(corpus: Corpus, folder: Path) -> None:
    write_table(corpus.stimuli, folder / "stimuli.csv")
    for name, (file, _) in GAZE_TABLES.items():
        if (table := getattr(corpus, name)) is not None:
            write_table(table, folder / file)

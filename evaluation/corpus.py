"""A corpus: the one folder format for the gaze of people and of models."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer.evaluation.delimited import column_key
from observer.evaluation.tables import read_table, write_table
from observer.evaluation.validation import STIMULUS_LIMITS, checked_gaze, checked_stimuli
from observer.support.records import read_record

STIMULUS_COLUMNS = ("stimulus", "width_px", "height_px", "duration_ms", "px_per_deg")
FIXATION_COLUMNS = ("stimulus", "viewer", "onset_ms", "duration_ms", "x_px", "y_px")
SAMPLE_COLUMNS = ("stimulus", "viewer", "time_ms", "x_px", "y_px")
WINDOW = ["window_start_ms", "window_end_ms"]  # of trials.csv: the part of each trial that counts
POINTS_WIDTH_DEG = 30.0  # assumed where points come with no geometry
GAZE_TABLES = {
    "fixations": ("fixations.csv", FIXATION_COLUMNS),
    "samples": ("samples.csv.gz", SAMPLE_COLUMNS),
    "trials": ("trials.csv", ("stimulus", "viewer")),
}


@dataclass(frozen=True)
class Corpus:
    """Gaze on some stimuli, as pandas tables with the columns of docs/formats.md, in pixels and milliseconds."""

    stimuli: pd.DataFrame
    fixations: pd.DataFrame | None = None
    samples: pd.DataFrame | None = None
    trials: pd.DataFrame | None = None
    root: Path | None = None  # what `stimuli.file` is relative to

    @property
    def name(self) -> str | None:
        return self.root.resolve().name if self.root else None

    @property
    def simulated(self) -> bool:
        """Whether a model made the gaze: only a simulation knows where each foveation began."""
        columns = getattr(self.fixations, "columns", ())
        return "x_start_px" in columns or read_record(self.root).get("command") == "watch"

    def select(
        self,
        split: str | Iterable[str] | None = None,
        stimuli: Iterable[str] | None = None,
        where: Mapping[str, Any] | str | None = None,
    ) -> Corpus:
        """The part in one or more splits, on the named stimuli, or whose trials match `where`.

        `where` maps columns of trials.csv or stimuli.csv to a value or a list of them. As text it is
        `condition=a`, `condition=a|b`, `viewer!=v03`, or several of those joined by commas or `&`.
        """
        kept = self.stimuli
        if split is not None:
            wanted = [name.casefold() for name in _listed(split)]
            known = sorted(kept.split.dropna().unique()) if "split" in kept else []
            if unknown := [name for name in wanted if name not in known]:
                raise ValueError(f"no split {unknown[0]!r}; the corpus has {_some(known) or 'no splits'}")
            kept = kept[kept.split.isin(wanted)]
        if stimuli is not None:
            wanted = _listed(stimuli)
            if unknown := sorted(set(wanted) - set(self.stimuli.stimulus)):
                raise ValueError(f"no stimulus {unknown[0]!r}; the corpus has {_some(self.stimuli.stimulus)}")
            kept = kept[kept.stimulus.isin(wanted)]
        tables = {name: table for name in GAZE_TABLES if (table := getattr(self, name)) is not None}
        if where:
            clauses = _clauses(where)
            chosen = known_trials = self.conditions([column for column, _, _ in clauses])
            for column, values, equal in clauses:
                chosen = chosen[_matches(known_trials[column], values)[chosen.index] == equal]
            kept = kept[kept.stimulus.isin(chosen.stimulus)]
            if kept.empty:
                raise ValueError(f"no trial matches where={where}")
            tables = {name: _of_trials(table, chosen) for name, table in tables.items()}
        if len(kept) < len(self.stimuli):
            tables = {name: table[table.stimulus.isin(kept.stimulus)] for name, table in tables.items()}
        return Corpus(kept, root=self.root, **tables)

    def conditions(self, by: str | Iterable[str] | None = None) -> pd.DataFrame:
        """One row a trial: its `trial_keys`, then the columns `by` from trials.csv or else stimuli.csv."""
        columns = column_keys(by)
        source = next((t for t in (self.fixations, self.samples, self.trials) if t is not None), None)
        table = self.stimuli[["stimulus"]] if source is None else source[trial_keys(source)].drop_duplicates()
        known = [self.stimuli] if self.trials is None else [self.trials, self.stimuli]
        for column in columns:
            if column in table:
                continue
            if (facts := next((facts for facts in known if column in facts), None)) is None:
                names = dict.fromkeys(name for facts in known for name in facts)
                raise ValueError(f"no column {column!r} in trials.csv or stimuli.csv; they have {_some(names, 30)}")
            keys = ["stimulus"] if facts is self.stimuli else [key for key in trial_keys(facts) if key in table]
            facts = facts[[*keys, column]].drop_duplicates()
            if facts.duplicated(keys).any():
                raise ValueError(f"{column} differs between repeats in trials.csv, but the gaze has no trial column")
            table = table.merge(facts, on=keys, how="left")
        return table.reset_index(drop=True)

    def file(self, stimulus: str) -> Path:
        name = self.stimuli.set_index("stimulus").reindex(columns=["file"]).file[stimulus]
        if not isinstance(name, str) or not name:
            raise ValueError(f"stimuli.csv names no file for {stimulus}")
        return (self.root or Path()) / name

    def seen_from(self, folder: Path) -> Corpus:
        """The corpus with its stimulus files named relative to `folder`, to be written there."""

        def relative(name: str) -> str:
            file = ((self.root or Path()) / name).resolve()
            with suppress(ValueError):  # another drive has no such path
                file = Path(os.path.relpath(file, folder.resolve()))
            return name and file.as_posix()

        if "file" not in self.stimuli:
            return self
        files = self.stimuli.file.map(relative, na_action="ignore")
        return replace(self, stimuli=self.stimuli.assign(file=files), root=folder)

    def px_per_deg(self) -> pd.DataFrame:
        """Columns `x` and `y`, indexed by stimulus. Where the geometry is unknown, an error says what to set."""
        table = self.stimuli.set_index("stimulus").reindex(columns=list(STIMULUS_LIMITS))
        scale = pd.DataFrame({axis: table[f"px_per_deg_{axis}"].fillna(table.px_per_deg) for axis in "xy"})
        no_size = table[["width_px", "height_px"]].isna().any(axis=1) & ("width_px" in self.stimuli)
        for lacking, what, setting in (
            (no_size, "width_px and height_px", "screen_px=WIDTHxHEIGHT"),
            (scale.isna().any(axis=1), "px_per_deg", "px_per_deg=, or with screen_cm= and distance_cm="),
        ):
            if lacking.any():
                raise ValueError(f"stimuli.csv lacks {what} for {lacking.idxmax()}: import again with {setting}")
        return scale


def trial_keys(table: pd.DataFrame) -> list[str]:
    """The columns that tell one viewing from another."""
    return ["stimulus", "viewer", "trial"] if "trial" in table else ["stimulus", "viewer"]


def column_keys(names: str | Iterable[str] | None) -> list[str]:
    """The columns that a setting such as `by` names."""
    return [column_key(name) for name in (names.split(",") if isinstance(names, str) else names or [])]


def _listed(values: Any) -> list[str]:
    return [str(value) for value in values] if pd.api.types.is_list_like(values) else [str(values)]


def _some(names: Iterable[Any], most: int = 12) -> str:
    names = [str(name) for name in names]
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def _clauses(where: Mapping[str, Any] | str) -> list[tuple[str, list[str], bool]]:
    """Each clause's column, values, and whether a trial must match them or differ."""
    if isinstance(where, Mapping):
        return [(column_key(column), _listed(values), True) for column, values in where.items()]
    clauses = []
    for clause in re.split(r"[,&](?=[^,&=]+=)", str(where)):
        if not (found := re.fullmatch(r"([^=!]+)(!=|==?)(.+)", clause, re.DOTALL)):
            raise ValueError(f"where must look like condition=a, not {where!r}")
        clauses.append((column_key(found[1]), [value.strip() for value in found[3].split("|")], found[2] != "!="))
    return clauses


def _matches(column: pd.Series, values: list[str]) -> pd.Series:
    """Which trials have one of some values. A value that no trial has is probably misspelt, so it is an error."""
    matches = pd.Series(False, column.index)
    for value in values:
        if pd.api.types.is_bool_dtype(column):
            match = column.astype(str).str.lower() == value.lower()
        else:
            match = column == (pd.to_numeric(value, errors="coerce") if column.dtype.kind in "iuf" else value)
        if not match.any():
            raise ValueError(f"no trial has {column.name}={value}; the corpus has {_some(column.dropna().unique())}")
        matches |= match
    return matches


def _of_trials(table: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    keys = [key for key in trial_keys(table) if key in trials]
    return table[pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(trials[keys]))]


def unwrapped(source: Any) -> Any:
    """A command's result stands for the corpus that it holds, so that one command can be passed to the next."""
    return getattr(source, "corpus", source)


def read_corpus(folder: str | Path | Corpus) -> Corpus:
    """Read and check a corpus folder. An error names the file, row and value at fault.

    A `Corpus`, or a command's result that holds one, is passed through.
    """
    if isinstance(folder := unwrapped(folder), Corpus):
        return folder
    folder = Path(folder)
    if not (folder / "stimuli.csv").is_file():
        cause = "it has no stimuli.csv" if folder.is_dir() else "it is a file" if folder.exists() else "no such folder"
        advice = "; `observer import` makes one from a tracker's exports" * folder.exists()
        raise FileNotFoundError(f"{folder} is not a corpus: {cause}{advice}")
    return read_gaze(folder, read_stimuli(folder))


def read_gaze(folder: Path, stimuli: pd.DataFrame) -> Corpus:
    tables = {
        name: _read_gaze(path, columns, stimuli.stimulus)
        for name, (_, columns) in GAZE_TABLES.items()
        for path in gaze_files(folder, name)[:1]
    }
    return Corpus(stimuli, root=folder, **tables)


def read_stimuli(folder: Path) -> pd.DataFrame:
    table = read_table(path := folder / "stimuli.csv", STIMULUS_COLUMNS, STIMULUS_LIMITS, row_numbers=True)
    return checked_stimuli(path, table).reset_index(drop=True)


def files_of(source: Any) -> Iterator[Path]:
    """The file or folder that an argument names and then, if that is a corpus, its clips."""
    if isinstance(source := unwrapped(source), str | Path):
        yield (folder := Path(os.path.expanduser(source)))  # noqa: PTH111 (never raises)
        source = Corpus(read_stimuli(folder), root=folder) if os.path.isfile(folder / "stimuli.csv") else None  # noqa: PTH113
    elif isinstance(source, Corpus) and source.root:
        yield source.root
    if isinstance(source, Corpus) and "file" in source.stimuli:
        yield from ((source.root or Path()) / name for name in source.stimuli.file.dropna())


def label_of(source: Any) -> str | None:
    """The name of the file or folder that an argument came from, without the folders above it."""
    source = unwrapped(source)
    return Path(source).resolve().name if isinstance(source, str | Path) else getattr(source, "name", None)


def labels_of(*sources: Any) -> list[str]:
    """Names for one or two arguments, lettered where they have none or the same."""
    names = [None if isinstance(source, pd.DataFrame) else label_of(source) for source in sources]
    twice = len(set(names)) < len(names)
    return [
        f"{name} ({letter})" if name and twice else name or letter for name, letter in zip(names, "AB", strict=False)
    ]


def gaze_files(folder: Path, table: str) -> list[Path]:
    """The files that hold one of GAZE_TABLES, packed or not, with the usual one first."""
    names = dict.fromkeys([GAZE_TABLES[table][0], f"{table}.csv", f"{table}.csv.gz"])
    return [folder / name for name in names if (folder / name).exists()]


def points_as_samples(corpus: Corpus) -> Corpus:
    """A corpus's points.csv, which says where people looked but not who, as samples of made-up viewers."""
    if not (paths := sorted(corpus.root.glob("points.csv*")) if corpus.root else []):
        raise ValueError(f"{corpus.root or 'the corpus'} holds no gaze: it has no fixations, samples or points")
    points = read_table(paths[0], ("stimulus", *SAMPLE_COLUMNS[2:]), SAMPLE_COLUMNS[2:]).dropna(subset="time_ms")
    points = points[points.stimulus.isin(corpus.stimuli.stimulus)]
    samples = points.assign(viewer=points.groupby(["stimulus", "time_ms"]).cumcount().astype(str))
    given = corpus.stimuli.reindex(columns=["px_per_deg"]).px_per_deg
    stimuli = corpus.stimuli.assign(px_per_deg=given.fillna(corpus.stimuli.width_px / POINTS_WIDTH_DEG))
    return replace(corpus, stimuli=stimuli, samples=samples[list(SAMPLE_COLUMNS)])


def read_fixations(path: str | Path) -> pd.DataFrame:
    """A fixation table with no corpus around it."""
    return _read_gaze(Path(path), FIXATION_COLUMNS, None)


def _read_gaze(path: Path, columns: tuple[str, ...], stimuli: pd.Series | None) -> pd.DataFrame:
    table = read_table(path, columns, [*columns[2:], *WINDOW], row_numbers=True)
    return checked_gaze(path, table, trial_keys(table), stimuli, columns).reset_index(drop=True)


def write_corpus(corpus: Corpus, folder: Path) -> None:
    write_table(corpus.stimuli, folder / "stimuli.csv")
    for name, (file, _) in GAZE_TABLES.items():
        if (table := getattr(corpus, name)) is not None:
            write_table(table, folder / file)

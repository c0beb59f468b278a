"""`observer import`: eye-tracker exports to a corpus."""

import math
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Import, Size
from observer.evaluation.corpus import Corpus, write_corpus
from observer.evaluation.io.importing.anonymity import pseudonymised
from observer.evaluation.io.importing.assembly import MISSING, assemble, worst_first
from observer.evaluation.io.importing.edits import EDITED, RECORD_KEY, own_columns, with_users_columns
from observer.evaluation.io.importing.keys import erased, is_sealed, key_path, key_written, neighbouring_keys, read_key
from observer.evaluation.io.importing.setup import (
    ORIGINS,
    PLACEMENTS,
    Picture,
    Setup,
    Stimuli,
    file_pattern,
    files_under,
    is_media,
    message_pattern,
)
from observer.evaluation.io.importing.sources import Source, export_files, read_sources
from observer.evaluation.io.importing.withdrawal import without_withdrawn
from observer.evaluation.io.readers import Wishes
from observer.evaluation.io.readers.description import squeezed
from observer.evaluation.tables import write_table
from observer.results.folder import written_files
from observer.support.progress import progress
from observer.support.records import read_record, write_json
from observer.support.schema import Setting, checked, one_of

MOST_TRIALS_SHOWN = 12


@dataclass(frozen=True)
class Imported(Result[Import]):
    corpus: Corpus
    files: dict[str, dict[str, Any]]  # what import.json holds
    quality: pd.DataFrame
    key: pd.DataFrame | None
    notes: list[str]
    clips: dict[str, Path]  # the source of each file under stimuli/
    record: dict[str, Any]

    @property
    def key_file(self) -> Path | None:
        return _key_file(self.settings) if self.key is not None and self.out else None

    def summary(self) -> str:
        quality = self.quality.drop(
            columns="precision_px" if self.quality.precision_deg.notna().any() else "precision_deg"
        )
        counts = {"files": len(self.files), "viewers": quality.viewer.nunique(), "stimuli": len(self.corpus.stimuli)}
        formats = ", ".join(dict.fromkeys(about["format"] for about in self.files.values()))
        lines = [f"{formats}: " + ", ".join(f"{what} {n:,}" for what, n in (counts | {"trials": len(quality)}).items())]
        if len(quality) > MOST_TRIALS_SHOWN:
            lines.append(f"The {MOST_TRIALS_SHOWN} trials with most gaze lost or off screen (quality.csv has all):")
            quality = worst_first(quality).head(MOST_TRIALS_SHOWN)
        shares = dict.fromkeys(("loss", "off_screen", "off_picture"), "{:.1%}".format)
        table = quality.dropna(axis=1, how="all").round({"rate_hz": 1, "precision_deg": 3, "precision_px": 2})
        lines += [table.to_string(index=False, na_rep="-", formatters=shares, max_colwidth=40), *self.notes]
        lines += [f"Corpus: {self.out}"] * bool(self.out)
        if self.out and (report := self.out / "report.html").exists():
            lines.append(f"Check that gaze lies where it should in {report}")
        return "\n".join(lines + [f"Key to the pseudonyms, to keep private: {self.key_file}"] * bool(self.key_file))

    def write(self, folder: Path) -> dict[str, Any]:
        write_corpus(self.corpus, folder)
        write_table(self.quality, folder / "quality.csv")
        write_json(folder / "import.json", self.files)
        for name, source in self.clips.items():  # a link would change with the original
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source, folder / name)
        if self.settings.report:
            from observer.reports.imported import write_import_report

            write_import_report(replace(self.corpus, root=folder), self.quality, self.files, folder)
        if self.key_file:
            with key_written(self.key, self.key_file):
                return self.record
        return self.record


@command(Import)
def import_recordings(settings: Import, *paths: str | Path) -> Imported:
    """Read eye trackers' exports, or folders of them, into a corpus.

    Returns the `corpus`, each trial's `quality`, each file's counts in `files`, and the `key` to the pseudonyms.
    """
    if not paths:
        raise ValueError("usage: observer import FILE... [stimuli=DIR] [key=value...]")
    setup, out = _setup(settings), Path(settings.out) if settings.out else None
    earlier, inputs = read_record(out), [Path(path).expanduser() for path in paths]
    key, seals = _key_and_seals(settings, earlier)
    files, shown = export_files(inputs, out), _stimuli(settings.stimuli, inputs, out)
    asked = settings.conditions.split(",") if isinstance(settings.conditions, str) else settings.conditions or []
    wishes = Wishes(_columns(settings.columns), asked, shown.by_key.keys(), settings.time_unit, settings.zero_is_lost)
    with progress("Reading", len(files)) as advance:
        sources, passed = read_sources(files, wishes, setup, shown, advance)
    sources, withdrawn = without_withdrawn(sources, key, neighbouring_keys(out), seals)
    if settings.pseudonyms:
        asked = [*asked, *(field for one in (setup.pattern, setup.onset) if one for field in one.groupindex)]
        sources, key = pseudonymised(sources, key, set(map(squeezed, asked)))
    made = assemble(sources, setup, shown)
    notes = _notes(sources, len(passed), withdrawn) + [f"Note: {note}" for note in made.notes]
    record = {RECORD_KEY: {name: own_columns(getattr(made.corpus, name)) for name in EDITED}, "withdrawn": seals}
    if out:
        edited = {name for name, unchanged in written_files(out, Import.merged).items() if not unchanged}
        corpus = replace(with_users_columns(made.corpus, out, earlier.get(RECORD_KEY, {}), edited), root=out)
    else:
        located = made.corpus.stimuli.file.map(lambda file: str(made.files[file].resolve()), na_action="ignore")
        corpus = replace(made.corpus, stimuli=made.corpus.stimuli.assign(file=located))
    about = {source.label: _about(source) for source in sources}
    return Imported(
        settings, corpus, about, made.quality, key if settings.pseudonyms else None, notes, made.files, record
    )


def _setup(settings: Import) -> Setup:
    if settings.px_per_deg and (settings.screen_cm or settings.distance_cm):
        raise ValueError("give px_per_deg, or screen_cm with distance_cm, but not both")
    origin = settings.origin and settings.origin.replace("center", "centre").replace("_", "-")
    parsed: dict[str, Any] = {
        "pattern": settings.pattern and file_pattern(settings.pattern),
        "onset": settings.onset and message_pattern("onset", settings.onset),
        "offset": settings.offset and message_pattern("offset", settings.offset),
        "origin": origin and one_of("origin", origin, ORIGINS),
        "placement": _placement(settings.placement),
        "screen_px": _sizes("screen_px", settings.screen_px, (2,)),
        "screen_cm": _sizes("screen_cm", settings.screen_cm, (1, 2)),
    }
    return Setup(**{name: parsed.get(name, getattr(settings, name)) for name in vars(Setup())})


def _key_and_seals(settings: Import, earlier: dict[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """The key, and the hashes of those whom `withdraw` took out of the earlier corpus without touching a key."""
    key, seals = read_key(_key_file(settings)), earlier.get("withdrawn", [])
    if seals and earlier.get("config", {}).get("pseudonyms"):  # they are hashes of pseudonyms
        if len(withdrawn := [viewer for viewer in key.viewer if is_sealed(viewer, seals)]) < len(seals):
            raise ValueError(f"somebody withdrew from {settings.out}, and only its key can tell who: give key=FILE")
        return reduce(erased, withdrawn, key), []
    return key, seals


def _sizes(key: str, value: Size, counts: tuple[int, ...], low: float = 0) -> tuple[float, ...] | None:
    if value is None:
        return None
    parts = value if isinstance(value, list | tuple) else re.split(r"\s*[xX×,]\s*", str(value))
    if len(parts) not in counts or not all(re.fullmatch(r"-?\d+(\.\d+)?", str(part)) for part in parts):
        raise ValueError(
            f"{key} must be {'WIDTHxHEIGHT' if counts != (4,) else '[left,top,width,height]'}, not {value!r}"
        )
    return tuple(checked(key, Annotated[float, Setting("", low, 100_000, above=True)], float(part)) for part in parts)


def _placement(value: Size) -> str | tuple[float, ...] | None:
    if value is None or (isinstance(value, str) and not re.search(r"\d", value)):
        return value and one_of("placement", value, PLACEMENTS)
    box = _sizes("placement", value, (4,), -100_000)
    _sizes("placement's width and height", box and box[2:], (2,))
    return box


def _columns(columns: Mapping[str, str | int | None] | None) -> dict[str, str | int]:
    roles = Import.columns or ()
    named = {
        one_of("a key of columns", role, roles): name for role, name in (columns or {}).items() if name is not None
    }
    if ("x" in named) != ("y" in named):
        raise ValueError("give both columns.x and columns.y")
    if any(isinstance(name, int) and name < 1 for name in named.values()):
        raise ValueError("columns are numbered from 1")
    return named


def _key_file(settings: Import) -> Path | None:
    if settings.key is None:
        return key_path(Path(settings.out)) if settings.out else None
    if settings.out and Path(settings.key).expanduser().resolve().is_relative_to(Path(settings.out).resolve()):
        raise ValueError(f"key={settings.key} lies inside the corpus, where the names would travel with it")
    return Path(settings.key).expanduser()


def _stimuli(folder: str | Path | None, inputs: list[Path], out: Path | None) -> Stimuli:
    """The stimulus files. By default they are sought in the imported folders, where DIEM and BIDS keep them."""
    roots = [Path(folder).expanduser()] if folder else [path for path in inputs if path.is_dir()]
    files = [file for root in roots for file in files_under(root, out) if is_media(file) or file == root]
    if folder and not files:
        raise ValueError(f"stimuli={folder} holds no video or picture")
    return Stimuli(files, _probe)


def _probe(path: Path) -> Picture:
    from observer.perception.video.stimulus import Stimulus

    shown = Stimulus(path)
    return Picture(shown.width_px, shown.height_px, shown.fps, math.inf if shown.is_still else shown.duration_ms)


def _about(source: Source) -> dict[str, Any]:
    return source.about | {
        "screen_px": source.recording.screen_px,
        "viewers": sorted({str(trial.viewer) for trial in source.trials}),
        "n_trials": len(source.trials),
        "n_in_trials": sum(len(trial.time_ms) for trial in source.trials),
        "missing": source.missing,
        "notes": source.recording.notes,
    }


def _notes(sources: list[Source], passed: int, withdrawn: int) -> list[str]:
    notes = dict.fromkeys(note for source in sources for note in source.recording.notes)
    read = sum(source.about[f"n_{source.about['kind']}"] for source in sources if source.trials)
    kept = sum(len(trial.time_ms) for source in sources for trial in source.trials)
    lacking = sorted({name for source in sources for name in source.about.get("stimuli_without_file", [])})
    extra = {
        f"{read - kept:,} of {read:,} rows lie before, between or after the stimuli and are left out": kept < read,
        f"left out, having no stimulus file: {', '.join(lacking[:8])}{'...' * (len(lacking) > 8)}": lacking,
        f"{passed:,} files in no known format are passed over": passed,
        f"left out, having withdrawn: {withdrawn:,}": withdrawn,
    }
    missing = [setting for setting in MISSING if any(setting in source.missing for source in sources)]
    lines = [f"Missing {setting}=: {MISSING[setting]}" for setting in missing]
    return lines + [f"Note: {note}" for note in (*notes, *(note for note, applies in extra.items() if applies))]

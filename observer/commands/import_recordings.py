"""`observer import`: eye-tracker exports to a corpus."""

import math
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer.checks import flag, number, one_of, whole
from observer.evaluation.corpus import Corpus, write_corpus
from observer.evaluation.importing.anonymity import pseudonymise
from observer.evaluation.importing.assembly import MISSING, assemble, worst_first
from observer.evaluation.importing.names import key_path, read_key, write_key
from observer.evaluation.importing.setup import (
    ORIGINS,
    PLACEMENTS,
    UNITS,
    Picture,
    Setup,
    Stimuli,
    file_pattern,
    files_under,
    is_media,
    message_pattern,
)
from observer.evaluation.importing.sources import Source, export_files, read_sources
from observer.evaluation.readers import Wishes
from observer.evaluation.readers.description import squeezed
from observer.evaluation.readers.recording import MS_PER
from observer.evaluation.tables import write_table
from observer.outputs import check_out, result_folder, write_json
from observer.progress import progress

ROLES = ("time", "x", "y", "duration", "end", "valid", "viewer", "stimulus", "trial", "message")
MOST_TRIALS_SHOWN = 12
Size = str | float | Sequence[float]


@dataclass(frozen=True)
class Imported:
    corpus: Corpus
    files: dict[str, dict[str, Any]]  # what import.json holds
    quality: pd.DataFrame
    key: pd.DataFrame | None
    notes: list[str]
    out: Path | None = None
    key_file: Path | None = None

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


def import_recordings(
    *paths: str | Path,
    stimuli: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    pattern: str | None = None,
    viewer: str | None = None,
    stimulus: str | None = None,
    conditions: str | Sequence[str] = (),
    columns: Mapping[str, str | int | None] | None = None,
    onset: str | None = None,
    offset: str | None = None,
    clock: str | None = None,
    delay_ms: float = 0,
    time_unit: str | None = None,
    unit: str | None = None,
    origin: str | None = None,
    zero_is_lost: bool = True,
    screen_px: Size | None = None,
    placement: Size | None = None,
    px_per_deg: float | None = None,
    screen_cm: Size | None = None,
    distance_cm: float | None = None,
    pseudonyms: bool = True,
    key: str | Path | None = None,
    report: bool = True,
) -> Imported:
    """Read exports, or folders of them, into a corpus. `conf/import.yaml` describes each setting."""
    if not paths:
        raise ValueError("usage: observer import FILE... [stimuli=DIR] [key=value...]")
    setup = Setup(
        None if pattern is None else file_pattern(str(pattern)),
        None if viewer is None else str(viewer),
        None if stimulus is None else str(stimulus),
        None if onset is None else message_pattern("onset", str(onset)),
        None if offset is None else message_pattern("offset", str(offset)),
        clock and one_of("clock", clock, ("zero", "first")),
        number("delay_ms", delay_ms, -math.inf),
        unit and one_of("unit", unit, UNITS),
        origin and one_of("origin", str(origin).replace("center", "centre").replace("_", "-"), ORIGINS),
        _placement(placement),
        _sizes("screen_px", screen_px, (2,)),
        _sizes("screen_cm", screen_cm, (1, 2)),
        None if distance_cm is None else number("distance_cm", distance_cm, above=True),
        None if px_per_deg is None else number("px_per_deg", px_per_deg, above=True),
        flag("zero_is_lost", zero_is_lost),
    )
    if px_per_deg and (screen_cm or distance_cm):
        raise ValueError("give px_per_deg, or screen_cm with distance_cm, but not both")
    key_file = _key_file(key, out) if flag("pseudonyms", pseudonyms) else None
    known = read_key(key_file)
    inputs = [Path(path).expanduser() for path in paths]
    files, shown = export_files(inputs), _stimuli(stimuli, inputs)
    check_out(out, overwrite, *files, *shown.files)
    asked = conditions.split(",") if isinstance(conditions, str) else [str(name) for name in conditions]
    time_unit = time_unit and one_of("time_unit", time_unit, MS_PER)
    wishes = Wishes(_columns(columns), asked, shown.by_key.keys(), time_unit, zero_is_lost)
    with progress("Reading", len(files)) as advance:
        sources, passed = read_sources(files, wishes, setup, shown, advance)
    asked = [*asked, *(field for one in (setup.pattern, setup.onset) if one for field in one.groupindex)]
    names = pseudonymise(sources, known, set(map(squeezed, asked))) if pseudonyms else None
    made = assemble(sources, setup, shown)
    notes = _notes(sources, len(passed)) + [f"Note: {note}" for note in made.notes]
    result = Imported(made.corpus, {source.label: _about(source) for source in sources}, made.quality, names, notes)
    if out is None:
        located = made.corpus.stimuli.file.map(lambda file: str(made.files[file].resolve()), na_action="ignore")
        return replace(result, corpus=replace(made.corpus, stimuli=made.corpus.stimuli.assign(file=located)))
    # Paths and viewer= may hold names, so run.json has neither.
    config = {"pattern": pattern, "onset": onset, "offset": offset, "columns": wishes.columns, "time_unit": time_unit}
    config |= {name: value for name, value in vars(setup).items() if name not in ("viewer", "stimulus", *config)}
    run = {"paths": [], "config": config | {"pseudonyms": pseudonyms}}
    with result_folder(out, overwrite, "import", run) as folder:
        _write(result, made.files, folder, flag("report", report))
        if key_file and names is not None:
            write_key(names, key_file)
    return replace(result, corpus=replace(made.corpus, root=Path(out)), out=Path(out), key_file=key_file)


def _write(result: Imported, stimulus_files: dict[str, Path], folder: Path, report: bool) -> None:
    write_corpus(result.corpus, folder)
    write_table(result.quality, folder / "quality.csv")
    write_json(folder / "import.json", result.files)
    for name, source in stimulus_files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        try:
            (folder / name).hardlink_to(source.resolve())
        except OSError:  # another disk
            shutil.copyfile(source, folder / name)
    if report:
        from observer.reports.imported import write_import_report

        write_import_report(replace(result.corpus, root=folder), result.quality, result.files, folder)


def _sizes(key: str, value: Size | None, counts: tuple[int, ...], low: float = 0) -> tuple[float, ...] | None:
    if value is None:
        return None
    parts = value if isinstance(value, list | tuple) else re.split(r"\s*[xX×,]\s*", str(value))
    if len(parts) not in counts or not all(re.fullmatch(r"-?\d+(\.\d+)?", str(part)) for part in parts):
        raise ValueError(
            f"{key} must be {'WIDTHxHEIGHT' if counts != (4,) else '[left,top,width,height]'}, not {value!r}"
        )
    return tuple(number(key, float(part), low, 100_000, above=True) for part in parts)


def _placement(value: Size | None) -> str | tuple[float, ...] | None:
    if value is None or (isinstance(value, str) and not re.search(r"\d", value)):
        return value and one_of("placement", value, PLACEMENTS)
    box = _sizes("placement", value, (4,), -100_000)
    _sizes("placement's width and height", box and box[2:], (2,))
    return box


def _columns(columns: Mapping[str, str | int | None] | None) -> dict[str, str | int]:
    if not isinstance(columns := columns or {}, Mapping):
        raise ValueError(f"name columns as columns.time=NAME columns.x=NAME columns.y=NAME, not {columns!r}")
    named = {one_of("a key of columns", role, ROLES): name for role, name in columns.items() if name is not None}
    if ("x" in named) != ("y" in named):
        raise ValueError("give both columns.x and columns.y")
    return {role: name if isinstance(name, str) else whole(f"columns.{role}", name, 1) for role, name in named.items()}


def _key_file(key: str | Path | None, out: str | Path | None) -> Path | None:
    if key is None:
        return key_path(Path(out)) if out else None
    if out and Path(key).expanduser().resolve().is_relative_to(Path(out).resolve()):
        raise ValueError(f"key={key} lies inside the corpus, where the names would travel with it")
    return Path(key).expanduser()


def _stimuli(folder: str | Path | None, inputs: list[Path]) -> Stimuli:
    """Without `stimuli=`, those in the folders that are imported, which is how DIEM and BIDS come."""
    roots = [Path(str(folder)).expanduser()] if folder else [path for path in inputs if path.is_dir()]
    files = [file for root in roots for file in files_under(root) if is_media(file) or file == root]
    if folder and not files:
        raise ValueError(f"stimuli={folder} holds no video or picture")
    return Stimuli(files, _probe)


def _probe(path: Path) -> Picture:
    from observer.perception.stimulus import Stimulus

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


def _notes(sources: list[Source], passed: int) -> list[str]:
    notes = dict.fromkeys(note for source in sources for note in source.recording.notes)
    read = sum(source.about[f"n_{source.about['kind']}"] for source in sources if source.trials)
    kept = sum(len(trial.time_ms) for source in sources for trial in source.trials)
    lacking = sorted({name for source in sources for name in source.about.get("stimuli_without_file", [])})
    extra = {
        f"{read - kept:,} of {read:,} rows lie before, between or after the stimuli and are left out": kept < read,
        f"left out, having no stimulus file: {', '.join(lacking[:8])}{'...' * (len(lacking) > 8)}": lacking,
        f"{passed:,} files in no known format are passed over": passed,
    }
    missing = [setting for setting in MISSING if any(setting in source.missing for source in sources)]
    lines = [f"Missing {setting}=: {MISSING[setting]}" for setting in missing]
    return lines + [f"Note: {note}" for note in (*notes, *(note for note, applies in extra.items() if applies))]

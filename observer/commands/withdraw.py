"""`observer withdraw`: remove a viewer from a corpus, its report and its key."""

import json
import shutil
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from observer.commands.wrapper import Result, command
from observer.config.commands import Withdraw
from observer.evaluation.corpus import read_corpus, read_gaze, read_stimuli
from observer.evaluation.io.importing.edits import EDITED, RECORD_KEY, own_columns
from observer.evaluation.io.importing.keys import erased, key_path, key_written, read_key, seal
from observer.evaluation.io.importing.withdrawal import pseudonym_of, stage_without, viewer_tables
from observer.evaluation.tables import read_table
from observer.results.folder import written_files
from observer.results.staging import files_in, staging_for, swap
from observer.support.files import sha256_of
from observer.support.records import RUN_FILE, read_record, write_json

REPORT = ("report.html", "figures/", "clips/", "tables/", "replay")  # these show or sum up the viewer's gaze


@dataclass(frozen=True)
class Withdrawn(Result[Withdraw]):
    viewer: str
    rows: dict[str, int]  # removed from each table
    deleted: list[str]
    key_file: Path | None

    def summary(self) -> str:
        lines = [f"Removed {self.viewer}: " + ", ".join(f"{n:,} rows of {name}" for name, n in self.rows.items())]
        lines += [f"Deleted, as they held this viewer's data: {', '.join(self.deleted)}"] * bool(self.deleted)
        lines += [f"The name is erased from {self.key_file}"] * bool(self.key_file)
        return "\n".join([*lines, "The original exports, and results made from the corpus earlier, are not changed."])


@command(Withdraw)
def withdraw(settings: Withdraw, corpus: str | Path) -> Withdrawn:
    """Remove a viewer from every table of a corpus, in place and for good. Later imports leave them out too."""
    if settings.viewer is None:
        raise ValueError("usage: observer withdraw CORPUS viewer=NAME")
    read_corpus(folder := Path(corpus))
    key_file = None if settings.key == "none" else Path(settings.key or key_path(folder)).expanduser()
    if settings.key and key_file and not key_file.is_file():
        raise FileNotFoundError(f"key={settings.key}: no such file")
    key, tables = read_key(key_file), {path: read_table(path, ["viewer"]) for path in viewer_tables(folder)}
    viewers = {name for table in tables.values() for name in table.viewer.dropna().unique()}
    if viewers == {viewer := pseudonym_of(settings.viewer, viewers, key)}:
        raise ValueError(f"{viewer} is the only viewer: delete the folder {folder} and its key")
    key_file = key_file if (key.viewer == viewer).any() else None
    with staging_for(folder.resolve()) as staging:
        written, present = written_files(folder), files_in(folder)
        old = {path.relative_to(folder).as_posix() for path in stage_without(viewer, tables, folder, staging)}
        if record := read_record(folder):
            old |= {name for name in written if name.startswith(REPORT)}
            old |= {name for name in present if name.startswith("figures/alignment-")}
            _stage_report(folder, staging)
            seals = [*(seals := record.get("withdrawn", [])), *[seal(viewer, seals)] * (key_file is None)]
            write_json(staging / RUN_FILE, _updated(record, written, folder, staging) | {"withdrawn": seals})
        new = files_in(staging)
        with key_written(erased(key, viewer), key_file) if key_file else nullcontext():
            swap(staging, folder.resolve(), (old | new) & present)
    for left in folder.glob(".withdraw*/"):  # release 0.1 staged here, and a kill left people's gaze behind
        shutil.rmtree(left)
    rows = {path.name: int((table.viewer == viewer).sum()) for path, table in tables.items()}
    return Withdrawn(settings, viewer, rows, sorted((old & present) - new), key_file)


def _stage_report(folder: Path, staging: Path) -> None:
    """Draw an import's report again."""
    if (folder / "report.html").exists() and {"import.json", "quality.csv"} <= files_in(staging):
        from observer.reports.imported import write_import_report

        stimuli = read_stimuli(staging if (staging / "stimuli.csv").exists() else folder)
        corpus = replace(read_gaze(staging, stimuli), root=folder)
        files = json.loads((staging / "import.json").read_bytes())
        write_import_report(corpus, read_table(staging / "quality.csv"), files, staging)


def _updated(record: dict[str, Any], written: dict[str, bool], folder: Path, staging: Path) -> dict[str, Any]:
    """The record, in which a rewritten file counts as unchanged only if the user had not changed it."""
    hashes = record.get("file_sha256") or {name: ok and sha256_of(folder / name) for name, ok in written.items()}
    hashes.pop(RUN_FILE, None)
    hashes |= {
        name: sha256_of(staging / name) for name in files_in(staging) if written.get(name) or name.startswith(REPORT)
    }
    columns = record.get(RECORD_KEY, {})
    for name in (name for name in EDITED if name in columns and (staging / f"{name}.csv").exists()):
        before, after = (
            read_table(where / f"{name}.csv").reindex(columns=columns[name]["columns"]) for where in (folder, staging)
        )
        columns[name] = own_columns(after) if own_columns(before) == columns[name] else columns[name]
    return record | {"file_sha256": hashes}

"""`observer withdraw`: remove a viewer from a corpus, its report and its key."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from observer.evaluation.corpus import read_corpus
from observer.evaluation.importing.names import key_path, read_key, write_key
from observer.evaluation.importing.withdrawal import pseudonym_of, stage_without, viewer_tables
from observer.evaluation.tables import read_table
from observer.outputs import RUN_FILE, write_json

REPORT = ("report.html", "figures")


@dataclass(frozen=True)
class Withdrawn:
    viewer: str
    rows: dict[str, int]  # removed from each table
    deleted: list[str]
    key_file: Path | None

    def summary(self) -> str:
        lines = [f"Removed {self.viewer}: " + ", ".join(f"{n:,} rows of {name}" for name, n in self.rows.items())]
        lines += [f"Deleted, as they held this viewer's data: {', '.join(self.deleted)}"] * bool(self.deleted)
        lines += [f"The name is erased from {self.key_file}"] * bool(self.key_file)
        return "\n".join([*lines, "The original exports, and results made from the corpus earlier, are not changed."])


def withdraw(corpus: str | Path, viewer: str | None = None, key: str | Path | None = None) -> Withdrawn:
    """Remove `viewer`, a pseudonym or a name in the key, from every table of the corpus, in place."""
    if viewer is None:
        raise ValueError("usage: observer withdraw CORPUS viewer=NAME")
    folder = Path(corpus)
    read_corpus(folder)
    key_file = key_path(folder) if key is None else None if key == "none" else Path(key).expanduser()
    if key is not None and key_file and not key_file.is_file():
        raise FileNotFoundError(f"key={key}: no such file")
    names = read_key(key_file)
    tables = {path: read_table(path, ["viewer"]) for path in viewer_tables(folder)}
    viewers = {name for table in tables.values() for name in table.viewer.dropna().unique()}
    viewer = pseudonym_of(str(viewer), viewers, names)
    if viewers == {viewer}:
        raise ValueError(f"{viewer} is the only viewer: delete the folder {folder} and its key")
    with TemporaryDirectory(prefix=".withdraw", dir=folder) as name:
        deleted = stage_without(viewer, tables, folder, staging := Path(name))
        if (folder / RUN_FILE).exists():
            deleted += _stage_report(folder, staging)
        for path in deleted:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        gone = [str(path.relative_to(folder)) for path in deleted if not (staging / path.name).exists()]
        for path in staging.iterdir():
            path.replace(folder / path.name)
    if key_file and (listed := names.viewer == viewer).any():
        names.loc[listed, names.columns != "viewer"] = None
        write_key(names, key_file)
    else:
        key_file = None
    return Withdrawn(viewer, {path.name: int((t.viewer == viewer).sum()) for path, t in tables.items()}, gone, key_file)


def _stage_report(folder: Path, staging: Path) -> list[Path]:
    """Draw an import's report again, and return the old report's files. Other commands' reports only go."""
    run = json.loads((folder / RUN_FILE).read_bytes())
    old = [folder / name for name in REPORT if name in run.get("files", []) and (folder / name).exists()]
    if (staging / "import.json").exists():
        files = json.loads((staging / "import.json").read_bytes())
        write_json(staging / RUN_FILE, run | {"paths": []})  # which may name the viewer
        if old and (staging / "quality.csv").exists():
            from observer.reports.imported import write_import_report

            corpus = replace(read_corpus(staging), root=folder)
            write_import_report(corpus, read_table(staging / "quality.csv"), files, staging)
    return old

"""Result folders. A run replaces only what the same command wrote, unchanged since, and keeps everything else."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from observer.results.provenance import build_record, without_folders
from observer.results.staging import files_in, staging_for, swap
from observer.support.files import sha256_of
from observer.support.records import FORMAT_VERSION, RUN_FILE, read_record, write_json


@contextmanager
def fresh_folder(wanted: Path) -> Iterator[Path]:
    """Claim `wanted`, or the first of `wanted-2`, `wanted-3`... that is free, so that parallel runs part ways."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        folder = wanted if number == 1 else wanted.with_name(f"{wanted.name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    try:
        yield folder
    finally:
        with suppress(OSError):  # it is not empty
            folder.rmdir()
            folder.parent.rmdir()


def written_files(folder: Path, among: Collection[str] | None = None) -> dict[str, bool]:
    """The files in a result folder that its command wrote, each with whether it is unchanged since."""
    record, present = read_record(folder), {name for name in files_in(folder) if among is None or name in among}
    if isinstance(hashes := record.get("file_sha256"), dict):
        known = {
            name: (folder / name).is_file() and hashes[name] == sha256_of(folder / name)
            for name in present & set(hashes)
        }
        return known | {RUN_FILE: True}
    # Release 0.1 listed only the top level, and wrote run.json last.
    listed, written_ns = [RUN_FILE, *record.get("files", [])], (folder / RUN_FILE).stat().st_mtime_ns if record else 0
    older = {name: (folder / name).lstat().st_mtime_ns <= written_ns for name in present}
    return {name: older[name] for name in present if name in listed or (name.split("/")[0] in listed and older[name])}


@dataclass(frozen=True)
class ResultFolder:
    """Write into `staging`, then `commit`. The command itself sees to users' edits of the `merged` files."""

    out: Path
    command: str
    overwrite: bool
    merged: Collection[str]
    staging: Path

    def commit(self, record: Mapping[str, Any], elsewhere: Path | None = None) -> None:
        """Add run.json, and put the files in `out`, or in the empty folder `elsewhere` beside it."""
        new = files_in(self.staging)
        files = {
            "files": sorted({name.split("/")[0] for name in new}),
            "file_sha256": {name: sha256_of(self.staging / name) for name in sorted(new)},
        }
        head = {"format_version": FORMAT_VERSION, "command": self.command}
        write_json(self.staging / RUN_FILE, head | without_folders(record) | build_record() | files)
        if elsewhere:
            swap(self.staging, elsewhere.resolve(), [])
            return
        old = self.replaceable()
        if "file_sha256" not in read_record(self.out):  # nothing shows whose the other files in its subfolders are
            old = {name for name in old if name in new or _listed_beside(self.out / name)}
        taken = files_in(self.out) - old
        if blocking := {path for name in new for path in (name, *map(Path.as_posix, Path(name).parents))} & taken:
            raise FileExistsError(f"out={self.out} holds {_some(blocking)}, which observer did not write; move it")
        if folders := {name for name in new if (self.out / name).is_dir()}:
            raise FileExistsError(f"out={self.out} holds the folder {_some(folders)}, where a file must go; move it")
        swap(self.staging, self.out.resolve(), old)

    def replaceable(self) -> set[str]:
        """The earlier results that this run may replace. Raises an error if `out` cannot be used."""
        out = self.out
        if out.exists() and not out.is_dir():
            raise FileExistsError(f"out={out} is a file, not a folder")
        earlier = read_record(out).get("command")
        if earlier is None and out.exists() and any(out.iterdir()):
            raise FileExistsError(f"out={out} holds files that are not results of observer; choose another folder")
        if earlier not in (None, self.command):
            raise FileExistsError(f"out={out} holds results of `observer {earlier}`; choose another folder")
        if earlier and not self.overwrite:
            raise FileExistsError(f"out={out} holds earlier results; choose another folder or add overwrite=true")
        written = written_files(out)
        if edited := {name for name, unchanged in written.items() if not (unchanged or name in self.merged)}:
            raise FileExistsError(f"out={out} holds your changes to {_some(edited)}; move or delete that first")
        for folder in sorted({out, *((out / name).parent for name in written)}):
            if folder.exists() and not os.access(folder, os.W_OK):
                raise PermissionError(f"out={out} cannot be written: {folder} is read-only")
        return set(written)


@contextmanager
def result_folder(
    out: Path, command: str, overwrite: bool, inputs: Iterable[Path] = (), merged: Collection[str] = ()
) -> Iterator[ResultFolder]:
    """Enter this before the work: it refuses at once an `out` that is taken, read-only, or holds one of the inputs."""
    for path in inputs if out.exists() else ():
        if os.path.exists(path) and path.resolve().is_relative_to(out.resolve()):  # noqa: PTH110 (never raises)
            raise FileExistsError(f"out={out} holds the input {path}, which would be lost; choose another folder")
    with staging_for(out.resolve()) as staging:
        folder = ResultFolder(out, command, overwrite, merged, staging)
        folder.replaceable()
        yield folder


def _some(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


def _listed_beside(path: Path) -> bool:
    return path.name == RUN_FILE or path.name in read_record(path.parent).get("files", [])

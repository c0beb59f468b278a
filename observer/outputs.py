"""Result folders: whole or absent, and never written over unasked."""

import errno
import json
import math
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from observer import __version__, checks

FORMAT_VERSION = 1
RUN_FILE = "run.json"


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


def check_out(out: str | Path | None, overwrite: bool = False, *inputs: object) -> None:
    """Refuse an `out` that is taken, or that holds one of the `inputs`: paths or corpora, and anything else is ignored.

    Call this before long work; `result_folder` checks again.
    """
    checks.flag("overwrite", overwrite)
    if out is None:
        return
    from observer.evaluation.corpus import unwrapped  # `launch` imports this module before it needs pandas

    out = Path(out)
    for source in inputs:
        path = source if isinstance(source, str | Path) else getattr(unwrapped(source), "root", None)
        if path and _lies_in(Path(path).expanduser(), out.resolve()):
            raise FileExistsError(f"out={out} holds the input {path}, which would be lost; choose another folder")
    nearest = next(path for path in (out.resolve(), *out.resolve().parents) if path.exists())
    if not nearest.is_dir():
        raise FileExistsError(f"out={out} cannot be made: {nearest.name} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"out={out} cannot be made: {nearest} is read-only")
    if not (out.exists() and (held := {path.name for path in out.iterdir()})):
        return
    if RUN_FILE not in held:
        raise FileExistsError(f"out={out} holds files that are not results of observer; choose another folder")
    if not overwrite:
        raise FileExistsError(f"out={out} holds earlier results; choose another folder or add overwrite=true")
    try:
        written = {RUN_FILE, *json.loads((out / RUN_FILE).read_bytes())["files"]}
    except (ValueError, LookupError, TypeError):
        written = set()
    if added := held - written:
        raise FileExistsError(f"out={out} holds {min(added)}, which observer did not write; move it first")


@contextmanager
def result_folder(out: str | Path, overwrite: bool, command: str, run: Mapping[str, Any]) -> Iterator[Path]:
    """Yield a hidden folder that becomes `out`, with its `run.json`, only if the block finishes.

    `run` is read at the end, so the block may add to it. It holds `paths`, `config` and any provenance.
    """
    out = Path(out).resolve()
    check_out(out, overwrite, *run.get("paths", []))
    out.parent.mkdir(parents=True, exist_ok=True)
    staging = out.with_name(f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    staging.mkdir()
    try:
        yield staging
        packages = {"artificial-observer": __version__} | {name: version(name) for name in ("numpy", "numba")}
        held = sorted(path.name for path in staging.iterdir())
        record = {"format_version": FORMAT_VERSION, "command": command, **run, "packages": packages, "files": held}
        write_json(staging / RUN_FILE, record)
        check_out(out, overwrite)
        _swap(staging, out)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and staging.name in str(error.filename or staging):
            raise OSError(error.errno, error.strerror, str(out)) from error  # which disk is full
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _lies_in(path: Path, folder: Path) -> bool:
    return path.exists() and path.resolve().is_relative_to(folder)


def _swap(staging: Path, out: Path) -> None:
    if not out.exists():
        staging.rename(out)
        return
    # The folder itself stays, since a shell may be standing in it. run.json leaves first and arrives last.
    for old in sorted(out.iterdir(), key=lambda path: path.name != RUN_FILE):
        shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
    for new in sorted(staging.iterdir(), key=lambda path: path.name == RUN_FILE):
        shutil.move(new, out / new.name)


def write_json(path: Path, data: Any) -> None:
    """Strict JSON: NaN and infinity become null, and NumPy values and paths become plain ones."""
    path.write_text(json.dumps(_plain(data), indent=2, ensure_ascii=False, default=repr) + "\n", encoding="utf-8")


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value

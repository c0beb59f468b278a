"""Changing a folder's files all at once or not at all, even if the process is killed.

New files are made in a hidden folder beside the target, `.NAME.ID.partial`. The files that they replace are set aside
in `.NAME.ID.replaced` until every new one is in place. `.NAME.ID.lock` is held for as long as the writer lives.
"""

import errno
import json
import os
import platform
import re
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from observer.support.files import written_whole
from observer.support.records import RUN_FILE

HOST = f"{zlib.crc32(platform.node().encode()):08x}"
STAGING = re.compile(r"\.(.+)\.(\w{8}|[0-9a-f]{16})\.partial")
ARRIVING = ".arriving.json"  # lists the new files; while it exists, the swap has not been completed


def files_in(folder: Path) -> set[str]:
    """Every file and link under a folder, by its relative path."""
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in found}


@contextmanager
def staging_for(folder: Path) -> Iterator[Path]:
    """Yield an empty hidden folder beside the absolute `folder`, having cleared up after any killed writer there."""
    missing = [parent for parent in folder.parents if not parent.exists()]
    if not (nearest := folder.parents[len(missing)]).is_dir():
        raise FileExistsError(f"{folder} cannot be made: {nearest.name} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"{folder} cannot be written: {nearest} is read-only")
    folder.parent.mkdir(parents=True, exist_ok=True)
    for left in folder.parent.glob(".*.partial"):
        # Some clusters' locks do not reach other hosts, so their work on other folders is left alone.
        if (found := STAGING.fullmatch(left.name)) and (found[1] == folder.name or found[2].startswith(HOST)):
            with suppress(Timeout, PermissionError), _owning(left, folder.with_name(found[1])):
                pass
    staging = folder.with_name(f".{folder.name}.{HOST}{uuid.uuid4().hex[:8]}.partial")
    try:
        with _owning(staging, folder):
            staging.mkdir()
            yield staging
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and staging.name in str(error.filename or staging):
            raise OSError(error.errno, error.strerror, str(folder)) from error  # which disk is full
        raise
    finally:
        for parent in missing:
            with suppress(OSError):  # it is not empty
                parent.rmdir()


def swap(staging: Path, folder: Path, old: Iterable[str]) -> None:
    """Move the staged files into `folder`, in place of the `old` ones. If this fails, `staging_for` undoes it."""
    if not folder.exists():
        staging.rename(folder)
        return
    # The folder itself stays, since a shell may be standing in it and the user's own files may lie there.
    aside, new = staging.with_suffix(".replaced"), sorted(files_in(staging), key=RUN_FILE.__eq__)
    with written_whole(aside / ARRIVING) as listing:
        listing.write_text(json.dumps(new), encoding="utf-8")
    old = sorted(old, key=RUN_FILE.__ne__)
    _move(old, folder, aside)
    _move(new, staging, folder)
    (aside / ARRIVING).unlink()
    for emptied in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()


@contextmanager
def _owning(staging: Path, folder: Path) -> Iterator[None]:
    """Hold a staging folder's lock. At the end, undo any swap that is half done, and remove the hidden folders."""
    aside, lock = staging.with_suffix(".replaced"), staging.with_suffix(".lock")
    with ExitStack() as stack:
        held = FileLock(lock, timeout=0).acquire()
        stack.callback(lock.unlink, missing_ok=True)
        stack.enter_context(held)
        try:
            yield
        finally:
            if (aside / ARRIVING).exists():
                new = set(json.loads((aside / ARRIVING).read_bytes()))
                _move((new & files_in(folder)) - files_in(staging), folder, staging)
                _move(files_in(aside) - files_in(folder) - {ARRIVING}, aside, folder)
            for hidden in (aside, staging):
                shutil.rmtree(hidden, ignore_errors=True)


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source / name, target / name)

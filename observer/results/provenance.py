"""What a record says of the code that made it, and what it leaves out."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from observer import __version__

PARTS = ("", ".conf", ".envs", ".evaluation", ".motor", ".perception", ".policies")
SOURCES = (".py", ".yaml", ".safetensors")


@cache
def build_record() -> dict[str, Any]:
    """Package versions, and one hash of all the code, settings and weights that ship, which tells builds apart."""
    found = {}
    for part in PARTS:
        root = Path(str(files(f"observer{part}")))
        for path in root.rglob("*"):
            if path.suffix in SOURCES:  # keyed as installed, so that a clone and its wheel agree
                found[Path(part[1:], path.relative_to(root)).as_posix()] = path
    digest = hashlib.sha256()
    for name, path in sorted(found.items()):
        digest.update(name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    packages = {"artificial-observer": __version__} | {name: version(name) for name in ("numpy", "numba")}
    return {"packages": packages, "build_sha256": digest.hexdigest()}


def without_folders(value: Any) -> Any:
    """Plain data with each path cut to its last name, since records get passed around and folders name people."""
    if isinstance(value, Mapping):
        return {key: without_folders(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_folders(item) for item in value]
    if isinstance(value, Path) or (isinstance(value, str) and _is_path(value)):
        return Path(os.path.abspath(value)).name  # noqa: PTH100 (a link keeps its name)
    return value


def text_without_folders(text: str, paths: Iterable[str | Path]) -> str:
    """A message without the folders above some paths, however it spells them."""
    parents = {str(form.parent) for path in map(Path, paths) for form in (path, path.absolute(), path.resolve())}
    folders = sorted(parents - {".", os.sep}, key=len, reverse=True)
    return re.sub(rf"(?<![\w/\\])(?:{'|'.join(map(re.escape, folders)) or '(?!)'})[/\\]", "", text)


def _is_path(text: str) -> bool:
    path = os.path.expanduser(text.rpartition("@")[0] or text)  # noqa: PTH111 (never raises; a model has a revision)
    return os.path.isabs(path) or (bool(re.search(r"[/\\]", path)) and os.path.exists(path))  # noqa: PTH110, PTH117

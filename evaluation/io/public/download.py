"""Files from a publisher's repository at one commit, each checked against its hash."""

import json
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pooch

from observer.evaluation.corpus import Corpus

AT_ONCE = 6


@dataclass(frozen=True)
class Publication:
    name: str
    repository: str
    commit: str
    table: str  # the gaze data's path in the repository
    table_sha256: str | None  # None: `convert` checks the table's content instead
    convert: Callable[[Path, pd.DataFrame], Corpus]  # from the table and the manifest
    citation: str
    terms: str
    changes: str

    @property
    def address(self) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}"

    def manifest(self) -> pd.DataFrame:
        """One row a stimulus: `stimulus`, `path` in the repository, `sha256`, `group`, `split`, and `file` here."""
        listed = json.loads(files(__package__).joinpath(f"{self.name}.json").read_bytes())
        table = pd.DataFrame(listed, columns=["stimulus", "path", "sha256", "group", "split"])
        return table.assign(file=[f"stimuli/{name}{Path(path).suffix}" for name, path, *_ in listed])


def download(
    source: str, wanted: list[tuple[str, Path, str | None]], advance: Callable[[float], None] = lambda files: None
) -> None:
    """Fetch each (path, target, hash) from `source`: an address, or a folder that holds a clone."""
    remote = source.startswith(("http://", "https://"))
    if not (remote or Path(source).is_dir()):
        raise ValueError(f"source must be an http(s) address or a folder, not {source!r}")
    pooch.get_logger().setLevel("WARNING")

    def one(path: str, target: Path, sha256: str | None) -> None:
        address = f"{source.rstrip('/')}/{quote(path) if remote else path}"
        copy = None if remote else lambda file, to, _: shutil.copyfile(file, to)
        try:
            pooch.Pooch(target.parent, "", {target.name: sha256}, {target.name: address}, 2 * remote).fetch(
                target.name, downloader=copy
            )
        except OSError as error:
            raise OSError(f"could not download {address}: {error}") from None
        except ValueError:
            raise ValueError(f"{path} is not the published file: its SHA-256 is another") from None
        target.chmod(target.parent.stat().st_mode & 0o666)  # pooch leaves it private to its owner

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        for _ in pool.map(one, *zip(*wanted, strict=True)):
            advance(1)
    finally:
        pool.shutdown(cancel_futures=True)

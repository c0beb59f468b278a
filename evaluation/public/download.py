"""Files from a publisher's repository at one commit, each checked against its hash."""

import hashlib
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

import pandas as pd

from observer.evaluation.corpus import Corpus

MOST_BYTES = 64 * 2**20
TIMEOUT_S, PAUSES_S = 30, (0.5, 2.0)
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


def download(source: str, wanted: list[tuple[str, Path, str | None]], advance: Callable[[float], None]) -> None:
    """Fetch each (path, target, hash) from `source`: an address, or a folder that holds a clone."""
    remote = source.startswith(("http://", "https://"))
    if not (remote or Path(source).is_dir()):
        raise ValueError(f"source must be an http(s) address or a folder, not {source!r}")

    def one(item: tuple[str, Path, str | None]) -> None:
        path, target, sha256 = item
        content = _get(f"{source.rstrip('/')}/{quote(path)}") if remote else (Path(source) / path).read_bytes()
        if sha256 and (found := hashlib.sha256(content).hexdigest()) != sha256:
            raise ValueError(f"{path} is not the published file: its SHA-256 starts {found[:12]}, not {sha256[:12]}")
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(content)

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        for _ in pool.map(one, wanted):
            advance(1)
    finally:
        pool.shutdown(cancel_futures=True)


def _get(address: str, pauses_s: tuple[float, ...] = PAUSES_S) -> bytes:
    try:
        with urlopen(address, timeout=TIMEOUT_S) as response:
            content = response.read(MOST_BYTES + 1)
            if len(content) <= MOST_BYTES and response.length:
                raise ConnectionError("the connection closed early")
    except (OSError, HTTPException) as error:
        if not pauses_s or (isinstance(error, HTTPError) and error.code < 500 and error.code != 429):
            raise OSError(f"could not download {address}: {getattr(error, 'reason', error)}") from None
        time.sleep(pauses_s[0])
        return _get(address, pauses_s[1:])
    if len(content) > MOST_BYTES:
        raise ValueError(f"{address} is over {MOST_BYTES >> 20} MiB, so it is not the published file")
    return content

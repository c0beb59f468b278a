"""The key file: each pseudonym's name and source files, and what recognises a person who has withdrawn.

A withdrawn viewer's row keeps its pseudonym, which is not given out again, the hashes of their files, and a salted
hash of their name.
"""

import hashlib
import re
import secrets
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from observer.evaluation.tables import read_table, write_table
from observer.evaluation.validation import identity
from observer.support.files import written_whole

COLUMNS = ("viewer", "name", "files", "sha256", "withdrawn")
BETWEEN = " | "  # the items of a cell


def key_path(corpus: Path) -> Path:
    """The key lies beside the corpus, so that passing the folder on does not pass the names on."""
    corpus = corpus.resolve()
    return corpus.with_name(f"{corpus.name}-key.csv")


def read_key(path: Path | None) -> pd.DataFrame:
    table = read_table(path, COLUMNS[:2], text=COLUMNS) if path and path.exists() else pd.DataFrame()
    return table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table]))).astype(object)


def neighbouring_keys(corpus: Path | None) -> list[pd.DataFrame]:
    """The keys beside a corpus that record a withdrawal. A second import often goes to a new folder."""
    keys = []
    for path in corpus.resolve().parent.glob("*-key.csv") if corpus else ():
        with suppress(ValueError, OSError):  # somebody else's, or no key at all
            keys.append(read_key(path))
    return [key for key in keys if key.withdrawn.notna().any()]


@contextmanager
def key_written(key: pd.DataFrame, path: Path) -> Iterator[None]:
    """The key, readable by its owner alone, takes the old one's place if the block finishes."""
    with written_whole(path) as partial:
        partial.touch(0o600)
        write_table(key, partial)
        yield


def listed(cells: Iterable[object]) -> list[str]:
    return [item for cell in cells if isinstance(cell, str) for item in cell.split(BETWEEN)]


def extended(key: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The key with a pseudonym for each name that it lacks."""
    known = {identity(name) for name in key.name.dropna()}
    new = {identity(name): name for name in names if identity(name) not in known}
    last = max((int(viewer[1:]) for viewer in key.viewer if re.fullmatch(r"v\d+", viewer)), default=0)
    added = {"viewer": [f"v{last + 1 + at:02d}" for at in range(len(new))], "name": list(new.values())}
    return pd.concat([key, pd.DataFrame(added, dtype=object)], ignore_index=True)


def erased(key: pd.DataFrame, viewer: str) -> pd.DataFrame:
    """The key with one viewer marked as withdrawn, and nothing readable left of them."""
    key, own = key.copy(), (key.viewer == viewer) & key.name.notna()
    for name in key.name[own]:
        key.loc[own, key.columns.difference(["viewer", "sha256"])] = None
        key.loc[own, "withdrawn"] = seal(name, listed(key.withdrawn))
    return key


def seal(name: str, others: Collection[str] = ()) -> str:
    """A slow, salted hash of a name. It shares the salt of `others`, so that checking a name takes one hash."""
    salt = min(_salts(others), default=secrets.token_hex(8))
    return f"{salt}:{hashlib.scrypt(identity(name).encode(), salt=salt.encode(), n=2**13, r=8, p=1, dklen=16).hex()}"


def is_sealed(name: str, seals: Collection[str]) -> bool:
    return any(seal(name, [f"{salt}:"]) in seals for salt in _salts(seals))


def _salts(seals: Collection[str]) -> set[str]:
    return {one.partition(":")[0] for one in seals if ":" in one}

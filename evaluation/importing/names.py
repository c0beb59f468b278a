"""Pseudonyms, and keeping viewers' names out of everything else."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from observer.evaluation.tables import read_table, write_table
from observer.evaluation.validation import identity

KEY_COLUMNS = ("viewer", "name")
PERSONAL = re.compile(
    r"particip|subj|respondent|session|viewer|observer|patient|person|user|experimenter|operator|initials|mail|phone"
    r"|birth|address|surname|(^|_)(dob|date|pp|pid|sub|edf)($|_)|^id$|^((first|last|full|data_?file)_?)?name$|data_?file"
)


def key_path(corpus: Path) -> Path:
    """The key lies beside the corpus, so that passing the folder on does not pass the names on."""
    corpus = corpus.resolve()
    return corpus.with_name(f"{corpus.name}-key.csv")


def read_key(path: Path | None) -> pd.DataFrame:
    """A withdrawn viewer keeps a row with no name, so that the pseudonym is not given out again."""
    if path is None or not path.exists():
        return pd.DataFrame(columns=list(KEY_COLUMNS))
    return read_table(path, KEY_COLUMNS, text=["name"])


def write_key(key: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{path.name}.{os.getpid()}")
    staged.touch(0o600)
    try:
        write_table(key, staged)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def extended(key: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The key with a pseudonym for each name that it lacks."""
    known = {identity(name) for name in key.name.dropna()}
    new = {identity(name): name for name in names if identity(name) not in known}
    last = max((int(viewer[1:]) for viewer in key.viewer if re.fullmatch(r"v\d+", viewer)), default=0)
    added = {"viewer": [f"v{last + 1 + at:02d}" for at in range(len(new))], "name": list(new.values())}
    return pd.concat([key, pd.DataFrame(added, dtype=object)], ignore_index=True)


def without(text: str, names: Iterable[str], pseudonym: str, *, parts: bool = False) -> str:
    """`text` with a viewer's names replaced, however their words are joined. With `parts`, each word alone too.

    A name of one or two letters or of a few digits says nothing of a person and is found everywhere, so it stays.
    """
    patterns = []
    for name in names:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name))
        if len("".join(words)) > (4 if name.isdecimal() else 2):
            patterns.append(r"[\W_]*".join(words))
            patterns += [word for word in words if len(word) > 2] * (parts and all(map(str.isalpha, words)))
    if not patterns:
        return text
    either = "|".join(sorted(patterns, key=len, reverse=True))
    # A change of case or from letter to digit is a boundary too, as in AnnClip1 and ann2.
    edge = r"(?:(?<![^\W_])|(?![^\W_])|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d))"
    return re.sub(f"{edge}(?i:{either}){edge}", lambda _: pseudonym, unicodedata.normalize("NFC", text))

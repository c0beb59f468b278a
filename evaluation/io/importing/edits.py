"""What a user adds to an imported corpus's tables, such as a `split` column, outlives the next import."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer.evaluation.corpus import Corpus, trial_keys
from observer.evaluation.tables import read_table

EDITED = ("stimuli", "trials")
RECORD_KEY = "imported_columns"


def own_columns(table: pd.DataFrame) -> dict[str, Any]:
    """For run.json: the columns that an import wrote, and a hash of them that a spreadsheet's saving leaves alone."""

    def text(column: pd.Series) -> pd.Series:
        numbers = pd.to_numeric(column, errors="coerce").astype(float)
        return (
            numbers.map("{:.9g}".format)
            .where(numbers.notna(), column.astype(str).str.lower())
            .where(column.notna(), "")
        )

    cells = table[sorted(set(table) - {"group"})].apply(text)
    return {
        "columns": list(table),
        "sha256": hashlib.sha256(repr(sorted(cells.to_numpy().tolist())).encode()).hexdigest(),
    }


def with_users_columns(corpus: Corpus, folder: Path, recorded: Mapping[str, Any], edited: set[str]) -> Corpus:
    """The new corpus with the user's columns and scene groups from the one in `folder`. Other edits are refused."""
    for name in (name for name in EDITED if (folder / f"{name}.csv").exists()):
        new, old = getattr(corpus, name), read_table(path := folder / f"{name}.csv", ["stimulus"])
        own = recorded.get(name) or own_columns(new.filter(old.columns))
        if path.name in edited and own_columns(old.reindex(columns=own["columns"])) != own:
            raise FileExistsError(f"{path} has changes other than added columns and groups; move or delete it first")
        keys = ["stimulus"] if name == "stimuli" else [key for key in trial_keys(old) if key in new]
        users = old[[column for column in old if column in keys or column not in own["columns"]]]
        if name == "stimuli" and "group" in old:
            users = users.assign(group=old.group.where(old.group != old.stimulus))
        added = [column for column in users if column not in keys]
        users = users.dropna(how="all", subset=added) if added else users[:0]
        lost = users.duplicated(keys) | ~pd.MultiIndex.from_frame(users[keys]).isin(pd.MultiIndex.from_frame(new[keys]))
        if lost.any() or (set(added) & set(new)) - {"group"}:
            raise FileExistsError(f"this import has no place for your {', '.join(added)} in {path}; move it first")
        merged = new.merge(users, on=keys, how="left", suffixes=("", "_users"))
        if "group_users" in merged:
            merged["group"] = merged.pop("group_users").fillna(merged.group)
        corpus = replace(corpus, **{name: merged})
    return corpus

"""Delimited tables on disk."""

from pathlib import Path

import pandas as pd

NAME_COLUMNS = ("stimulus", "viewer", "group", "split", "file")


def read_table(path: str | Path, required: tuple[str, ...] = ()) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=dict.fromkeys(NAME_COLUMNS, str))
    if missing := [column for column in required if column not in table]:
        raise ValueError(f"{path} lacks the column {', '.join(missing)}")
    return table


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    table.to_csv(path, index=False)

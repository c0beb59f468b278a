"""The user's labels for trials."""

from pathlib import Path

import pandas as pd

from observer.evaluation.delimited import column_key
from observer.evaluation.tables import read_table

KEYS = ("stimulus", "viewer", "trial")
MOST_CLASSES = 20


def read_labels(labels: str | Path | pd.DataFrame, column: str | None) -> pd.DataFrame:
    """The key columns that the table has, and `label`: `column`, or the one called label, or the first other."""
    table, name = (labels, "labels") if isinstance(labels, pd.DataFrame) else (read_table(labels), labels)
    keys, others = [key for key in KEYS if key in table], [other for other in table if other not in KEYS]
    if not keys or not others:
        raise ValueError(f"{name} needs a stimulus or viewer column, or both, and a column of labels")
    column = ("label" if "label" in others else others[0]) if column is None else str(column)
    if (column := column if column in others else column_key(column)) not in others:
        raise ValueError(f"{name} has no column {column!r} of labels; it has {', '.join(others)}")
    return table[keys].assign(label=table[column]).dropna().drop_duplicates()


def attach(rows: pd.DataFrame, labels: pd.DataFrame) -> pd.Series:
    """Each row's label, or NaN."""
    if not (keys := [key for key in KEYS if key in labels and key in rows]):
        raise ValueError("the labels name neither stimuli nor viewers")
    labels = labels[[*keys, "label"]].astype(dict.fromkeys(keys, str)).drop_duplicates()
    if (twice := labels.duplicated(keys)).any():
        raise ValueError(f"the labels give {', '.join(labels[twice].iloc[0][keys])} two different labels")
    found = rows[keys].astype(str).merge(labels, on=keys, how="left").label
    if found.isna().all():
        raise ValueError(f"no label matches a trial of the corpus by {' and '.join(keys)}")
    if not 2 <= (classes := found.nunique()) <= MOST_CLASSES:
        raise ValueError(
            f"the trials must fall in 2 to {MOST_CLASSES} classes, not {classes}; choose a column with label="
        )
    return found

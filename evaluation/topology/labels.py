"""The user's labels for trials."""

from pathlib import Path

import pandas as pd

from observer.evaluation.delimited import column_key
from observer.evaluation.tables import read_table

KEYS = ("stimulus", "viewer", "trial")
MOST_CLASSES = 20


def read_labels(labels: str | Path | pd.DataFrame, column: str | None) -> pd.DataFrame:
    """The key columns that the table has, and `label`: `column`, or the one called label, or the only one of text."""
    table, name = (labels, "labels") if isinstance(labels, pd.DataFrame) else (read_table(labels), labels)
    keys, others = [key for key in KEYS if key in table], [other for other in table if other not in KEYS]
    if not keys or not others:
        raise ValueError(f"{name} needs a stimulus or viewer column, or both, and a column of labels")
    if column is None:
        texts = [other for other in others if table[other].dtype.kind not in "iuf"]
        if len(likely := ["label"] if "label" in others else texts or others) > 1:
            raise ValueError(f"{name} could be classified by {' or '.join(likely)}; choose with label=")
        column = likely[0]
    column = str(column)
    if (column := column if column in others else column_key(column)) not in others:
        raise ValueError(f"{name} has no column {column!r} of labels; it has {', '.join(others)}")
    spellings = pd.Series(table[column].dropna().unique()).astype(str)
    for _, alike in spellings.groupby(spellings.str.normalize("NFKC").str.casefold().str.strip(". ")):
        if len(alike) > 1:
            raise ValueError(f"{name} has the labels {' and '.join(map(repr, alike))}; spell one class one way")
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

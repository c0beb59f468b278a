"""The page of the phenomena study."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from observer.reports.page import Page


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The card with its figures in words and units."""
    rows = []
    for row in table.itertuples():
        unit = {"%": "%", "deg": "°", "": ""}.get(row.unit, f" {row.unit}")
        sign = "+" if min(abs(row.low), abs(row.high)) == 5 and row.unit == "%" else ""
        digits = {"": 2, "deg": 1, "letters": 1}.get(row.unit, 0)
        if row.high == math.inf or row.low == -100:
            wanted = f"{row.low:+g}{unit} or more" if row.low > 0 else f"{row.high:+g}{unit} or less"
        else:
            wanted = f"{row.low:g} to {row.high:g}{unit}"
        found = f"{row.value:{sign}z.{digits}f}{unit}" if pd.notna(row.value) else "never seen"
        verdict = "passes" if row.passed else "FAILS"
        rows.append([row.phenomenon, row.measure, found, verdict, wanted, row.people, row.source])
    return pd.DataFrame(rows, columns=["phenomenon", "measure", "viewer", "verdict", "range", "people", "source"])


def write_card(folder: Path, table: pd.DataFrame, notes: Sequence[str]) -> None:
    page = Page(folder, "Report card", f"The viewer passes {table.passed.sum()} of {len(table)} checks against people.")
    for note in notes:
        page.text(note, note=True)
    for phenomenon, rows in readable(table).groupby("phenomenon", sort=False):
        page.heading(phenomenon.capitalize())
        page.table(rows.drop(columns="phenomenon"))
    page.text(
        "The films are in stimuli/. They are drawn, 32° by 18°, and are not those of the studies cited. "
        "The viewer has no task, whereas people in studies of pursuit are told to follow the spot."
    )
    page.write()

"""What a corpus's tables must hold. Tables are indexed by row number here, so that an error can point at a cell."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

MOST_SIDE_PX = 100_000
MOST_MS = 7 * 24 * 3_600_000
STIMULUS_LIMITS = {
    "width_px": MOST_SIDE_PX,
    "height_px": MOST_SIDE_PX,
    "fps": 10_000,
    "duration_ms": MOST_MS,
    "px_per_deg": 10_000,
    "px_per_deg_x": 10_000,
    "px_per_deg_y": 10_000,
}


def refuse(path: Path, table: pd.DataFrame, wrong: pd.Series, column: str, problem: str) -> None:
    if wrong.any():
        row = wrong.idxmax()
        value = table[column][row]
        shown = "is empty" if pd.isna(value) else f"{value:g} {problem}" if isinstance(value, float) else None
        raise ValueError(f"{path}, row {row}: {column} {shown or f'{str(value)!r} {problem}'}")


def refuse_empty(path: Path, table: pd.DataFrame, columns: list[str]) -> None:
    for column in columns:
        refuse(path, table, table[column].isna(), column, "is empty")


def identity(name: str) -> str:
    """What the ways of typing one name share: `Ann`, `ann ` and `ANN.` are one person."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")


def refuse_two_spellings(path: Path, table: pd.DataFrame, column: str) -> None:
    spellings: dict[str, str] = {}
    for name in table[column].unique():
        if (other := spellings.setdefault(identity(str(name)), name)) != name:
            refuse(path, table, table[column] == name, column, f"is also spelt {other!r}; use one spelling")


def checked_stimuli(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    """The checked table of stimuli. Sizes and scale may be empty, until a command needs them."""
    if table.empty:
        raise ValueError(f"{path} lists no stimuli")
    refuse_empty(path, table, ["stimulus", "duration_ms"])
    refuse(path, table, table.stimulus.duplicated(), "stimulus", "is listed twice")
    for column, most in STIMULUS_LIMITS.items():
        if column in table:
            wrong = (table[column] <= 0) | (table[column] > most)
            refuse(path, table, wrong, column, f"must be above 0 and at most {most:,}")
    for column in ("width_px", "height_px"):
        refuse(path, table, table[column] % 1 > 0, column, "must be a whole number")
        if table[column].notna().all():
            table[column] = table[column].astype(int)
    table["group"] = table.group.fillna(table.stimulus) if "group" in table else table.stimulus
    if "split" in table:
        table["split"] = table.split.map(identity, na_action="ignore")
    return table


def checked_gaze(
    path: Path, table: pd.DataFrame, keys: list[str], stimuli: pd.Series | None, columns: tuple[str, ...]
) -> pd.DataFrame:
    """Fixations, samples or trials, with each trial's rows together and in order of time."""
    refuse_empty(path, table, keys)
    if stimuli is not None:
        refuse(path, table, ~table.stimulus.isin(stimuli), "stimulus", "is not in stimuli.csv")
    for column in ["viewer"] if stimuli is not None else ["viewer", "stimulus"]:
        refuse_two_spellings(path, table, column)
    if "x_px" not in columns:
        refuse(path, table, table.duplicated(keys), "viewer", "is listed twice for this stimulus; add a trial column")
        return table
    clock = "onset_ms" if "onset_ms" in columns else "time_ms"
    refuse_empty(path, table, [clock])
    refuse(path, table, table[clock].abs() > MOST_MS, clock, "is more than a week from the stimulus's onset")
    for column in ("x_px", "y_px"):
        refuse(path, table, np.isinf(table[column]), column, "is not finite")
    if clock == "onset_ms":
        refuse_empty(path, table, ["duration_ms"])
        refuse(path, table, ~table.duration_ms.between(0, MOST_MS), "duration_ms", "must be from 0 to a week")
        problem = "is the onset of an earlier row of this viewing; if the stimulus was seen twice, add a trial column"
        lasting = table[table.duration_ms > 0]
        refuse(path, table, lasting.duplicated([*keys, clock]), clock, problem)
    trial = table.groupby(keys, sort=False).ngroup().to_numpy()
    time_ms = table[clock].to_numpy()
    if ((np.diff(trial) < 0) | ((np.diff(trial) == 0) & (np.diff(time_ms) < 0))).any():
        return table.iloc[np.lexsort((time_ms, trial))]
    return table

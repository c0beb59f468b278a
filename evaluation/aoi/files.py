"""Files of areas of interest: keyframed boxes, or the detections that `watch` writes."""

from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.alignment import scales, shifts_ms, starts_ms, stimuli_behind
from observer.evaluation.aoi.areas import BOX, Areas, track_keyframes
from observer.evaluation.corpus import Corpus
from observer.evaluation.tables import read_table
from observer.evaluation.validation import MOST_MS, MOST_SIDE_PX, refuse, refuse_empty, refuse_two_spellings

THINGS_FILE = "things.csv.gz"


def read_areas(source: str | Path | pd.DataFrame, corpus: Corpus, adopt: str = "label") -> dict[str, Areas]:
    """The areas on each of the corpus's stimuli that has any. Rows with no `stimulus` apply to all of them.

    Keyframes are timed from the start of the clip's file. Detections are in the time and pixels of their own run, and
    become one area for each `label`, or for each `track`.
    """
    if isinstance(source, pd.DataFrame):
        path, table = Path("aois"), source.set_axis(range(1, len(source) + 1))
        if missing := [column for column in BOX if column not in table]:
            raise ValueError(f"aois lacks the column {', '.join(missing)}")
    else:
        path = Path(source) / THINGS_FILE if Path(source).is_dir() else Path(source)
        table = read_table(path, BOX, [*BOX, "time_ms"], row_numbers=True)
    detected = "area" not in table and {"track", "label"} <= set(table)
    table, stimuli = _checked(path, table, ["track", "label"] if detected else ["area"]), corpus.stimuli
    rows, everywhere = table.groupby("stimulus").indices, table[table.stimulus.isna()]
    if detected:
        run = stimuli_behind(source if isinstance(source, pd.DataFrame) else path)
        run = stimuli if run is None else run
        shift_ms, scale = shifts_ms(run, stimuli), scales(run, stimuli)
    else:  # a misspelt name would silently lose its areas
        unknown = table.stimulus.notna() & ~table.stimulus.isin(stimuli.stimulus)
        refuse(path, table, unknown, "stimulus", "is not in stimuli.csv")
        shift_ms = -starts_ms(stimuli)
    found = {}
    for name, fps, *size_px in stimuli.reindex(columns=["stimulus", "fps", "width_px", "height_px"]).to_numpy():
        keys = table.iloc[rows.get(name, [])]
        keys = pd.concat([everywhere[~everywhere.area.isin(keys.area)], keys]) if len(everywhere) else keys
        if keys.empty:
            continue
        if detected:
            keys = track_keyframes(keys, still=not fps > 0 and not keys.time_ms.any())
            keys[BOX] = keys[BOX].to_numpy(float) * (np.tile(scale.loc[name], 2) if name in scale.index else 1)
            label = keys.label.astype(str)
            keys = keys.assign(area=label if adopt == "label" else label + " #" + keys.part.astype(str))
        else:
            _check_on_picture(path, keys, name, *size_px)
        found[name] = Areas.from_keyframes(keys.assign(time_ms=keys.time_ms + shift_ms.get(name, 0)))
    if not found:
        raise ValueError(f"{path} has no area on any stimulus of the corpus: it names {table.stimulus.iloc[0]!r}")
    return found


def _check_on_picture(path: Path, keys: pd.DataFrame, stimulus: str, width_px: float, height_px: float) -> None:
    boxes = keys.groupby("area")[BOX]
    low, high = boxes.transform("min"), boxes.transform("max")
    off = (low.left_px >= width_px) | (low.top_px >= height_px) | (high.right_px <= 0) | (high.bottom_px <= 0)
    problem = f"lies wholly off the {width_px:g}×{height_px:g} picture of {stimulus}; was it drawn on a larger copy?"
    refuse(path, keys, off, "area", problem)


def _checked(path: Path, table: pd.DataFrame, naming: list[str]) -> pd.DataFrame:
    if naming[0] not in table:
        raise ValueError(f"{path} lacks the column area")
    if table.empty:
        raise ValueError(f"{path} lists no areas")
    if "time_ms" not in table and (clocks := [c for c in table if c.startswith(("time", "frame", "start", "onset"))]):
        raise ValueError(f"{path} has the column {clocks[0]}, but keyframes are timed by a column named time_ms")
    refuse_empty(path, table, naming)
    given = table.reindex(columns=["stimulus", "time_ms"])
    table = table.assign(
        stimulus=given.stimulus.astype(object), time_ms=given.time_ms.fillna(0), area=table[naming[0]].astype(str)
    )
    refuse(path, table, table.time_ms.abs() > MOST_MS, "time_ms", "is more than a week from the stimulus's onset")
    boxed = table[BOX].notna().any(axis=1)
    for column in BOX:
        refuse(path, table, boxed & table[column].isna(), column, "is empty")
        refuse(path, table, table[column].abs() > MOST_SIDE_PX, column, "is far outside any picture")
    for low, high in zip(BOX[:2], BOX[2:], strict=True):
        refuse(path, table, table[high] < table[low], high, f"is less than {low}")
    if naming == ["area"]:
        _check_drawn(path, table)
    return table


def _check_drawn(path: Path, table: pd.DataFrame) -> None:
    """Refuse the slips that people make when they type boxes."""
    if table[BOX].max().max() <= 1:
        raise ValueError(f"{path}: no box reaches past 1; give pixels, not shares of the picture")
    key = table.reindex(columns=["stimulus", "area", "part"])
    moves = table.time_ms > table.time_ms.groupby([key[name] for name in key], dropna=False).transform("min")
    repeats = ~moves & key.assign(time_ms=table.time_ms).duplicated()
    refuse(path, table, repeats, "area", "starts with two boxes at once; tell them apart in a column named part")
    refuse(path, table, table.left_px.isna().groupby(table.area).transform("all"), "area", "has no box in any row")
    refuse_two_spellings(path, table, "area")

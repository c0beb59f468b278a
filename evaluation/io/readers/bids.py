"""BIDS eye tracking: a table with no header, described by the files beside and above it."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from observer.evaluation.delimited import Sheet
from observer.evaluation.io.readers.context import UNIT_WORDS
from observer.evaluation.io.readers.description import squeezed
from observer.evaluation.io.readers.formats import BIDS
from observer.evaluation.io.readers.layout import Layout, Wishes, headerless
from observer.evaluation.io.readers.recording import MS_PER, Message, Recording, UnknownFormatError
from observer.evaluation.io.readers.tabular import read_layout
from observer.evaluation.tables import read_table

NAME = re.compile(r"(.+)_(physio|eyetrack)\.tsv(\.gz)?", re.I)
POSITION_UNITS = {"pix": "px", "px": "px", "deg": "deg", "mm": "mm", "cm": "cm", "arb": "norm", "norm": "norm"}
FOLDERS_UP = 4  # the data's, the session's, the subject's and the dataset's


def _inherited(path: Path, ending: str) -> list[Path]:
    """Files that apply to `path`, the most specific last: those whose name has no part that its name lacks."""
    parts = set(path.name.split("_"))
    found: list[Path] = []
    for folder in path.absolute().parents[:FOLDERS_UP]:
        fitting = [one for one in folder.glob(f"*{ending}") if set(one.name.split("_")[:-1]) <= parts]
        found = sorted(fitting, key=lambda one: len(one.name)) + found
        if (folder / "dataset_description.json").exists():
            break
    return found


def _sidecar(path: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for one in _inherited(path, f"{suffix}.json"):
        try:
            merged |= dict(json.loads(one.read_bytes()))
        except (ValueError, TypeError) as error:
            raise ValueError(f"{one} is not a JSON object: {error}") from None
    return merged


def read_bids(first_row: Sheet, wishes: Wishes) -> Recording:
    try:
        return _read(first_row, wishes)
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError(f"{first_row.path}: a JSON file that describes it is not as BIDS has it ({error})") from None


def _read(first_row: Sheet, wishes: Wishes) -> Recording:
    path = first_row.path
    about = _sidecar(path, NAME.findall(path.name)[0][1])
    has_header = any("coordinate" in name for name in first_row.names)
    if not (has_header or "Columns" in about):
        raise ValueError(f"{path} has no header, and no JSON file beside it lists its Columns")
    sheet = first_row if has_header else headerless(first_row, about["Columns"])
    word = str(about.get("timestamp", {}).get("Units", ""))
    unit = next((unit for unit, words in UNIT_WORDS.items() if re.fullmatch(words, squeezed(word))), None)
    layout = Layout(sheet, replace(BIDS, time_unit=unit), tuple(map(squeezed, sheet.names)))
    if not layout.fits():
        raise UnknownFormatError(f"{path} is not eye tracking: it lacks timestamp, x_coordinate or y_coordinate")
    found = read_layout(layout, wishes)
    found.rows["time_ms"] += _positive(about.get("StartTime"), -np.inf, 0) * MS_PER["s"] - found.rows.time_ms[0]
    word = str(about.get("x_coordinate", {}).get("Units") or about.get("SampleCoordinateUnits", "pixel")).lower()
    found.unit = next((unit for start, unit in POSITION_UNITS.items() if word.startswith(start)), "px")
    if found.unit == "norm" and found.rows.x.abs().median() > 2:
        found.unit = "px"
    found.viewer, found.clock = path.name.split("_")[0], "zero"
    _read_screen(found, about | _sidecar(path, "events").get("StimulusPresentation", {}))
    for events in _inherited(path, "events.tsv")[-1:]:
        if events.name.split("_")[-1] == "events.tsv":
            _read_events(found, events)
    return found


def _positive(value: Any, above: float = 0, otherwise: Any = None) -> Any:
    """BIDS writes `n/a` for a number that is not known."""
    return value if isinstance(value, int | float) and value > above else otherwise


def _read_screen(found: Recording, screen: dict[str, Any]) -> None:
    resolution, size_m = (screen.get(key) or [None] for key in ("ScreenResolution", "ScreenSize"))
    if all(map(_positive, resolution)):
        found.screen_px = resolution[0], resolution[1]
    if all(map(_positive, size_m)) and _positive(screen.get("ScreenDistance")):
        found.screen_cm, found.distance_cm = (100 * size_m[0], 100 * size_m[1]), 100 * screen["ScreenDistance"]
    vertical = screen.get("ScreenOrigin", ["top"])[0]
    found.origin = {"bottom": "bottom-left", "center": "centre-up"}.get(vertical, "top-left")


def _read_events(found: Recording, path: Path) -> None:
    """Events become the messages that an EyeLink script would have sent, and each starts a trial if it shows a file."""
    events = read_table(path, ["onset"], ["onset", "duration"]).dropna(subset="onset").sort_values("onset")
    events = events.reindex(columns=["onset", "duration", "stim_file", "trial_type"]).replace("n/a", np.nan)
    shown_ms = events.onset[events.stim_file.notna()].to_numpy() * MS_PER["s"]
    time_ms = found.rows.time_ms.to_numpy()
    found.rows["trial"] = np.searchsorted(shown_ms, time_ms, "right")
    for onset, duration, file, kind in events.itertuples(index=False):
        start_ms = onset * MS_PER["s"]
        if (row := int(np.searchsorted(time_ms, start_ms))) == len(time_ms):
            break
        if isinstance(file, str):
            found.messages += [Message(row, start_ms, file)]
            found.messages += [Message(row, start_ms, f"!V TRIAL_VAR condition {kind}")] * (kind == kind)
            found.messages += [Message(row, start_ms + duration * MS_PER["s"], f"END {file}")] * (duration > 0)
        elif kind == kind:
            found.messages.append(Message(row, start_ms, str(kind)))

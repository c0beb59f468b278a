"""Eye-tracker exports, recognised by what they hold."""

import re
from itertools import islice
from pathlib import Path

from observer.evaluation.delimited import NUMBER, Sheet, candidate_headers, head_lines
from observer.evaluation.io.readers import bids, eyelink
from observer.evaluation.io.readers.description import squeezed
from observer.evaluation.io.readers.formats import DIEM, DIEM_NAMES, FORMATS, with_columns
from observer.evaluation.io.readers.layout import MEDIA_SUFFIXES, Layout, Wishes, headerless
from observer.evaluation.io.readers.recording import Recording, UnknownFormatError
from observer.evaluation.io.readers.tabular import read_layout

__all__ = ["Recording", "UnknownFormatError", "Wishes", "read_recording"]

BINARY = {
    ".edf": "convert it with SR Research's edf2asc",
    ".idf": "convert it with SMI's IDF Converter",
    ".xlsx": "save it as CSV",
}
DIEM_FRAME_MS = 1000 / 30
ERRORS = "backslashreplace"  # a stray byte in a unit or a message is no reason to refuse a recording


def read_recording(path: Path, wishes: Wishes | None = None) -> Recording:
    wishes = wishes or Wishes()
    if advice := BINARY.get(path.suffix.lower()):
        raise UnknownFormatError(f"{path} is not text: {advice}")
    if path.suffix.lower()[1:] in MEDIA_SUFFIXES:
        raise UnknownFormatError(f"{path} is a video or picture, not an export: give it as stimuli=")
    if not path.stat().st_size:
        raise UnknownFormatError(f"{path} is empty")
    head = head_lines(path, ERRORS)
    if sum(line.count("\0") for line in head) > 8 * len(head):
        raise UnknownFormatError(f"{path} is not text: export the recording as CSV or tab-separated text")
    if eyelink.is_asc(head):
        return eyelink.read_asc(path, wishes.zero_is_lost)
    first = next(candidate_headers(path, head, ERRORS), None)
    if first and bids.NAME.fullmatch(path.name):
        return bids.read_bids(first, wishes)
    if first and not wishes.columns and _is_diem(first):
        return _read_diem(first, wishes)
    return read_layout(_recognised(path, head, wishes), wishes)


def _recognised(path: Path, head: list[str], wishes: Wishes) -> Layout:
    """The first line that is the header of a known format."""
    seen: Sheet | None = None
    for sheet in candidate_headers(path, head, ERRORS):
        if len(sheet.names) < 3:
            continue
        if all(re.fullmatch(NUMBER, name) for name in sheet.names if name):
            if seen or not wishes.columns:
                continue
            sheet = headerless(sheet, [f"column {at + 1}" for at in range(len(sheet.names))])
        if seen is None or sum(map(bool, sheet.names)) > 2 * sum(map(bool, seen.names)):
            seen = sheet
        keys = tuple(map(squeezed, sheet.names))
        named = {
            role: "".join(keys[name - 1 : name]) if isinstance(name, int) else squeezed(name)
            for role, name in wishes.columns.items()
        }
        if all(key and key in keys for key in named.values()):
            for form in FORMATS:
                layout = Layout(sheet, with_columns(form, named) if named else form, keys)
                if layout.fits() and (form.generic or Layout(sheet, form, keys).gaze()):
                    return layout
    names = [name for name in (seen.names if seen else []) if name]
    listed = f"; its columns are {', '.join(name[:30] for name in islice(names, 15))}" * bool(names)
    keys = tuple(map(squeezed, names))
    for role, name in wishes.columns.items():
        if isinstance(name, str) and squeezed(name) not in keys:
            raise UnknownFormatError(f"{path} has no column {name!r} for columns.{role}{listed}")
    raise UnknownFormatError(
        f"{path} is in no known format: name its columns with columns.time= columns.x= columns.y={listed}"
    )


def _is_diem(first: Sheet) -> bool:
    rows = [[cell for cell in row if cell] for row in [first.names, *first.first_rows[:5]]]
    codes = {"-1", "0", "1", "2"}
    return all(len(row) == len(DIEM_NAMES) and row[0].isdecimal() and {row[4], row[8]} <= codes for row in rows)


def _read_diem(first: Sheet, wishes: Wishes) -> Recording:
    """One row a frame, counted from 1. Clips were shown unscaled in the middle of a 1280 x 960 screen."""
    found = read_layout(Layout(headerless(first, DIEM_NAMES), DIEM, tuple(DIEM_NAMES)), wishes)
    found.rows["time_ms"] = (found.rows.time_ms - 1) * DIEM_FRAME_MS
    found.screen_px, found.placement = (1280, 960), "native"
    found.screen_cm, found.distance_cm = (42.7, 32.0), 90.0
    found.notes.append("DIEM's files give no scale: a 21-inch screen at 90 cm is assumed unless px_per_deg= is set")
    if name := re.fullmatch(r"(.+?)\.asc_\d+_(.+)", first.path.stem):
        found.viewer, found.stimulus = name.groups()
    return found

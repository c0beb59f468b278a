"""The one reader behind every format that is a table."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from observer.evaluation.delimited import MISSING, Sheet, column_key
from observer.evaluation.readers.description import Format, Gaze, Rule, locate, squeezed
from observer.evaluation.readers.recording import MS_PER, Message, Recording, mean_of_eyes
from observer.evaluation.tables import as_names

MEDIA_SUFFIXES = "mp4 m4v avi xvd mov mkv webm wmv mpg mpeg m2t mts ogv gif png jpg jpeg bmp tif tiff webp".split()  # noqa: SIM905
MEDIA_SUFFIX = rf"\.(?:{'|'.join(MEDIA_SUFFIXES)})\b"
CONDITION = re.compile(r"(.*condition|cond|group|task|block|item|prompt|list|trialtype)(id|name|\d)?")
BOX = ("left", "top", "width", "height", "picture_width", "picture_height")
UNIT_WORDS = {"ms": "ms|msec|milliseconds?", "us": "us|microseconds?", "ns": "ns", "s": "s|secs?|seconds?"}
SHORTEST_INTERVAL_MS, SHORTEST_FIXATION_MS = 0.3, 15.0


@dataclass(frozen=True)
class Wishes:
    """What the user says of the files."""

    columns: dict[str, str | int] = field(default_factory=dict)
    conditions: Collection[str] = ()
    stimuli: Collection[str] = ()  # squeezed names, for finding the column that holds them
    time_unit: str | None = None
    zero_is_lost: bool = True


class Layout:
    """A format laid over one header."""

    def __init__(self, sheet: Sheet, form: Format, keys: tuple[str, ...]) -> None:
        self.sheet, self.form, self.keys = sheet, form, keys
        self.fixations = bool(form.duration or form.end)

    def at(self, column: str) -> int | None:
        return locate(column, self.keys)

    def has(self, column: str) -> bool:
        return self.at(column) is not None

    def first_cells(self, at: int | None) -> list[str]:
        return [row[at] for row in self.sheet.first_rows if at is not None and at < len(row)]

    def gaze(self) -> Gaze | None:
        for gaze in self.form.gaze:
            if eyes := tuple(eye for eye in gaze.eyes if self.has(eye.x) and self.has(eye.y)):
                return gaze._replace(eyes=eyes)
        return None

    def fits(self) -> bool:
        form = self.form
        timed = self.has(form.time) or (form.onsets_optional and self.has(form.duration))
        if not (timed and all(map(self.has, form.needs)) and self.gaze()) or self.has(form.unless):
            return False
        if form.rising:
            counts = [int(cell) for cell in self.first_cells(self.at(form.rising)) if cell.isdecimal()]
            return bool(counts) and sum(a == b for a, b in pairwise(counts)) <= len(counts) // 4
        lengths = self.first_cells(self.at(form.duration) if self.has(form.duration) else self.at(form.end))
        if form.name == "table_fixations" and len(lengths) > 20 and self.has("time.* t"):
            # Samples may carry the length of their trial or event, which repeats from row to row.
            return sum(a == b for a, b in pairwise(lengths)) < 0.6 * len(lengths)
        return not self.fixations or self.has(form.duration) or self.has(form.end)

    def facts(self, wishes: Wishes) -> dict[str, int]:
        """Columns that describe the trial. Others are left out unless asked for: they may say who the viewer is."""
        taken = {self.at(column) for column in (self.form.viewer, self.form.stimulus, self.form.trial)}
        taken.add(self.at(str(self.form.message)))
        asked = {squeezed(name): name for name in wishes.conditions}
        if unknown := [name for key, name in asked.items() if key not in self.keys]:
            raise ValueError(f"{self.sheet.path} has no column {unknown[0]!r} for conditions")
        found, unnamed = {}, not (self.has(self.form.stimulus) or self.form.message_rows)
        for at, key in enumerate(self.keys):
            cells = set(self.first_cells(at)) if unnamed else ()
            media = any(re.search(MEDIA_SUFFIX, cell, re.I) for cell in cells) or any(
                squeezed(cell) in wishes.stimuli for cell in cells if re.search(r"[^\W\d_]", cell)
            )
            if key in asked or (at not in taken and (media or CONDITION.fullmatch(key))):
                found[f"fact:{column_key(self.sheet.names[at])}"] = at
        return found


def read_layout(layout: Layout, wishes: Wishes) -> Recording:
    sheet, form, gaze = layout.sheet, layout.form, layout.gaze()
    assert gaze is not None
    parts, said, count = [], [], 0
    for part, messages in _blocks(layout, gaze, wishes):
        said += [message._replace(row=message.row + count) for message in messages]
        parts.append(part)
        count += len(part)
    if not count:
        raise ValueError(f"{sheet.path} has a header but no rows of gaze")
    rows = pd.concat(parts, ignore_index=True)
    del parts
    found = Recording(sheet.path, form.name, rows, [], gaze.unit or "", gaze.origin, gaze.on_picture, form.clock)
    found.onset, found.offset, found.has_onsets = form.onset, form.offset, "time_ms" in rows
    kept = _one_row_an_event(rows)
    if kept is not None:
        said = [message._replace(row=int(np.searchsorted(kept, message.row))) for message in said]
        found.rows = rows = rows.iloc[kept].reset_index(drop=True)
    ms_per_tick = _to_milliseconds(found, layout, wishes.time_unit)
    time_ms = rows.time_ms.to_numpy()
    one_clock = bool(said) and rows.time_ms.is_monotonic_increasing
    for row, ticks, text in said:
        place = int(np.searchsorted(time_ms, ticks * ms_per_tick)) if one_clock else row
        found.messages.append(Message(min(place, len(rows) - 1), ticks * ms_per_tick, text))
    found.unit = found.unit or _position_unit(found, layout.keys[layout.at(gaze.eyes[0].x) or 0])
    _read_preamble(found, layout)
    return found


def _blocks(layout: Layout, gaze: Gaze, wishes: Wishes) -> Iterator[tuple[pd.DataFrame, list[Message]]]:
    sheet, form, at = layout.sheet, layout.form, layout.at
    is_gaze = next((rule for rule in form.rows if layout.has(rule.column)), None)
    numeric = {"time_ms": form.time, "duration_ms": form.duration, "end_ms": form.end}
    numeric |= dict(zip(BOX, form.box, strict=False))
    named = {role: at(getattr(form, role)) for role in ("viewer", "stimulus", "trial", "once", "eye")}
    named |= layout.facts(wishes)
    message_at = form.message if isinstance(form.message, int) else at(form.message)
    rules = [*form.rows, *form.valid, *(rule for eye in gaze.eyes for rule in eye.valid)]
    wanted = [*numeric.values(), form.flag, *(rule.column for rule in rules), *(c for e in gaze.eyes for c in e[:2])]
    positions = sorted({place for place in (*map(at, wanted), *named.values(), message_at) if place is not None})

    def numbers(cells: pd.DataFrame, column: str) -> np.ndarray:
        return sheet.numbers(cells[at(column)], sheet.names[at(column) or 0])

    def holds(cells: pd.DataFrame, *rules: Rule) -> np.ndarray:
        result = np.ones(len(cells), bool)
        for rule in (rule for rule in rules if layout.has(rule.column)):
            if rule.pattern is None:
                values = numbers(cells, rule.column)
                result &= (values >= rule.low) & (values <= rule.high)
            else:
                result &= (
                    cells[at(rule.column)].str.fullmatch(f"(?:{rule.pattern})", False).to_numpy(bool) != rule.negated
                )
        return result

    clock = next(column for column in numeric.values() if layout.has(column))
    for cells in sheet.blocks(positions, long_rows=not form.name.startswith("table")):
        cells = cells[(cells[at(clock)] != sheet.names[at(clock) or 0]).to_numpy(bool)]  # files joined end to end
        keep = holds(cells, *[is_gaze] if is_gaze else [])
        if form.name.startswith("table"):
            sheet.refuse_totals(cells)
        rows = cells if keep.all() else cells[keep]
        eyes = [np.column_stack([numbers(rows, eye.x), numbers(rows, eye.y)]) for eye in gaze.eyes]
        valid = holds(rows, *form.valid) & (_flagged(rows[at(form.flag)]) if layout.has(form.flag) else True)
        for eye, xy in zip(gaze.eyes, eyes, strict=True):
            xy[~(valid & holds(rows, *eye.valid)) | (xy == form.lost_value).all(axis=1)] = np.nan
        x, y = mean_of_eyes(eyes, wishes.zero_is_lost and not layout.fixations).T
        columns = {name: numbers(rows, column) for name, column in numeric.items() if layout.has(column)}
        timed = np.isfinite(next(iter(columns.values())))
        if form.name.startswith("table") and (untimed := ~timed & np.isfinite(x)).any():
            raise ValueError(f"{sheet.path}, row {rows.index[untimed][0]}: {sheet.names[at(clock) or 0]} is missing")
        texts = {name: as_names(rows[place]) for name, place in named.items() if place is not None}
        part = pd.DataFrame({"x": x, "y": y} | columns | texts)
        messages = []
        if message_at is not None:
            spoken = ~cells[message_at].isin(MISSING).to_numpy(bool)
            lines = cells[spoken & holds(cells, *[form.message_rows] if form.message_rows else [])]
            places = np.searchsorted(rows.index[timed], lines.index).tolist()
            messages = list(map(Message, places, numbers(lines, clock), lines[message_at]))
        yield (part if timed.all() else part[timed]), [one for one in messages if np.isfinite(one.time_ms)]


def _flagged(cells: pd.Series) -> np.ndarray:
    """Valid by a column of true and false, of 1 and 0, or of Tobii's codes, where 0 is best and 4 is lost."""
    words = cells.str.lower().str.replace(r"[.,]0*$", "", regex=True)
    codes = set(words.unique()) - {""}
    tobii = bool(codes & {"2", "3", "4"}) or codes == {"0"}
    return words.isin(["0", "1"] if tobii else ["1", "true", "yes", "y", "valid", "ok"]).to_numpy(bool)


def _one_row_an_event(rows: pd.DataFrame) -> np.ndarray | None:
    """Positions of the rows to keep: one eye's events for each viewer, the left if there is one, each once."""
    keep = np.ones(len(rows), bool)
    if "eye" in rows:
        eye = rows.pop("eye").fillna("")
        keep &= (eye == eye.groupby(rows.get("viewer", np.zeros(len(rows))), dropna=False).transform("min")).to_numpy()
    if "once" in rows:
        event = rows[[name for name in ("viewer", "trial", "once") if name in rows]].fillna("")
        keep &= (event != event.shift()).any(axis=1).to_numpy()
        del rows["once"]
    return None if keep.all() else np.flatnonzero(keep)


def _to_milliseconds(found: Recording, layout: Layout, given: str | None) -> float:
    """Convert the clock and durations in place, and return the clock's milliseconds per tick."""
    rows, form = found.rows, layout.form

    def scale(column: str, usual: str | None, steps: np.ndarray) -> float:
        name = layout.sheet.names[layout.at(column) or 0]
        words = column_key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).split("_")
        stated = next((unit for unit, word in UNIT_WORDS.items() if re.fullmatch(word, squeezed(words[-1]))), None)
        if unit := given or stated or usual:
            return MS_PER[unit]
        # The units are a thousand times apart, and trackers' rates and fixations' lengths span less than that.
        step = np.median(steps[steps > 0]) if (steps > 0).any() else np.inf
        shortest = SHORTEST_FIXATION_MS if layout.fixations else SHORTEST_INTERVAL_MS
        unit = next((unit for unit in ("ns", "us", "ms") if step * MS_PER[unit] >= shortest), "s")
        unit = unit if np.isfinite(step) else "ms"
        found.notes.append(f"{name} is read as {unit}, judging by its values; if that is wrong, set time_unit=")
        return MS_PER[unit]

    ms_per_tick = 1.0
    if found.has_onsets:
        clocks = rows.groupby("viewer", dropna=False).time_ms if "viewer" in rows else rows.time_ms
        ms_per_tick = scale(form.time, form.time_unit, np.abs(clocks.diff().to_numpy()))
        rows["time_ms"] *= ms_per_tick
    end = rows.pop("end_ms") if "end_ms" in rows else None
    if "duration_ms" in rows:
        rows["duration_ms"] *= scale(form.duration, form.duration_unit, rows.duration_ms.to_numpy())
    elif end is not None:
        rows["duration_ms"] = end * ms_per_tick - rows.time_ms
    if layout.fixations and not (lasting := rows.duration_ms.between(0, 1e9)).all():
        raise ValueError(f"{found.path}: fixation {lasting.argmin() + 1} has a missing or negative duration")
    if not found.has_onsets:
        rows["time_ms"] = 0.0
    return ms_per_tick


def _position_unit(found: Recording, key: str) -> str:
    if stated := re.search(r"(px|pix|pixels?)$|(norm)|(deg)$", key):
        return stated[2] or stated[3] or "px"
    if not found.rows[["x", "y"]].abs().quantile(0.8).max() <= 1.5:
        return "px"
    found.notes.append("positions are read as shares of the screen from its top left; if not, set unit= and origin=")
    return "norm"


def _read_preamble(found: Recording, layout: Layout) -> None:
    """The viewer and the screen, from lines above the header or columns that repeat them."""
    preamble = "\n".join(layout.sheet.head[: layout.sheet.first_line - 1])

    def stated(label: str) -> str:
        line = re.search(rf"^[#\s\"]*(?:{label})[:,;\t\"][ \t,;\"]*(.*?)[\s,;\"]*$", preamble, re.I | re.M)
        return line[1] if line else ""

    def sizes(text: str, count: int) -> tuple[float, ...] | None:
        values = tuple(float(value) for value in re.findall(r"\d+(?:\.\d+)?", text))
        return values if len(values) == count and min(values) > 0 else None

    found.viewer = stated("subject|participant|respondent name") or None
    found.aliases = (re.split(r"[\\/]", stated("converted from"))[-1].rpartition(".")[0],)
    repeated = " ".join(next(filter(None, layout.first_cells(layout.at(column))), "") for column in layout.form.screen)
    if screen := sizes(repeated or stated("(?:recording|screen) resolution|calibration area"), 2):
        found.screen_px = screen[0], screen[1]
    screen_mm, distance_mm = sizes(stated(r"stimulus dimension \[mm\]"), 2), sizes(stated(r"head distance \[mm\]"), 1)
    if screen_mm and distance_mm:
        found.screen_cm, found.distance_cm = tuple(side / 10 for side in screen_mm), distance_mm[0] / 10


def headerless(sheet: Sheet, names: list[str]) -> Sheet:
    """The table whose first row `sheet` took for a header."""
    return replace(sheet, names=names, first_line=sheet.first_line - 1)

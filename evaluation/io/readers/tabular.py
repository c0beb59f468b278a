"""The one reader behind every format that is a table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from observer.evaluation.delimited import MISSING
from observer.evaluation.io.readers.context import position_unit, read_preamble, to_milliseconds
from observer.evaluation.io.readers.description import Gaze, Rule
from observer.evaluation.io.readers.layout import Layout, Wishes
from observer.evaluation.io.readers.recording import Message, Recording, mean_of_eyes
from observer.evaluation.tables import as_names
from observer.evaluation.validation import identity

BOX = ("left", "top", "width", "height", "picture_width", "picture_height")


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
    rows = pd.DataFrame({name: _joined([part.pop(name) for part in parts]) for name in list(parts[0])}, copy=False)
    del parts
    found = Recording(sheet.path, form.name, rows, [], gaze.unit or "", gaze.origin, gaze.on_picture, form.clock)
    found.onset, found.offset, found.has_onsets = form.onset, form.offset, "time_ms" in rows
    kept = _one_row_an_event(rows)
    if kept is not None:
        said = [message._replace(row=int(np.searchsorted(kept, message.row))) for message in said]
        found.rows = rows = rows.iloc[kept].reset_index(drop=True)
    ms_per_tick = to_milliseconds(found, layout, wishes.time_unit)
    time_ms = rows.time_ms.to_numpy()
    one_clock = bool(said) and rows.time_ms.is_monotonic_increasing
    for row, ticks, text in said:
        place = int(np.searchsorted(time_ms, ticks * ms_per_tick)) if one_clock else row
        found.messages.append(Message(min(place, len(rows) - 1), ticks * ms_per_tick, text))
    found.unit = found.unit or position_unit(found, layout.keys[layout.at(gaze.eyes[0].x) or 0])
    read_preamble(found, layout)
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
    for cells in sheet.blocks(positions, long_rows=not form.generic):
        cells = cells[(cells[at(clock)] != sheet.names[at(clock) or 0]).to_numpy(bool)]  # files joined end to end
        keep = holds(cells, *[is_gaze] if is_gaze else [])
        if form.generic:
            sheet.refuse_totals(cells)
            if message_at is not None:  # a message may have a row to itself
                keep &= holds(cells, Rule(str(form.message), "")) | ~holds(cells, Rule(gaze.eyes[0].x, ""))
        rows = cells if keep.all() else cells[keep]
        eyes = [np.column_stack([numbers(rows, eye.x), numbers(rows, eye.y)]) for eye in gaze.eyes]
        valid = holds(rows, *form.valid) & (_flagged(rows[at(form.flag)]) if layout.has(form.flag) else True)
        for eye, xy in zip(gaze.eyes, eyes, strict=True):
            xy[~(valid & holds(rows, *eye.valid)) | (xy == form.lost_value).all(axis=1)] = np.nan
        x, y = mean_of_eyes(eyes, wishes.zero_is_lost and not layout.fixations).T
        columns = {name: numbers(rows, column) for name, column in numeric.items() if layout.has(column)}
        timed = np.isfinite(next(iter(columns.values())))
        if form.generic and (untimed := ~timed & np.isfinite(x)).any():
            raise ValueError(f"{sheet.path}, row {rows.index[untimed][0]}: {sheet.names[at(clock) or 0]} is missing")
        texts = {name: as_names(rows[place]).astype("category") for name, place in named.items() if place is not None}
        if form.generic and "viewer" in texts and 0 < (unsigned := texts["viewer"].isna()[timed]).sum() < timed.sum():
            raise ValueError(f"{sheet.path}, row {rows.index[timed][unsigned][0]}: the viewer is missing")
        part = pd.DataFrame({"x": x, "y": y} | columns | texts)
        messages = []
        if message_at is not None:
            spoken = ~cells[message_at].isin(MISSING).to_numpy(bool)
            lines = cells[spoken & holds(cells, *[form.message_rows] if form.message_rows else [])]
            places = np.searchsorted(rows.index[timed], lines.index).tolist()
            messages = list(map(Message, places, numbers(lines, clock), lines[message_at], strict=True))
        yield (part if timed.all() else part[timed]), [one for one in messages if np.isfinite(one.time_ms)]


def _joined(pieces: list[pd.Series]) -> np.ndarray | pd.Categorical:
    """One column from its blocks. Names that differ only in how they were typed take the commonest spelling."""
    if pieces[0].dtype != "category":
        return np.concatenate(pieces)
    names = pd.api.types.union_categoricals(pieces)
    usual: dict[str, str] = {}
    for name in names.value_counts().sort_values(ascending=False, kind="stable").index:
        if len(name) > 2 and usual.setdefault(identity(name), name) != name:
            names[names == name] = usual[identity(name)]
    return names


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
        eye = rows.pop("eye").astype(str).fillna("")
        keep &= (
            eye == eye.groupby(rows.get("viewer", np.zeros(len(rows))), dropna=False, observed=True).transform("min")
        ).to_numpy()
    if "once" in rows:
        event = rows[[name for name in ("viewer", "trial", "once") if name in rows]].astype(str).fillna("")
        keep &= (event != event.shift()).any(axis=1).to_numpy()
        del rows["once"]
    return None if keep.all() else np.flatnonzero(keep)

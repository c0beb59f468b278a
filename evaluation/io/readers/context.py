"""What a table's numbers mean: their units, and the screen and viewer that its preamble names."""

import re

import numpy as np

from observer.evaluation.delimited import column_key
from observer.evaluation.io.readers.description import squeezed
from observer.evaluation.io.readers.layout import Layout
from observer.evaluation.io.readers.recording import MS_PER, Recording

UNIT_WORDS = {"ms": "ms|msec|milliseconds?", "us": "us|microseconds?", "ns": "ns", "s": "s|secs?|seconds?"}
SHORTEST_INTERVAL_MS, SHORTEST_FIXATION_MS = 0.3, 15.0


def to_milliseconds(found: Recording, layout: Layout, given: str | None) -> float:
    """Convert the clock and durations in place, and return the clock's milliseconds per tick."""
    rows, form = found.rows, layout.form

    def scale(column: str, usual: str | None, steps: np.ndarray, forced: str | None = None) -> float:
        name = layout.sheet.names[layout.at(column) or 0]
        words = column_key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).split("_")
        stated = next((unit for unit, word in UNIT_WORDS.items() if re.fullmatch(word, squeezed(words[-1]))), None)
        if unit := forced or stated or usual or given:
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
        clocks = rows.groupby("viewer", dropna=False, observed=True).time_ms if "viewer" in rows else rows.time_ms
        ms_per_tick = scale(form.time, form.time_unit, np.abs(clocks.diff().to_numpy()), given)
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


def position_unit(found: Recording, key: str) -> str:
    if stated := re.search(r"(px|pix|pixels?)$|(norm)|(deg)$", key):
        return stated[2] or stated[3] or "px"
    if not found.rows[["x", "y"]].abs().quantile(0.8).max() <= 1.5:
        return "px"
    found.notes.append("positions are read as shares of the screen from its top left; if not, set unit= and origin=")
    return "norm"


def read_preamble(found: Recording, layout: Layout) -> None:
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

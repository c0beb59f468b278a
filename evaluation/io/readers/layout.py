"""A format laid over a file's header: which of its columns are there, and whether they are enough."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise

from observer.evaluation.delimited import Sheet, column_key
from observer.evaluation.io.readers.description import Format, Gaze, locate, squeezed

MEDIA_SUFFIXES = (
    *("mp4", "m4v", "avi", "xvd", "mov", "mkv", "webm", "wmv", "mpg", "mpeg", "m2t", "mts", "m2ts", "ts", "m2v", "vob"),
    *("ogv", "flv", "3gp", "mxf", "dv", "asf", "y4m", "h264", "h265", "hevc", "mjpeg", "gif", "png", "apng", "jpg"),
    *("jpeg", "jfif", "jp2", "bmp", "tif", "tiff", "webp", "avif", "heic", "ppm", "pgm"),
)
MEDIA_SUFFIX = rf"\.(?:{'|'.join(MEDIA_SUFFIXES)})\b"
WORDY = re.compile(r"^.*[^\W\d_].*$", re.M)
CONDITION = re.compile(r"(.*condition|cond|group|task|block|item|prompt|list|trialtype)(id|name|\d)?")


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
        if form.generic and len(lengths) > 20 and self.has("time.* t"):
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
            words = set(WORDY.findall("\n".join(self.first_cells(at)))) if unnamed else ()
            media = any(re.search(MEDIA_SUFFIX, word, re.I) or squeezed(word) in wishes.stimuli for word in words)
            if key in asked or (at not in taken and (media or CONDITION.fullmatch(key))):
                found[f"fact:{column_key(self.sheet.names[at])}"] = at
        return found


def headerless(sheet: Sheet, names: list[str]) -> Sheet:
    """The table whose first row `sheet` took for a header."""
    return replace(sheet, names=names, first_line=sheet.first_line - 1)

"""The terms in which a tracker's table is described.

A column is a regular expression for its whole name, lower-cased and stripped to letters and digits, so
`Gaze point X [DACS px]` is `gazepointxdacspx`. Of alternatives joined by a space, the first that is present wins.
"""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple


class Rule(NamedTuple):
    """A test of a column: its text matches `pattern`, or else its number is from `low` to `high`."""

    column: str
    pattern: str | None = None
    low: float = -math.inf
    high: float = math.inf
    negated: bool = False


class Eye(NamedTuple):
    x: str
    y: str
    valid: tuple[Rule, ...] = ()


class Gaze(NamedTuple):
    """One way in which a format gives positions. The eyes that are present are averaged."""

    eyes: tuple[Eye, ...]
    unit: str | None = "px"  # None: judged from the values
    origin: str = "top-left"
    on_picture: bool = False


@dataclass(frozen=True)
class Format:
    name: str
    gaze: tuple[Gaze, ...]  # the first that is present is read
    time: str
    time_unit: str | None = None  # where the column's name gives none. None: judged from the intervals
    needs: tuple[str, ...] = ()
    unless: str = ""
    duration: str = ""  # with `duration` or `end`, each row is a fixation
    duration_unit: str | None = None
    end: str = ""
    onsets_optional: bool = False
    rows: tuple[Rule, ...] = ()  # the first rule whose column is present tells gaze rows from others
    valid: tuple[Rule, ...] = ()  # every rule whose column is present must hold
    flag: str = ""  # a validity column with no fixed meaning
    once: str = ""  # rows that repeat this column's value repeat one fixation
    rising: str = ""  # the format applies only if this column grows with every row
    eye: str = ""  # each event is listed once for each value of this column
    lost_value: float | None = None
    viewer: str = ""
    stimulus: str = ""
    trial: str = ""
    box: tuple[str, ...] = ()  # left, top, width, height, picture width, picture height
    screen: tuple[str, ...] = ()  # width and height, or one column with both
    message: str | int = ""  # a column, or a position in the rows that `message_rows` picks
    message_rows: Rule | None = None
    clock: str = "first"
    onset: str | None = None
    offset: str | None = None
    generic: bool = False  # made or edited by hand, so oddities are faults and not the vendor's habits


def point(x: str, *valid: Rule) -> tuple[Eye, ...]:
    """One position, from a column pattern with `@` for x and y."""
    return (Eye(x.replace("@", "x"), x.replace("@", "y"), valid),)


def two_eyes(x: str, *valid: Rule, sides: tuple[str, str] = ("left", "right")) -> tuple[Eye, ...]:
    """The same, with `%` for the side."""
    return tuple(
        point(x.replace("%", side), *(rule._replace(column=rule.column.replace("%", side)) for rule in valid))[0]
        for side in sides
    )


def squeezed(name: object) -> str:
    text = unicodedata.normalize("NFKC", str(name)).casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    return re.sub(r"[\W_]+", "", text)


@lru_cache(maxsize=4096)
def locate(column: str, keys: tuple[str, ...]) -> int | None:
    """The position of a column among squeezed names."""
    for pattern in column.split():
        matches = re.compile(pattern).fullmatch
        if (at := next((at for at, key in enumerate(keys) if matches(key)), None)) is not None:
            return at
    return None

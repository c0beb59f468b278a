"""Where a trial's messages say that each stimulus starts and ends."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from observer.evaluation.delimited import column_key
from observer.evaluation.io.importing.setup import Setup, Stimuli, bare_name
from observer.evaluation.io.readers.layout import MEDIA_SUFFIX
from observer.evaluation.io.readers.recording import Message, Recording

FIGURE = r"\s+(-?\d+(?:\.\d+)?)"
FRAME = re.compile(rf"!V VFRAME{FIGURE * 3}\s+(.+?{MEDIA_SUFFIX}|.+)", re.I)
IMAGE = re.compile(rf"!V IMGLOAD (FILL|CENTER|TOP_LEFT)\s+(.+?{MEDIA_SUFFIX})(?:{FIGURE * 2}(?:{FIGURE * 2})?)?", re.I)
VARIABLE = re.compile(r"!V TRIAL_VAR\s+(\S+)\s+(.+)|(TRIALID)\s+(.+)")
STARTS = re.compile(r"(?<![a-z])(start|started|onset|play|playing|begin|show|on)(?![a-z])", re.I)
ENDS = re.compile(r"(?<![a-z])(end|ended|stop|stopped|offset|off|finish|finished|done)(?![a-z])", re.I)
TRACKER_TALK = ("!", "VALIDATE", "DRIFTCORRECT", "RECCFG", "ELCL", "THRESHOLDS", "CAMERA_")
NAMED, STARTED, FRAMED = range(3)  # how surely a message gives the moment of onset


class Place(NamedTuple):
    """Where on the screen a file says that the picture was. NaN is the picture's own size."""

    anchor: str  # `corner`, `centre`, or `inset` for a corner that leaves equal margins if the shape fits
    x: float
    y: float
    width: float = math.nan
    height: float = math.nan


@dataclass
class Mark:
    start_ms: float  # -inf where the messages do not say
    stimulus: str | None = None
    place: Place | str | None = None
    end_ms: float = math.inf
    facts: dict[str, str] = field(default_factory=dict)
    sureness: int = NAMED
    text: str = ""


def variables(messages: list[Message]) -> dict[str, str]:
    matches = (VARIABLE.match(message.text) for message in messages)
    return {column_key(found[1] or "trial id"): (found[2] or found[4]).strip() for found in matches if found}


def find_marks(
    messages: list[Message], span_ms: tuple[float, float], named: bool, found: Recording, setup: Setup, stimuli: Stimuli
) -> list[Mark]:
    """The showings within one stretch of a recording. `named`: a column or the user has named its stimulus."""
    messages = sorted(messages, key=lambda message: message.time_ms)
    shown = _showings(messages, stimuli)
    if setup.onset:
        marks = [_asked(message, match, shown) for message in messages if (match := setup.onset.search(message.text))]
    else:
        # Scripts may load a picture before the recording starts, or name it to Data Viewer afterwards.
        marks = [mark for mark in shown if mark.start_ms <= span_ms[1]] or shown[-1:] or [Mark(-math.inf)]
        marks = [max(marks, key=lambda mark: mark.sureness)] if named else marks
        usual = [time for _, time, text in messages if found.onset and re.match(found.onset, text, re.I)]
        for mark, limit_ms in zip(marks, [*(mark.start_ms for mark in marks[1:]), math.inf], strict=True):
            if mark.sureness == NAMED:
                outside = named or not span_ms[0] <= mark.start_ms <= span_ms[1]
                mark.start_ms = -math.inf if outside and len(marks) == 1 else mark.start_ms
                mark.start_ms = next((time for time in usual if mark.start_ms <= time < limit_ms), mark.start_ms)
    offset = setup.offset or (re.compile(found.offset) if found.offset else None)
    ends = [time for _, time, text in messages if offset and offset.search(text)]
    for mark, following in zip(marks, [*marks[1:], Mark(math.inf)], strict=False):
        mark.end_ms = min(mark.end_ms, following.start_ms, next((end for end in ends if end > mark.start_ms), math.inf))
    return marks


def _asked(message: Message, match: re.Match[str], shown: list[Mark]) -> Mark:
    near = [mark for mark in shown if mark.start_ms <= message.time_ms][-1:] or shown[:1] or [Mark(0)]
    facts = match.groupdict()
    stimulus = facts.pop("stimulus", near[0].stimulus)
    return Mark(message.time_ms, stimulus, near[0].place, facts=facts)


def _showings(messages: list[Message], stimuli: Stimuli) -> list[Mark]:
    """One mark for each run of messages about one stimulus, at the surest of them."""
    marks: list[Mark] = []
    last_frame = -math.inf
    for _, time_ms, text in messages:
        again = False
        if frame := FRAME.match(text):
            mark = Mark(time_ms, frame[4], Place("inset", float(frame[2]), float(frame[3])), sureness=FRAMED)
            again, last_frame = float(frame[1]) < last_frame, float(frame[1])
        elif image := IMAGE.match(text):
            figures = [float(figure) for figure in image.groups()[2:] if figure]
            anchor = "centre" if image[1].upper() == "CENTER" else "corner"
            mark = Mark(time_ms, image[2], Place(anchor, *figures) if figures and image[1] != "FILL" else None)
            mark.place = "stretch" if image[1] == "FILL" else mark.place
        elif not text.startswith((*TRACKER_TALK, "TRIALID")) and (name := stimuli.mentioned(text)):
            rest = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text.replace(name, " "))
            if ENDS.search(rest):
                if marks and _same(marks[-1].stimulus, name):
                    marks[-1].end_ms = min(marks[-1].end_ms, time_ms)
                continue
            mark = Mark(time_ms, name, sureness=STARTED if STARTS.search(rest) else NAMED, text=text)
            again = bool(marks) and marks[-1].text == text and time_ms - marks[-1].start_ms > 1000
        else:
            continue
        if again or not marks or marks[-1].end_ms < math.inf or not _same(marks[-1].stimulus, mark.stimulus):
            marks.append(mark)
        elif mark.sureness > marks[-1].sureness:
            marks[-1] = replace(mark, place=mark.place or marks[-1].place)
        else:
            marks[-1].place = marks[-1].place or mark.place
    return marks


def _same(one: str | None, other: str | None) -> bool:
    return one == other or bare_name(one or "").casefold() == bare_name(other or "").casefold()

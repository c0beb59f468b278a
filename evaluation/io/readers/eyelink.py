"""EyeLink ASC, which is a log of samples, events and messages and not a table."""

import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from observer.evaluation.delimited import NUMBER, text_blocks
from observer.evaluation.io.readers.recording import Message, Recording, mean_of_eyes

SAMPLE = r"^\d+([.,]\d+)?(\s+[-+.,\deE]+){3}"
OPENING = re.compile(r"\*\* (CONVERTED FROM|TYPE: EDF)|(MSG|START)\s+\d+\s|[SE]FIX [LR]\s")
WORDS = ("MSG", "START", "END", "SAMPLES", "EFIX", "**")


def is_asc(head: list[str]) -> bool:
    return any(map(OPENING.match, head))


def read_asc(path: Path, zero_is_lost: bool) -> Recording:
    """Samples, or the tracker's fixations if the file was converted without samples."""
    parts, lines, both_eyes = [], defaultdict(list), False
    for text in text_blocks(path, "backslashreplace"):
        block = pc.split_pattern(pa.array([text]), "\n" if "\n" in text else "\r").flatten()
        is_sample = pc.match_substring_regex(block, SAMPLE).to_numpy(zero_copy_only=False)
        others = np.flatnonzero(~is_sample)
        changes, eyes = [-1], [both_eyes]
        for number, line in zip(others, block.take(others).to_pylist(), strict=True):
            if (fields := line.split(maxsplit=1)) and fields[0] in WORDS and len(fields) > 1:
                lines[fields[0]].append(fields[1].strip())
                if fields[0] in ("START", "SAMPLES"):
                    changes.append(int(number))
                    eyes.append(both_eyes := "LEFT" in line and "RIGHT" in line)
        binocular = np.array(eyes)[np.searchsorted(changes, np.flatnonzero(is_sample)) - 1]
        parts.append(_samples(block.filter(is_sample), binocular, zero_is_lost))
    if any(line.startswith(("HREF", "PUPIL")) for line in lines["SAMPLES"]):
        raise ValueError(f"{path} holds head-referenced or raw samples; convert it again with edf2asc -sg")
    rows = pd.DataFrame(np.concatenate(parts), columns=["time_ms", "x", "y"])
    rows = rows if len(rows) else _fixations(lines["EFIX"])
    if rows.empty:
        raise ValueError(f"{path} has neither samples nor fixations")
    found = Recording(path, "eyelink_asc", rows, clock="first", onset=r"SYNCTIME|DISPLAY[ _]ON\b")
    _mark_trials(found, lines)
    _read_screen(found, lines)
    sources = (re.match(r"CONVERTED FROM (.+?\.edf)", line, re.I) for line in lines["**"])
    found.aliases = tuple(PureWindowsPath(source[1]).stem for source in sources if source)
    return found


def _floats(text: pa.Array) -> np.ndarray:
    text = pc.replace_substring(text, ",", ".")
    text = pc.if_else(pc.equal(text, "."), None, text)
    try:
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:  # a row cut short, whose flags stand where a number should
        return _floats(pc.if_else(pc.match_substring_regex(text, NUMBER), text, None))


def _samples(lines: pa.Array, binocular: np.ndarray, zero_is_lost: bool) -> np.ndarray:
    """(n, 3): time, x, y. What follows the eyes (flags, velocities, the head target) is not read."""
    fields = pc.ascii_split_whitespace(lines, max_splits=6)
    starts, cells = fields.offsets.to_numpy(), fields.values

    def column(at: int, wanted: np.ndarray | bool = True) -> np.ndarray:
        places = starts[:-1] + at
        return _floats(cells.take(pa.array(places, mask=~(wanted & (places < starts[1:])))))

    eyes = [np.column_stack([column(1), column(2)])]
    if binocular.any():
        eyes.append(np.column_stack([column(4, binocular), column(5, binocular)]))
    return np.column_stack([column(0), mean_of_eyes(eyes, zero_is_lost)])


def _fixations(lines: list[str]) -> pd.DataFrame:
    events = [fields for line in lines if len(fields := line.split()) >= 6]
    eye = min((fields[0] for fields in events), default="")
    cells = pa.array([cell for fields in events if fields[0] == eye for cell in fields[1:6]], pa.string())
    table = pd.DataFrame(_floats(cells).reshape(-1, 5), columns=["time_ms", "end_ms", "duration_ms", "x", "y"])
    return table.drop(columns="end_ms").dropna(subset=["time_ms", "duration_ms"]).reset_index(drop=True)


def _timed(lines: list[str]) -> list[tuple[float, str]]:
    matches = (re.match(r"(\d+(?:\.\d+)?)\s*(.*)", line) for line in lines)
    return [(float(match[1]), match[2]) for match in matches if match]


def _mark_trials(found: Recording, lines: dict[str, list[str]]) -> None:
    """A trial starts at TRIALID, which may come before its recording block or inside it, or else with a block."""
    messages, time_ms = _timed(lines["MSG"]), found.rows.time_ms.to_numpy()
    ids = np.sort([time for time, text in messages if re.match(r"(-?\d+ )?TRIALID", text)])
    ends = np.sort([time for time, _ in _timed(lines["END"])])
    starts = set(ids)
    for start, _ in _timed(lines["START"]):
        before = np.searchsorted(ends, start, "right")
        last_end, end = ends[before - 1] if before else -np.inf, ends[before] if before < len(ends) else np.inf
        first, inside, after = np.searchsorted(ids, [last_end, start, end], "right")
        if first == inside:
            starts.add(start if inside < after else (last_end + start) / 2)
            starts -= set(ids[inside:after][:1])
    edges = np.sort([-np.inf, *starts])
    found.rows["trial"] = trial = np.searchsorted(edges, time_ms, "right")
    first_rows = dict(zip(*np.unique(trial, return_index=True), strict=True))
    for time, text in messages:
        if (row := first_rows.get(np.searchsorted(edges, time, "right"))) is not None:
            # A leading number is how long before the message the event took place.
            late = re.match(r"(-?\d+)\s+(\S.*)", text)
            found.messages.append(Message(row, time - int(late[1]), late[2]) if late else Message(row, time, text))


def _read_screen(found: Recording, lines: dict[str, list[str]]) -> None:
    said = "\n".join(line for line in lines["MSG"] if "_COORDS" in line)
    for word in ("GAZE", "DISPLAY"):
        if corners := re.findall(word + r"_COORDS[ =]*" + r"[\s,]+(-?\d+(?:\.\d+)?)" * 4, said):
            left, top, right, bottom = map(float, corners[-1])
            # Some scripts give the last pixel and others the size. Screens are an even number of pixels across.
            width, height = ((abs(span) + 1) // 2 * 2 for span in (right - left, bottom - top))
            if width and height:
                found.screen_px = width, height
                if left < 0 < right:
                    found.origin = "centre" if top < bottom else "centre-up"
                elif bottom < top:
                    found.origin = "bottom-left"
                break
    scales = np.array(re.findall(r"RES\s+(\d+\.\d+)\s+(\d+\.\d+)", "\n".join(lines["END"])), float).reshape(-1, 2)
    if len(scales := scales[((scales > 1) & (scales < 1000)).all(axis=1)]):
        found.px_per_deg = tuple(np.median(scales, axis=0))

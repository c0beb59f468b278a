"""The story file: a clip's entities and their boxes, its events and their witnesses, and its windows."""

import math
import reprlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.aoi.areas import BOX, Areas
from observer.studies.narrative.mind.beliefs import FalseBelief, Placing, Plot
from observer.support.yaml_files import read_yaml

MOST_BYTES, MOST_ENTITIES, MOST_EVENTS, MOST_KEYFRAMES = 20_000_000, 64, 500, 1_000_000
WINDOWS = ("shared", "anticipation")
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Story:
    path: Path
    plot: Plot
    keyframes: pd.DataFrame  # `area` (the entity), `time_ms` and BOX
    windows_ms: dict[str, tuple[float, float]]
    focus: dict[str, str]  # which false belief is studied, if there are several

    def belief_at(self, time_ms: float) -> FalseBelief:
        held = self.plot.false_beliefs(time_ms)
        chosen = [one for one in held if self.focus.items() <= one._asdict().items()]
        if len(chosen) > 1:
            example = f"focus: {{character: {chosen[0].character}, object: {chosen[0].object}}}"
            raise ValueError(f"{self.path} has {len(chosen)} false beliefs at {time_ms:g} ms; pick one with {example}")
        if not chosen:
            raise ValueError(
                f"{self.path}: nobody{' in focus' * bool(held)} holds a false belief when the shared scene starts, at "
                f"{time_ms:g} ms; list an event that the edit leaves out too, with shown: false"
            )
        return chosen[0]

    def boxes_px(self, times_ms: np.ndarray) -> np.ndarray:
        """(times, entities, 4) in the order of BOX, and NaN while out of view. Times rise."""
        areas, boxes = (
            Areas.from_keyframes(self.keyframes),
            np.full((len(times_ms), len(self.plot.entities), 4), np.nan),
        )
        columns = [self.plot.entities.index(name) for name in areas.names]
        firsts, ends = np.searchsorted(times_ms, [areas.start_ms, areas.end_ms])
        for k in np.flatnonzero(ends > firsts):
            span = slice(firsts[k], ends[k])
            moved_px = np.outer(times_ms[span] - areas.start_ms[k], areas.speed_px_ms[k])
            boxes[span, columns[areas.area[k]]] = areas.box_px[k] + moved_px
        return boxes


def read_story(path: str | Path) -> Story:
    path = Path(path)
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is over the limit of {MOST_BYTES // 1_000_000} MB")
    try:
        return _story(path, read_yaml(path, as_text=True))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _story(path: Path, data: Any) -> Story:
    data = _mapping(data, "the story", ("entities", "events"), ("windows", "focus"))
    boxes = _of_kind(data["entities"], dict, "entities", "a mapping from each name to its keyframes", MOST_ENTITIES)
    entities = tuple(boxes)
    rows: list[tuple] = []
    for name, keys in boxes.items():
        keys = _of_kind(keys or [], list, f"the keyframes of {name}", "a list", MOST_KEYFRAMES - len(rows))
        rows += [(name, *_keyframe(key, name)) for key in keys]
    keyframes = pd.DataFrame(rows, columns=["area", "time_ms", *BOX])
    if not keyframes[BOX].max().max() > 1:
        raise ValueError("no box reaches past 1; give pixels, not shares of the picture")
    events = _of_kind(data["events"], list, "events", "a list", MOST_EVENTS)
    placings = [placing for k, event in enumerate(events, 1) if (placing := _placing(event, f"event {k}", entities))]
    windows = _mapping(data.get("windows", {}), "windows", (), WINDOWS)
    focus = _mapping(data.get("focus", {}), "focus", (), ("character", "object"))
    return Story(
        path,
        Plot(entities, tuple(sorted(placings, key=lambda placing: placing.end_ms))),
        keyframes,
        {name: _span(pair, f"the {name} window") for name, pair in windows.items()},
        {role: _entity(name, f"the {role} in focus", entities) for role, name in focus.items()},
    )


def _keyframe(key: Any, name: str) -> list[float]:
    if not (isinstance(key, list) and len(key) in (1, 5)):
        shape = "[time_ms, left, top, right, bottom], or [time_ms] to hide it"
        raise ValueError(f"a keyframe of {name} must be {shape}, not {reprlib.repr(key)}")
    time_ms, *box = (_number(value, f"a keyframe of {name}") for value in key)
    if box and (box[2] < box[0] or box[3] < box[1]):
        raise ValueError(f"the box of {name} at {time_ms:g} ms ends before it starts; give left, top, right, bottom")
    return [time_ms, *(box or [math.nan] * 4)]


def _placing(event: Any, what: str, entities: tuple[str, ...]) -> Placing | None:
    """An event as a `Placing`, or None if it moves nothing and so changes no belief."""
    event = _mapping(event, what, ("start_ms", "end_ms"), ("name", "object", "place", "witnesses", "shown"))
    span, listed = _span([event["start_ms"], event["end_ms"]], what), event.get("witnesses") or []
    names = listed if isinstance(listed, list) else [listed]
    witnesses = tuple(_entity(name, f"a witness of {what}", entities) for name in names)
    shown = event.get("shown", "true")
    if not isinstance(shown, str) or shown.lower() not in TRUTHS:
        raise ValueError(f"shown of {what} must be true or false, not {reprlib.repr(shown)}")
    if "object" not in event and "place" not in event:
        return None
    _mapping(event, what, ("object", "place", "witnesses"), event)
    thing, place = (_entity(event[role], f"the {role} of {what}", entities) for role in ("object", "place"))
    return Placing(*span, thing, place, witnesses, TRUTHS[shown.lower()])


def _of_kind(value: Any, kind: type, what: str, allowed: str, most: float = math.inf) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{what} must be {allowed}, not {reprlib.repr(value)}")
    if len(value) > most:  # type: ignore[arg-type]
        raise ValueError(f"{what} are over the limit of {most:,}")
    return value


def _mapping(value: Any, what: str, required: Collection[str], optional: Collection[str]) -> dict[str, Any]:
    found = {key.lower(): item for key, item in _of_kind(value, dict, what, "a mapping").items()}
    if unknown := [key for key in found if key not in required and key not in optional]:
        raise ValueError(f"{what} has an unknown key {unknown[0]!r}; it takes {', '.join([*required, *optional])}")
    if missing := [key for key in required if key not in found]:
        raise ValueError(f"{what} lacks {missing[0]}")
    return found


def _entity(name: Any, what: str, entities: tuple[str, ...]) -> str:
    if name not in entities:
        raise ValueError(f"{what} is {reprlib.repr(name)}, which is not among the entities: {', '.join(entities)}")
    return name


def _number(value: Any, what: str) -> float:
    try:
        if abs(number := float(value)) < 1e12:
            return number
    except TypeError, ValueError:
        pass
    raise ValueError(f"{what} has {reprlib.repr(value)} where a number belongs")


def _span(pair: Any, what: str) -> tuple[float, float]:
    if not (isinstance(pair, list) and len(pair) == 2):
        raise ValueError(f"{what} must be [start_ms, end_ms], not {reprlib.repr(pair)}")
    start_ms, end_ms = (_number(value, what) for value in pair)
    if end_ms <= start_ms:
        raise ValueError(f"{what} must end after it starts, but runs from {start_ms:g} to {end_ms:g} ms")
    return start_ms, end_ms

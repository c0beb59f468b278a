"""What is to be watched, from the keys that a user gives: one file with its geometry, or a corpus's clips."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from observer import checks
from observer.clips import Clip, clips_of, viewable
from observer.evaluation.corpus import Corpus
from observer.perception.cache import cache_folder
from observer.perception.geometry import geometry_of
from observer.perception.stimulus import Stimulus

OPTICS = ("px_per_deg", "width_deg", "screen_width_cm", "distance_cm", "screen_width_px")
FILE_KEYS = ("start", "end", "duration_ms", *OPTICS)


def file_clip(path: Any, notes: list[str], start: Any = None, end: Any = None, **sizes: Any) -> Clip:
    """With no `path`, the built-in scene. `sizes` are `duration_ms` and OPTICS."""
    for key, value in sizes.items():
        if value is not None:
            checks.number(key, value, above=True)
    if path is None:
        from observer.envs.scenes import builtin_clip

        name, path = "scene", builtin_clip(cache_folder() / "scenes")
    else:
        name = Path(path).stem.strip() or "clip"
    end_ms = math.inf if end is None else _milliseconds("end", end)
    stimulus = Stimulus(path, _milliseconds("start", start or 0), end_ms, sizes.pop("duration_ms", None))
    geometry = geometry_of(stimulus.width_px, stimulus.height_px, **sizes)
    if geometry.assumed:
        notes.append(
            f"The picture was assumed to be {geometry.size_deg[0]:.0f} degrees wide; "
            "give width_deg, px_per_deg, or screen_width_cm and distance_cm if you know better."
        )
    return Clip(name, stimulus, geometry)


def _milliseconds(key: str, value: float | str) -> float:
    if isinstance(value, str) and re.fullmatch(r"\d+(:\d+){0,2}(\.\d*)?", value):
        value = sum(float(part) * 60**place for place, part in enumerate(reversed(value.split(":"))))
    return 1000 * checks.number(key, value)


def refuse_file_keys(keys: Mapping[str, Any]) -> None:
    if given := [key for key, value in keys.items() if value is not None]:
        raise ValueError(f"{given[0]} is for one file; a corpus states its own in stimuli.csv")


def corpus_clips(source: Corpus, px_per_deg: float | None, notes: list[str]) -> list[Clip]:
    corpus = viewable(source)
    if left_out := len(source.stimuli) - len(corpus.stimuli):
        notes.append(f"{left_out} stimuli name no file and were left out.")
    if px_per_deg is not None:
        table = corpus.stimuli.drop(columns=["px_per_deg_x", "px_per_deg_y"], errors="ignore")
        corpus = replace(corpus, stimuli=table.assign(px_per_deg=checks.number("px_per_deg", px_per_deg, above=True)))
    return clips_of(corpus)

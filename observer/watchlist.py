"""What is to be watched, from the keys that a user gives: files with their geometry, or a corpus's clips."""

import math
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from observer import checks
from observer.clips import Clip, clips_of, viewable
from observer.evaluation.corpus import Corpus
from observer.evaluation.importing.setup import is_media
from observer.perception.cache import cache_folder
from observer.perception.geometry import geometry_of
from observer.perception.stimulus import Stimulus

OPTICS = ("px_per_deg", "width_deg", "screen_width_cm", "distance_cm", "screen_width_px")
FILE_KEYS = ("start", "end", "duration_ms", *OPTICS)


def media_files(paths: Sequence[Any]) -> list[Any] | None:
    """The videos and images named, or lying in a folder. None if `paths` is one corpus."""
    if wrong := [path for path in paths if not isinstance(path, str | os.PathLike | Corpus | None)]:
        raise ValueError(f"give the paths of videos or images, each as an argument, not {wrong[0]!r:.40}")
    if len(paths) == 1 and isinstance(paths[0], Corpus):
        return None
    if len(paths) == 1 and paths[0] is not None and (folder := Path(paths[0])).is_dir():
        if any((folder / name).exists() for name in ("stimuli.csv", "fixations.csv")):
            return None
        return sorted(file for file in folder.glob("[!.]*") if is_media(file)) or None
    if folders := [path for path in paths if isinstance(path, Corpus) or (path is not None and Path(path).is_dir())]:
        raise ValueError(
            f"give one folder, or any number of files: {getattr(folders[0], 'root', folders[0])} is a folder"
        )
    return list(paths)


def file_clips(paths: Sequence[Any], notes: list[str], **keys: Any) -> list[Clip]:
    """Files that differ only in their extension keep it in their names."""
    said: list[str] = []
    clips = [file_clip(path, said, **keys) for path in paths]
    notes += dict.fromkeys(said)
    stems = Counter(clip.name for clip in clips)
    clips = [clip if stems[clip.name] == 1 else replace(clip, name=clip.stimulus.path.name) for clip in clips]
    name, count = Counter(clip.name for clip in clips).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} files are named {name}, and their gaze could not be told apart; rename them")
    return clips


def file_clip(path: Any, notes: list[str], start: Any = None, end: Any = None, **sizes: Any) -> Clip:
    """With no `path`, the built-in scene. `sizes` are `duration_ms` and OPTICS."""
    for key, value in sizes.items():
        if value is not None:
            checks.number(key, value, above=True)
    if path is None:
        from observer.envs.scenes import builtin_clip

        name, path = "scene", builtin_clip(cache_folder() / "scenes")
    elif re.match(r"\w\w+://", str(path)):
        raise ValueError(f"{path} is an address, and only files are read: download it first")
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
    elif isinstance(value, str):
        raise ValueError(f"{key} must be seconds, such as 90, or minutes and seconds, such as 1:30, not {value!r}")
    return 1000 * checks.number(key, value)


def refuse_file_keys(keys: Mapping[str, Any]) -> None:
    if given := [key for key, value in keys.items() if value is not None]:
        raise ValueError(f"{given[0]} is for files; a corpus states its own in stimuli.csv")


def corpus_clips(source: Corpus, px_per_deg: float | None, notes: list[str]) -> list[Clip]:
    corpus = viewable(source)
    if left_out := len(source.stimuli) - len(corpus.stimuli):
        notes.append(f"{left_out} stimuli name no file and were left out.")
    if px_per_deg is not None:
        table = corpus.stimuli.drop(columns=["px_per_deg_x", "px_per_deg_y"], errors="ignore")
        corpus = replace(corpus, stimuli=table.assign(px_per_deg=checks.number("px_per_deg", px_per_deg, above=True)))
    return clips_of(corpus)

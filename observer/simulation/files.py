"""What is to be watched, from the keys that a user gives: files with their geometry, or a corpus's clips."""

import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from observer.config.commands import Extent
from observer.evaluation.corpus import Corpus
from observer.evaluation.io.importing.setup import is_media
from observer.perception.cache.usage import cache_folder
from observer.perception.geometry import geometry_of
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip, clips_of, viewable
from observer.support.schema import Setting, checked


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


def passed_over(path: Any, files: Sequence[Any]) -> list[str]:
    """A note that names the other files in a folder of media."""
    inside = Path(path).glob("[!.]*") if path is not None and Path(path).is_dir() else ()
    names = sorted(file.name for file in set(inside) - set(files) if file.is_file())
    listed = ", ".join(names[:5]) + "..." * (len(names) > 5)
    return [f"Left out, as not named like a video or picture: {listed}"] if names else []


def file_clips(paths: Sequence[Any], extent: Extent) -> list[Clip]:
    """A clip for each file, named by its stem. Files that differ only in their extension keep it in their names."""
    clips = [file_clip(path, extent) for path in paths]
    stems = Counter(clip.name for clip in clips)
    clips = [clip if stems[clip.name] == 1 else replace(clip, name=clip.stimulus.path.name) for clip in clips]
    name, count = Counter(clip.name for clip in clips).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} files are named {name}, and their gaze could not be told apart; rename them")
    return clips


def file_clip(path: Any, extent: Extent) -> Clip:
    """One file as a clip or, with no `path`, the built-in scene."""
    if path is None:
        from observer.envs.scenes import builtin_clip

        name, path = "scene", builtin_clip(cache_folder() / "scenes")
    elif re.match(r"\w\w+://", str(path)):
        raise ValueError(f"{path} is an address, and only files are read: download it first")
    else:
        name = Path(path).stem.strip() or "clip"
    end_ms = math.inf if extent.end is None else _milliseconds("end", extent.end)
    stimulus = Stimulus(path, _milliseconds("start", extent.start or 0), end_ms, extent.duration_ms)
    screen = extent.screen_width_cm, extent.distance_cm, extent.screen_width_px
    geometry = geometry_of(stimulus.width_px, stimulus.height_px, extent.px_per_deg, extent.width_deg, *screen)
    return Clip(name, stimulus, geometry)


def _milliseconds(key: str, value: float | str) -> float:
    if isinstance(value, str) and re.fullmatch(r"\d+(:\d+){0,2}(\.\d*)?", value):
        value = sum(float(part) * 60**place for place, part in enumerate(reversed(value.split(":"))))
    elif isinstance(value, str):
        raise ValueError(f"{key} must be seconds, such as 90, or minutes and seconds, such as 1:30, not {value!r}")
    return 1000 * checked(key, Annotated[float, Setting(low=0)], value)


def refuse_extent(extent: Extent, *allowed: str) -> None:
    if given := [key for key in Extent.keys() if getattr(extent, key) is not None and key not in allowed]:
        raise ValueError(f"{given[0]} is for files; a corpus states its own in stimuli.csv")


def corpus_clips(source: Corpus, px_per_deg: float | None) -> list[Clip]:
    """The clips of a corpus's stimuli that name a file, at its own scale or at `px_per_deg`."""
    corpus = viewable(source)
    if px_per_deg is not None:
        table = corpus.stimuli.drop(columns=["px_per_deg_x", "px_per_deg_y"], errors="ignore")
        corpus = replace(corpus, stimuli=table.assign(px_per_deg=px_per_deg))
    return clips_of(corpus)

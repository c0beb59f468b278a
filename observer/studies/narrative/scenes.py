"""Generated false-belief scenes, as a corpus that has videos and story files but no gaze yet."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from observer.envs.scenes import Script, export, false_belief, frames
from observer.envs.scenes.script import BOX_COLUMNS
from observer.evaluation.corpus import Corpus, write_corpus
from observer.perception.cache.usage import cache_folder
from observer.perception.geometry import ASSUMED_WIDTH_DEG
from observer.support.progress import progress
from observer.support.records import plain
from observer.support.yaml_files import write_yaml

CONDITIONS = {"seen": "viewer_knows", "unseen": "neither_knows"}
# A character is known by its face.
ENTITIES = {"owner_face": "owner", "mover_face": "mover"} | {
    name: name for name in ("object", "first_container", "second_container")
}
ARRIVAL_MS = 1400  # the last part of a move, in which its destination can be seen


def story_of(script: Script) -> dict[str, Any]:
    """What a story file holds, from the script that drew the scene."""
    entities = {}
    for name, rows in script.box_table().groupby("entity", sort=False):
        if name in ENTITIES:
            boxes = rows[BOX_COLUMNS].to_numpy().round(1)
            changes = (np.diff(np.nan_to_num(boxes, nan=-1), axis=0) != 0).any(1)
            kept = np.r_[True, changes] | np.r_[changes, False]
            keys = np.c_[rows.time_ms, boxes][kept]
            entities[ENTITIES[name]] = [key[~np.isnan(key)].tolist() for key in keys]
    events = []
    for event in script.events:
        start_ms = max(event.start_ms, event.end_ms - ARRIVAL_MS) if event.place else event.start_ms
        placed = {"object": "object", "place": event.place} if event.place else {}
        told = {"witnesses": list(event.witnesses), "shown": event.shown}
        events.append({"name": event.name, "start_ms": start_ms, "end_ms": event.end_ms} | placed | told)
    return {"windows": {name: list(span) for name, span in script.windows_ms.items()}, "events": events} | {
        "entities": entities
    }


def generated(items: int, seed: int = 0, width_px: int = 960, fps: int = 25) -> Corpus:
    """Both edits of each item. In every four, the believed place and the door take each pair of sides once."""
    scripts = {}
    for number in range(items):
        for edit in CONDITIONS:
            script = false_belief(seed * 1000 + number, edit, width_px=width_px)
            first, second = (container.x for container in script.containers)
            while (first < second) != (number // 2 % 2 == 0):
                script = false_belief(script.room.seed + 1_000_003, edit, width_px=width_px)
                first, second = (container.x for container in script.containers)
            scripts[f"item{number + 1:02d}", edit] = replace(script, mirrored=bool(number % 2), fps=fps)
    return corpus_of(scripts)


def corpus_of(scripts: Mapping[tuple[str, str], Script]) -> Corpus:
    """From scripts by item and edit. The files lie in the cache, where an interrupted run finds them again."""
    rows = []
    with progress("Drawing scenes", len(scripts)) as advance:
        for (item, edit), script in scripts.items():
            folder = _drawn(script)
            row: dict[str, Any] = {"stimulus": f"{item}-{edit}"}
            row |= {"file": str(folder / "scene.mp4"), "story": str(folder / "story.yaml")}
            row |= {"width_px": script.width_px, "height_px": script.height_px, "fps": script.fps}
            row |= {"duration_ms": script.duration_ms, "px_per_deg": script.width_px / ASSUMED_WIDTH_DEG}
            rows.append(row | {"group": item, "item": item, "condition": CONDITIONS[edit]})
            advance(1)
    return Corpus(pd.DataFrame(rows))


def _drawn(script: Script) -> Path:
    story = story_of(script)
    digest = hashlib.sha256(repr(story).encode())
    for frame in frames(script, [0, *script.cuts_ms, script.times_ms[-1]]):
        digest.update(frame.tobytes())
    folder = cache_folder() / "scenes" / digest.hexdigest()[:24]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "scene.mp4").is_file():
            write_yaml(folder / "story.yaml", plain(story))
            export(script, folder / "scene.mp4")
    return folder


def export_scenes(corpus: Corpus, folder: Path) -> pd.DataFrame:
    """Write a corpus folder that lacks only people's gaze, and return its stimuli."""
    stimuli = corpus.stimuli
    copies = {"file": "videos/" + stimuli.stimulus + ".mp4", "story": "stories/" + stimuli.stimulus + ".yaml"}
    for column, names in copies.items():
        for source, name in zip(stimuli[column], names, strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
    write_corpus(Corpus(stimuli := stimuli.assign(**copies)), folder)
    return stimuli

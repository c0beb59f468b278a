import shutil

import cv2
import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus, write_corpus
from observer.support.yaml_files import write_yaml

SCENE_MS = 3000
COLOURS = {"hero": (40, 200, 40), "basket": (220, 180, 60), "box": (60, 180, 220), "ball": (230, 20, 20)}


def shots(edit):
    """(duration_ms, {entity: (x, y, radius)}). The edits differ in length before the scene that they share."""
    hero, places = {"hero": (160, 50, 18)}, {"basket": (90, 125, 16), "box": (230, 125, 16)}
    middle = (1000, places | {"ball": (230, 95, 12)}) if edit == "seen" else (400, hero)
    return [(1000, hero | places | {"ball": (90, 95, 12)}), middle, (SCENE_MS, hero | places)]


@pytest.fixture(scope="session")
def master(tmp_path_factory, write_video):
    """Six items with story files and no gaze. Each odd one is the one before it, mirrored."""
    folder, rows = tmp_path_factory.mktemp("stories"), []
    (folder / "stories").mkdir()
    for item, edit in np.ndindex(6, 2):
        edit = ("unseen", "seen")[edit]
        grain = np.random.default_rng(item // 2).integers(110, 140, (18, 32, 3), np.uint8)
        name, pictures, boxes = f"i{item}-{edit}", [], {entity: [] for entity in COLOURS}
        for duration_ms, discs in shots(edit):
            picture, start_ms = cv2.resize(grain, (320, 180)), 100 * len(pictures)
            for entity, keys in boxes.items():
                x, y, radius = discs.get(entity, (0, 0, 0))
                cv2.circle(picture, (x, y), radius, COLOURS[entity], -1)
                x = 320 - x if item % 2 else x
                box = [x - radius - 8, y - radius - 8, x + radius + 8, y + radius + 8] if radius else []
                keys += [[start_ms, *box], [start_ms + duration_ms, *box]]
            pictures += [cv2.flip(picture, 1) if item % 2 else picture] * (duration_ms // 100)
        put = {"start_ms": 0, "end_ms": 1000, "object": "ball", "place": "basket", "witnesses": ["hero"]}
        move = put | {"start_ms": 1000, "end_ms": start_ms, "place": "box", "witnesses": [], "shown": edit == "seen"}
        story = {"entities": boxes, "events": [put, move], "windows": {"shared": [start_ms, start_ms + SCENE_MS]}}
        write_yaml(folder / "stories" / f"{name}.yaml", story)
        write_video(folder / f"{name}.mkv", pictures)
        rows.append((name, f"{name}.mkv", start_ms + SCENE_MS, f"i{item}", edit))
    stimuli = pd.DataFrame(rows, columns=["stimulus", "file", "duration_ms", "group", "condition"])
    write_corpus(Corpus(stimuli.assign(width_px=320, height_px=180, fps=10, px_per_deg=12)), folder)
    return folder


@pytest.fixture
def folder(master, tmp_path):
    return shutil.copytree(master, tmp_path / "corpus")

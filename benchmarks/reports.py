"""The cost of the watch report and of `aoi`, on made-up gaze from a ten-second clip to a feature film."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from timing import cpu_s

from observer.commands.aoi import aoi
from observer.envs.scenes import export, false_belief
from observer.evaluation.aoi.areas import BOX
from observer.evaluation.corpus import Corpus
from observer.perception.geometry import geometry_of
from observer.perception.video.stimulus import Stimulus
from observer.reports.watch import write_watch_report
from observer.simulation.detections import FOLLOWED_VIEWERS, WatchedClip

THINGS, SHOT_MS = 8, 4000
FILM_MS = 2 * 3_600_000
IMPORT = """import time, observer.simulation.detections, observer.evaluation.corpus
start = time.process_time()
import observer.reports.watch
print(time.process_time() - start)"""


def made_up(stimulus: Stimulus, viewers: int) -> tuple[Corpus, WatchedClip]:
    """Three foveations a second, eight things on screen, and a cut every four seconds."""
    rng, size_px = np.random.default_rng(0), np.array([stimulus.width_px, stimulus.height_px])
    each = int(stimulus.duration_ms // 330)
    onset_ms = (np.arange(each) * 330.0 + rng.uniform(0, 30, (viewers, each))).ravel()
    names = np.repeat([f"v{n}" for n in range(viewers)], each)
    fixations = pd.DataFrame({"stimulus": "clip", "viewer": names, "onset_ms": onset_ms, "duration_ms": 290.0})
    fixations[["x_px", "y_px"]] = rng.normal(0.5, 0.15, (len(fixations), 2)) * size_px
    fixations[[f"cue_{name}" for name in ("saliency", "semantics", "history")]] = rng.random((len(fixations), 3))
    fixations = fixations.assign(kind="fixation", track=(onset_ms // SHOT_MS).astype(int) * THINGS)
    time_ms = np.repeat(np.arange(0, stimulus.duration_ms, 100), THINGS)
    track = (time_ms // SHOT_MS).astype(int) * THINGS + np.arange(len(time_ms)) % THINGS
    corner = rng.uniform(0, 0.8, (track.max() + 1, 2))[track] + rng.normal(0, 0.002, (len(track), 2))
    things = pd.DataFrame(np.hstack([corner, corner + 0.2]) * np.tile(size_px, 2), columns=BOX)
    things = things.assign(time_ms=time_ms, track=track, label="a face", score=0.5)
    admitted = fixations[["viewer", "onset_ms", "track"]].head(FOLLOWED_VIEWERS * each).assign(recognised=True)
    cuts_ms = np.arange(SHOT_MS, stimulus.duration_ms, SHOT_MS)
    stimuli = pd.DataFrame({"stimulus": ["clip"], "duration_ms": stimulus.duration_ms, "fps": stimulus.fps})
    clip = WatchedClip("clip", stimulus, geometry_of(*size_px), cuts_ms, things, admitted)
    return Corpus(stimuli, fixations), clip


def per_fixation_loop(fixations: pd.DataFrame, things: pd.DataFrame) -> dict[tuple[str, int], float]:
    """The usual script: test each fixation against the boxes of the tick at its middle."""
    ticks = {time_ms: list(part.itertuples()) for time_ms, part in things.groupby("time_ms")}
    dwell: dict[tuple[str, int], float] = {}
    for row in fixations.itertuples():
        for box in ticks.get((row.onset_ms + row.duration_ms / 2) // 100 * 100, []):
            if box.left_px <= row.x_px < box.right_px and box.top_px <= row.y_px < box.bottom_px:
                dwell[row.viewer, box.track] = dwell.get((row.viewer, box.track), 0) + row.duration_ms
    return dwell


def measure(data: Path | None) -> list[dict]:
    rows = []
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, OBSERVER_CACHE=scratch):
        path = export(false_belief(width_px=1280), Path(scratch) / "scene.mp4")
        short, film = Stimulus(path, end_ms=10_000), Stimulus(path)
        film.duration_ms = FILM_MS  # never decoded
        imports_s = float(subprocess.run([sys.executable, "-c", IMPORT], capture_output=True, check=True).stdout)
        decoding_s = cpu_s(lambda: sum(1 for _ in short.shown_at(range(0, 10_000, 40))))
        for name, stimulus, viewers, frames, target in (
            ("10 s at 720p, 32 viewers, footage re-encoded", short, 32, True, "under 2.5 s"),
            ("the same again, footage cached", short, 32, True, "under 2.5 s"),
            ("10 s, 10,000 viewers, no footage", short, 10_000, False, ""),
            ("2 hours, 32 viewers, no footage", film, 32, False, ""),
        ):
            corpus, clip = made_up(stimulus, viewers)
            spent_s = imports_s + cpu_s(partial(write_watch_report, scratch, corpus, [clip], frames))
            result = f"{spent_s:.1f} CPU-s, {(Path(scratch) / 'report.html').stat().st_size / 1e6:.1f} MB"
            baseline = f"{decoding_s:.1f} CPU-s to decode" if frames else ""
            rows.append((f"watch report with imports: {name}", result, target, baseline))
        corpus, clip = made_up(short, 10_000)
        own_s = cpu_s(lambda: aoi(corpus, clip.things))
        loop_s = cpu_s(lambda: per_fixation_loop(corpus.fixations, clip.things))
        loop = f"{loop_s:.2f} CPU-s: a loop that tests mid-points only"
        rows.append(("aoi: 300,000 fixations, 8 moving boxes", f"{own_s:.2f} CPU-s", "", loop))
    return [dict(zip(("measure", "result", "target", "baseline"), row, strict=True)) for row in rows]


if __name__ == "__main__":
    for row in measure(None):
        print(" | ".join(row.values()))

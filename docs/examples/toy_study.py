"""Made-up data for the other examples: clips of a drifting ball, and exports of people who mostly follow it."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import observer

SIZE_PX, FPS, SECONDS, TRACKER_HZ = (320, 180), 10, 3, 250
CLIPS = {"a": "train", "b": "train", "c": "train", "d": "dev"}


def ball_px(clip: int, time_s: np.ndarray) -> np.ndarray:
    angle = (0, 2.1, 4.2, 1)[clip] + 0.7 * time_s
    return (0.5 + 0.33 * np.c_[np.cos(angle), np.sin(angle)]) * SIZE_PX


def write_study(people: int = 6) -> None:
    """Write clips/ and exports/ in the current folder."""
    rng = np.random.default_rng(0)
    for folder in ("clips", "exports"):
        Path(folder).mkdir()
    for number, name in enumerate(CLIPS):
        video = cv2.VideoWriter(f"clips/{name}.avi", cv2.VideoWriter.fourcc(*"MJPG"), FPS, SIZE_PX)
        ground = cv2.resize(rng.integers(110, 140, (18, 32, 3), np.uint8), SIZE_PX)
        for place in ball_px(number, np.arange(FPS * SECONDS) / FPS).astype(int).tolist():
            video.write(cv2.circle(ground.copy(), place, 14, (30, 30, 230), -1, cv2.LINE_AA))
        video.release()
        for person in range(people):
            onsets_s = np.r_[0, np.cumsum(0.1 + rng.gamma(4, 0.06, 30))]
            places = ball_px(number, onsets_s) + rng.normal(0, 12, (31, 2))
            astray = rng.random(31) < 0.25
            places[astray] = rng.beta(3, 3, (astray.sum(), 2)) * SIZE_PX
            time_s = np.arange(TRACKER_HZ * SECONDS) / TRACKER_HZ
            knots_s = np.c_[onsets_s[:-1], onsets_s[1:] - 0.03].ravel()  # each saccade takes 30 ms
            x, y = (
                np.interp(time_s, knots_s, axis.repeat(2)) + rng.normal(0, 0.2, len(time_s)) for axis in places[:-1].T
            )
            export = pd.DataFrame({"time_ms": 1000 * time_s, "x_px": x, "y_px": y})
            export.round(2).to_csv(f"exports/p{person}_{name}.csv", index=False)


def toy_corpus() -> str:
    """The study as a corpus with splits."""
    write_study()
    observer.import_recordings(
        "exports",
        stimuli="clips",
        pattern="<viewer>_<stimulus>.csv",
        screen_px="320x180",
        px_per_deg=16,
        report=False,
        out="study",
    )
    add_splits("study")
    return "study"


def add_splits(corpus: str) -> None:
    """What you would do in a spreadsheet: give stimuli.csv a split column."""
    stimuli = pd.read_csv(path := Path(corpus) / "stimuli.csv")
    stimuli.assign(split=stimuli.stimulus.map(CLIPS)).to_csv(path, index=False)

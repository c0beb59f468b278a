"""Cuts, dissolves and look-alikes that are made from known clips: `python benchmarks/cuts.py DATA [fit]`.

With `fit`, it prints the coefficients for `perception/scanning/cuts.py`, from every other scene group. Without, it
scores the remaining groups, beside PySceneDetect (`pip install scenedetect`).
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from doc_tables import markdown, rewrite
from scenedetect import AdaptiveDetector, ContentDetector, FrameTimecode
from sklearn.linear_model import LogisticRegression

from observer.evaluation.corpus import read_corpus
from observer.evaluation.protocol.splits import without_test
from observer.perception.flow import DisFlow, shrink
from observer.perception.scanning import cuts
from observer.perception.scanning.scanner import Scanner
from observer.simulation.clips import clips_of, viewable

CORPORA = ("hevc33", "sfu", "ascmn", "find", "costela_5hz", "costela_hollywood")
SIZE_PX, FRAMES, CHANGE = (384, 216), 96, 32  # at 30 frames a second; the change starts at frame CHANGE
TRANSITIONS = (
    "cut",
    "same-room cut",
    "cut to the same colours",
    "cut to black",
    "cut between stills",
    "cut in wide bars",
    "cut in a still surround",
    "cut at 6 fps",
    "dissolve",
    "fade",
)
LOOK_ALIKES = ("one shot", "6 fps", "white flash", "camera flash", "whip pan", "sudden motion")
MOST_STRETCHES = 5  # of one clip


def peer(detector: type, frames: list[np.ndarray]) -> list[int]:
    finding = detector()
    found = [
        cut for at, rgb in enumerate(frames) for cut in finding.process_frame(FrameTimecode(at, 30.0), rgb[..., ::-1])
    ]
    return [cut.frame_num for cut in found]


def stretches(data: Path, half: int) -> list[tuple[str, list[np.ndarray]]]:
    """Single shots by scene group, as JPEGs. Those in which the peer or a plain jump hints at a cut are left out."""
    corpora = [viewable(without_test(read_corpus(data / name))) for name in CORPORA if (data / name).is_dir()]
    groups, found = sorted({group for corpus in corpora for group in corpus.stimuli.group} - {"slides"})[half::2], []
    for corpus in corpora:
        for group, clip in zip(corpus.stimuli.group, clips_of(corpus), strict=True):
            starts_ms = np.arange(0, clip.stimulus.duration_ms - 3300, 3300) if group in groups else []
            for start_ms in starts_ms[:: len(starts_ms) // MOST_STRETCHES + 1]:
                frames = list(clip.stimulus.frames_at(start_ms + np.arange(FRAMES) * 1000 / 30, SIZE_PX))
                steps = np.sort(
                    abs(np.diff(np.float32([shrink(rgb, (18, 32)) for rgb in frames]), axis=0)).mean((1, 2, 3))
                )
                if steps[-1] < 2.5 * steps[-6] + 2 and not peer(AdaptiveDetector, frames):
                    found.append((group, [cv2.imencode(".jpg", rgb)[1] for rgb in frames]))
    return found


def edited(kind: str, first: list, second: list, rng: np.random.Generator) -> tuple[list[np.ndarray], int]:
    """The frames, and for how many of them the transition lasts."""
    length = int(rng.integers(12, 46)) if kind in ("dissolve", "fade") else 0
    if kind == "same-room cut":  # the camera moves in, a moment later
        zoom, middle = rng.uniform(1.3, 2), rng.uniform(0.2, 0.8, 2) * SIZE_PX
        matrix = cv2.getRotationMatrix2D(middle, rng.normal(0, 2), zoom)
        second = [cv2.warpAffine(rgb, matrix, SIZE_PX, borderMode=cv2.BORDER_REFLECT) for rgb in first[::-1]]
    if kind == "cut to the same colours":
        second = [np.roll(rgb[::-1, ::-1], SIZE_PX[0] // 3, 1) for rgb in first]
    if kind == "cut to black":
        first, second = ([0 * rgb for rgb in first], first)[:: rng.choice([-1, 1])]
    if kind == "cut between stills":
        first, second = [first[0]] * FRAMES, [rng.choice([second[0], first[0][::-1, ::-1]])] * FRAMES
    if rng.random() < 0.15:  # water, smoke or film grain: a soft picture whose fine pattern never lasts
        first, second = _shimmering(first, rng), _shimmering(second, rng) if rng.random() < 0.3 else second
    shares = np.clip((np.arange(FRAMES) - CHANGE + 1) / (length + 1), 0, 1) * (kind in TRANSITIONS)
    dimmed = np.minimum(shares, 1 - shares) * (kind == "fade")
    frames = [
        cv2.addWeighted(a, 1 - s - d, b, s - d, 0) for a, b, s, d in zip(first, second, shares, dimmed, strict=True)
    ]
    if "6 fps" in kind:
        frames = [frames[max(at - (at - CHANGE) % 5, 0)] for at in range(FRAMES)]
    if "flash" in kind:
        gain, lift = (0, 255) if kind == "white flash" else (rng.uniform(0.3, 2), rng.uniform(60, 170))
        for at in range(CHANGE, CHANGE + rng.integers(1, 7)):
            frames[at] = cv2.convertScaleAbs(frames[at], alpha=gain, beta=lift)
    if kind == "sudden motion":  # after a freeze
        frames = [frames[max(at, CHANGE - 1)] for at in range(FRAMES)]
    if kind == "whip pan":
        speed_px = rng.uniform(4, 14) * np.sin(np.pi * np.clip((np.arange(FRAMES) - CHANGE) / 30, 0, 1))
        wide = (
            np.roll(np.hstack([rgb, rgb[:, ::-1]]), int(x), 1) for rgb, x in zip(frames, speed_px.cumsum(), strict=True)
        )
        frames = [
            cv2.blur(rgb[:, : SIZE_PX[0]], (int(speed / 2) + 1, 1)) for rgb, speed in zip(wide, speed_px, strict=True)
        ]
    if kind in ("cut in wide bars", "cut in a still surround"):
        left, top, width, height = (131, 0, 122, 216) if "bars" in kind else (40, 30, 220, 124)
        grounds = [first[0][::-1] * ("surround" in kind) for _ in frames]
        for ground, rgb in zip(grounds, frames, strict=True):
            ground[top : top + height, left : left + width] = shrink(rgb, (height, width))
        frames = grounds
    return frames, length


def _shimmering(frames: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    side_px, levels = rng.choice([3, 9, 31]), rng.uniform(2, 8)
    grains = (cv2.resize(rng.normal(0, levels, (72, 128)).astype("f4"), SIZE_PX)[..., None] for _ in frames)
    return [cv2.convertScaleAbs(cv2.blur(rgb, (side_px, side_px)) + next(grains)) for rgb in frames]


def trials(data: Path, half: int, kinds: tuple[str, ...]) -> Iterator[tuple[str, list[np.ndarray], int]]:
    shots, rng = stretches(data, half), np.random.default_rng(half)
    for group, packed in shots:
        others = [frames for other, frames in shots if other != group]
        for kind in kinds:
            pair = ([cv2.imdecode(one, 1) for one in each] for each in (packed, others[rng.integers(len(others))]))
            yield kind, *edited(kind, *pair, rng)


def fit(data: Path) -> None:
    rows: dict[str, list] = {"CUT": [], "DISSOLVE": []}
    for kind, frames, length in trials(data, 0, (*TRANSITIONS[:5], *TRANSITIONS[7:], "dissolve", *LOOK_ALIKES)):
        flow, state, greys = DisFlow(), {}, [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in frames]
        for at in range(0, FRAMES, 3):
            motion, since = flow(greys[max(at - 3, 0) : at + 1], (36, 64)), at - CHANGE
            cut, dissolves = cuts.measures(frames[at], motion, state)
            changing = kind in TRANSITIONS and 0 <= since < length + 3
            if cut is not None and kind != "white flash" and not (changing and length):
                rows["CUT"].append([changing, *cut[1:]])
            for ticks, one in zip(cuts.DISSOLVE_TICKS, dissolves, strict=False):
                spanned = length and abs(since - length) <= 3 and abs(since - 3 * ticks) <= 0.25 * length + 2
                if spanned or not (length and since > 0 and since - 3 * ticks < length):
                    rows["DISSOLVE"].append([bool(spanned), *one[1:]])
            if changing and not length:
                cuts.forget(state)
    for name, table in rows.items():
        truth, measures = np.array(table)[:, 0], np.array(table)[:, 1:]
        # A false dissolve has five chances a tick, and a true one several, so a miss costs less than a false alarm.
        rule = LogisticRegression(C=10, max_iter=2000, class_weight={1: 1 if name == "CUT" else 0.2}).fit(
            measures, truth
        )
        print(f"{name} = np.array({np.r_[rule.intercept_, rule.coef_[0]].round(2).tolist()})")


def own(frames: list[np.ndarray]) -> list[int]:
    scanner, state = Scanner(DisFlow(), lambda *_: {}, 1000), {}
    return [at for at in range(0, FRAMES, 3) if scanner.look(frames[at], state, frames[max(at - 2, 0) : at]).motion.cut]


def scored(data: Path) -> list[dict]:
    rows = []
    for kind, frames, length in trials(data, 1, TRANSITIONS + LOOK_ALIKES):
        found = {
            "this": own(frames),
            **{one.__name__: peer(one, frames) for one in (AdaptiveDetector, ContentDetector)},
        }
        within = range(CHANGE, CHANGE + length + (12 if length else 3)) if kind in TRANSITIONS else range(0)
        right = {who: all(at in within for at in ats) and bool(ats) == bool(within) for who, ats in found.items()}
        rows.append({"made": kind, **right})
    shares = pd.DataFrame(rows).groupby("made", sort=False).mean().map("{:.0%}".format)
    return shares.assign(clips=len(rows) // len(shares)).reset_index().astype(str).to_dict("records")


if __name__ == "__main__":
    if sys.argv[2:]:
        fit(Path(sys.argv[1]))
    else:
        rewrite("perception.md", "cuts", markdown(scored(Path(sys.argv[1]))))

"""What the read-out learns from: each keyframe's features, and for each tick after it, where people looked."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from observer.evaluation.scanpaths import Scanpaths
from observer.perception.features.extractor import Extractor
from observer.perception.features.readout import LEAD_TICKS
from observer.perception.flow import cell_centres, foreseen, sample, shrink
from observer.perception.geometry import TICK_MS
from observer.perception.networks import KEYFRAME_PATCHES
from observer.perception.things.boxes import box_means
from observer.perception.things.regions import CORE
from observer.simulation.clips import Clip

GRID = (36, 64)  # every picture is stretched to this, so that examples batch
PATCH_GRID = (18, 32)
SLOTS = KEYFRAME_PATCHES + 16
GAZE_LAGS_MS = np.array([200.0, 300.0, 400.0])  # from a tick to the gaze that was chosen on its evidence
LONGEST_COUNTED_MS = 600.0
FEWEST_LOOKS = 4


class Keyframe(NamedTuple):
    features: np.ndarray  # (SLOTS, D)
    boxes: np.ndarray  # (SLOTS, 4); zero in an empty slot
    patches: np.ndarray | None  # (*PATCH_GRID, C)
    size_deg: np.ndarray


class Example(NamedTuple):
    keyframe: Keyframe
    centres: np.ndarray  # of the boxes, carried on to where the eye will meet them
    velocities: np.ndarray
    activity: np.ndarray  # in each box
    origins: np.ndarray  # (*GRID, 2) where in the keyframe each cell came from
    maps: np.ndarray  # (*GRID, 4) saliency, then activity
    scene_speed: np.float32
    pan: np.ndarray
    looks: np.ndarray  # (*GRID) shares of gaze
    laboratory: int


def examples_of(clip: Clip, humans: Scanpaths, extractor: Extractor, laboratory: int) -> Iterator[Example]:
    for tick, look in enumerate(extractor.scanner.scan(clip.stimulus, {})):
        motion, cells = look.motion, cell_centres(*look.activity.shape[:2])
        if look.keyframe is not None:
            proposals = extractor.detector(look.keyframe, extractor.prompts)
            if proposals.features is None:
                raise ValueError("the detector gives no features for a read-out to learn from")
            patches = extractor.encoder.tokens(look.keyframe).astype(np.float32) if extractor.encoder else None
            patches = None if patches is None else _stretched(patches)
            size_deg = (humans.size_deg * look.box[2:]).astype(np.float32)
            keyframe = Keyframe(_padded(proposals.features), _padded(proposals.boxes), patches, size_deg)
            boxes, origins = proposals.boxes.copy(), cells
            velocity = box_means(motion.arriving, boxes, CORE)
        else:
            velocity, origins = box_means(motion.leaving, boxes, CORE), sample(origins, cells - motion.arriving)
            boxes[:, :2] += velocity
        times_ms = None if clip.stimulus.is_still else tick * TICK_MS + GAZE_LAGS_MS
        if (looks := _looks(humans, times_ms, look.box)) is not None:
            ahead = foreseen(motion.arriving, motion.camera, LEAD_TICKS)
            yield Example(
                keyframe,
                _padded(boxes[:, :2] + LEAD_TICKS * velocity),
                _padded(velocity),
                _padded(np.maximum(box_means(look.activity, boxes), 0)),
                shrink(sample(origins, ahead), GRID),
                shrink(sample(np.dstack([look.layers["saliency"].sum(0), look.activity]), ahead), GRID),
                np.float32(np.linalg.norm(motion.arriving, axis=-1).mean()),
                look.pan,
                looks,
                laboratory,
            )


def _looks(humans: Scanpaths, times_ms: np.ndarray | None, box: np.ndarray) -> np.ndarray | None:
    """Where in the picture's `box` gaze is at some times or, for a still, over the whole viewing."""
    if times_ms is None:
        weights = np.minimum(humans.duration_ms, LONGEST_COUNTED_MS)
    else:
        into_ms = times_ms[:, None] - humans.onset_ms
        weights = ((into_ms >= 0) & (into_ms < humans.duration_ms)).sum(0)
    places = (humans.xy_deg / humans.size_deg - box[:2]) / box[2:] + 0.5
    weights = weights * (abs(places - 0.5) <= 0.5).all(1)
    if np.count_nonzero(weights) < FEWEST_LOOKS:
        return None
    y, x = places[weights > 0].T[::-1]
    counts = np.histogram2d(y, x, GRID, [(0, 1), (0, 1)], weights=1.0 * weights[weights > 0])[0]
    return (counts / counts.sum()).astype(np.float32)


def _padded(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows[:SLOTS], [(0, max(SLOTS - len(rows), 0)), (0, 0)])


def _stretched(patches: np.ndarray) -> np.ndarray:
    parts = np.array_split(patches, -(-patches.shape[-1] // 128), axis=-1)  # OpenCV's limit on channels
    return np.dstack([cv2.resize(part, PATCH_GRID[::-1]) for part in parts]).astype(np.float16)

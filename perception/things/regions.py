"""Regions: the things in a picture, chosen from a keyframe's proposals and measured for the gate."""

from dataclasses import dataclass

import cv2
import numpy as np

from observer.perception.networks import Proposals
from observer.perception.things.boxes import areas, box_means, intersections, overlaps

# Lengths are shares of the picture's width and height, and velocities are per tick.
REGION = np.dtype(
    [
        ("track", "f4"),  # -1 in an empty slot
        ("label", "f4"),  # index of the best prompt; -1 if none scored enough
        ("score", "f4"),
        ("box", "f4", 4),
        ("velocity", "f4", 2),
        ("focus", "f4", 2),  # where in it the eye lands
        ("spread", "f4", 2),
        ("interest", "f4"),  # its share of looks, where the whole background has 1
        ("stir", "f4"),  # how much more than usual its motion adds to that
        ("contrast", "f4"),
        ("spacing", "f4"),  # to the nearest neighbour of its size, in the picture's mean sides
        ("own_velocity", "f4", 2),  # against the scene
        ("age", "f4"),  # ticks since its track began
        ("entry", "f4"),  # PRESENT, ENTERED or APPEARED
        ("motion", "f4"),  # a mover's share of all that moves against the scene
        ("surprise", "f4"),  # how far its coming stood out from the scene's motion, from 0 to 1
        ("letter", "f4"),  # a line of text's mean letter width
    ]
)
PRESENT, ENTERED, APPEARED = range(3)  # when the shot began; by moving; out of nothing
UNCROWDED = 10.0
SAME_THING = 0.5  # intersection over union
CORE = 0.6  # the part of a box's sides that is likely to be the thing and not its background


@dataclass(frozen=True)
class Appeal:
    """What a read-out makes of each proposal. See REGION."""

    interest: np.ndarray
    stir: np.ndarray
    focus: np.ndarray
    spread: np.ndarray

    @classmethod
    def none(cls, boxes: np.ndarray) -> Appeal:
        return cls(np.zeros(len(boxes)), np.zeros(len(boxes)), boxes[:, :2], boxes[:, 2:] / 4)


def empty(slots: int) -> np.ndarray:
    regions = np.zeros(slots, REGION)
    regions["track"] = regions["label"] = -1
    return regions


def plain(regions: np.ndarray) -> np.ndarray:
    """Records as rows of numbers, which is what a safetensors file can hold."""
    return np.ascontiguousarray(regions).view(np.float32).reshape(len(regions), REGION.itemsize // 4)


def choose(proposals: Proposals, appeal: Appeal, slots: int, least_scores: np.ndarray | float) -> np.ndarray:
    """The strongest proposals, each having absorbed its duplicates. Tracks are all 0 until linked."""
    boxes, regions = proposals.boxes, empty(slots)
    scores = proposals.scores.max(1, initial=0)
    named = ((proposals.scores >= least_scores) & (proposals.scores == scores[:, None])).any(1)
    priority = np.maximum(appeal.interest / (1 + appeal.interest.sum()), scores**2)
    free, duplicate = np.ones(len(boxes), bool), overlaps(boxes, boxes) > SAME_THING
    for region in regions:
        if not free.any():
            break
        leader = np.where(free, priority, -1).argmax()
        duplicate[leader, leader] = True
        group = np.flatnonzero(free & duplicate[leader])
        free[group] = False
        best, shares = group[scores[group].argmax()], appeal.interest[group] + 1e-12
        shares /= shares.sum()
        region["track"], region["box"], region["score"] = 0, boxes[leader], scores[best]
        region["label"] = proposals.scores[best].argmax() if named[best] else -1
        region["interest"], region["stir"] = appeal.interest[group].sum(), shares @ appeal.stir[group]
        region["focus"] = focus = shares @ appeal.focus[group]
        region["spread"] = np.sqrt(shares @ (appeal.spread[group] ** 2 + (appeal.focus[group] - focus) ** 2))
    # A box inside or around a better one of the same name is that thing again.
    again = (_nesting(regions["box"]) > 0.8) & (regions["label"][:, None] == regions["label"])
    regions["label"][(again & (regions["score"][:, None] < regions["score"])).any(1)] = -1
    return regions


def measure(regions: np.ndarray, rgb: np.ndarray) -> None:
    """Fill in what the gate needs to know: contrast, and the spacing that decides crowding."""
    if not len(regions):
        return
    boxes, light = regions["box"], np.atleast_3d(cv2.pyrDown(rgb)).astype(np.float32) / 255
    surround = boxes * np.array([1, 1, 1.3, 1.3], np.float32)
    mean, square = box_means(light, surround), box_means(light * light, surround)
    # The Michelson contrast of a grating with this RMS, in the best colour channel; the 0.05 is a screen's flare.
    regions["contrast"] = np.minimum(np.sqrt(2 * np.maximum(square - mean**2, 0).max(1)) / (mean.mean(1) + 0.05), 1)
    sides = np.array(rgb.shape[1::-1], np.float32) / np.sqrt(np.prod(rgb.shape[:2]))
    apart = np.linalg.norm((boxes[:, None, :2] - boxes[:, :2]) * sides, axis=-1)
    # A part or a duplicate of a thing does not crowd it, nor does something of quite another size.
    sizes = np.log2(areas(boxes) + 1e-9)
    rivals = (_nesting(boxes) < 0.1) & (np.abs(sizes[:, None] - sizes) < 2) & (regions["track"] >= 0)
    regions["spacing"] = np.where(rivals, apart, UNCROWDED).min(1)


def within(regions: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Regions in shares of a picture, restated in shares of the frame in which that picture has this box."""
    moved, corner = regions.copy(), box[:2] - box[2:] / 2
    moved["box"] = regions["box"] * np.tile(box[2:], 2) + np.r_[corner, 0, 0]
    moved["focus"], moved["spacing"] = regions["focus"] * box[2:] + corner, regions["spacing"] * np.sqrt(box[2:].prod())
    for name in ("velocity", "own_velocity", "spread"):
        moved[name] *= box[2:]
    return moved


def _nesting(boxes: np.ndarray) -> np.ndarray:
    """The share of the smaller of each pair that lies inside the other."""
    return intersections(boxes, boxes) / (np.minimum(areas(boxes)[:, None], areas(boxes)) + 1e-12)

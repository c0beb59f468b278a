"""Regions: chosen from a keyframe's proposals, linked into tracks, and carried by the flow until the next."""

from dataclasses import dataclass

import cv2
import numpy as np

from observer.perception.features.boxes import areas, box_means, intersections, overlaps
from observer.perception.flow import Motion
from observer.perception.networks import Proposals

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
        ("spacing", "f4"),  # to the nearest rival, in the picture's mean sides
    ]
)
SAME_THING = 0.5  # intersection over union
SAME_TRACK = 0.25
CORE = 0.6  # the part of a box's sides that is likely to be the thing and not its background


@dataclass(frozen=True)
class Appeal:
    """What a read-out makes of each proposal. See REGION."""

    interest: np.ndarray
    stir: np.ndarray
    focus: np.ndarray
    spread: np.ndarray

    @classmethod
    def none(cls, boxes: np.ndarray) -> "Appeal":
        return cls(np.zeros(len(boxes)), np.zeros(len(boxes)), boxes[:, :2], boxes[:, 2:] / 4)


def empty(slots: int) -> np.ndarray:
    regions = np.zeros(slots, REGION)
    regions["track"] = regions["label"] = -1
    return regions


def choose(proposals: Proposals, appeal: Appeal, slots: int, least_score: float) -> np.ndarray:
    """The strongest proposals, each having absorbed its duplicates. Tracks are all 0 until linked."""
    boxes, regions = proposals.boxes, empty(slots)
    scores = proposals.scores.max(1, initial=0)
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
        region["label"] = proposals.scores[best].argmax() if scores[best] >= least_score else -1
        region["interest"], region["stir"] = appeal.interest[group].sum(), shares @ appeal.stir[group]
        region["focus"] = focus = shares @ appeal.focus[group]
        region["spread"] = np.sqrt(shares @ (appeal.spread[group] ** 2 + (appeal.focus[group] - focus) ** 2))
    # A box inside or around a better one of the same name is that thing again.
    again = (_nesting(regions["box"]) > 0.8) & (regions["label"][:, None] == regions["label"])
    regions["label"][(again & (regions["score"][:, None] < regions["score"])).any(1)] = -1
    return regions


def link(regions: np.ndarray, earlier: np.ndarray, next_track: int) -> int:
    """Give each region the track of the earlier one that it overlaps best, or a new one. Returns the next free."""
    used = regions["track"] >= 0
    match = overlaps(regions["box"], earlier["box"]) * (used[:, None] & (earlier["track"] >= 0))
    match[(match > 0.1) & (regions["label"][:, None] == earlier["label"]) & (earlier["label"] >= 0)] += SAME_THING
    regions["track"] = -1
    while match.max() > SAME_TRACK:
        new, old = np.unravel_index(match.argmax(), match.shape)
        regions["track"][new] = earlier["track"][old]
        match[new] = match[:, old] = 0
    fresh = np.flatnonzero(used & (regions["track"] < 0))
    regions["track"][fresh] = next_track + np.arange(len(fresh))
    return next_track + len(fresh)


def carry(regions: np.ndarray, motion: Motion) -> np.ndarray:
    moved = regions.copy()
    moved["velocity"] = shift = box_means(motion.leaving, regions["box"], CORE)
    moved["box"][:, :2] += shift
    moved["focus"] += shift
    moved[(np.abs(moved["box"][:, :2] - 0.5) > 0.5).any(1) | (regions["track"] < 0)] = empty(1)
    return moved


def measure(regions: np.ndarray, rgb: np.ndarray) -> None:
    """Fill in what the gate needs to know: contrast, and the spacing that decides crowding."""
    boxes, light = regions["box"], cv2.pyrDown(rgb).astype(np.float32) / 255
    surround = boxes * np.array([1, 1, 1.3, 1.3], np.float32)
    mean, square = box_means(light, surround), box_means(light * light, surround)
    # The Michelson contrast of a grating with this RMS, in the best colour channel; the 0.05 is a screen's flare.
    regions["contrast"] = np.minimum(np.sqrt(2 * np.maximum(square - mean**2, 0).max(1)) / (mean.mean(1) + 0.05), 1)
    sides = np.array(rgb.shape[1::-1], np.float32) / np.sqrt(np.prod(rgb.shape[:2]))
    apart = np.linalg.norm((boxes[:, None, :2] - boxes[:, :2]) * sides, axis=-1)
    # A part or a duplicate of a thing does not crowd it, nor does something of quite another size.
    sizes = np.log2(areas(boxes) + 1e-9)
    rivals = (_nesting(boxes) < 0.1) & (np.abs(sizes[:, None] - sizes) < 2) & (regions["track"] >= 0)
    regions["spacing"] = np.where(rivals, apart, 10).min(1)


def _nesting(boxes: np.ndarray) -> np.ndarray:
    """The share of the smaller of each pair that lies inside the other."""
    return intersections(boxes, boxes) / (np.minimum(areas(boxes)[:, None], areas(boxes)) + 1e-12)

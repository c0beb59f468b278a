"""Regions' identities: carried by the flow between keyframes, and found again after an occlusion or a pan."""

import numpy as np

from observer.perception.flow import Motion
from observer.perception.things.boxes import areas, box_means, intersections, overlaps
from observer.perception.things.regions import APPEARED, CORE, ENTERED, PRESENT, SAME_THING, empty

SAME_TRACK = 0.25  # intersection over union
LEAST_PART = 0.15  # of a region's area: a slow thing changes only at its edges
MOST_ABSENT = 64
ABSENT_TICKS = 60  # how long a thing that is hidden or out of the picture is remembered


def carry(regions: np.ndarray, motion: Motion) -> np.ndarray:
    """The regions one tick on. Those that leave the picture are dropped."""
    moved = regions.copy()
    moved["velocity"] = shift = box_means(motion.leaving, regions["box"], CORE)
    moved["own_velocity"] = shift - box_means(motion.camera, regions["box"])
    moved["box"][:, :2] += shift
    moved["focus"] += shift
    zoom = 1 + motion.camera[0, -1, 0] - motion.camera[0, 0, 0]
    moved["box"][:, 2:] *= zoom
    moved["spread"] *= zoom
    moved["age"] += 1
    moved[(np.abs(moved["box"][:, :2] - 0.5) > 0.5).any(1) | (regions["track"] < 0)] = empty(1)
    return moved


def remembered(absent: np.ndarray, motion: Motion) -> np.ndarray:
    """Where things were last detected, kept fixed in the scene as the camera moves. `stir` counts the ticks since."""
    moved = absent.copy()
    moved["box"][:, :2] += box_means(motion.camera, absent["box"])
    moved["age"] += 1
    moved["stir"] += 1
    return moved[moved["stir"] < ABSENT_TICKS]


def with_sightings(absent: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """The memory, with a keyframe's regions in place of their earlier sightings. Named things are forgotten last."""
    seen = regions[regions["track"] >= 0]
    seen["stir"] = 0
    both = np.concatenate([seen, absent[~np.isin(absent["track"], seen["track"])]])
    return both[np.argsort(both["label"] < 0, kind="stable")][:MOST_ABSENT]


def link(regions: np.ndarray, earlier: np.ndarray, next_track: int, opening: bool = False) -> int:
    """Give each region the track and past of the earlier one that it matches best, or a new track.

    A track may be in `earlier` twice: where the flow has carried it, and where it was last seen. A named thing may be
    found away from both. Returns the next free track.
    """
    used, boxes, before = regions["track"] >= 0, regions["box"], earlier["box"]
    match = overlaps(boxes, before)
    named = (regions["label"][:, None] == earlier["label"]) & (earlier["label"] >= 0)
    alike = abs(np.log2((areas(boxes)[:, None] + 1e-9) / (areas(before) + 1e-9))) < 1.5
    apart = np.linalg.norm((boxes[:, None, :2] - before[:, :2]) / (before[:, 2:] + 0.05), axis=-1)
    match = np.where(named & (match > 0.1), match + SAME_THING, np.maximum(match, named * alike * (0.5 - apart / 10)))
    match *= used[:, None] & (earlier["track"] >= 0)
    regions["track"], regions["entry"] = -1, used * (PRESENT if opening else ENTERED)
    while match.max(initial=0) > SAME_TRACK:
        new, old = np.unravel_index(match.argmax(), match.shape)
        for name in ("track", "age", "entry"):
            regions[name][new] = earlier[name][old]
        match[new] = match[:, earlier["track"] == earlier["track"][old]] = 0
    fresh = np.flatnonzero(used & (regions["track"] < 0))
    regions["track"][fresh] = next_track + np.arange(len(fresh))
    return next_track + len(fresh)


def absorb(regions: np.ndarray, movers: np.ndarray) -> np.ndarray:
    """A mover that fills much of a region is that thing, and gives it its motion. Returns the other movers."""
    shared = intersections(movers["box"], regions["box"])
    inside, part = shared / (areas(movers["box"])[:, None] + 1e-9), shared / (areas(regions["box"]) + 1e-9)
    match, free = part * (inside > 0.5) * (part > LEAST_PART), np.ones(len(movers), bool)
    for index, mover in enumerate(movers if len(regions) else ()):
        if match[index, at := match[index].argmax()] > 0:
            whole, region, free[index], match[:, at] = part[index, at] > SAME_THING, regions[at], False, 0
            past = ("surprise", "age", "entry") if mover["entry"] == APPEARED else ()
            for name in ("motion", "velocity", "own_velocity", *past):
                region[name] = mover[name]
            shift = (mover["box"][:2] - region["box"][:2]) * whole
            region["box"][:2] += shift
            region["focus"] += shift
    return movers[free]

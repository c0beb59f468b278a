"""What is under the fovea, and how hard it is to take in."""

import math

import cv2
import numpy as np
from numba import njit

from observer.perception.flow import shrink
from observer.perception.percept import is_on_line, is_ticker

MARGIN_DEG = 0.5
NEAR_DEG = 5.5  # things count as near the fovea by a bell that ends here
STILL_DEG_S = 0.02  # less than the noise in any footage of a real scene
ASTIR_DEG_S = 1.0  # a picture that moves this fast gives the eye something to follow
TYPICAL_INTEREST = 4.25  # of all that a viewer recognises, with the background's 1
SURE_SCORE = 0.3  # an open-vocabulary detector seldom scores higher
SHARES = ("clutter", "uncertainty", "change", "difficulty", "share", "still", "astir")
FEATURES = (*SHARES, "interest", "speed", "scene_speed", "appeal")


def surface(rgb: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """(2, rows, columns): luminance, and clutter as the local density of edges."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    edges = cv2.blur(shrink(cv2.Canny(grey, 40, 120), grid), (3, 3))
    return np.stack([shrink(grey, grid), edges]) / np.float32(255)


def foveal_features(things: np.ndarray, *seen: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The slot of the foveated thing, and FEATURES. SHARES run from 0 to 1, and the rest over about 2 units."""
    foveated, table = _features(things, *seen)
    return foveated, dict(zip(FEATURES, table, strict=True))


@njit(cache=True)
def on_text(things: np.ndarray, gaze_deg: np.ndarray) -> np.ndarray:
    """(2, viewers): 1 where the gaze is on a line of text that the viewer recognises, and where that is a ticker."""
    found = np.zeros((2, len(things)))
    for v in range(len(things)):
        for thing in things[v]:
            if is_on_line(thing, gaze_deg[v, 0], gaze_deg[v, 1]):
                found[0, v], found[1, v] = 1, max(found[1, v], is_ticker(thing))
    return found


@njit(cache=True, error_model="numpy")
def _features(
    things: np.ndarray,
    gaze_deg: np.ndarray,
    size_deg: np.ndarray,
    surfaces: np.ndarray,
    velocity_deg_s: np.ndarray,
    scene_speed_deg_s: np.ndarray,
    filled: np.ndarray,
    index: np.ndarray,
    looked_index: np.ndarray,
    cells: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    foveated, table = np.full(len(things), -1), np.empty((len(FEATURES), len(things)))
    for v in range(len(things)):
        best, interest, score, near, total = 0.0, 0.0, 0.0, 0.0, 1.0
        for slot in range(things.shape[1]):
            thing = things[v, slot]
            box, focus, spread = thing["box_deg"], thing["focus_deg"], thing["spread_deg"]
            if thing["track"] < 0:
                break
            squared_deg2 = (gaze_deg[v, 0] - focus[0]) ** 2 + (gaze_deg[v, 1] - focus[1]) ** 2
            near += thing["interest"] * max(1 - squared_deg2 / NEAR_DEG**2, 0) ** 2
            total += thing["interest"]
            if max(abs(gaze_deg[v, 0] - box[0]) - box[2] / 2, abs(gaze_deg[v, 1] - box[1]) - box[3] / 2) > MARGIN_DEG:
                continue
            pull = 0.0
            if thing["recognised"]:
                apart = ((gaze_deg[v, 0] - focus[0]) / spread[0]) ** 2 + ((gaze_deg[v, 1] - focus[1]) / spread[1]) ** 2
                pull = thing["interest"] * math.exp(-apart / 2) / (2 * math.pi * spread[0] * spread[1])
            interest, score = interest + pull, max(score, thing["score"])
            claim = pull + (1e-3 + thing["score"]) / (box[2] * box[3] + 1)
            if claim > best:
                best, foveated[v] = claim, slot
        row, column = cells[v]
        now, before = surfaces[index[v], :, row, column], surfaces[max(looked_index[v], 0), :, row, column]
        clutter, uncertainty = min(now[1] / 0.3, 1.0), 1 - min(score / SURE_SCORE, 1.0)
        change = min(abs(now[0] - before[0]) / 0.2, 1.0)
        area_deg2, velocity = size_deg[0] * size_deg[1] * filled[index[v]], velocity_deg_s[index[v], row, column]
        table[0, v], table[1, v], table[2, v] = clutter, uncertainty, change
        table[3, v] = 0.7 * clutter + 0.15 * (uncertainty + change)  # of the three, clutter lengthens fixations most
        table[4, v], table[5, v] = near / total, scene_speed_deg_s[index[v]] < STILL_DEG_S
        table[6, v] = -math.expm1(-scene_speed_deg_s[index[v]] / ASTIR_DEG_S)
        table[7, v] = math.log1p(interest * area_deg2) / 4
        table[8, v] = math.log1p(math.hypot(velocity[0], velocity[1]) / 4)
        table[9, v] = math.log1p(scene_speed_deg_s[index[v]] / 2)
        table[10, v] = math.log(total / TYPICAL_INTEREST)
    return foveated, table

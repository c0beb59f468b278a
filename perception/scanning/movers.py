"""Small things that move against the scene or appear in it, which dense flow and sparse keyframes both miss.

A mover is a blob that differs from both of the last two pictures, once the camera's motion is taken out. Its velocity
comes from matching its own pixels, and its track lasts through a short occlusion.
"""

from dataclasses import replace

import cv2
import numpy as np
from numba import njit

from observer.perception.flow import Motion, leaving_of, steadied
from observer.perception.things.boxes import box_means
from observer.perception.things.regions import APPEARED, ENTERED, PRESENT, REGION, empty, plain

MOST_MOVERS = 8
NOISE_LEVELS = 8  # of 255
FULL_LEVELS = 40.0  # a change of this much counts in full
LARGEST_SHARE = 0.06  # of the picture; flow and the networks see to larger things
FAINTEST_SHARE = 2e-4  # of the picture, changed in full: the least motion that there ever seems to be
REACH_PX = 36  # in a tick
SHOWN_TICKS, REMEMBERED_TICKS = 2, 15  # after a mover was last seen
NEW_TICKS = 10  # a thing that has appeared and stands still is kept for this long
BUSY_TICKS = 10.0  # how long the scene's motion is remembered
State = dict[str, np.ndarray]


def forget(state: State) -> None:
    for name in ("last", "older", "movers", "unseen", "busy"):
        state.pop(name, None)


def follow_movers(rgb: np.ndarray, motion: Motion, state: State) -> tuple[np.ndarray, Motion]:
    """This tick's movers as REGION records, and `motion` with their velocities in the cells that they cover."""
    if "last" not in state:
        state.update(last=rgb, older=rgb, movers=plain(empty(0)), unseen=np.zeros(0), busy=np.array([0.0, 0, 1]))
        return empty(0), motion
    known, unseen = state["movers"].view(REGION)[:, 0].copy(), state["unseen"] + 1
    busy, looks, waited = state["busy"]
    known["age"] += 1
    known["box"][:, :2] += known["velocity"]
    if np.array_equal(rgb, state["last"]):  # a slow film repeats its frames
        state["busy"] = np.array(
            [busy * (1 - 1 / BUSY_TICKS), looks + 1, waited + 1 if waited < SHOWN_TICKS + 1 else 1]
        )
    else:
        last, older = (steadied(state[name], rgb, motion.camera) for name in ("last", "older"))
        found, energy = _found(rgb, last, older, motion, waited, busy if looks > 1 else np.inf)
        known, unseen = _linked(found, known, unseen, box_means(motion.arriving, found["box"], 0.6) / waited, state)
        state.update(
            last=rgb, older=last, busy=np.array([max(busy + (energy - busy) / BUSY_TICKS, energy), looks + 1, 1])
        )
        motion = _with_movers(motion, known[unseen == 0], waited)
    resting = (known["entry"] == APPEARED) & (known["age"] < NEW_TICKS) & ~known["own_velocity"].any(1)
    kept = (unseen < REMEMBERED_TICKS) & (abs(known["box"][:, :2] - 0.5) < 0.5).all(1)
    state.update(movers=plain(known[kept][: 4 * MOST_MOVERS]), unseen=unseen[kept][: 4 * MOST_MOVERS])
    return known[kept & ((unseen <= SHOWN_TICKS) | resting)][:MOST_MOVERS], motion


def _found(
    rgb: np.ndarray, last: np.ndarray, older: np.ndarray, motion: Motion, ticks: float, busy: float
) -> tuple[np.ndarray, float]:
    """The strongest blobs as records with no track, and the share of the picture that changed."""
    size_px = np.array(rgb.shape[1::-1], np.float32)
    change = _change(rgb, last, older, float(abs(motion.camera * size_px).max()))
    smooth = cv2.blur(cv2.pyrDown(change), (3, 3))
    mask = cv2.morphologyEx(np.uint8(smooth > 0.06), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    energies = np.bincount(labels.ravel(), smooth.ravel(), count) / smooth.size
    energy, found = energies[1:].sum(), []
    usable = (stats[:, 4] < LARGEST_SHARE * mask.size) & (energies > (energy + FAINTEST_SHARE) / 100)
    small = [at for at in np.argsort(-energies, kind="stable") if at and usable[at]]
    for at in small[:MOST_MOVERS]:
        left, top, width, height = 2 * stats[at, :4]
        inside = np.s_[top : top + height, left : left + width]
        y, x = np.nonzero(
            (labels == at)[top // 2 :, left // 2 :][: height // 2, : width // 2].repeat(2, 0).repeat(2, 1)
        )
        weights, y, x = change[inside][y, x] + 1e-3, y + top, x + left
        centre_px = np.array([weights @ x, weights @ y]) / weights.sum() + 0.5
        sides_px = np.sqrt([weights @ (x - centre_px[0]) ** 2, weights @ (y - centre_px[1]) ** 2] / weights.sum()) * 3.5
        mover = empty(1)
        mover["box"] = np.r_[centre_px, np.maximum(sides_px, 3)] / np.tile(size_px, 2)
        camera, flow = (box_means(field, mover["box"], 0.6)[0] for field in (motion.camera, motion.arriving))
        some = slice(None, None, len(x) // 97 + 1)
        *shift_px, matched = _match(rgb, last, x[some], y[some], weights[some] + 0.1, (flow - camera) * size_px)
        mover["own_velocity"] = shift_px / size_px / ticks * (matched > 0.4)
        mover["velocity"] = mover["own_velocity"] + camera / ticks
        gained = _standing_out(rgb, inside) / (_standing_out(last, inside) + 1)
        mover["motion"] = energies[at] / (energy + FAINTEST_SHARE) * matched
        mover["surprise"] = energies[at] / (max(busy, energy - energies[at]) + energies[at] + FAINTEST_SHARE)
        mover["entry"] = PRESENT if busy == np.inf else APPEARED if matched <= 0.4 else ENTERED
        if gained > (0.25 if matched > 0.4 else 0.8):  # otherwise something has vanished
            found.append(mover)
    return np.concatenate([*found, empty(0)]), float(energy)


def _change(rgb: np.ndarray, last: np.ndarray, older: np.ndarray, camera_px: float) -> np.ndarray:
    """From 0 to 1. A place that differs from only one earlier picture is where a thing was, and not where it is."""
    apart = cv2.min(
        *(cv2.max(cv2.max(r, g), b) for r, g, b in (cv2.split(cv2.absdiff(rgb, one)) for one in (last, older)))
    )
    # Edges shimmer, and more so when the camera moves.
    edges = cv2.morphologyEx(cv2.cvtColor(last, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, None)
    floor = NOISE_LEVELS + 2 * float(np.median(apart[::8, ::8]))
    excess = cv2.addWeighted(apart, 1, edges, -min(0.1 + camera_px / 10, 0.5), -floor)
    return np.minimum(excess / np.float32(FULL_LEVELS), 1)


def _standing_out(rgb: np.ndarray, inside: tuple[slice, slice]) -> float:
    """The spread of the colours in and just around a box."""
    rows, columns = (slice(max(side.start - 2, 0), side.stop + 2) for side in inside)
    return float(cv2.meanStdDev(rgb[rows, columns])[1].sum())


@njit(cache=True, fastmath=True)
def _mismatch(
    now: np.ndarray, before: np.ndarray, x: np.ndarray, y: np.ndarray, w: np.ndarray, dx: int, dy: int
) -> float:
    total = 0.0
    for k in range(len(x)):
        row, column = min(max(y[k] - dy, 0), len(now) - 1), min(max(x[k] - dx, 0), now.shape[1] - 1)
        apart = np.int32(0)
        for channel in range(3):
            apart += abs(np.int32(now[y[k], x[k], channel]) - np.int32(before[row, column, channel]))
        total += w[k] * apart
    return total


@njit(cache=True)
def _match(
    now: np.ndarray, before: np.ndarray, x: np.ndarray, y: np.ndarray, w: np.ndarray, guess: np.ndarray
) -> tuple:
    """The shift that best explains some pixels, and the share of their change that it explains."""
    unmoved = _mismatch(now, before, x, y, w, 0, 0) + 1e-6
    best, best_x, best_y = 2.0, 0, 0
    for step, reach in ((3, REACH_PX), (1, 2)):
        middle_x, middle_y = best_x, best_y
        for dy in range(middle_y - reach, middle_y + reach + 1, step):
            for dx in range(middle_x - reach, middle_x + reach + 1, step):
                # A plain thing matches in many places, and a far match may be another thing like it.
                far = min(np.hypot(dx, dy), np.hypot(dx - guess[0], dy - guess[1]) + 2) / REACH_PX
                cost = _mismatch(now, before, x, y, w, dx, dy) / unmoved + 0.25 * far
                if cost < best:
                    best, best_x, best_y = cost, dx, dy
    least, shift = _mismatch(now, before, x, y, w, best_x, best_y), np.array([best_x, best_y], np.float64)
    for axis in range(2):  # between pixels, a sum of absolute differences is shaped like a V
        lower = _mismatch(now, before, x, y, w, best_x - (axis == 0), best_y - (axis == 1))
        upper = _mismatch(now, before, x, y, w, best_x + (axis == 0), best_y + (axis == 1))
        shift[axis] += min(max((lower - upper) / (2 * (max(lower, upper) - least) + 1e-6), -0.5), 0.5)
    return shift[0], shift[1], max(1 - least / unmoved, 0.0)


def _linked(
    found: np.ndarray, known: np.ndarray, unseen: np.ndarray, flows: np.ndarray, state: State
) -> tuple[np.ndarray, np.ndarray]:
    """Give each blob the track that was heading for its place, or a new one. Unseen tracks follow those found."""
    # Where each track would be if it had gone on, and if it had moved as the blob did.
    turned = known["box"][:, :2] + found["velocity"][:, None] - known["velocity"]
    room = (found["box"][:, None, 2:] + known["box"][:, 2:]) / 2 + 0.02 + 0.005 * unseen[:, None]
    apart = np.minimum(
        *((abs(found["box"][:, None, :2] - places) / room).max(-1) for places in (known["box"][:, :2], turned))
    )
    free = np.ones(len(known), bool)
    for mover, distances, flow in zip(found, apart + 0.02 * unseen, flows, strict=True):
        others = [flow]
        if free.any() and distances[at := np.where(free, distances, np.inf).argmin()] < 1 and free[at]:
            free[at], earlier = False, known[at]
            for name in ("track", "age", "entry", "surprise"):
                mover[name] = earlier[name]
            mover["motion"] = (mover["motion"] + earlier["motion"]) / 2
            others += [earlier["velocity"], mover["box"][:2] - earlier["box"][:2] + earlier["velocity"]]
        else:
            mover["track"], state["next_track"] = state["next_track"][0], state["next_track"] + 1
        # A match that neither the flow nor the track bears out is most likely a flickering leaf.
        if np.hypot(*(others - mover["velocity"]).T).min() > np.hypot(*mover["own_velocity"]) / 2 + 0.005:
            mover["own_velocity"] += flow - mover["velocity"]
            mover["velocity"], mover["motion"] = flow, mover["motion"] / 4
    return np.concatenate([found, known[free]]), np.r_[np.zeros(len(found)), unseen[free]]


def _with_movers(motion: Motion, movers: np.ndarray, ticks: float) -> Motion:
    arriving, cells = motion.arriving.copy(), np.array(motion.arriving.shape[1::-1])
    moving = movers[movers["own_velocity"].any(1) & (movers["box"][:, 2:].prod(1) < LARGEST_SHARE / 6)]
    for mover in moving[::-1]:
        (left, top), (right, bottom) = ((mover["box"][:2] + side * mover["box"][2:]) * cells for side in (-0.5, 0.5))
        arriving[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1] = mover["velocity"] * ticks
    return replace(motion, arriving=arriving, leaving=leaving_of(arriving, motion.camera)) if len(moving) else motion

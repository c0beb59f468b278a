"""Where one shot gives way to the next: a cut, which is abrupt, or a dissolve, in which contrast dips midway.

Each is a logistic rule on a few measures of the last pictures. `benchmarks/cuts.py` fits their coefficients to
transitions that it makes from known clips.
"""

import cv2
import numpy as np

from observer.perception.flow import Motion, cell_centres, sample, shrink

DISSOLVE_TICKS = (4, 6, 9, 13, 18)
RECENT_TICKS = 4  # with a change in them; repeated frames say nothing of how fast a shot moves
SHORTEST_TICKS = 3  # of a shot
LEAST_CHANGED = 0.05  # of the picture; less is one thing that jumps or appears, however plain the ground
CUT = np.array([-2.27, 1.81, 1.59, 0.52, 1.37, 1.11, -0.06, -1.05, -1.45, 1.16])
DISSOLVE = np.array([-5.28, -13.05, -3.25, -0.34, 1.72, -2.35, 1.51, 2.82])
State = dict[str, np.ndarray]


def is_washed_out(grey: np.ndarray, before: np.ndarray) -> bool:
    """Whether a picture is a flash: far brighter than the last, with little of anything left to see."""
    (mean, spread), (last_mean, last_spread) = cv2.meanStdDev(grey), cv2.meanStdDev(before)
    return bool(mean[0, 0] > max(last_mean[0, 0] + 25, 200) and spread[0, 0] < min(last_spread[0, 0] / 2, 20))


def ends_a_shot(rgb: np.ndarray, motion: Motion, state: State) -> bool:
    cut, dissolves = measures(rgb, motion, state)
    ended = (cut is not None and cut @ CUT > 0) or any(one @ DISSOLVE > 0 for one in dissolves)
    # A shot's first steps are its yardstick. Without one, every tick of a wild shot would pass for a cut.
    state["shot_ticks"] = state.get("shot_ticks", np.array([SHORTEST_TICKS])) + 1
    if ended := ended and state["shot_ticks"][0] >= SHORTEST_TICKS:
        state["shot_ticks"] = np.zeros(1, int)
        forget(state)
    return bool(ended)


def forget(state: State) -> None:
    """Begin a shot with the last picture."""
    state["thumbnails"], state["steps"] = state["thumbnails"][-1:], state["steps"][:0]


def measures(rgb: np.ndarray, motion: Motion, state: State) -> tuple[np.ndarray | None, list[np.ndarray]]:
    """This tick's measures for the rule of cuts, if enough changed, and for that of a dissolve of each length."""
    now = shrink(rgb, motion.arriving.shape[:2]).astype(np.float32)
    if "thumbnails" not in state:
        state.update(thumbnails=now[None], steps=np.zeros((0, 3)))
        return None, []
    before, state["thumbnails"] = state["thumbnails"][-1], np.concatenate([state["thumbnails"], now[None]])
    state["thumbnails"] = thumbnails = state["thumbnails"][-max(DISSOLVE_TICKS) - 1 :]
    if abs(now - before).mean() < 0.3 and motion.likeness > 0.9:
        return None, []
    moved = sample(before, cell_centres(*now.shape[:2]) - motion.arriving)
    # How much is unlike the last picture: in its fine pattern, in its layout after flow, and in its colours.
    step = np.log(np.add([1 - motion.likeness, _unlike(now, moved), _colour_distance(now, before)], [0.03, 0.01, 0.03]))
    recent = state["steps"]
    rise, state["steps"] = step - (recent.max(0) if len(recent) else step - 1), np.r_[recent, [step]][-RECENT_TICKS:]
    brighter = abs(np.log((now.mean() + 10) / (before.mean() + 10)))
    cut = np.r_[1, step, np.clip(rise, -1, 3), np.log(motion.likeness + 0.03), min(brighter, 1), not len(recent)]
    widespread = (abs(now - before).max(-1) > 2).mean() > LEAST_CHANGED
    return cut if widespread else None, [
        _dissolve(thumbnails[-ticks - 1 :]) for ticks in DISSOLVE_TICKS if ticks < len(thumbnails)
    ]


def _unlike(first: np.ndarray, second: np.ndarray) -> float:
    """One less the correlation of two thumbnails, which a change of exposure leaves at 0."""
    a, b = ((picture - np.float32(cv2.mean(picture)[:3])).ravel() for picture in (first, second))
    return float(1 - (a @ b + 4 * len(a)) / np.sqrt((a @ a + 4 * len(a)) * (b @ b + 4 * len(a))))


def _colour_distance(first: np.ndarray, second: np.ndarray) -> float:
    counts = [cv2.calcHist([picture], [0, 1, 2], None, [6] * 3, [0, 256] * 3) for picture in (first, second)]
    return cv2.compareHist(*counts, cv2.HISTCMP_BHATTACHARYYA)


def _dissolve(thumbnails: np.ndarray) -> np.ndarray:
    """Two unlike pictures that are averaged have half the variance, and the mean of the two lies on the way."""
    first, middle, last = three = thumbnails[[0, len(thumbnails) // 2, -1]]
    detail = np.stack([(picture - cv2.blur(picture, (9, 9))).ravel() for picture in three])
    products = detail @ detail.T / detail.shape[1] + np.eye(3)
    spreads = np.sqrt(np.diag(products))
    alike = products / np.outer(spreads, spreads)
    dip = np.log(2 * spreads[1] / (spreads[0] + spreads[2]))
    lopsided = abs(np.log(spreads[0] / spreads[2]))
    off_the_way = np.log((abs(middle - (first + last) / 2).mean() + 0.5) / (abs(last - first).mean() + 0.5))
    apart = np.log(np.add([_unlike(first, last), _colour_distance(first, last)], 0.03))
    return np.r_[1, max(dip, -0.5), min(lopsided, 2), max(alike[0, 2], 0), alike[1, ::2].sum(), off_the_way, apart]

"""What each fixation says about the eye's behaviour."""

from typing import NamedTuple

import numpy as np
from numba import njit

from observer.evaluation.event_rule import LOOK_BACK_MS, RETURN_DEG
from observer.evaluation.scanpaths import Scanpaths


class Features(NamedTuple):
    """One value per fixation; NaN where it has none."""

    duration_ms: np.ndarray  # none for a trial's first and last
    amplitude_in_deg: np.ndarray
    amplitude_out_deg: np.ndarray
    direction_rad: np.ndarray  # of the incoming saccade: 0 is rightward, π/2 upward
    turn_rad: np.ndarray  # from the incoming saccade to the outgoing one: 0 is onward, ±π back
    is_return: np.ndarray  # 1 or 0; none for a trial's first two
    nearest_recent_deg: np.ndarray  # to the nearest fixation two or more back, within the look-back
    onset_ms: np.ndarray


def features(paths: Scanpaths) -> Features:
    """The features of fixations that have passed the event rule."""
    return Features._make([*_features(paths.bounds, paths.onset_ms, paths.duration_ms, paths.xy_deg), paths.onset_ms])


@njit(cache=True)
def _features(bounds: np.ndarray, onset_ms: np.ndarray, duration_ms: np.ndarray, xy: np.ndarray) -> np.ndarray:
    found = np.full((7, len(xy)), np.nan)
    duration, incoming, outgoing, direction = found[0], found[1], found[2], found[3]
    turn, is_return, nearest = found[4], found[5], found[6]
    for trial in range(len(bounds) - 1):
        first, last = bounds[trial], bounds[trial + 1] - 1
        for row in range(first + 1, last + 1):
            if row < last:
                duration[row] = duration_ms[row]
            dx, up = xy[row, 0] - xy[row - 1, 0], xy[row - 1, 1] - xy[row, 1]
            incoming[row] = outgoing[row - 1] = np.sqrt(dx * dx + up * up)
            if incoming[row] > 0:
                direction[row] = np.arctan2(up, dx)
            if row == first + 1:
                continue
            turn[row - 1] = (direction[row] - direction[row - 1] + np.pi) % (2 * np.pi) - np.pi
            least = np.inf
            for earlier in range(row - 2, first - 1, -1):
                if onset_ms[row] - onset_ms[earlier] > LOOK_BACK_MS:
                    break
                least = min(least, (xy[row, 0] - xy[earlier, 0]) ** 2 + (xy[row, 1] - xy[earlier, 1]) ** 2)
            is_return[row] = least <= RETURN_DEG**2 + 1e-9
            if least < np.inf:
                nearest[row] = np.sqrt(least)
    return found

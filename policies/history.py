"""Where each viewer has been looking. Places move with the things they were on, and a cut wipes them."""

import numpy as np
from numba import njit

from observer.motor.state import EyeState
from observer.perception.percept import Percept

LAGS = 12
VISIT = np.dtype([("place_deg", "f4", 2), ("track", "f4"), ("left_ms", "f8")])


class History:
    """Each viewer's last LAGS foveations, which a cue reads with `recall(eye)`.

    With `anchored`, a place moves with the thing that it was on. With `wiped_by_cuts`, a cut clears them all.
    """

    def __init__(self, viewers: int, anchored: bool = True, wiped_by_cuts: bool = True) -> None:
        self.anchored, self.wiped_by_cuts = anchored, wiped_by_cuts
        self.visits = np.zeros((viewers, LAGS), VISIT)
        self.visits["left_ms"] = -np.inf

    def record(self, percept: Percept, eye: EyeState) -> None:
        """Add the current foveation as lag 0."""
        since_ms = np.where(eye.step > 0, eye.time_ms - eye.since_cut_ms if self.wiped_by_cuts else 0, np.inf)
        tracks = percept.foveated_track if self.anchored else np.full(len(eye.rows), -1, np.float32)
        _record(self.visits, eye.rows, eye.time_ms, eye.gaze_deg, tracks, since_ms, percept.things)

    def recall(self, eye: EyeState) -> tuple[np.ndarray, np.ndarray]:
        """Places (viewers, LAGS, 2) and their ages in ms, infinite where there is nothing to recall."""
        return self.visits["place_deg"][eye.rows], eye.time_ms[:, None] - self.visits["left_ms"][eye.rows]


@njit(cache=True)
def _record(
    visits: np.ndarray,
    rows: np.ndarray,
    time_ms: np.ndarray,
    gaze_deg: np.ndarray,
    tracks: np.ndarray,
    since_ms: np.ndarray,
    things: np.ndarray,
) -> None:
    for v, row in enumerate(rows):
        own = visits[row]
        passed_s = (time_ms[v] - own[0]["left_ms"]) / 1000
        for lag in range(LAGS - 1, 0, -1):
            own[lag] = own[lag - 1]
            visit = own[lag]
            if visit["left_ms"] < since_ms[v]:
                visit["left_ms"] = -np.inf
            elif visit["track"] >= 0:
                for thing in things[v]:
                    if thing["track"] == visit["track"]:
                        for axis in range(2):
                            visit["place_deg"][axis] += thing["velocity_deg_s"][axis] * passed_s
                        break
        own[0]["place_deg"][0], own[0]["place_deg"][1] = gaze_deg[v, 0], gaze_deg[v, 1]
        own[0]["track"], own[0]["left_ms"] = tracks[v], time_ms[v]

"""Cues for things with a past: those that move against the scene, and those that have only just come."""

import math

import numpy as np
from numba import njit

from observer.motor.draws import Viewers
from observer.motor.programmes import PROGRAMME, set_programme
from observer.motor.pursuit import PARAFOVEA_DEG
from observer.motor.state import EyeState
from observer.perception.percept import LEAST_SPREAD_DEG, Percept
from observer.perception.things.regions import APPEARED
from observer.policies.cues import Terms
from observer.policies.history import History

FLIGHT_S = 0.075  # from a choice to its landing: the non-labile stage and a typical saccade
SPEED_ERROR_S = 0.05  # the aim's SD grows by this much of a thing's motion
CANDIDATES = 3
CERTAIN_ODDS = 1000.0  # a catch-up saccade goes to the thing that called for it (de Brouwer et al. 2002)


class Movers:
    """Saccades to small things, by their share of all motion: `pursued`, near the fovea, and `elsewhere`."""

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms:
        made = _movers(percept.things, eye.gaze_deg, eye.lost + np.zeros(len(eye.rows)))
        return {"pursued": made[0], "elsewhere": made[1]}


class Onsets:
    """Capture by a new thing, at a viewer's first chance: one `appearing` from nothing, or `entering` by moving.

    A weight of 1.7 gives the 63% of Brockmole & Henderson (2004), for a thing that appears in a still scene.
    """

    cited = True

    def reset(self, viewers: Viewers) -> None:
        self._looked_ms = np.zeros(len(viewers))

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms:
        since_ms = np.where(eye.step > 0, percept.shown_ms - self._looked_ms[eye.rows], np.inf)
        self._looked_ms[eye.rows] = percept.shown_ms
        made = _onsets(percept.things, since_ms)
        return {"appearing": made[0], "entering": made[1]}


@njit(cache=True, forceinline=True)
def _offer(programmes: np.ndarray, thing: np.void, odds: float) -> None:
    """Aim the weakest of some programmes at a thing, if the thing's odds are better."""
    weakest = 0
    for slot in range(len(programmes)):
        weakest = slot if programmes[slot]["odds"] < programmes[weakest]["odds"] else weakest
    if odds > programmes[weakest]["odds"]:
        (x, y, width, height), (across, down) = thing["box_deg"], thing["velocity_deg_s"]
        wide = math.sqrt((width / 4) ** 2 + (across * SPEED_ERROR_S) ** 2 + LEAST_SPREAD_DEG**2)
        tall = math.sqrt((height / 4) ** 2 + (down * SPEED_ERROR_S) ** 2 + LEAST_SPREAD_DEG**2)
        set_programme(programmes[weakest], odds, x + across * FLIGHT_S, y + down * FLIGHT_S, wide, tall)


@njit(cache=True)
def _movers(things: np.ndarray, gaze_deg: np.ndarray, lost: np.ndarray) -> np.ndarray:
    made = np.zeros((2, len(things), CANDIDATES), PROGRAMME)
    for v in range(len(things)):
        for thing in things[v]:
            if thing["track"] == lost[v] >= 0:
                _offer(made[0, v], thing, CERTAIN_ODDS)
            elif thing["motion"] > 0:
                apart_deg = math.hypot(thing["box_deg"][0] - gaze_deg[v, 0], thing["box_deg"][1] - gaze_deg[v, 1])
                _offer(made[int(apart_deg > PARAFOVEA_DEG), v], thing, thing["motion"] ** 2)
    return made


@njit(cache=True)
def _onsets(things: np.ndarray, since_ms: np.ndarray) -> np.ndarray:
    made = np.zeros((2, len(things), 1), PROGRAMME)
    for v in range(len(things)):
        for thing in things[v]:
            if thing["surprise"] > 0 and thing["age_ms"] < since_ms[v]:
                _offer(made[int(thing["entry"] != APPEARED), v], thing, thing["surprise"])
    return made

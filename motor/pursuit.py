"""Between saccades: smooth pursuit of a thing or of the ground, and the events that call for an early saccade."""

import math
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numba import njit

from observer.motor.draws import mix, purpose, uniform
from observer.motor.state import LARGEST, Rule
from observer.support.schema import Setting, validated

TARGET = np.dtype(
    [
        ("track", "f4"),
        ("claim", "f4"),  # on pursuit, against other things near the fovea; 0 in an empty slot
        ("box_deg", "f4", 4),
        ("velocity_deg_s", "f4", 2),
        ("motion", "f4"),  # its share of all that moves: the chance that losing it calls for a saccade
        ("alarm", "f4"),  # at the tick of its onset, the chance that this calls for one
        ("seen_deg", "f4", 2),  # the least and greatest eccentricity at which it passes the gate
    ]
)
FOVEA_DEG = 1.0  # its radius
PARAFOVEA_DEG = 2.5  # a thing whose edge is further from the gaze is not taken up
FORESIGHT_S = 0.15  # a catch-up saccade answers the error predicted this far on (Nachmani et al. 2020)
ALARM, CATCH_UP = purpose("alarm"), purpose("catch up")


@dataclass(frozen=True)
class Flow:
    """Image velocity (ticks, rows, columns, 2) in degrees a second, and (ticks, slots) TARGET records, strongest first.

    The last tick lasts for ever.
    """

    velocity: np.ndarray
    tick_ms: float = 100.0
    first_tick: int = 0
    targets: np.ndarray = field(default_factory=lambda: np.zeros((1, 0), TARGET))


@validated
@dataclass(frozen=True)
class Pursuit:
    """The eye follows the thing that it is on. The gain falls with speed, to 0.98 of `gain` at 10°/s and 0.75 at 60°/s.

    On no thing, it follows the flow there, at a gain scaled by `grip`: a rule on the state at landing, held between 0
    and 1. The latency is Bahill's (1983).
    """

    gain: Annotated[float, Setting("eye speed over image speed; 0 switches pursuit off", 0, LARGEST)] = 1.0
    slowest_deg_s: Annotated[float, Setting("slower motion is not followed", 0, LARGEST)] = 1.0
    grip: Annotated[Rule, Setting("scales the gain on the ground", fitted=True, rule=True)] = field(
        default_factory=lambda: {"constant": 1.0}
    )
    latency_ms: Annotated[float, Setting("from a change in a thing's motion to the eye's", 100, 1000)] = 150.0

    def follow(
        self,
        eyes: np.ndarray,
        rows: np.ndarray,
        until_ms: np.ndarray,
        flow: Flow,
        size_deg: np.ndarray,
        reaction_ms: float = math.inf,
    ) -> np.ndarray:
        """Move the eyes at `rows` on to `until_ms`, adding to the integral of their position.

        An eye stops `reaction_ms` after an onset, or after its thing gets away, if that is sooner. Returns who did.
        """
        # Velocity is measured over one tick and used over the next, which is one tick of the latency.
        timing = flow.tick_ms, flow.first_tick, self.latency_ms - flow.tick_ms, reaction_ms
        gains = float(self.gain), float(self.slowest_deg_s)
        return _follow(eyes, rows, until_ms, flow.velocity, flow.targets, size_deg, *timing, *gains)


@njit(cache=True)
def _follow(
    eyes: np.ndarray,
    rows: np.ndarray,
    until_ms: np.ndarray,
    velocity: np.ndarray,
    targets: np.ndarray,
    size_deg: np.ndarray,
    tick_ms: float,
    first_tick: int,
    delay_ms: float,
    reaction_ms: float,
    gain: float,
    slowest_deg_s: float,
) -> np.ndarray:
    ticks, height, width = velocity.shape[:3]
    interrupted = np.zeros(len(rows), np.bool_)
    for index, viewer in enumerate(rows):
        eye, stop_ms = eyes[viewer], until_ms[index]
        gaze, heard = eye["gaze_deg"], int(eye["looked_ms"] / tick_ms)
        while eye["time_ms"] < stop_ms:
            now_ms = eye["time_ms"]
            tick = math.floor((now_ms - delay_ms) / tick_ms + 1e-9)
            at = min(max(tick - first_tick, 0), ticks - 1)
            things, age_s = targets[min(at, len(targets) - 1)], (now_ms - (at + first_tick) * tick_ms) / 1000
            slot = _pursued(things, gaze, eye["track"], age_s)
            if slot >= 0:
                (across, down), share, eye["track"] = things[slot]["velocity_deg_s"], gain, things[slot]["track"]
            else:
                row, column = int(gaze[1] / size_deg[1] * height), int(gaze[0] / size_deg[0] * width)
                across, down = velocity[at, min(row, height - 1), min(column, width - 1)]
                share = gain * eye["pursuit_gain"]
            speed = math.hypot(across, down)
            share *= min(max(1.026 - 0.0046 * speed, 0.0), 1.0) * (speed >= slowest_deg_s)
            called_ms = math.inf
            while heard < min(tick, first_tick + len(targets) - 1):
                heard += 1
                if heard >= first_tick and _alarmed(targets[heard - first_tick], gaze, eye["key"]):
                    called_ms = min(called_ms, max(heard * tick_ms, eye["onset_ms"]))
            if slot >= 0 and share > 0 and _gets_away(things[slot], eye, age_s + (1 - share) * FORESIGHT_S):
                called_ms, eye["lost"] = min(called_ms, max(tick * tick_ms, eye["onset_ms"])), eye["track"]
            if called_ms + reaction_ms < stop_ms:
                stop_ms, interrupted[index] = max(called_ms + reaction_ms, now_ms), True
            end_ms = min((tick + 1) * tick_ms + delay_ms, stop_ms)
            for axis, seen_deg_s in enumerate((across, down)):
                moved = min(max(gaze[axis] + share * seen_deg_s * (end_ms - now_ms) / 1000, 0.0), size_deg[axis])
                eye["integral"][axis] += (gaze[axis] + moved) / 2 * (end_ms - now_ms)
                gaze[axis] = moved
            eye["time_ms"] = end_ms
    return interrupted


@njit(cache=True, forceinline=True)
def _outside_deg(thing: np.void, gaze: np.ndarray, ahead_s: float) -> float:
    """How far the gaze is from where a thing's box will be."""
    box, velocity = thing["box_deg"], thing["velocity_deg_s"]
    x = max(abs(box[0] + velocity[0] * ahead_s - gaze[0]) - box[2] / 2, 0.0)
    y = max(abs(box[1] + velocity[1] * ahead_s - gaze[1]) - box[3] / 2, 0.0)
    return math.sqrt(x * x + y * y)


@njit(cache=True, forceinline=True)
def _is_seen(thing: np.void, gaze: np.ndarray) -> bool:
    eccentricity_deg = math.hypot(thing["box_deg"][0] - gaze[0], thing["box_deg"][1] - gaze[1])
    return thing["seen_deg"][0] <= eccentricity_deg <= thing["seen_deg"][1]


@njit(cache=True)
def _pursued(things: np.ndarray, gaze: np.ndarray, track: float, age_s: float) -> int:
    """The slot of the thing with the best claim on the fovea, or -1. The one being pursued counts as under it."""
    best, found = 0.0, -1
    for slot in range(len(things)):
        thing = things[slot]
        if thing["claim"] <= best:
            break
        outside_deg = _outside_deg(thing, gaze, age_s)
        if (thing["track"] == track or outside_deg < PARAFOVEA_DEG) and _is_seen(thing, gaze):
            claim = thing["claim"] * math.exp(-((outside_deg / FOVEA_DEG) ** 2) / 2 * (thing["track"] != track))
            if claim > best:
                best, found = claim, slot
    return found


@njit(cache=True)
def _gets_away(thing: np.void, eye: np.void, ahead_s: float) -> bool:
    lost = _outside_deg(thing, eye["gaze_deg"], ahead_s) > FOVEA_DEG
    return lost and uniform(mix(eye["key"], CATCH_UP), eye["step"]) < thing["motion"]


@njit(cache=True)
def _alarmed(things: np.ndarray, gaze: np.ndarray, key: np.uint64) -> bool:
    for thing in things:
        drawn = thing["alarm"] > 0 and uniform(mix(key, ALARM), int(thing["track"])) < thing["alarm"]
        if drawn and _is_seen(thing, gaze):
            return True
    return False

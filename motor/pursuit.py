"""Smooth pursuit: between saccades the eye moves with whatever it is looking at."""

import math
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numba import njit

from observer.motor.state import LARGEST, Rule
from observer.support.schema import Setting, validated


@dataclass(frozen=True)
class Flow:
    """Image velocity (ticks, rows, columns, 2) in degrees a second. Its last tick lasts for ever."""

    velocity: np.ndarray
    tick_ms: float = 100.0
    first_tick: int = 0


@validated
@dataclass(frozen=True)
class Pursuit:
    """The gain falls with speed, to 0.98 of `gain` at 10°/s and 0.75 at 60°/s.

    It is also scaled by a rule on the state at landing, held between 0 and 1. So the eye follows a thing that it cares
    about, and lets a background slide by.
    """

    gain: Annotated[float, Setting("eye speed over image speed; 0 switches pursuit off", 0, LARGEST)] = 1.0
    slowest_deg_s: Annotated[float, Setting("slower motion is not followed", 0, LARGEST)] = 1.0
    grip: Annotated[Rule, Setting("scales the gain", rule=True)] = field(default_factory=lambda: {"constant": 1.0})

    def follow(
        self, eyes: np.ndarray, rows: np.ndarray, until_ms: np.ndarray, flow: Flow, size_deg: np.ndarray
    ) -> None:
        """Move the eyes at `rows` on to `until_ms`, adding to the integral of their position."""
        settings = flow.tick_ms, flow.first_tick, float(self.gain), float(self.slowest_deg_s)
        _follow(eyes, rows, until_ms, flow.velocity, size_deg, *settings)


@njit(cache=True)
def _follow(
    eyes: np.ndarray,
    rows: np.ndarray,
    until_ms: np.ndarray,
    velocity: np.ndarray,
    size_deg: np.ndarray,
    tick_ms: float,
    first_tick: int,
    gain: float,
    slowest_deg_s: float,
) -> None:
    ticks, height, width = velocity.shape[:3]
    for index, viewer in enumerate(rows):
        eye = eyes[viewer]
        gaze = eye["gaze_deg"]
        while eye["time_ms"] < until_ms[index]:
            # A tick's flow is the motion that led up to it, so the eye trails the world by about its latency.
            tick = int(eye["time_ms"] / tick_ms + 1e-9)
            end_ms = min((tick + 1) * tick_ms, until_ms[index])
            row, column = (
                min(int(gaze[1] / size_deg[1] * height), height - 1),
                min(int(gaze[0] / size_deg[0] * width), width - 1),
            )
            seen = velocity[min(tick - first_tick, ticks - 1), row, column]
            speed = math.hypot(seen[0], seen[1])
            share = eye["pursuit_gain"] * gain * min(max(1.026 - 0.0046 * speed, 0.0), 1.0) * (speed >= slowest_deg_s)
            passed_ms = end_ms - eye["time_ms"]
            for axis in range(2):
                moved = min(max(gaze[axis] + share * seen[axis] * passed_ms / 1000, 0.0), size_deg[axis])
                eye["integral"][axis] += (gaze[axis] + moved) / 2 * passed_ms
                gaze[axis] = moved
            eye["time_ms"] = end_ms

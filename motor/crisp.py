"""CRISP (Nuthmann, Smith, Engbert & Henderson 2010): a random timer that starts saccade programmes.

The timer never stops for the eye. A programme is labile at first, and the timer's next completion cancels it.
Both count down work rather than time, so their rates can change from moment to moment.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import njit

from observer.motor.draws import Viewers, erlang, mix, purpose, uniform
from observer.support.schema import Setting, validated

LONGEST_WAIT_MS = 8000.0  # a programme is forced through after this, which bounds the evidence held in memory
TIMER, LABILE, NON_LABILE, EXECUTION, SURPRISE = (purpose(name) for name in ("timer", "labile", "non", "run", "new"))
CLOCK = np.dtype(
    [
        ("key", "u8"),
        ("now_ms", "f8"),
        ("timer_ms", "f8"),  # the current mean of a whole cycle
        ("labile_ms", "f8"),
        ("timer_left", "f8"),  # in mean cycles
        ("labile_left", "f8"),  # infinite when no programme is under way
        ("cycles", "i8"),
        ("programmes", "i8"),
        ("cancelled", "i8"),
        ("saccades", "i8"),
        ("timer_steps", "i8"),
        ("stage_shape", "i8"),
    ]
)


@validated
@dataclass(frozen=True)
class Crisp:
    """CRISP's clock. The defaults are the published baseline.

    Example:
        durations_ms, cancelled = Crisp(timer_ms=250, labile_ms=180).fixations(1000, viewers=10)
    """

    timer_ms: Annotated[float, Setting("the mean of one cycle of the timer", 1, 10_000)] = 250.0
    labile_ms: Annotated[float, Setting("the mean of the stage that can be cancelled", 1, 10_000)] = 180.0
    non_labile_ms: Annotated[float, Setting("the mean of the stage that cannot", 1, 10_000)] = 40.0
    execution_ms: Annotated[float, Setting("the mean of a saccade, when the clock runs alone", 1, 10_000)] = 40.0
    timer_steps: Annotated[int, Setting("exponential steps in a cycle", 1, 100)] = 11
    stage_shape: Annotated[int, Setting("a stage's SD is its mean over the root of this", 1, 100)] = 9

    def start(self, viewers: Viewers) -> Clock:
        return Clock(self, viewers)

    def fixations(self, count: int, viewers: int = 1, seed: int = 0) -> tuple[np.ndarray, float]:
        """The model alone: (viewers, count) fixation durations in ms, and the share of programmes cancelled."""
        clock, rows = self.start(Viewers.of(viewers, seed)), np.arange(viewers)
        durations_ms, landed_ms = np.empty((viewers, count + 1)), np.zeros(viewers)
        for index in range(count + 1):
            launch_ms = clock.wait_for_choice(rows) + clock.non_labile_ms(rows)
            durations_ms[:, index] = launch_ms - landed_ms
            landed_ms = launch_ms + self.execution_ms * _stage(clock.state, rows, EXECUTION)
            clock.run_until(rows, landed_ms)
        return durations_ms[:, 1:], clock.state["cancelled"].sum() / clock.state["programmes"].sum()


class Clock:
    """One running timer per viewer. Methods act on the viewers at `rows`."""

    def __init__(self, crisp: Crisp, viewers: Viewers) -> None:
        self.crisp = crisp
        self.state = np.zeros(len(viewers), CLOCK)
        self.viewers = viewers
        self.state["timer_steps"], self.state["stage_shape"] = crisp.timer_steps, crisp.stage_shape
        self.restart(np.arange(len(viewers)))

    def restart(self, rows: np.ndarray) -> None:
        """Time zero: the stimulus's onset starts the first programme."""
        for name in ("now_ms", "timer_left", "cycles", "programmes", "cancelled", "saccades"):
            self.state[name][rows] = 0
        self.state["key"][rows], self.state["labile_left"][rows] = self.viewers.keys[rows], math.inf
        self.set_pace(rows, 1.0, 1.0)

    def set_pace(self, rows: np.ndarray, tempo: np.ndarray | float, slowing: np.ndarray | float) -> None:
        """`tempo` stretches timer and stages together; `slowing` stretches the timer alone."""
        self.state["timer_ms"][rows] = self.crisp.timer_ms * tempo * slowing
        self.state["labile_ms"][rows] = self.crisp.labile_ms * tempo

    def non_labile_ms(self, rows: np.ndarray) -> np.ndarray:
        tempo = self.state["labile_ms"][rows] / self.crisp.labile_ms
        return self.crisp.non_labile_ms * tempo * _stage(self.state, rows, NON_LABILE)

    def cancel(self, rows: np.ndarray, chance: np.ndarray) -> None:
        """Drop a labile programme with this chance. The timer starts the next."""
        _cancel(self.state, rows, chance)

    def run_until(self, rows: np.ndarray, until_ms: np.ndarray) -> None:
        """Keep time while the eye is busy. A programme that becomes ready waits."""
        _run_until(self.state, rows, until_ms)

    def wait_for_choice(self, rows: np.ndarray, jolt_ms: np.ndarray | None = None) -> np.ndarray:
        """Run until a labile stage ends, and return when. Reaching `jolt_ms` (a cut) completes the timer at once."""
        return _wait_for_choice(self.state, rows, np.full(len(rows), math.inf) if jolt_ms is None else jolt_ms)

    def interrupt(self, rows: np.ndarray, choice_ms: np.ndarray, reaction_ms: float) -> None:
        """Bring the last choice forward to `choice_ms`. Its cause, `reaction_ms` earlier, restarts the timer."""
        _interrupt(self.state, rows, choice_ms, reaction_ms)


@njit(cache=True)
def _advance(clock: np.void, until_ms: float, stop_when_ready: bool) -> bool:
    """Step from event to event. True if it stopped because a programme is ready."""
    while True:
        to_timer_ms = clock["timer_left"] * clock["timer_ms"]
        to_ready_ms = clock["labile_left"] * clock["labile_ms"] if stop_when_ready else math.inf
        to_end_ms = max(until_ms - clock["now_ms"], 0.0)
        passed_ms = min(to_timer_ms, to_ready_ms, to_end_ms)
        clock["now_ms"] += passed_ms
        clock["timer_left"] = (to_timer_ms - passed_ms) / clock["timer_ms"]
        clock["labile_left"] = max(clock["labile_left"] - passed_ms / clock["labile_ms"], 0.0)
        if passed_ms == to_ready_ms:
            return True
        if passed_ms == to_end_ms:
            return False
        clock["cycles"] += 1
        clock["timer_left"] = erlang(mix(mix(clock["key"], TIMER), clock["cycles"]), clock["timer_steps"])
        if clock["labile_left"] > 0:
            clock["programmes"] += 1
            clock["cancelled"] += clock["labile_left"] < math.inf
            clock["labile_left"] = erlang(mix(mix(clock["key"], LABILE), clock["cycles"]), clock["stage_shape"])


@njit(cache=True)
def _run_until(clocks: np.ndarray, rows: np.ndarray, until_ms: np.ndarray) -> None:
    for index, row in enumerate(rows):
        _advance(clocks[row], until_ms[index], False)


@njit(cache=True)
def _wait_for_choice(clocks: np.ndarray, rows: np.ndarray, jolt_ms: np.ndarray) -> np.ndarray:
    choice_ms = np.empty(len(rows))
    for index, row in enumerate(rows):
        clock = clocks[row]
        latest_ms = clock["now_ms"] + LONGEST_WAIT_MS
        if not _advance(clock, min(jolt_ms[index], latest_ms), True):
            clock["timer_left"] = 0.0
            _advance(clock, latest_ms, True)
        clock["labile_left"] = math.inf
        clock["saccades"] += 1
        choice_ms[index] = clock["now_ms"]
    return choice_ms


@njit(cache=True)
def _interrupt(clocks: np.ndarray, rows: np.ndarray, choice_ms: np.ndarray, reaction_ms: float) -> None:
    for index, row in enumerate(rows):
        clock = clocks[row]
        # Later draws must not depend on how many cycles the abandoned wait would have taken.
        clock["now_ms"], clock["cycles"] = choice_ms[index], clock["saccades"] << 24
        cycle = erlang(mix(mix(clock["key"], TIMER), clock["cycles"]), clock["timer_steps"])
        clock["timer_left"] = max(cycle - reaction_ms / clock["timer_ms"], 0.0)


@njit(cache=True)
def _cancel(clocks: np.ndarray, rows: np.ndarray, chance: np.ndarray) -> None:
    for index, row in enumerate(rows):
        clock = clocks[row]
        labile = 0 < clock["labile_left"] < math.inf
        if labile and uniform(mix(clock["key"], SURPRISE), clock["saccades"]) < chance[index]:
            clock["labile_left"] = math.inf
            clock["cancelled"] += 1


@njit(cache=True)
def _stage(clocks: np.ndarray, rows: np.ndarray, which: int) -> np.ndarray:
    draws = np.empty(len(rows))
    for index, row in enumerate(rows):
        clock = clocks[row]
        draws[index] = erlang(mix(mix(clock["key"], which), clock["saccades"]), clock["stage_shape"])
    return draws

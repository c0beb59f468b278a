"""A clock with no memory, for reference models: every duration is a fresh lognormal draw."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from observer.motor.crisp import LONGEST_WAIT_MS
from observer.motor.draws import Viewers
from observer.support.schema import Setting, validated


@validated
@dataclass(frozen=True)
class Independent:
    median_ms: Annotated[float, Setting("of the durations", 0, 10_000, fitted=True)] = 260.0
    log_sd: Annotated[float, Setting("the SD of their logarithms", 0, 10_000, fitted=True)] = 0.6
    non_labile_ms: Annotated[float, Setting("the part of each that follows the choice", 0, 10_000)] = 40.0

    def start(self, viewers: Viewers) -> IndependentClock:
        return IndependentClock(self, viewers)


class IndependentClock:
    """Has the methods of CRISP's clock, but ignores pace, cancelling and cuts."""

    def __init__(self, settings: Independent, viewers: Viewers) -> None:
        self.settings, self.viewers = settings, viewers
        self.now_ms, self.saccades = np.zeros(len(viewers)), np.zeros(len(viewers), np.int64)

    def restart(self, rows: np.ndarray) -> None:
        self.now_ms[rows] = self.saccades[rows] = 0

    def set_pace(self, rows: np.ndarray, tempo: np.ndarray | float, slowing: np.ndarray | float) -> None:
        pass

    def cancel(self, rows: np.ndarray, chance: np.ndarray) -> None:
        pass

    def non_labile_ms(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), self.settings.non_labile_ms)

    def run_until(self, rows: np.ndarray, until_ms: np.ndarray) -> None:
        self.now_ms[rows] = until_ms

    def interrupt(self, rows: np.ndarray, choice_ms: np.ndarray, reaction_ms: float) -> None:
        self.now_ms[rows] = choice_ms

    def wait_for_choice(self, rows: np.ndarray, jolt_ms: np.ndarray | None = None) -> np.ndarray:
        draws = self.viewers.normal("duration", rows, self.saccades[rows])[:, 0]
        durations_ms = self.settings.median_ms * np.exp(self.settings.log_sd * draws)
        self.saccades[rows] += 1
        return self.now_ms[rows] + np.clip(durations_ms - self.settings.non_labile_ms, 0, LONGEST_WAIT_MS)

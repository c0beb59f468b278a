"""One round of matching for the clock: the same regression of log duration on people's events and on the model's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.fitting.laboratories import Offsets
from observer.motor.crisp import Crisp
from observer.motor.eyes import Timing
from observer.motor.state import TYPICAL_DURATION_MS

LEAST_NOISE = 0.1  # with less, the noise's shape does not show in durations


def clock_changes(
    model: Model, humans: pd.DataFrame, made: pd.DataFrame, offsets: Mapping[str, Offsets], fixed: Sequence[str]
) -> dict[str, Any]:
    """`humans` and `made` are tables of `matching.events`, with a weight for each row."""
    motor, opening = model.motor, _opening(humans) - _opening(made)
    humans, made = (table[table["first"] == 0] for table in (humans, made))
    if not isinstance(motor.clock, Crisp):
        shift = humans.log_duration.mean() - made.log_duration.mean()
        ratio = humans.log_duration.std() / made.log_duration.std()
        return {
            "motor.clock.median_ms": motor.clock.median_ms * np.exp(shift),
            "motor.clock.log_sd": motor.clock.log_sd * ratio,
        }
    # A part that is exactly 0 was switched off, and stays off; one that is on never quite reaches 0.
    parts = {
        "difficulty": ("motor.timing.slowing", motor.timing.slowing, 1.0),
        "reversal": ("motor.return_delay.reversal_ms", motor.return_delay.reversal_ms, TYPICAL_DURATION_MS),
        "return": ("motor.return_delay.return_ms", motor.return_delay.return_ms, TYPICAL_DURATION_MS),
    }
    parts = {name: part for name, part in parts.items() if part[1] > 0 and part[0] not in fixed}
    own = {f"laboratories.tempo.{name}": name for name in offsets if len(offsets) > 1}
    shares = {name: np.mean(humans.laboratory == name) for name in offsets}
    humans, made = (
        table.assign(**{key: (table.laboratory == name) - shares[name] for key, name in own.items()})
        for table in (humans, made)
    )
    names = list(dict.fromkeys(["constant", *motor.timing.tempo, *parts, *own]))
    while True:
        (wanted, humans["residual"]), (got, made["residual"]) = _regression(humans, names), _regression(made, names)
        gaps = {name: wanted[name] - got[name] for name in names}
        changes = {
            key: min(max(value + unit * gaps.get(name, -np.inf), unit / 1000), 2 * unit)
            for name, (key, value, unit) in parts.items()
        }
        # A part at its floor cannot close its gap, so the others must be fitted without it.
        stuck = [name for name, (key, _, unit) in parts.items() if name in gaps and changes[key] <= unit / 1000]
        if not stuck:
            break
        names.remove(stuck[0])
    tempo = {"constant": 0.0, **motor.timing.tempo}
    gaps["constant"] += _median_over_mean(humans) - _median_over_mean(made)  # so that it is the medians that meet
    changes |= {f"motor.timing.tempo.{name}": value + gaps[name] for name, value in tempo.items()}
    common = sum(shares[name] * gaps[key] for key, name in own.items())
    changes |= {key: offsets[name].tempo + gaps[key] - common for key, name in own.items()}
    return changes | _noise(motor.timing, _moments(humans) - _moments(made), opening)


def _regression(table: pd.DataFrame, names: list[str]) -> tuple[dict[str, float], np.ndarray]:
    """Coefficients for the log duration, and the residuals."""
    x, y, weight = table[names].to_numpy(), table.log_duration.to_numpy(), table.weight.to_numpy() / table.weight.sum()
    ridge = np.diag([0 if name == "constant" else 2e-3 for name in names])  # for features that hardly vary
    slopes = np.linalg.solve((x.T * weight) @ x + ridge, (x.T * weight) @ y)
    return dict(zip(names, slopes, strict=True)), y - x @ slopes


def _median_over_mean(table: pd.DataFrame) -> float:
    return table.log_duration.median() - table.log_duration.mean()


def _opening(table: pd.DataFrame) -> float:
    """How much longer a trial's first fixation is than the rest, as a logarithm."""
    first = table["first"] > 0
    return table.log_duration[first].median() - table.log_duration[~first].median()


def _moments(table: pd.DataFrame) -> np.ndarray:
    """The residuals' variance and skewness, and the slope of their square on the incoming amplitude."""
    variance, third = (np.average(table.residual**power, weights=table.weight) for power in (2, 3))
    covariance = np.cov(table.amplitude, table.residual**2, aweights=table.weight)
    return np.array([variance, third / variance**1.5, covariance[0, 1] / covariance[0, 0]])


def _noise(timing: Timing, gaps: np.ndarray, opening: float) -> dict[str, float]:
    """Each parameter moves by the gap in the moment that it sets, over about how much that moment responds."""
    variance, skewness, slope = gaps
    steps = {"opening": np.nan_to_num(opening)}
    if timing.noise > LEAST_NOISE:
        steps |= {"skew": skewness / 2, "steadying": -slope / (4 * timing.noise**2)}
    values = {name: getattr(timing, name) + np.clip(step, -0.2, 0.2) for name, step in steps.items()}
    changes = {name: np.clip(value, 1e-3, 1) for name, value in values.items()}
    changes["noise"] = np.sqrt(max(timing.noise**2 + variance, 1e-6))
    return {f"motor.timing.{name}": value for name, value in changes.items() if getattr(timing, name) > 0}

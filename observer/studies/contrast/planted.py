"""The analysis, tried on experiments whose truth is known. Their participants are drawn from a simulated pool."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from observer.evaluation.protocol.plan import Plan, Rule
from observer.studies.contrast.effects import OVER, effect_of
from observer.studies.contrast.matching import CREDITED, match

DESIGNS = ("between", "within")
ITEM_SD = 0.3  # of the planted effect between items, in SDs of a trial
PLANTED = {"nothing": (0.0, 0.0), "item effects that average zero": (0.0, ITEM_SD), "0.5 SD": (0.5, ITEM_SD)}


def assigned(pool: np.ndarray, design: str) -> np.ndarray:
    """Mask a pool's (..., viewers, items, 2) cells so that each viewer sees each item in one condition only.

    `between` gives each participant one condition. `within` gives them half the items in each, in two lists.
    """
    condition = (np.arange(pool.shape[-3])[:, None] + np.arange(pool.shape[-2]) * (design == "within")) % 2
    return np.where(condition[..., None] == [0, 1], pool, np.nan)


def experiment(pool: np.ndarray, participants: int, design: str, rng: np.random.Generator) -> np.ndarray:
    return assigned(np.take(pool, rng.integers(pool.shape[-3], size=participants), -3), design)


def planted_effects(baseline: np.ndarray, participants: int, rule: Rule, repeats: int, seed: int = 0) -> pd.DataFrame:
    """Add known effects to one condition's (viewers, items) outcomes, and count what the intervals make of them."""
    rng, sd, rows = np.random.default_rng(seed), np.nanstd(baseline), []
    for design in DESIGNS:
        for name, (mean, spread) in PLANTED.items():
            found = []
            for _ in range(repeats):
                pool = baseline[..., None] + np.outer(sd * rng.normal(mean, spread, baseline.shape[1]), [0, 1])
                effect = effect_of(experiment(pool, participants, design, rng))
                missed = abs(effect.size - mean * sd) > effect.margins(rule.confidence)
                found.append((effect.size, effect.resolved(rule), *missed))
            rows.append((design, name, mean * sd, *np.mean(found, 0)))
    missed_columns = [f"missed_over_{over}" for over in OVER]
    return pd.DataFrame(rows, columns=["design", "planted", "true", "estimated", "resolved", *missed_columns])


def planted_gains(
    pools: Mapping[str, Mapping[str, np.ndarray]],
    model: Mapping[str, np.ndarray],
    folds: np.ndarray,
    plan: Plan,
    gains: np.ndarray,
    participants: int,
    repeats: int,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit the gain and apply the rule to stand-ins for people: named pools of each outcome's cells."""
    rng, rows = np.random.default_rng(seed), []
    for design in DESIGNS:
        for name, pool in pools.items():
            stacked, found = np.array(list(pool.values())), []
            for _ in range(repeats):
                people = dict(zip(pool, experiment(stacked, participants, design, rng), strict=True))
                result = match(people, model, folds, np.ones(len(folds), bool), plan)
                found.append((gains[result.gains].mean(), result.decision == CREDITED))
            fitted, credited = np.transpose(found)
            rows.append((design, name, fitted.mean(), fitted.std(), credited.mean()))
    return pd.DataFrame(rows, columns=["design", "stand_ins", "fitted_gain", "fitted_gain_sd", "credited"])

"""A random forest under four splits, from the one that leaks most to the one that leaks least."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

SPLITS = {
    "random samples": ("row",),
    "new viewers": ("viewer",),
    "new stimuli": ("scene",),
    "both new": ("viewer", "scene"),
}
MOST_FOLDS = 4
TREES = 100
RESAMPLES = 1000


def units_of(rows: pd.DataFrame) -> pd.DataFrame:
    """Integer `label`, `row`, `viewer` and `scene` from `label`, `viewer`, `stimulus` and `group`.

    Stimuli of one group are held out together, unless some label has one group only.
    """
    scene = rows.group if rows.groupby("label").group.nunique().min() > 1 else rows.stimulus
    columns = {"label": rows.label, "row": np.arange(len(rows)), "viewer": rows.viewer, "scene": scene}
    return pd.DataFrame({name: pd.factorize(values)[0] for name, values in columns.items()})


def folds(units: pd.DataFrame, split: str, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of training and test rows. Each row is tested once, by a forest that saw nothing held out with it."""
    dealt = [_deal(units[unit].to_numpy(), units.label.to_numpy(), seed) for unit in SPLITS[split]]
    for block in product(*(np.unique(fold) for fold in dealt)):
        agreeing = np.sum([fold == k for fold, k in zip(dealt, block, strict=True)], axis=0)
        if (agreeing == len(dealt)).any():
            yield agreeing == 0, agreeing == len(dealt)


def _deal(unit: np.ndarray, label: np.ndarray, seed: int) -> np.ndarray:
    """Each row's fold. Units are dealt round in order of the labels that they hold, which balances the folds."""
    holds = np.zeros((unit.max() + 1, label.max() + 1), bool)
    holds[unit, label] = True
    order = np.lexsort([np.random.default_rng(seed).random(len(holds)), *holds.T])
    return (np.argsort(order) % np.clip(holds.sum(axis=0).min(), 2, MOST_FOLDS))[unit]


def score(features: np.ndarray, units: pd.DataFrame, split: str, seed: int) -> dict[str, Any]:
    """Balanced accuracy, with chance and a 95% interval from resampling whatever the split holds out."""
    from sklearn import config_context
    from sklearn.ensemble import RandomForestClassifier

    label, right = units.label.to_numpy(), np.zeros(len(units), bool)
    classes, masks = label.max() + 1, list(folds(units, split, seed))
    result = {"split": split, "accuracy": np.nan, "low": np.nan, "high": np.nan, "chance": 1 / classes, "n": len(label)}
    if any(len(np.unique(label[train])) < classes for train, _ in masks):
        lacking = " or ".join(
            {"row": "samples", "viewer": "viewers", "scene": "stimuli"}[unit] for unit in SPLITS[split]
        )
        return result | {"note": f"a label has too few {lacking} to hold any out"}
    jobs = -1 if len(label) > 500 else None  # small trees grow faster than threads start
    forest = RandomForestClassifier(TREES, class_weight="balanced", random_state=seed % 2**32, n_jobs=jobs)
    with config_context(skip_parameter_validation=True):
        for train, test in masks:
            right[test] = forest.fit(features[train], label[train]).predict(features[test]) == label[test]
    # Two or three stimuli can agree by luck, so no interval is narrower than that of the rows alone.
    ends = np.array([_interval(right, units, held, seed) for held in {SPLITS[split], ("row",)}])
    low, high = ends.min(), ends.max()
    return result | {"accuracy": _balanced(right, label, np.ones(len(label))), "low": low, "high": high, "note": ""}


def _interval(right: np.ndarray, units: pd.DataFrame, held: tuple[str, ...], seed: int) -> np.ndarray:
    rng, label, members = np.random.default_rng(seed), units.label.to_numpy(), [units[name].to_numpy() for name in held]
    resampled = [_balanced(right, label, np.prod([_draws(m, rng) for m in members], axis=0)) for _ in range(RESAMPLES)]
    return np.nanquantile(resampled, [0.025, 0.975])


def _draws(unit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How often each row's unit comes up in one resampling of the units."""
    count = unit.max() + 1
    return np.bincount(rng.integers(count, size=count), minlength=count)[unit]


def _balanced(right: np.ndarray, label: np.ndarray, weights: np.ndarray) -> float:
    hits, totals = np.bincount(label, weights * right), np.bincount(label, weights)
    return float((hits[totals > 0] / totals[totals > 0]).mean()) if totals.any() else np.nan

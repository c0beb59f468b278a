"""What a sample can be. Arrays hold the codes, and tables the names."""

import numpy as np
import pandas as pd

LABELS = ("fixation", "pursuit", "saccade", "pso", "blink", "lost", "other")
FIXATION, PURSUIT, SACCADE, PSO, BLINK, LOST, OTHER = range(len(LABELS))


def kappa(a: np.ndarray, b: np.ndarray) -> float:
    """Cohen's kappa between two true-or-false markings of the same samples."""
    chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
    return float(((a == b).mean() - chance) / (1 - chance)) if chance < 1 else np.nan


def agreement(found: pd.Series, given: pd.Series) -> dict[str, float]:
    """Kappa for each of saccade, fixation and pursuit that `given` uses, over the samples that it labels."""
    found, given = found[given.notna()], given.dropna()
    marks = {name: (given == name).to_numpy(bool) for name in ("saccade", "fixation", "pursuit")}
    return {name: kappa((found == name).to_numpy(bool), mark) for name, mark in marks.items() if mark.any()}

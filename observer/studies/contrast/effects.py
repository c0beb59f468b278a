"""The effect of a condition, in any mix of between- and within-participant designs."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from observer.evaluation.protocol.plan import Rule

OVER = ("participants", "items", "both")
MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Effect:
    """The mean over items of each item's difference. Variances are those of that mean."""

    size: float
    means: tuple[float, float]  # of the first and of the second condition
    by_item: np.ndarray  # NaN for an item that lacks a condition
    participants: int
    over_participants: float = math.nan
    over_items: float = math.nan
    sampling: float = math.nan  # the part of `over_items` that is only the luck of who saw each item

    @property
    def items(self) -> int:
        return int(np.isfinite(self.by_item).sum())

    @property
    def items_agreeing(self) -> int:
        return int((self.by_item * self.size > 0).sum())

    def margins(self, confidence: float) -> np.ndarray:
        """Half-widths of the intervals, in the order of OVER."""
        variances = self.over_participants, self.over_items, self.sampling
        return margins(*variances, self.participants, self.items, confidence)

    def resolved(self, rule: Rule) -> bool:
        enough = min(self.participants, self.items) >= rule.fewest_groups
        agreed = self.items_agreeing > rule.agreement * self.items
        return bool(enough and agreed and (abs(self.size) > self.margins(rule.confidence)).all())


def margins(
    over_participants: ArrayLike,
    over_items: ArrayLike,
    sampling: ArrayLike,
    participants: ArrayLike,
    items: ArrayLike,
    confidence: float,
) -> np.ndarray:
    """Student's t half-widths, stacked in the order of OVER.

    Each separate interval misses the other's variance, so where both vary the two are too narrow even together. The
    third adds the items' own variance to the participants', with Satterthwaite's degrees of freedom, and is never
    narrower than either.
    """
    own = np.maximum(np.subtract(over_items, sampling), 0)
    freedom = [np.subtract(participants, 1.0), np.subtract(items, 1.0)]
    with np.errstate(invalid="ignore", divide="ignore"):
        both = np.add(over_participants, own)
        joint = both**2 / (np.square(over_participants) / freedom[0] + own**2 / freedom[1])
    freedom.append(np.fmax(joint, np.minimum(*freedom)))
    variances = over_participants, over_items, both
    widths = [stdtrit(df, (1 + confidence) / 2) * np.sqrt(v) for df, v in zip(freedom, variances, strict=True)]
    return np.array(np.broadcast_arrays(*widths[:2], np.maximum(np.maximum(*widths[:2]), widths[2])))


def cells_of(trials: pd.DataFrame, outcome: str, condition: str, items: list[str]) -> np.ndarray:
    """(participants, items, 2) means from the columns `viewer`, `item` and a boolean `condition`; NaN where unseen."""
    trials = trials[trials[outcome].notna()]
    viewer, names = pd.factorize(trials.viewer, sort=True)
    if (size := len(names) * len(items) * 2) > MOST_CELLS:
        raise ValueError(f"participants times items times conditions makes {size:,}; the limit is {MOST_CELLS:,}")
    cell = (viewer * len(items) + pd.Index(items).get_indexer(trials["item"])) * 2 + trials[condition].to_numpy(int)
    with np.errstate(invalid="ignore"):
        means = np.bincount(cell, trials[outcome].to_numpy(float), size) / np.bincount(cell, minlength=size)
    return means.reshape(len(names), len(items), 2)


def effect_of(cells: np.ndarray) -> Effect:
    """The second condition less the first. A participant's trials may be correlated in any way."""
    seen = np.isfinite(cells)
    whole = seen.any(0).all(1)
    by_item = np.full(len(whole), np.nan)
    present = seen[:, whole].any((1, 2))
    cells, seen = cells[present][:, whole], seen[present][:, whole]
    participants, items = seen.shape[:2]
    if not items:
        return Effect(math.nan, (math.nan, math.nan), by_item, participants)
    sizes, means = seen.sum(0), np.nanmean(cells, 0)
    by_item[whole] = differences = means[:, 1] - means[:, 0]
    plain = float(differences.mean()), (float(means[:, 0].mean()), float(means[:, 1].mean())), by_item, participants
    if min(items, participants) < 2 or not (sizes > 1).any(0).all():
        return Effect(*plain)
    # How far each participant pulls each item's difference. Their squares add up to the variance that resampling
    # participants would show, with no need to draw.
    # A trial that is alone in its cell is set against its condition's mean.
    centres = np.where(sizes > 1, means, means.mean(0))
    pulls = np.nan_to_num(cells - centres) / np.sqrt(np.maximum(sizes * (sizes - 1), 1)) @ [-1, 1]
    variances = (pulls.mean(1) ** 2).sum(), differences.var(ddof=1) / items, pulls.var(1, ddof=1).sum() / items
    return Effect(*plain, *map(float, variances))

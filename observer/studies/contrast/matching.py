"""Does a model show the effect that people show? Its gain is fitted on other items than those that are scored."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from observer.evaluation.protocol.plan import Plan, Rule
from observer.studies.contrast.effects import Effect, effect_of

CREDITED, NO_VERDICT = "credited", "no verdict"
MATCH, UNRESOLVED, OPPOSITE = "match", "human effect unresolved", "opposite sign"


class Match(NamedTuple):
    gains: np.ndarray  # for each item, the index of the gain that it is scored with
    human: dict[str, Effect]
    model: dict[str, Effect]
    verdicts: dict[str, str]
    decision: str


def verdict(human: Effect, model: Effect, margin: float, rule: Rule) -> str:
    """Whether the model's effect is within `margin`, a share of the human effect. Two null effects are no match."""
    if not human.resolved(rule):
        return UNRESOLVED
    if not model.resolved(rule):
        return "model effect unresolved"
    if human.size * model.size < 0:
        return OPPOSITE
    return MATCH if abs(model.size - human.size) <= margin * abs(human.size) else "outside the margin"


def decision(verdicts: Mapping[str, str], plan: Plan) -> str:
    """Every primary outcome must match, and no outcome may go the wrong way."""
    primary = {verdicts[outcome.name] for outcome in plan.outcomes if outcome.primary}
    if primary - {MATCH, UNRESOLVED} or OPPOSITE in verdicts.values():
        return "not credited"
    return NO_VERDICT if UNRESOLVED in primary else CREDITED


def fitted_gains(
    human: Sequence[np.ndarray], model: Sequence[np.ndarray], folds: np.ndarray, usable: np.ndarray
) -> np.ndarray:
    """For each item, the gain whose effects are nearest the people's on the `usable` items of the other folds.

    Each outcome has the people's cells, and the model's (gains, viewers, items, 2). Distances are in the model's SDs,
    so that a scored item does not reach the fit even through a scale.
    """
    gaps = []
    for people, simulated in zip(human, model, strict=True):
        means = np.nanmean(simulated, 1)
        gaps.append((means[..., 1] - means[..., 0] - effect_of(people).by_item) / (np.nanstd(simulated) or 1))
    gap, chosen = np.array(gaps), np.zeros(len(folds), int)
    for fold in np.unique(folds):
        fitting = usable & (folds != fold) & np.isfinite(gap).all((0, 1))
        if not fitting.any():
            raise ValueError(
                "the gain is fitted on other items than those scored, so the study needs two or more items of "
                "different groups, outside any test split, with gaze in both conditions"
            )
        chosen[folds == fold] = (gap[..., fitting].mean(-1) ** 2).sum(0).argmin()
    return chosen


def at_gains(model: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """(viewers, items, 2) cells, each item's at its own gain."""
    return model[gains, :, np.arange(len(gains))].swapaxes(0, 1)


def match(
    human: Mapping[str, np.ndarray], model: Mapping[str, np.ndarray], folds: np.ndarray, usable: np.ndarray, plan: Plan
) -> Match:
    """The whole procedure, on each outcome's cells. The model is scored on the items that the people's effect has."""
    primary = [outcome.name for outcome in plan.outcomes if outcome.primary]
    gains = fitted_gains([human[name] for name in primary], [model[name] for name in primary], folds, usable)
    people, simulated, verdicts = {}, {}, {}
    for outcome in plan.outcomes:
        name = outcome.name
        people[name] = effect_of(human[name])
        simulated[name] = effect_of(at_gains(model[name], gains) + 0 * people[name].by_item[:, None])
        verdicts[name] = verdict(people[name], simulated[name], outcome.margin, plan.rule)
    return Match(gains, people, simulated, verdicts, decision(verdicts, plan))

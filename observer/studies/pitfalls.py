"""Analyses that mislead, each beside the one that does not. They are here to be shown, never to be relied on."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from observer.evaluation.protocol.paired import BETTER, WORSE, Paired

WRONG, RIGHT = "wrong", "right"
NOTABLE_BITS = 0.005


class Pitfall(NamedTuple):
    name: str
    shown: bool  # whether the wrong analysis misleads on these data
    finding: str
    rows: list[dict[str, Any]]  # analysis, what, gain, and any of low, high and verdict


def judged(result: Paired, model: str, outcome: str, what: str, analysis: str = RIGHT) -> dict[str, Any]:
    """A comparison's row, as a pitfall's."""
    row = result.outcomes.set_index(["model", "outcome"]).loc[model, outcome]
    return {"analysis": analysis, "what": what, "gain": row.mean_gain, **row[["low", "high", "verdict"]]}


def chosen_epoch(curve: pd.DataFrame) -> Pitfall:
    """`curve` has each `epoch`'s `gain` on each clip, with its `group`, and its `part`: select or evaluate."""
    held_out = curve[curve.part == "evaluate"]
    by_epoch = held_out.groupby("epoch").gain.mean()
    honest = curve[curve.part == "select"].groupby("epoch").gain.mean().idxmax()
    by_group = held_out.groupby(["group", "epoch"]).gain.agg(["sum", "size"]).groupby("group").max()
    each, right = by_group["sum"].sum() / by_group["size"].sum(), by_epoch[honest]
    rows = [
        {"analysis": WRONG, "what": "each held-out group's own best epoch", "gain": each},
        {
            "analysis": WRONG,
            "what": f"epoch {by_epoch.idxmax()}, the best on the evaluation clips",
            "gain": by_epoch.max(),
        },
        {"analysis": RIGHT, "what": f"epoch {honest}, the best on the inner split", "gain": right},
    ]
    finding = f"Choosing the epoch on evaluation data moves the gain from {right:+.3f} to {each:+.3f} bits."
    return Pitfall("Epoch chosen on evaluation data", bool(each > right + NOTABLE_BITS), finding, rows)


def one_fold(result: Paired, outcome: str, trials: dict[str, pd.DataFrame]) -> Pitfall:
    """Among `result`'s models, a gain that trials taken as independent resolve, and that one group holds most of.

    `trials` has each model's `outcome` for each `stimulus`, `group` and `viewer`.
    """
    keys, found = ["group", "stimulus", "viewer"], []
    baseline = trials[result.plan.baseline].set_index(keys)[outcome]
    for model in result.decisions.model:
        gains = (trials[model].set_index(keys)[outcome] - baseline).dropna()
        margin = stdtrit(len(gains) - 1, (1 + result.plan.rule.confidence) / 2) * gains.sem()
        held = gains.groupby("group").sum() / (gains.sum() or np.nan)
        if held.notna().any():
            settled = judged(result, model, outcome, "")["verdict"] in (BETTER, WORSE)
            shown = bool(abs(gains.mean()) > margin and held.max() > 0.5 and len(held) > 1 and not settled)
            found.append((shown, held.max(), model, held.idxmax(), gains, margin))
    if not found:
        return Pitfall("Effect confined to one fold", False, "No change moved the prediction.", [])
    shown, share, model, group, gains, margin = max(found, key=lambda each: each[:2])
    pooled = {"gain": gains.mean(), "low": gains.mean() - margin, "high": gains.mean() + margin}
    rows = [
        {"analysis": WRONG, "what": f"{model}: {len(gains):,} trials pooled as independent", **pooled},
        {
            "analysis": RIGHT,
            "what": f"the same without the group {group}",
            "gain": gains.drop(group, level="group").mean(),
        },
        judged(result, model, outcome, "scene groups resampled, and counted"),
    ]
    finding = (
        f"{sum(each[0] for each in found)} of {len(found)} changes have a pooled interval that excludes zero while "
        f"one scene group holds most of the effect. For {model}, {group} holds {share:.0%} of it."
    )
    return Pitfall("Effect confined to one fold", shown, finding, rows)


def mean_alone(result: Paired) -> Pitfall:
    """Among the primary outcomes, the one whose mean and median gains disagree most."""
    table = result.outcomes[result.outcomes.primary].dropna(subset="mean_gain")
    opposed = table.mean_gain * table.median_gain < 0
    row = table.loc[(opposed + np.tanh((table.mean_gain - table.median_gain).abs()) / 2).idxmax()]
    rows = [
        {"analysis": WRONG, "what": f"{row.model}: the mean gain in {row.outcome}", "gain": row.mean_gain},
        {"analysis": RIGHT, "what": "its median over clips", "gain": row.median_gain},
        judged(result, row.model, row.outcome, f"with {row.groups_agreeing} of {row.groups} groups agreeing"),
    ]
    finding = f"The mean and the median have opposite signs in {opposed.sum()} of {len(table)} comparisons."
    return Pitfall("Mean without median", bool(opposed.any()), finding, rows)


def scarce_data(result: Paired, outcome: str) -> Pitfall:
    """`result` has the flexible model's gain at each amount of data, from the least to the most."""
    *scarce, ample = result.decisions.model
    rows = [judged(result, name, outcome, f"fitted on {name}", WRONG) for name in scarce[:1]]
    rows.append(judged(result, ample, outcome, f"fitted on {ample}"))
    least, most = rows[0]["gain"], rows[-1]["gain"]
    finding = f"The flexible model gains {least:+.3f} bits with the fewest examples and {most:+.3f} with all."
    return Pitfall("Scarce data", bool(least < min(most, 0)), finding, rows)


def trade_off(result: Paired, prediction: str, generation: str) -> Pitfall:
    """Among the changes that predict better, the one that harms generation most. Resolved effects come first."""
    gains, verdicts = (
        result.outcomes.pivot(index="model", columns="outcome", values=name) for name in ("mean_gain", "verdict")
    )
    helping = gains[prediction] > 0
    harming = helping & (gains[generation] < 0)
    resolved = (verdicts[prediction] == BETTER) & (verdicts[generation] == WORSE)
    model = next(gains[generation][rows] for rows in (resolved, helping, slice(None)) if len(gains[rows])).idxmin()
    rows = [
        judged(result, model, prediction, f"{model}: prediction alone", WRONG),
        judged(result, model, generation, f"{generation} in the closed loop, beside it"),
    ]
    finding = (
        f"{helping.sum()} of {len(gains)} changes predict better on average, and {harming.sum()} of those generate "
        f"worse. Both effects are resolved for {resolved.sum()}."
    )
    return Pitfall("Better prediction, worse generation", bool(harming.any()), finding, rows)


def mixed_baselines(over_uniform: dict[str, float], over_centre: dict[str, float], model: str, rival: str) -> Pitfall:
    """Mean bits of two models over each of two baselines."""
    right, wrong = over_uniform[model] - over_uniform[rival], over_centre[model] - over_uniform[rival]
    rows = [
        {"analysis": WRONG, "what": f"{model} over centre bias, less {rival} over uniform", "gain": wrong},
        {"analysis": RIGHT, "what": f"{model} less {rival}, both over the same baseline", "gain": right},
    ]
    finding = (
        f"One score is {over_uniform[model]:.2f} bits over uniform, {over_centre[model]:.2f} over centre bias and "
        f"{right:.2f} over {rival}."
    )
    return Pitfall("Confused baselines", bool(abs(right - wrong) > NOTABLE_BITS), finding, rows)

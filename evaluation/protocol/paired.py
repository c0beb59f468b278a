"""Each model against a named baseline on the same items, judged by a plan's rule."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.delimited import column_key
from observer.evaluation.protocol import methods
from observer.evaluation.protocol.bootstrap import interval, resampled_counts, resampled_means
from observer.evaluation.protocol.plan import KINDS, Outcome, Plan, Rule
from observer.evaluation.protocol.splits import LeakError, refuse_trained_on
from observer.evaluation.tables import read_table, write_table

ITEM_COLUMNS = ("stimulus", "viewer", "trial", "item")  # those present say which rows are a pair
BETTER, WORSE, MIXED, EQUIVALENT, UNRESOLVED = "better", "worse", "mixed", "equivalent", "unresolved"


@dataclass(frozen=True)
class Paired:
    """A comparison's tables. A gain is the model's score less the baseline's, signed so that above zero is better."""

    plan: Plan
    seed: int
    scores: pd.DataFrame
    outcomes: pd.DataFrame  # one row a model and outcome
    groups: pd.DataFrame  # the mean gain in each scene group
    decisions: pd.DataFrame  # one row a model

    @property
    def methods(self) -> str:
        return methods.paragraph(self.plan, self.outcomes)

    @property
    def citations(self) -> list[str]:
        return methods.citations(self.plan)

    def decided(self, model: str) -> str:
        """The plan's decision, with any gain that is resolved but does not decide."""
        decision = self.decisions.set_index("model").decision[model]
        won = self.outcomes.outcome[(self.outcomes.model == model) & (self.outcomes.verdict == BETTER)]
        return f"{decision}, though better on {', '.join(won)}" if decision == UNRESOLVED and len(won) else decision

    def summary(self) -> str:
        lines = [f"{model} against {self.plan.baseline}: {self.decided(model)}" for model in self.decisions.model]
        return "\n".join(lines + methods.cautions(self.plan))

    def write(self, folder: Path, name: str = "comparison") -> None:
        """NAME.json and four tables. `rerun` needs nothing else."""
        for table in ("scores", "outcomes", "groups", "decisions"):
            write_table(getattr(self, table), folder / f"{name}_{table}.csv")
        (folder / f"{name}.json").write_text(json.dumps(self.record(), indent=2) + "\n", encoding="utf-8")

    def record(self) -> dict[str, Any]:
        """What run.json says of the comparison."""
        plan = {"plan": self.plan.to_dict(), "plan_hash": self.plan.hash, "plan_changed": self.plan.changed}
        return plan | {"seed": self.seed, "methods": self.methods, "citations": self.citations}


def rerun(folder: str | Path, name: str = "comparison") -> Paired:
    """The comparison that `Paired.write` left in a folder, worked out again from its scores."""
    record = json.loads((Path(folder) / f"{name}.json").read_text(encoding="utf-8"))
    plan = Plan.from_dict(record["plan"])
    if plan.hash != record["plan_hash"]:
        raise ValueError(f"the plan in {Path(folder) / name}.json is not the one that gave this result")
    scores = read_table(Path(folder) / f"{name}_scores.csv")
    spelt = {column_key(outcome.name): outcome.name for outcome in plan.outcomes}
    return compare_models(scores.rename(columns=spelt), plan, record["seed"])


def compare_models(
    scores: pd.DataFrame, plan: Plan, seed: int = 0, trained_on: Mapping[str, Collection[str]] | None = None
) -> Paired:
    """`scores` has a row for each model and item: `model`, `group`, `stimulus`, and a column for each outcome.

    `viewer`, `trial` and `item` make finer items, and `fold` adds agreement among folds. `trained_on` gives each
    model's training hashes, which are checked against a column `sha256`.
    """
    scores, items = _checked(scores, plan, trained_on or {})
    by_model = {model: table.set_index(items).sort_index() for model, table in scores.groupby("model", sort=False)}
    baseline = by_model.pop(plan.baseline)
    rows, groups = [], []
    for model, table in by_model.items():
        for outcome in sorted(plan.outcomes, key=lambda outcome: KINDS.index(outcome.kind)):
            pairs = baseline.filter(["group", "fold"]).assign(baseline=baseline[outcome.name], own=table[outcome.name])
            pairs = pairs.dropna(subset=["baseline", "own"])
            pairs["gain"] = (pairs.own - pairs.baseline) * (1 if outcome.better == "higher" else -1)
            offered = baseline[outcome.name].dropna().index.union(table[outcome.name].dropna().index)
            names = {"model": model, "baseline": plan.baseline, "kind": outcome.kind, "outcome": outcome.name}
            figures = _figures(pairs, plan.rule, seed) | {"items_left_out": len(offered) - len(pairs)}
            facts = {"over": outcome.over, "better": outcome.better, "primary": outcome.primary}
            rows.append(names | facts | figures | {"verdict": _verdict(figures, outcome, plan.rule)})
            groups.append(pairs.groupby("group").gain.agg(gain="mean", items="size").reset_index().assign(**names))
    outcomes = pd.DataFrame(rows)
    decisions = [(model, _decision(table)) for model, table in outcomes.groupby("model", sort=False)]
    return Paired(
        plan,
        seed,
        scores,
        outcomes,
        pd.concat(groups, ignore_index=True),
        pd.DataFrame(decisions, columns=["model", "decision"]),
    )


def _checked(
    scores: pd.DataFrame, plan: Plan, trained_on: Mapping[str, Collection[str]]
) -> tuple[pd.DataFrame, list[str]]:
    outcomes = [outcome.name for outcome in plan.outcomes]
    if missing := [
        name for name in ["model", "group", "stimulus", *outcomes, *["sha256"] * bool(trained_on)] if name not in scores
    ]:
        raise ValueError(f"the scores lack the column {', '.join(missing)}")
    if (empty := scores[["model", "group", "stimulus"]].isna().any()).any():
        raise ValueError(f"every row of the scores needs a {empty.idxmax()}")
    scores = scores.astype({"model": str, "group": str} | dict.fromkeys(outcomes, float))
    models, items = list(scores.model.unique()), [name for name in ITEM_COLUMNS if name in scores]
    if plan.baseline not in models or len(models) < 2:
        raise ValueError(
            f"the scores must hold the baseline {plan.baseline} and another model, not {', '.join(models) or 'none'}"
        )
    if (twice := scores[scores.duplicated(["model", *items])]).size:
        model, stimulus = twice.model.iloc[0], twice.stimulus.iloc[0]
        raise ValueError(f"{model} has two scores for {stimulus}; tell them apart by viewer, trial or item")
    if (infinite := np.isinf(scores[outcomes]).any()).any():
        raise ValueError(f"{infinite.idxmax()} has an infinite score; give the model's density a uniform floor")
    if (spread := scores.groupby("stimulus").group.nunique() > 1).any():
        raise ValueError(f"{spread.idxmax()} is in two scene groups")
    if "fold" in scores and (spread := scores.groupby("group").fold.nunique() > 1).any():
        raise LeakError(f"scene group {spread.idxmax()!r} is in two folds, so it lies on both sides of a split")
    if "split" in scores and plan.splits.evaluate is not None:
        strays = set(scores.split.dropna().astype(str).str.lower()) - {str(plan.splits.evaluate).lower()}
        if strays:
            raise LeakError(f"the plan evaluates on {plan.splits.evaluate}, but the scores include {min(strays)}")
    for model, hashes in trained_on.items():
        if model not in models:
            raise ValueError(f"trained_on names {model}, which is not among the scores' models")
        own = scores[scores.model == model]
        refuse_trained_on(hashes, dict(zip(own.stimulus, own.sha256, strict=True)), f"the weights of {model}")
    return scores, items


def _figures(pairs: pd.DataFrame, rule: Rule, seed: int) -> dict[str, Any]:
    gain, (names, group) = pairs.gain.mean(), np.unique(pairs.group.to_numpy(str), return_inverse=True)
    draws = resampled_means(pairs.gain, group, resampled_counts(len(names), seed)) if len(names) else np.empty(0)
    low, high = interval(gain, draws, len(names), rule.confidence)
    figures = {"model_mean": pairs.own.mean(), "baseline_mean": pairs.baseline.mean(), "mean_gain": gain}
    figures |= {"low": low, "high": high, "median_gain": pairs.gain.median(), "items": len(pairs)}
    for unit in ("group", "fold"):
        if unit in pairs:
            means = pairs.groupby(unit).gain.mean()
            figures |= {f"{unit}s_agreeing": int((means * gain > 0).sum()), f"{unit}s": len(means)}
    return figures


def _verdict(figures: dict[str, Any], outcome: Outcome, rule: Rule) -> str:
    if figures["groups"] < rule.fewest_groups:
        return UNRESOLVED
    low, high = figures["low"], figures["high"]
    if -outcome.margin <= low and high <= outcome.margin:
        return EQUIVALENT
    if not (low > outcome.margin or high < -outcome.margin):
        return UNRESOLVED
    agreed = all(
        figures[f"{unit}_agreeing"] > rule.agreement * figures[unit]
        for unit in ("groups", "folds")
        if figures.get(unit)
    )
    if not agreed or figures["median_gain"] * figures["mean_gain"] <= 0:
        return MIXED
    return BETTER if low > 0 else WORSE


def _decision(outcomes: pd.DataFrame) -> str:
    def named(rows: pd.Series) -> str:
        return ", ".join(f"{row.outcome} ({row.kind})" for row in outcomes[rows].itertuples())

    # A resolved loss that sits in a few groups is still a loss.
    better = outcomes.verdict == BETTER
    worse = outcomes.verdict.isin([WORSE, MIXED]) & (outcomes.mean_gain < 0)
    if worse.any():
        return (
            f"trade-off: better on {named(better)}, worse on {named(worse)}"
            if better.any()
            else f"worse on {named(worse)}"
        )
    if better[outcomes.primary].all():
        return f"better on {named(better)}"
    return EQUIVALENT if (outcomes.verdict[outcomes.primary] == EQUIVALENT).all() else UNRESOLVED

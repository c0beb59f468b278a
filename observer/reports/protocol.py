"""The section of a report that shows a paired comparison."""

import pandas as pd

from observer.evaluation.protocol.methods import MEANING, cautions
from observer.evaluation.protocol.paired import Paired
from observer.reports.compare import with_interval
from observer.reports.page import COLOURS, Page, literal, new_figure


def add_comparison(page: Page, result: Paired, title: str = "Comparison", name: str = "comparison") -> None:
    """`name` starts the figures' file names, so give each comparison on a page its own."""
    plan = result.plan
    page.heading(title)
    if plan.question:
        page.text(plan.question)
    for caution in cautions(plan):
        page.text(caution, note=True)
    page.table(
        result.decisions.set_axis(["Model", f"Decision, against {plan.baseline}"], axis=1),
        f"By the rule of plan {plan.hash[:12]}.",
    )
    if (groups := result.outcomes.groups.min()) < plan.rule.fewest_groups:
        page.text(
            f"A verdict needs {plan.rule.fewest_groups:g} scene groups, and an outcome here has {groups}.", note=True
        )
    for kind, table in result.outcomes.groupby("kind", sort=False):
        caption = f"{kind.capitalize()}: {MEANING[kind]}. A gain above zero is better than {plan.baseline}."
        page.table(_outcomes(table, plan.rule.confidence), caption)
        _gains(page, table, result.groups[result.groups.kind == kind], f"{name}-{kind}")
    page.text(f"Methods. {result.methods}")
    page.table(pd.DataFrame({"References": result.citations}))


def _label(row: pd.Series) -> str:
    return row.outcome if pd.isna(row.over) else f"{row.outcome} over {row.over}"


def _outcomes(table: pd.DataFrame, confidence: float) -> pd.DataFrame:
    shown = {
        "Model": table.model,
        "Outcome": table.apply(_label, axis=1) + table.primary.map({True: " (primary)", False: ""}),
        "Verdict": table.verdict,
        "Score": table.model_mean,
        "Baseline": table.baseline_mean,
        f"Mean gain, {confidence:.0%} interval": list(map(with_interval, table.mean_gain, table.low, table.high)),
        "Median gain": table.median_gain,
    }
    for unit in ("groups", "folds"):
        if unit in table:
            shown[f"{unit.capitalize()} agreeing"] = (
                table[f"{unit}_agreeing"].astype(str) + "/" + table[unit].astype(str)
            )
    if table.items_left_out.any():
        shown["Unpaired items left out"] = table.items_left_out
    return pd.DataFrame(shown)


def _gains(page: Page, table: pd.DataFrame, groups: pd.DataFrame, name: str) -> None:
    models, outcomes = list(table.model.unique()), table.groupby("outcome", sort=False)
    columns = min(3, len(outcomes))
    figure, axes = new_figure(
        columns, -(-len(outcomes) // columns), (4.5 if columns == 1 else 3.4, 1 + 0.35 * len(models))
    )
    for k, (outcome, rows) in enumerate(outcomes):
        panel, own, y = axes[k], groups[groups.outcome == outcome], rows.model.map(models.index)
        panel.axvline(0, color="#999999", linewidth=1)
        panel.plot(own.gain, own.model.map(models.index) + 0.22, "o", color="#999999", markersize=3, alpha=0.7)
        panel.hlines(y, rows.low, rows.high, color=COLOURS[0])
        panel.plot(rows.mean_gain, y, "o", color=COLOURS[0])
        panel.plot(rows.median_gain, y, "|", color=COLOURS[1], markersize=12, markeredgewidth=2)
        panel.set_yticks(range(len(models)), [literal(model) * (k % columns == 0) for model in models])
        panel.set(ylim=(len(models) - 0.4, -0.5), xlabel=literal(f"Gain in\n{_label(rows.iloc[0])}"))
        panel.locator_params(axis="x", nbins=4)
    for unused in axes[len(outcomes) :]:
        unused.set_visible(False)
    data = groups.merge(table[["model", "outcome", "mean_gain", "low", "high", "median_gain"]])
    page.figure(name, figure, data, "Blue: the mean gain and its interval. Orange: the median. Grey: each scene group.")

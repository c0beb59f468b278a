"""The section of a report that shows a paired comparison."""

from collections.abc import Mapping

import pandas as pd

from observer.evaluation.protocol.methods import MEANING, cautions
from observer.evaluation.protocol.paired import Paired
from observer.reports.compare import with_interval
from observer.reports.page import COLOURS, Page, literal, new_figure

UNBROKEN_LETTERS = 24  # a name this short stays on one line, and a narrow screen scrolls its table


def add_comparison(page: Page, result: Paired, title: str = "Comparison", name: str = "comparison") -> None:
    """Add a paired comparison's tables, figures and methods to a page, under `title`.

    `name` starts the figures' file names, so give each comparison on a page its own.
    """
    add_results(page, result, title, name)
    add_methods(page, {"Methods": result})


def add_results(page: Page, result: Paired, title: str, name: str) -> None:
    plan, models = result.plan, result.decisions.model
    page.heading(title)
    if plan.question:
        page.text(plan.question)
    for caution in cautions(plan):
        page.text(caution, note=True)
    if (groups := result.outcomes.groups.min()) < plan.rule.fewest_groups:
        page.text(
            f"A verdict needs {plan.rule.fewest_groups:g} scene groups, and an outcome here has {groups}.", note=True
        )
    page.table(
        pd.DataFrame({"Model": models, f"Decision, against {plan.baseline}": models.map(result.decided)}),
        f"By the rule of plan {plan.hash[:12]}.",
    )
    for kind, table in result.outcomes.groupby("kind", sort=False):
        page.text(f"{kind.capitalize()}: {MEANING[kind]}. A gain above zero is better.")
        _gains(page, table, result.groups[result.groups.kind == kind], f"{name}-{kind}")
        page.table(_outcomes(table, plan.rule.confidence), _legend(table))


def add_methods(page: Page, results: Mapping[str, Paired]) -> None:
    """Each comparison's paragraph under its title, then the references of all."""
    for title, result in results.items():
        page.text(f"{title}. {result.methods}")
    cited = {citation for result in results.values() for citation in result.citations}
    page.table(pd.DataFrame({"References": sorted(cited)}))


def _legend(table: pd.DataFrame) -> str:
    described = (
        row.outcome + f" over {row.over}" * pd.notna(row.over) + " (primary)" * row.primary
        for row in table.drop_duplicates("outcome").itertuples()
    )
    return f"Outcomes: {', '.join(described)}. A group agrees if its gain has the sign of the mean."


def _unbroken(name: str) -> str:
    return name.replace(" ", "\u00a0") if len(name) <= UNBROKEN_LETTERS else name


def _outcomes(table: pd.DataFrame, confidence: float) -> pd.DataFrame:
    shown = {"Model": table.model.map(_unbroken), "Outcome": table.outcome, "Verdict": table.verdict}
    if table.baseline_mean.any():  # against zero, the score is the gain
        shown |= {"Score": table.model_mean, "Baseline": table.baseline_mean}
    shown[f"Mean gain, {confidence:.0%} interval"] = list(
        map(with_interval, table.mean_gain, table.low, table.high, strict=True)
    )
    shown["Median gain"] = table.median_gain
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
    columns = min(2, len(outcomes))
    figure, axes = new_figure(
        columns, -(-len(outcomes) // columns), (6 if columns == 1 else 4.2, 0.8 + 0.33 * len(models))
    )
    for k, (outcome, rows) in enumerate(outcomes):
        panel, own, y = axes[k], groups[groups.outcome == outcome], rows.model.map(models.index)
        panel.axvline(0, color="#999999", linewidth=1)
        panel.plot(own.gain, own.model.map(models.index) + 0.22, "o", color="#999999", markersize=3, alpha=0.7)
        panel.hlines(y, rows.low, rows.high, color=COLOURS[0])
        panel.plot(rows.mean_gain, y, "o", color=COLOURS[0])
        panel.plot(rows.median_gain, y, "|", color=COLOURS[1], markersize=12, markeredgewidth=2)
        panel.set_yticks(range(len(models)), [literal(model) * (k % columns == 0) for model in models])
        change = "Gain" if rows.better.iloc[0] == "higher" else "Fall"
        panel.set(ylim=(len(models) - 0.4, -0.5), xlabel=literal(f"{change} in {outcome}"))
        panel.locator_params(axis="x", nbins=4)
    for unused in axes[len(outcomes) :]:
        unused.set_visible(False)
    data = groups.merge(table[["model", "outcome", "mean_gain", "low", "high", "median_gain"]])
    page.figure(name, figure, data, "Blue: the mean gain and its interval. Orange: the median. Grey: each scene group.")

"""The report of `observer aoi`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.aoi.dwell import informative, looked_by
from observer.reports.page import COLOURS, Page, literal, new_figure

MOST_AREAS_DRAWN = 9
CURVE_POINTS = 400
HEADS = {
    "looked": "looked (%)",
    "dwell_ms": "mean dwell (ms)",
    "median_dwell_ms": "median dwell (ms)",
    "dwell_share": "of the window (%)",
    "median_time_to_first_ms": "median first look (ms)",
}


def write_aoi_report(
    folder: Path, trials: pd.DataFrame, summary: pd.DataFrame, by: Sequence[str], notes: Sequence[str]
) -> Path:
    sizes = trials[["stimulus", "viewer", "area"]].nunique()
    lead = f"Stimuli: {sizes.stimulus:,}. Viewers: {sizes.viewer:,}. Areas: {sizes.area:,}. Every trial is in aoi.csv."
    page = Page(folder, "Areas of interest", lead)
    for note in notes:
        page.text(note, note=True)
    shown = summary.assign(looked=100 * summary.looked, dwell_share=100 * summary.dwell_share)
    page.table(
        shown.rename(columns=HEADS),
        "Dwell and revisits count trials that never looked as zero. The median first look is Kaplan-Meier's, from the "
        "start of the window, and is empty where fewer than half looked.",
    )
    drawn = list(summary.groupby("area").dwell_ms.max().nlargest(MOST_AREAS_DRAWN).index)
    trials = informative(trials)
    trials = trials[trials.area.isin(drawn)]
    level = trials.groupby(list(by), dropna=False, observed=True).ngroup() if by else pd.Series(0, trials.index)
    firsts = trials[list(by)][~level.duplicated()]
    names = pd.Series([", ".join(map(str, row)) or "all" for row in firsts.to_numpy(object)], level[firsts.index])
    levels = list(names.sort_index().iloc[: len(COLOURS)])
    trials = trials.assign(level=level.map(names))
    scope = f" The {len(drawn)} most watched areas." * int(len(drawn) < summary.area.nunique())
    scope += f" The first {len(levels)} of {len(names):,} groups." * (len(levels) < len(names))
    _add_dwell(page, trials[trials.level.isin(levels)], drawn, levels, scope)
    _add_first_looks(page, trials, drawn, levels, scope)
    return page.write()


def _add_dwell(page: Page, trials: pd.DataFrame, areas: list[str], levels: list[str], scope: str) -> None:
    by_viewer = trials.groupby(["area", "level", "viewer"], observed=True).dwell_ms.mean()
    data = (
        by_viewer.groupby(["area", "level"]).agg(mean_ms="mean", standard_error_ms="sem", viewers="size").reset_index()
    )
    figure, (panel,) = new_figure(panel_inches=(8, 1 + len(areas) * (0.12 + 0.2 * len(levels))))
    height = 0.8 / len(levels)
    for index, level in enumerate(levels):
        part = data[data.level == level].set_index("area").reindex(areas)
        places = np.arange(len(areas)) - 0.4 + (index + 0.5) * height
        panel.barh(places, part.mean_ms, height, xerr=part.standard_error_ms, label=literal(level))
    panel.set_yticks(range(len(areas)), [literal(area[:40]) for area in areas])
    panel.set(xlabel="dwell (ms)", ylim=(len(areas) - 0.5, -0.5))
    if len(levels) > 1:
        figure.legend(loc="outside right upper", frameon=False)
    page.heading("Dwell")
    page.figure("dwell", figure, data, f"The mean of the viewers' means, with its standard error.{scope}")


def _add_first_looks(page: Page, trials: pd.DataFrame, areas: list[str], levels: list[str], scope: str) -> None:
    columns = min(len(areas), 3)
    figure, panels = new_figure(columns, -(-len(areas) // columns), (3.3, 2.4))
    curves, lines = [], {}
    for panel, area in zip(panels, areas, strict=False):
        for level, colour in zip(levels, COLOURS, strict=False):
            curve = looked_by(trials[(trials.area == area) & (trials.level == level)])
            if curve.empty:
                continue
            curve = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, CURVE_POINTS).astype(int))]
            seconds, percent = np.r_[0, curve.time_ms / 1000], np.r_[0, 100 * curve.looked]
            (lines[literal(level)],) = panel.step(seconds, percent, where="post", color=colour)
            curves.append(curve.assign(area=area, level=level))
        panel.set(xlabel="seconds into the window", ylabel="have looked (%)", ylim=(-2, 102), xlim=(0, None))
        panel.set_title(literal(area[:40]), fontsize=10)
    for panel in panels[len(areas) :]:
        panel.remove()
    if len(lines) > 1:
        figure.legend(lines.values(), lines, loc="outside upper left", ncols=min(len(lines), 4), frameon=False)
    page.heading("First looks")
    caption = f"Kaplan-Meier curves: a trial that never looks counts until its window ends.{scope}"
    if curves:
        page.figure("first_looks", figure, pd.concat(curves), caption)

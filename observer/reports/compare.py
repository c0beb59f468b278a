"""The page of `compare`: the verdict, the distributions, then the clips from worst to best."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from observer.evaluation.comparison.catalogue import HEADLINES
from observer.evaluation.comparison.clip import CANDIDATE, CENTRE, HUMANS
from observer.evaluation.comparison.run import Tables
from observer.evaluation.event_rule import STATEMENT
from observer.evaluation.measures.centre_bias import STANDARD
from observer.evaluation.measures.density import AUDIENCE_SHARE, KERNEL_DEG, MOMENT_MS
from observer.evaluation.protocol.bootstrap import CONFIDENCE, FEWEST_GROUPS
from observer.reports.page import COLOURS, Page, cell, decimals_for, literal, new_figure

SIDES = {CANDIDATE: ("Candidate", COLOURS[1]), HUMANS: ("Humans", COLOURS[0]), CENTRE: ("Centre bias", "#999999")}
ARROWS = {"higher": "\u00a0↑", "lower": "\u00a0↓", "equal": ""}
PANELS: dict[str, tuple[str, list[float]]] = {
    "duration_ms": ("Fixation duration (ms)", [60, 125, 250, 500, 1000, 2500]),
    "amplitude_deg": ("Saccade amplitude (°)", [0.5, 1, 2, 4, 8, 16, 32]),
    "joint": ("Duration (ms)", [60, 125, 250, 500, 1000, 2500]),
    "direction_deg": ("Direction (°; 0 right, 90 up)", [0, 90, 180, 270]),
    "turn_deg": ("Turning angle (°; 0 onward, 180 back)", [-90, 0, 90, 180]),
    "nearest_recent_deg": ("Distance to a recent fixation (°)", [0, 1, 4, 8, 12]),
}
CLIP_COLUMNS = {
    "audience_bits": "Audience bits ↑",
    "nss": "NSS ↑",
    "duration_clip_ks": "Duration KS ↓",
    "amplitude_clip_ks": "Amplitude KS ↓",
    "return_rate": "Return rate",
}
COUNTS = {
    "side": "Side",
    "clips_with_gaze": "Clips with gaze",
    "trials": "Trials",
    "empty_trials": "Empty trials",
    "trials_too_short_to_align": "Trials too short for MultiMatch",
    "rows_kept": "Rows kept",
    "off_picture": "Off the picture",
    "outside_window": "Outside the window",
    "merged": "Merged",
    "too_short": "Too short",
}
MOST_CLIPS_DRAWN = 40


def write_comparison_report(
    folder: Path, result: Tables, names: Sequence[str], notes: Sequence[str], halvings: int, slice_ms: float
) -> Path:
    lead = f"Candidate: {names[0]}. Reference: {names[1]}. Clips: {result.measures.clips.max():,}."
    page = Page(folder, "Gaze compared with people's", lead)
    for note in notes:
        page.text(note, note=True)
    _verdict(page, result.measures)
    if len(result.distributions):
        page.heading("Distributions")
        for k, (condition, table) in enumerate(result.distributions.groupby("condition", sort=False)):
            overlaid_distributions(page, table, f"distributions{_suffix(k, condition)}", _prefix(condition))
    page.heading("Clips, from worst to best")
    for k, (condition, table) in enumerate(result.clips.groupby("condition", sort=False)):
        _clips(page, table, f"clips{_suffix(k, condition)}", _prefix(condition))
    for family, table in result.measures.groupby("family", sort=False):
        page.heading(family)
        shown = measures_table(table)
        shown.insert(len(shown.columns) - 1, "All viewers", table.all_viewers)
        if result.measures.clips.nunique() > 1:
            shown["Clips"] = table.clips
        page.table(shown, most_rows=len(shown))
    page.heading("What was left out")
    page.table(_with_condition(result.counts, result.counts[list(COUNTS)].rename(columns=COUNTS)))
    _method(page, halvings, slice_ms)
    return page.write()


def _suffix(k: int, condition: str) -> str:
    return "" if condition == "all" else f"-{k + 1}"


def _prefix(condition: str) -> str:
    return "" if condition == "all" else f"{condition}. "


def _with_condition(source: pd.DataFrame, shown: pd.DataFrame) -> pd.DataFrame:
    return (
        shown if (source.condition == "all").all() else pd.concat([source.condition.rename("Condition"), shown], axis=1)
    )


def with_interval(value: float, low: float, high: float) -> str:
    """A value and its interval, joined by non-breaking spaces so that a narrow screen does not wrap them."""
    shown = [cell(figure, decimals_for([value or high])) for figure in (value, low, high)]
    return shown[0] if pd.isna(low) else "{}\u00a0[{},\u00a0{}]".format(*shown)


def measures_table(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        label: list(map(with_interval, table[side], table[f"{side}_low"], table[f"{side}_high"], strict=True))
        for side, (label, _) in SIDES.items()
    }
    shown = pd.DataFrame({"Measure": table.label + table.better.map(ARROWS), **columns, "Verdict": table.verdict})
    return _with_condition(table, shown)


def _verdict(page: Page, measures: pd.DataFrame) -> None:
    page.heading("Verdict")
    table = measures[measures.measure.isin(HEADLINES)]
    groups, shown = table.groups.max(), measures_table(table)
    shown.insert(len(shown.columns) - 4, "Verdict", shown.pop("Verdict"))
    page.table(
        shown,
        "The candidate, other humans and a centre-bias baseline, each at the same sample size and against the same "
        f"half of the humans. Brackets are {CONFIDENCE:.0%} intervals over scene groups. The verdict follows the "
        "candidate's difference from the humans, allowing for the sample of people as well as of scenes. No clear "
        "difference does not mean none. ↑ higher is better; ↓ lower is better.",
        most_rows=len(shown),
    )
    if groups < FEWEST_GROUPS:
        page.text(f"A verdict needs {FEWEST_GROUPS} scene groups, and this comparison has {groups}.", note=True)
    if table.humans.isna().all():
        page.text("With one viewer a clip in the reference, there is no human-against-human figure.", note=True)


def overlaid_distributions(page: Page, table: pd.DataFrame, name: str, prefix: str) -> None:
    figure, axes = new_figure(3, 2)
    for panel, (quantity, (label, ticks)) in zip(axes, PANELS.items(), strict=True):
        for side, (_, colour) in reversed(SIDES.items()):
            bins = table[(table.quantity == quantity) & (table.side == side)]
            if quantity != "joint":
                edges = [*bins.low, bins.high.iloc[-1]]
                panel.stairs(bins.share, edges, color=colour, linewidth=1 if side == CENTRE else 1.8, baseline=None)
            elif side != CENTRE:
                _contours(panel, bins, colour)
        if quantity in ("duration_ms", "amplitude_deg", "joint"):
            panel.set_xscale("log")
            panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        panel.set_xlabel(label)
        if quantity != "joint":
            panel.set(ylabel="Share", ylim=(0, None))
    _legend(figure, linewidth=2)
    caption = "All viewers and clips, after the event rule. The contours enclose 50% and 90% of fixations."
    page.figure(name, figure, table.drop(columns="condition"), prefix + caption)


def _contours(panel: Any, bins: pd.DataFrame, colour: str) -> None:
    cells = bins.assign(x=np.sqrt(bins.low * bins.high), y=np.sqrt(bins.next_low * bins.next_high))
    grid = cells.pivot(index="y", columns="x", values="share")
    descending = np.sort(bins.share.to_numpy())[::-1]
    if descending[0] > 0:
        levels = descending[np.searchsorted(np.cumsum(descending) / descending.sum(), [0.9, 0.5])] * 0.999
        panel.contour(grid.columns, grid.index, grid, np.unique(levels), colors=colour, linewidths=[1, 1.8])
    ticks = PANELS["amplitude_deg"][1]
    panel.set(yscale="log", ylabel="Next amplitude (°)")
    panel.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    panel.yaxis.set_minor_locator(NullLocator())


def _legend(figure: Any, **style: Any) -> None:
    handles = [Line2D([], [], color=colour, label=label, **style) for label, colour in SIDES.values()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3, frameon=False)


def _clips(page: Page, table: pd.DataFrame, name: str, prefix: str) -> None:
    names = table.stimulus.unique()
    columns = {key: label for key, label in CLIP_COLUMNS.items() if key in table}
    sides = {side: table[table.scored == side].set_index("stimulus").reindex(names) for side in SIDES}
    drawn = np.unique(np.linspace(0, len(names) - 1, MOST_CLIPS_DRAWN).round().astype(int))
    panels = [key for key in columns if key != "nss"]
    figure, axes = new_figure(len(panels), 1, (max(2.5, 6 / len(panels)), 1.3 + 0.2 * len(drawn)))
    for panel, key in zip(axes, panels, strict=True):
        for side, (_, colour) in reversed(SIDES.items()):
            panel.plot(sides[side][key].to_numpy(float)[drawn], range(len(drawn)), "o", color=colour, markersize=5)
        labels = [literal(clip if len(clip) <= 28 else f"{clip[:13]}…{clip[-14:]}") for clip in names[drawn]]
        panel.set_yticks(range(len(drawn)), labels if panel is axes[0] else [""] * len(drawn))
        panel.set(xlabel=columns[key], ylim=(len(drawn) - 0.5, -0.5))
        panel.grid(axis="y", color="#e8e8e8")
    _legend(figure, marker="o", linestyle="")
    caption = "Ordered by how far the candidate's audience bits fall short of the humans'."
    if len(drawn) < len(names):
        caption += f" {len(drawn)} of the {len(names):,} clips are drawn, at even steps in that order."
    page.figure(name, figure, table[["stimulus", "scored", *panels]], prefix + caption)
    shown = {"Clip": names, "Group": sides[CANDIDATE].group.to_numpy()}
    for key, label in columns.items():
        pairs = zip(sides[CANDIDATE][key], sides[HUMANS][key], strict=True)
        shown[label] = [f"{cell(own)}\u00a0({cell(human)})" for own, human in pairs]
    page.table(pd.DataFrame(shown), "The candidate, with the humans in brackets. clips.csv holds every measure.")


def _method(page: Page, halvings: int, slice_ms: float) -> None:
    page.heading("Method")
    page.text(f"One event rule was applied to both sides, on the same clips and time window. {STATEMENT}")
    page.text(
        f"The humans were halved at random {halvings} times, and figures are the mean. One half is the reference. "
        "The other half, as many of the candidate's viewers and as many baseline viewers were each scored against it. "
        "“All viewers” scores the whole candidate against all the humans, so it has no human figure beside it. "
        "A clip or a path that cannot give a measure is left out of that measure's mean. Intervals are Student's t on "
        "the standard error from a bootstrap of whole scene groups, with no correction for the number of measures."
    )
    page.text(
        f"Audience bits score the reference's gaze every {MOMENT_MS:g} ms under a mixture of the audience's "
        f"{KERNEL_DEG:g}° kernel density at that moment ({AUDIENCE_SHARE:.0%}) and the standard centre bias, a central "
        f"Gaussian whose SD is {STANDARD.spread_x:g} of the picture. They are not the bits of a policy's own density, "
        f"which `observer evaluate` gives. Each map for NSS, AUC, CC, SIM and KL covers {slice_ms:g} ms. The baseline "
        "is the centre bias itself for bits and maps, and otherwise viewers who draw each place from it independently."
    )

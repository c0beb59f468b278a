"""The report of the narrative study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from observer.evaluation.protocol.plan import Plan
from observer.reports.compare import with_interval
from observer.reports.page import COLOURS, Page, cell, literal, new_figure
from observer.reports.studies import LIMITS

CONDITIONS = "Neither knows", "The viewer knows"
OVER = ("participants", "items", "both")
OUTCOMES = {
    "dwell_ms": "Dwell on the critical object (ms)",
    "time_to_first_ms": "Time to first fixation on it (ms)",
    "revisits": "Revisits to it",
    "anticipatory_looks": "Anticipatory looks to the believed place",
    "fixation_ms": "Mean fixation duration (ms)",
}


class Moment(NamedTuple):
    """One edit during its anticipation window."""

    frame: np.ndarray
    size_px: tuple[int, int]
    fixations: pd.DataFrame
    boxes_px: list[np.ndarray]  # of the believed place and the true one


class NarrativeResults(NamedTuple):
    plan: Plan
    tables: dict[str, pd.DataFrame]
    conclusion: str
    cautions: list[str]
    methods: str
    citations: Sequence[str]
    compared: bool  # there was gaze to compare with
    human: bool  # and it was people's
    generated: bool  # the study drew its own scenes
    viewers: int
    moments: list[Moment]  # the first item, in each condition
    item: str
    character: str


def write_narrative_report(folder: Path, found: NarrativeResults) -> None:
    page = Page(folder, "Narrative knowledge", found.plan.question)
    page.text(found.conclusion, note=True)
    for caution in found.cautions:
        page.text(caution, note=True)
    for section in (_effects, _scene, _gains, _power, _planted):
        section(page, found)
    page.heading("Methods")
    page.text(found.methods)
    page.text(LIMITS)
    page.table(pd.DataFrame({"References": found.citations}))
    page.write()


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map("{:.1%}".format)


def _panels(count: int) -> tuple[Any, Any]:
    columns = min(count, 2)
    figure, axes = new_figure(columns, -(-count // columns), (4.2, 2.7))
    figure.set_layout_engine("constrained", hspace=0.08)
    for unused in axes[count:]:
        unused.set_visible(False)
    return figure, axes


def _effects(page: Page, found: NarrativeResults) -> None:
    table, plan = found.tables["effects"], found.plan
    page.heading("The effect of knowing")
    names = {"Outcome": table.outcome.map(OUTCOMES)}
    if found.compared:
        names["Of"] = table.source if found.human else table.source.replace("people", "corpus")
    shown = names | dict(zip(CONDITIONS, (table.neither_knows.map(cell), table.viewer_knows.map(cell)), strict=True))
    shown["Expected"] = table.outcome.map({one.name: one.better + ", primary" * one.primary for one in plan.outcomes})
    shown["Items agreeing"] = table.items_agreeing.astype(str) + "/" + table["items"].astype(str)
    shown["Resolved"] = table.resolved.map({True: "yes", False: "no"})
    if found.compared:
        shown["Verdict"] = table.verdict.where(table.source == "model", "")
    page.table(pd.DataFrame(shown), "Means in the shared scene.")
    for over in OVER:
        names[f"Over {over}"] = list(
            map(with_interval, table.effect, table[f"{over}_low"], table[f"{over}_high"], strict=True)
        )
    page.table(pd.DataFrame(names), f"The difference that knowing makes, with {plan.rule.confidence:.0%} intervals.")


def _scene(page: Page, found: NarrativeResults) -> None:
    page.heading("The scenes")
    figure, axes = new_figure(2, 1, (4.2, 2.7))
    for panel, (frame, (width, height), own, boxes), title in zip(axes, found.moments, CONDITIONS, strict=True):
        panel.imshow(frame, extent=(0, width, height, 0), interpolation="none")
        panel.plot(own.x_px, own.y_px, "o", markersize=2.2, color="white", markeredgecolor="black", markeredgewidth=0.3)
        for box, colour in zip(boxes, COLOURS[1::-1], strict=True):
            for edge, width_pt in (("white", 4), (colour, 2)):
                panel.add_patch(Rectangle(tuple(box[:2]), *(box[2:] - box[:2]), fill=False, ec=edge, lw=width_pt))
        panel.set(title=title, xlim=(0, width), ylim=(height, 0))
        panel.set_axis_off()
    caption = (
        f"The model's fixations in the anticipation window of {found.item}. Orange: where {found.character} "
        "believes the object to be. Blue: where it is."
    )
    page.figure("scene", figure, pd.concat(moment.fixations for moment in found.moments), caption)
    items = found.tables["items"]
    shown = {"Item": items["item"], "Gain": items.gain.map("{:g}".format)}
    shown |= {"Knew, when shown": _percent(items.knew_if_shown), "Knew, when not": _percent(items.knew_if_not_shown)}
    for outcome in found.plan.outcomes:
        for source in ("people", "model")[not found.compared :] * outcome.primary:
            shown[f"Effect on {outcome.name}{f', {source}' * found.compared}"] = items[f"{source}_{outcome.name}"]
    page.table(pd.DataFrame(shown), "Each item, and the share of simulated viewers who saw enough to know.")
    if found.generated:
        page.text(
            "The folder scenes/ holds the videos and their story files. To reach a human verdict, show each "
            "participant one edit of each item, add their gaze to that folder, and run the study on it."
        )


def _gains(page: Page, found: NarrativeResults) -> None:
    table, effects = found.tables["gains"], found.tables["effects"]
    page.heading("The gain")
    figure, axes = _panels(table.outcome.nunique())
    for panel, (outcome, rows) in zip(axes, table.groupby("outcome", sort=False), strict=False):
        panel.axhline(0, color="#999999", linewidth=1)
        panel.fill_between(rows.gain, rows.both_low, rows.both_high, color=COLOURS[0], alpha=0.2, linewidth=0)
        panel.plot(rows.gain, rows.effect, "o-", markersize=3, color=COLOURS[0])
        for row in effects[(effects.outcome == outcome) & (effects.source == "people")].itertuples():
            panel.axhline(row.effect, color=COLOURS[1])
            panel.axhspan(row.both_low, row.both_high, color=COLOURS[1], alpha=0.15, linewidth=0)
        panel.set(xlabel="Knowledge gain", ylabel="Effect")
        panel.set_title(literal(OUTCOMES[outcome]), fontsize=10)
    caption = "The model's effect at each gain, with its interval over both viewers and items."
    page.figure("gains", figure, table, caption + " Orange: the corpus's effect." * found.compared)
    if not table.effect[table.gain == 0].any():
        page.text("With no gain, every outcome is exactly the same in the two conditions.")


def _power(page: Page, found: NarrativeResults) -> None:
    table, wanted = found.tables["power"], found.plan.settings["power"]
    page.heading("Power")
    page.text(
        "The corpus is taken as a pilot for a larger experiment of its own design. A pilot's effect is uncertain, and "
        "too large if it was chosen for being clear, so plan for half of it where you can."
        if found.compared
        else f"There is no pilot with people. In its place, {found.viewers} simulated "
        "participants at the assumed gain each saw half the items in each condition. People may well need more."
    )
    figure, axes = _panels(table.outcome.nunique())
    for panel, (outcome, rows) in zip(axes, table.groupby("outcome", sort=False), strict=False):
        panel.axhline(wanted, color="#999999", linewidth=1)
        for items, line in rows[rows.share_of_effect == 1].groupby("items"):
            panel.plot(line.participants, line.power, label=f"{items} items")
        panel.set(xscale="log", xlabel="Participants", ylabel="Power", ylim=(0, 1.03))
        panel.set_xticks([10, 30, 100, 300, 1000], ["10", "30", "100", "300", "1,000"])
        panel.set_title(literal(OUTCOMES[outcome]), fontsize=10)
    axes[0].legend(frameon=False, fontsize=8)
    page.figure("power", figure, table, "The chance that the effect is resolved, if it is as large as the pilot's.")
    sizes = found.tables["sample_sizes"]
    wide = sizes.set_index(["outcome", "share_of_effect", "items"]).participants.unstack(sort=False).reset_index()
    wide = wide.assign(
        outcome=wide.outcome.map(OUTCOMES), share_of_effect=wide.share_of_effect.map({1: "the pilot's", 0.5: "half"})
    )
    wide.columns = ["Outcome", "Effect", *(f"With {items} items" for items in wide.columns[2:])]
    page.table(wide, f"Participants needed in all for {wanted:.0%} power. A dash: more than 1,000.")


def _planted(page: Page, found: NarrativeResults) -> None:
    table, gains, settings = found.tables["planted_effects"], found.tables["planted_gains"], found.plan.settings
    page.heading("Checks on planted effects")
    page.text(
        f"Other simulated viewers stand in for people here, {table.participants[0]} to an experiment, with conditions "
        "between or within participants. This tests the analysis, and says nothing of people."
    )
    table = table.assign(recovered=(table.estimated / table.true).where(table.true > 0))
    pooled = table.groupby(["planted", "design"], sort=False).mean(numeric_only=True).reset_index()
    shown = {"Planted": pooled.planted, "Design": pooled.design, "Estimated / true": pooled.recovered}
    shown |= {f"Missed, over {over}": _percent(pooled[f"missed_over_{over}"]) for over in OVER}
    page.table(
        pd.DataFrame(shown | {"Resolved": _percent(pooled.resolved)}),
        f"How often each interval missed the true effect, in {settings['repeats']:,} experiments for each outcome. "
        "Where that is zero, Resolved is the false-positive rate.",
    )
    shown = {"Stand-ins": gains.stand_ins, "Design": gains.design, "Fitted gain": gains.fitted_gain}
    page.table(
        pd.DataFrame(shown | {"Its SD": gains.fitted_gain_sd, "Model credited": _percent(gains.credited)}),
        "The whole procedure, fit and decision, on stand-ins whose gain is known.",
    )

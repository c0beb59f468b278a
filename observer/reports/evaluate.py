"""The page of `evaluate`: prediction and generation side by side, each against named baselines."""

from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.comparison.clip import CANDIDATE, CENTRE, HUMANS
from observer.evaluation.comparison.run import Tables
from observer.evaluation.event_rule import STATEMENT
from observer.reports.compare import MOST_CLIPS_DRAWN, SIDES, measures_table, overlaid_distributions
from observer.reports.page import Page, literal, new_figure

GENERATION = (
    *("audience_bits", "audience_bits_over_uniform", "duration_ks", "amplitude_ks", "direction_distance_deg"),
    *("turn_distance_deg", "return_rate", "dispersion_error", "audience_dispersion_error"),
)
CLIPS = {
    "prediction_bits_over_centre": "Prediction: bits over centre bias ↑",
    "audience_bits": "Generation: audience bits ↑",
    "duration_error": "Duration error (log₂) ↓",
    "amplitude_error": "Amplitude error (log₂) ↓",
    "return_error": "Return rate error ↓",
}
FEWEST_IN_BIN = 20


def write_evaluation_report(
    folder: Path, clips: pd.DataFrame, predicted: pd.DataFrame, halves: Tables, difficulty: pd.DataFrame, caveat: str
) -> Path:
    """`predicted` has each human fixation's bits, and `halves` is the model's comparison with the humans."""
    lead = f"{len(clips):,} clips. The two scores can disagree, so they are never combined."
    page = Page(folder, "Prediction and generation", lead)
    if caveat:
        page.text(caveat, note=True)
    _prediction(page, predicted)
    page.heading("Generation: does it behave like people?")
    measures = halves.measures[halves.measures.measure.isin(GENERATION)]
    shown = measures_table(measures.assign(condition="all")).assign(**{"Whole audience": measures.all_viewers})
    caption = "The model follows its own trajectory. “Whole audience” scores all its viewers against all the humans."
    if measures.humans.isna().all():
        page.table(shown[["Measure", "Whole audience"]], caption)
    else:
        halved = " As in compare, the other columns are at one sample size, each against the same half of the humans."
        page.table(shown, caption + halved)
    page.heading("Distributions")
    overlaid_distributions(page, halves.distributions.assign(condition="all"), "distributions", "")
    _difficulty(page, difficulty)
    _clips(page, clips)
    page.heading("Method")
    page.text(f"One event rule was applied to the model and the humans. {STATEMENT}")
    page.text("The watch and compare commands add measures of maps and of scanpaths.")
    return page.write()


def _prediction(page: Page, predicted: pd.DataFrame) -> None:
    page.heading("Prediction: where does this person look next?")
    if predicted.empty:
        page.text("This policy gives no density over the next fixation, so it is scored on generation alone.")
        return
    bits = predicted[["bits_over_uniform", "bits_over_centre"]]
    centre = (bits.bits_over_uniform - bits.bits_over_centre).mean()
    table = {"Bits per fixation ↑": ["Over uniform", "Over centre bias"], "Candidate": bits.mean().array}
    table |= {"Candidate, median": bits.median().array, "Centre bias": [centre, 0.0], "Uniform": [0.0, -centre]}
    caption = f"The policy is held to each person's own trajectory, for {len(bits):,} fixations."
    page.table(pd.DataFrame(table), caption)


def _difficulty(page: Page, difficulty: pd.DataFrame) -> None:
    page.heading("Does duration rise with difficulty?")
    if (shown := difficulty[difficulty.fixations >= FEWEST_IN_BIN]).empty:
        page.text(f"No level of difficulty has {FEWEST_IN_BIN} fixations; difficulty.csv holds what there is.")
        return
    figure, axes = new_figure(2)
    for who, (label, colour) in {"humans": SIDES[HUMANS], "model": SIDES[CANDIDATE]}.items():
        bins = shown[shown.who == who]
        axes[0].plot(bins.difficulty, bins.median_ms, "o-", color=colour, label=label)
        axes[1].plot(bins.difficulty, bins.fixations / bins.fixations.sum(), "o-", color=colour)
    for panel, label in zip(axes, ("Median duration (ms)", "Share of fixations"), strict=True):
        panel.set(xlabel="Difficulty at the fovea", ylabel=label, xlim=(0, 1), ylim=(0, panel.get_ylim()[1] * 1.1))
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    caption = (
        "Difficulty is the model's own measure of what the fovea met on landing, taken at the humans' fixations too. "
        f"Levels with under {FEWEST_IN_BIN} fixations are not drawn."
    )
    page.figure("difficulty", figure, difficulty, caption)


def _clips(page: Page, clips: pd.DataFrame) -> None:
    page.heading("Clips, from worst to best")
    clips = clips.sort_values("audience_bits")
    columns = {key: label for key, label in CLIPS.items() if clips[key].notna().any()}
    panels = [key for key in list(CLIPS)[:2] if key in columns]
    drawn = clips.iloc[np.unique(np.linspace(0, len(clips) - 1, MOST_CLIPS_DRAWN).round().astype(int))]
    if panels:
        figure, axes = new_figure(len(panels), 1, (4, 1 + 0.2 * len(drawn)))
        for panel, key in zip(axes, panels, strict=True):
            panel.barh(range(len(drawn)), drawn[key], color=SIDES[CANDIDATE][1])
            panel.locator_params(axis="x", nbins=5)
            panel.axvline(0, color=SIDES[CENTRE][1])
            labels = [literal(name[:28]) if panel is axes[0] else "" for name in drawn.stimulus]
            panel.set_yticks(range(len(drawn)), labels)
            panel.set(xlabel=columns[key], ylim=(len(drawn) - 0.5, -0.5))
        caption = "Zero is the centre bias."
        if len(drawn) < len(clips):
            caption += f" {len(drawn)} of the {len(clips):,} clips are drawn, at even steps in this order."
        page.figure("clips", figure, clips[["stimulus", *panels]], caption)
    names = {"stimulus": "Clip", "group": "Group"} | columns
    page.table(clips[list(names)].rename(columns=names), "clips.csv holds every measure.")

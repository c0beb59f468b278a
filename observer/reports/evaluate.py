"""The page of `evaluate`: prediction and generation side by side, each against named baselines."""

from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.comparison.clip import CANDIDATE, CENTRE, HUMANS, centre_audience
from observer.evaluation.comparison.distributions import histograms
from observer.evaluation.event_rule import STATEMENT
from observer.evaluation.likeness import ClipScore, Reference, features, joined, pool
from observer.evaluation.scanpaths import Scanpaths
from observer.reports.compare import MOST_CLIPS_DRAWN, SIDES, overlaid_distributions
from observer.reports.page import Page, literal, new_figure
from observer.scoring import Scores

GENERATION = {
    "audience_bits": "Audience bits over centre bias ↑",
    "audience_bits_over_uniform": "Audience bits over uniform ↑",
    "duration_ks": "Duration KS ↓",
    "amplitude_ks": "Amplitude KS ↓",
    "direction_distance_deg": "Direction distance (°) ↓",
    "turn_distance_deg": "Turning angle distance (°) ↓",
    "return_rate": "Return rate",
    "dispersion_error": "Dispersion error, within a viewer (log₂) ↓",
    "audience_dispersion_error": "Dispersion error, across the audience (log₂) ↓",
}
CLIPS = {
    "prediction_bits_over_centre": "Prediction: bits over centre bias ↑",
    "audience_bits": "Generation: audience bits ↑",
    "duration_error": "Duration error (log₂) ↓",
    "amplitude_error": "Amplitude error (log₂) ↓",
    "return_error": "Return rate error ↓",
}
FEWEST_IN_BIN = 20


def write_evaluation_report(folder: Path, scores: Scores, difficulty: pd.DataFrame, caveat: str) -> Path:
    lead = f"{len(scores.clips):,} clips. The two scores can disagree, so they are never combined."
    page = Page(folder, "Prediction and generation", lead)
    if caveat:
        page.text(caveat, note=True)
    rng = np.random.default_rng(0)
    baselines = [centre_audience(made.humans.paths, rng) for made in scores.simulated]
    _prediction(page, scores)
    _generation(page, scores, baselines)
    page.heading("Distributions")
    shown = {
        CANDIDATE: [made.simulated.features for made in scores.simulated],
        HUMANS: [made.humans.features for made in scores.simulated],
        CENTRE: [features(paths) for paths in baselines],
    }
    table = pd.concat([histograms(joined(found)).assign(side=side, condition="all") for side, found in shown.items()])
    overlaid_distributions(page, table, "distributions", "")
    _difficulty(page, difficulty)
    _clips(page, scores.clips)
    page.heading("Method")
    page.text(f"One event rule was applied to the model and the humans. {STATEMENT}")
    page.text("The watch and compare commands add intervals, and measures of maps and of scanpaths.")
    return page.write()


def _prediction(page: Page, scores: Scores) -> None:
    page.heading("Prediction: where does this person look next?")
    if not (told := scores.prediction)["fixations"]:
        page.text("This policy gives no density over the next fixation, so it is scored on generation alone.")
        return
    bits = scores.fixations
    centre = bits.bits_over_uniform - bits.bits_over_centre
    table = pd.DataFrame(
        {
            "Bits per fixation ↑": ["Over uniform", "Over centre bias"],
            "Candidate": [told["bits_over_uniform"], told["bits_over_centre"]],
            "Candidate, median": [told["median_bits_over_uniform"], told["median_bits_over_centre"]],
            "Centre bias": [centre.mean(), 0.0],
            "Uniform": [0.0, -centre.mean()],
        }
    )
    page.table(table, f"The policy is held to each person's own trajectory, for {told['fixations']:,} fixations.")


def _generation(page: Page, scores: Scores, baselines: list[Scanpaths]) -> None:
    page.heading("Generation: does it behave like people?")
    columns = {"Measure": list(GENERATION.values())}
    figures = {"Whole audience": scores.generation}
    halved = [found for pair in zip(scores.simulated, baselines, strict=True) if (found := _against_half(*pair))]
    for side, (label, _) in SIDES.items() if halved else ():
        figures[label] = pool(clip[side] for clip in halved)
    if halved:  # the centre bias's own density predicts better than a few draws from it
        centre = figures[SIDES[CENTRE][0]]
        centre["audience_bits_over_uniform"] -= centre["audience_bits"]
        centre["audience_bits"] = 0.0
    table = pd.DataFrame(columns | {label: [found[name] for name in GENERATION] for label, found in figures.items()})
    caption = "The model follows its own trajectory. “Whole audience” scores all its viewers against all the humans"
    caption += f", whose return rate is {scores.generation['human_return_rate']:.2f}."
    if halved:
        caption += " The others are at equal sample sizes, each against the same half of the humans."
    page.table(table, caption)


def _against_half(made: ClipScore, baseline: Scanpaths) -> dict[str, ClipScore]:
    """Every second person is the reference for the rest, and for as many viewers of the model and the baseline."""
    humans, model = made.humans.paths, made.simulated.paths
    referee = np.isin(humans.viewers, np.unique(humans.viewers)[::2])
    if not (rest := np.flatnonzero(~referee)[: model.n_trials]).size:
        return {}
    reference = Reference(humans.take(np.flatnonzero(referee)))
    sides = {CANDIDATE: model.take(np.arange(len(rest))), HUMANS: humans.take(rest), CENTRE: baseline.take(rest)}
    return {side: reference.score(paths) for side, paths in sides.items()}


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

"""The Lévy analysis of whole corpora, as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus, trial_keys
from observer.evaluation.events import RateTooLowError
from observer.evaluation.events.corpora import stills
from observer.evaluation.events.quality import measure_quality
from observer.evaluation.events.traces import traces
from observer.evaluation.levy.histogram import usual_range
from observer.evaluation.levy.null import null_amplitudes, null_sample_steps
from observer.evaluation.levy.steps import fixation_steps, sample_steps
from observer.evaluation.levy.verdict import Assessment, assess, describe

FIT_COLUMNS = [
    *("corpus", "steps", "part", "verdict", "reason", "n_steps", "n_zero", "n_gaps", "median_deg", "mode_deg"),
    *("slope", "slope_from_deg", "slope_to_deg", "null_slope"),
    *("exponent", "exponent_low", "exponent_high", "x_min_deg", "n_tail", "ks", "p_fit"),
    *(f"{measure}_{rival}" for rival in ("lognormal", "exponential", "truncated") for measure in ("ratio", "p")),
    *("truncated_exponent", "cutoff_deg"),
]
TURN_EDGES_DEG = np.arange(-187.5, 188, 15)  # whole-pixel turns of 0, 45 and 90 fall in the middle of a bin


@dataclass(frozen=True)
class Settings:
    slope_range_deg: tuple[float, float] | None
    max_gap_ms: float
    replicates: int
    seed: int


@dataclass(frozen=True)
class Analysis:
    fits: pd.DataFrame  # pooled (`part` is "all"), the null, and each condition
    stimuli: pd.DataFrame
    viewers: pd.DataFrame
    spread: pd.DataFrame  # between viewers
    turns: pd.DataFrame
    notes: list[str]
    assessed: dict[tuple[str, str, str], Assessment]  # by corpus, steps and part


def analyse(corpora: Mapping[str, Corpus], conditions: Mapping[str, pd.DataFrame], settings: Settings) -> Analysis:
    """Slopes share one range, the last corpus's. `conditions` names, in `part`, groups of trials to test too."""
    notes: list[str] = []
    steps = {}
    entropies: dict[tuple[str, str], float] = {}
    for name, corpus in corpora.items():
        if corpus.samples is None:
            notes.append(f"{name} has no samples, so only steps between fixations are measured.")
        else:
            steps[name, "samples"] = sample_steps(corpus)
        try:
            steps[name, "fixations"] = fixation_steps(corpus, settings.max_gap_ms)
        except RateTooLowError as error:
            notes.append(f"{name} has no steps between fixations ({error}).")
        entropies |= {(name, still): _entropy_bits(corpus.file(still)) for still in sorted(stills(corpus))}
        if unread := [
            corpus.file(still).name for own, still in entropies if own == name and np.isnan(entropies[own, still])
        ]:
            notes.append(f"{len(unread)} of the images, such as {unread[0]}, could not be read and have no entropy.")
    spans = {
        kind: settings.slope_range_deg or usual_range(table.step_deg[table.step_deg > 0].to_numpy())
        for (_, kind), table in steps.items()
    }
    assessed, turns = {}, []
    groups: dict[str, list] = {"stimulus": [], "viewer": []}
    for (name, kind), table in steps.items():
        rng, keys = np.random.default_rng(settings.seed), {"corpus": name, "steps": kind}
        null, said = _null(name, corpora[name], rng) if kind == "samples" else (null_amplitudes(rng), [])
        notes += said
        for part, lengths in [("all", table.step_deg), ("null", null), *_parts(table, conditions.get(name))]:
            assessed[name, kind, part] = assess(np.asarray(lengths, float), spans[kind], settings.replicates, rng)
        assessed[name, kind, "all"].row["null_slope"] = assessed[name, kind, "null"].row["slope"]
        for key, rows in groups.items():
            for value, lengths in table.step_deg.groupby(table[key]):
                rows.append(keys | {key: value} | describe(lengths.to_numpy(), spans[kind]).row)
        turns.append(_turns(table.turn_deg.dropna().to_numpy()).assign(**keys))
    if not groups["viewer"]:
        raise ValueError("no viewing has two samples or two fixations, so there is no step to measure")
    fits = pd.DataFrame([dict(zip(FIT_COLUMNS, key, strict=False)) | one.row for key, one in assessed.items()])
    stimuli, viewers = pd.DataFrame(groups["stimulus"]), pd.DataFrame(groups["viewer"])
    stimuli["entropy_bits"] = [entropies.get(key, np.nan) for key in zip(stimuli.corpus, stimuli.stimulus, strict=True)]
    fits = fits.reindex(columns=FIT_COLUMNS)
    return Analysis(fits, stimuli, viewers, _spread(viewers), pd.concat(turns, ignore_index=True), notes, assessed)


def _null(name: str, corpus: Corpus, rng: np.random.Generator) -> tuple[np.ndarray, list[str]]:
    """The null at the corpus's median rate and precision, and notes that say what those are."""
    quality = pd.DataFrame([measure_quality(trace.time_ms, trace.xy_deg) for trace in traces(corpus)]).dropna()
    if quality.empty:
        return np.empty(0), []
    rate_hz, precision_deg = quality.rate_hz.quantile(0.5, interpolation="lower"), quality.precision_deg.median()
    notes = [f"The null for {name} is sampled at {rate_hz:.4g} Hz with a precision of {precision_deg:.2g}° RMS."]
    if quality.rate_hz.max() > 1.2 * quality.rate_hz.min():
        span = f"{quality.rate_hz.min():.0f} to {quality.rate_hz.max():.0f} Hz"
        notes.append(f"{name} mixes rates from {span}, and steps between samples are longer at lower rates.")
    # White noise of one SD on each of two axes gives steps with an RMS of two.
    return null_sample_steps(rng, float(np.clip(rate_hz, 1, 10_000)), precision_deg / 2), notes


def _parts(steps: pd.DataFrame, conditions: pd.DataFrame | None) -> Iterator[tuple[str, Any]]:
    if conditions is None:
        return
    keys = [key for key in trial_keys(steps) if key in conditions]
    for part, trials in conditions.groupby("part"):
        yield part, steps.merge(trials[keys].drop_duplicates(), on=keys).step_deg


def _turns(turn_deg: np.ndarray) -> pd.DataFrame:
    counts = np.histogram(turn_deg, TURN_EDGES_DEG)[0]
    counts = np.append(counts[1:-1], counts[0] + counts[-1])  # -180 and 180 are one direction
    return pd.DataFrame(
        {"turn_deg": TURN_EDGES_DEG[2:] - 7.5, "count": counts, "share": counts / max(int(counts.sum()), 1)}
    )


def _spread(viewers: pd.DataFrame) -> pd.DataFrame:
    long = viewers.melt(["corpus", "steps"], ["exponent", "slope", "median_deg"], "measure")
    table = long.groupby(["corpus", "steps", "measure"], sort=False).value.agg(["count", "mean", "std", "min", "max"])
    return table.rename(columns={"count": "viewers", "std": "sd"}).reset_index()


def _entropy_bits(path: Path) -> float:
    """The Shannon entropy of a picture's 256 grey levels, or NaN if it cannot be read."""
    import cv2

    readable = path.is_file() and path.stat().st_size
    if (grey := cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE) if readable else None) is None:
        return np.nan
    shares = np.bincount(grey.ravel()) / grey.size
    return float(-(shares[shares > 0] * np.log2(shares[shares > 0])).sum())

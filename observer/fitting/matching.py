"""Motor parameters from event tables, by matching statistics in the closed loop (indirect inference).

The same statistics are taken from people's fixations and from the model's, and each parameter moves by the
difference. That allows for what a direct fit would miss: the pull of the scene, CRISP's U-shape, and the event rule.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.evaluation.event_rule import MERGE_DEG
from observer.evaluation.likeness import Scanpaths, apply_event_rule, features
from observer.evaluation.measures.density import gaze_at, moments_ms
from observer.fitting.clock import clock_changes
from observer.fitting.dataset import RecordedClip
from observer.motor.prior import KNOTS, TERMS, TYPICAL_WIDTH, basis
from observer.motor.state import amplitude_scale, duration_scale
from observer.simulation.teacher_forcing import landing_features

DAMPING = 0.8
# The statistic whose spread between viewers reveals each trait's, and where that trait's SD is kept.
TRAITS = {
    "log_duration": "motor.timing.spread",
    "scale": "motor.prior.spread",
    "interest": "policy.spread.interest",
    "off_centre": "policy.spread.centre",
}
WEAK_WEIGHTS = (1 / 3, 1e-9)  # as shares of the fitted ones
CHANCE_CLIPS = 2
FEWEST_ON_TEXT = 50
WIDEST_SPREAD = 0.8
RETURNS_PER_WEIGHT = 0.07  # about how far the return rate moves with one unit of weight on facilitation


def events(recorded: RecordedClip, model: Model, paths: Scanpaths) -> pd.DataFrame:
    """A row for each fixation that ends in a saccade: its state, its duration, and that saccade."""
    paths = apply_event_rule(paths.within(*recorded.humans.span_ms()))
    columns = landing_features(recorded.viewing(model, paths.n_trials), paths)
    left = np.flatnonzero(paths.trial[:-1] == paths.trial[1:])
    before = np.maximum(left - 1, paths.bounds[paths.trial[left]])
    incoming, outgoing = paths.xy_deg[left] - paths.xy_deg[before], paths.xy_deg[left + 1] - paths.xy_deg[left]
    heading = incoming / np.maximum(np.linalg.norm(incoming, axis=1, keepdims=True), 1e-9)
    columns = {name: values[left] for name, values in columns.items()}
    columns["reversal"], columns["return"] = model.motor.return_delay.shares(incoming, outgoing)
    columns |= {f"basis{k}": values for k, values in enumerate(basis(outgoing[:, None], heading, 0.01)[:, 0].T)}
    return pd.DataFrame(
        columns
        | {
            "stimulus": f"{recorded.laboratory}/{recorded.clip.name}",
            "laboratory": recorded.laboratory,
            "viewer": recorded.laboratory + paths.viewers[paths.trial[left]].astype(str),
            "log_duration": np.log(paths.duration_ms[left]),
            "is_return": features(paths).is_return[left],
            "own_duration": duration_scale(paths.duration_ms[left]),
            "scale": 4 * amplitude_scale(np.linalg.norm(outgoing, axis=1)),
            "off_centre": np.linalg.norm(paths.xy_deg[left] / paths.size_deg - 0.5, axis=1),
        }
    )


def human_events(dataset: Sequence[RecordedClip], model: Model) -> pd.DataFrame:
    table = pd.concat([events(one, model, one.humans) for one in dataset], ignore_index=True)
    if (count := len(_inner(table))) < 50:
        raise ValueError(f"fitting needs at least 50 fixations with a saccade on either side, and there are {count}")
    return table


def _inner(table: pd.DataFrame) -> pd.DataFrame:
    """The events without each trial's first, whose duration the trial's start cuts short."""
    return table[table["first"] == 0]


def match(
    dataset: Sequence[RecordedClip],
    model: Model,
    humans: pd.DataFrame,
    viewers: int,
    seed: int,
    prior: bool,
    fixed: Sequence[str] = (),
) -> dict[str, Any]:
    """One round of changes to the clock and, with `prior`, to the saccade prior and the population."""
    made = pd.concat([events(one, model, one.simulate(model, viewers, seed)) for one in dataset], ignore_index=True)
    # Clips count as they do among the humans, however many people saw each.
    shares = humans.groupby("stimulus").viewer.nunique() / viewers
    made["weight"], humans = made.stimulus.map(shares).fillna(0), humans.assign(weight=1.0)
    changes = clock_changes(model, humans, made, {one.laboratory: one.offsets for one in dataset}, fixed)
    if prior and model.settings["policy"]["motor_prior"]:
        changes |= _prior(model, humans, made) | _unguided(dataset, model, made, max(viewers // 4, 2), seed)
    if prior:
        changes |= _population(model, _inner(humans), _inner(made))
    if prior and "history" not in fixed:
        changes |= _returns(model, humans, made)
    if prior and "reading" not in fixed:
        changes |= _reading(model, humans, made)
    return {key: np.round(value, 4).tolist() for key, value in changes.items() if key not in fixed}


def _prior(model: Model, humans: pd.DataFrame, made: pd.DataFrame) -> dict[str, Any]:
    """A Newton step: in a log-linear model, the means of the features move with their covariance."""
    prior = model.motor.prior
    # Features that exist only at the point of choice, such as a story's state, keep their likelihood fit.
    slots = [(term, name) for term, rule in prior.terms.items() for name in rule if name in humans]

    # The event rule merges most smaller saccades away, so their count says nothing about the first knot.
    humans, made = (table[table.scale > 4 * amplitude_scale(MERGE_DEG)] for table in (humans, made))

    names = sorted({name for _, name in slots} - {"constant"})
    terms = [f"basis{knot}" for knot in range(1, KNOTS)] + [f"basis{KNOTS + TERMS.index(term)}" for term, _ in slots]
    factors = ["constant"] * (KNOTS - 1) + [name for _, name in slots]
    humans, made = (table.assign(duration=table.own_duration) for table in (humans, made))

    def centred(table: pd.DataFrame) -> np.ndarray:
        return table[names].to_numpy() - np.average(table[names], 0, table.weight)

    # A viewer that meets other states than people do must not have that made up by its rules' slopes. So each side is
    # measured from what the model would do in its states.
    slopes = np.linalg.lstsq(centred(made), made[terms].to_numpy(), rcond=1e-4)[0]
    usual = np.average(made[terms], 0, made.weight)
    wanted, got = (
        (table[terms].to_numpy() - usual - centred(table) @ slopes) * table[factors].to_numpy()
        for table in (humans, made)
    )
    gap = wanted.mean(0) - np.average(got, 0, made.weight)
    covariance = (np.cov(wanted.T) + np.cov(got.T)) / 2
    step = DAMPING * np.linalg.solve(covariance + (3e-3 + 10 / len(humans)) * np.eye(len(gap)), gap)
    step = np.r_[step[0], step]
    changes = {
        f"motor.prior.terms.{term}.{name}": prior.terms[term][name] + step[KNOTS + k]
        for k, (term, name) in enumerate(slots)
    }
    knots = prior.amplitude + step[:KNOTS]
    return changes | {"motor.prior.amplitude": knots - knots.max()}


def _unguided(dataset: Sequence[RecordedClip], model: Model, made: pd.DataFrame, viewers: int, seed: int) -> dict:
    """A Newton step for the terms in `flat`, so that saccades keep their length under weak cues, or none."""
    terms = model.motor.prior.terms
    named = [term for term in ("long", "extreme") if "flat" in terms.get(term, {})]
    if not (named and any(model.settings["policy"]["weights"].values())):
        return {}
    weakened = dict.fromkeys(model.settings["policy"]["weights"], np.log(np.resize(WEAK_WEIGHTS, viewers)))
    seen = [features(apply_event_rule(one.simulate(model, viewers, seed, **weakened))) for one in dataset]
    got = 4 * amplitude_scale(np.concatenate([one.amplitude_in_deg for one in seen]))
    powers = [1 + ("long", "extreme").index(term) for term in named]
    got, wanted = (
        scale[scale > 4 * amplitude_scale(MERGE_DEG), None] ** powers for scale in (got, made.scale.to_numpy())
    )
    covariance = np.atleast_2d(np.cov(got.T) + np.cov(wanted.T)) / 2
    steps = DAMPING * np.linalg.solve(covariance, wanted.mean(0) - got.mean(0)) / (1 - TYPICAL_WIDTH)
    return {
        f"motor.prior.terms.{term}.flat": terms[term]["flat"] + step for term, step in zip(named, steps, strict=True)
    }


def centring(dataset: Sequence[RecordedClip], model: Model, viewers: int, seed: int) -> dict[str, float]:
    """Each laboratory's offset to the centre bias, from how much further out the model looks than its people do."""
    rows = []
    for one in dataset:
        model_gaze, own = (
            gaze_at(paths, moments_ms(paths.clip_ms)) for paths in (one.simulate(model, viewers, seed), one.humans)
        )
        made, seen = (np.nanmean((gaze / one.humans.size_deg - 0.5) ** 2) for gaze in (model_gaze, own))
        rows.append((one.laboratory, one.offsets.centre + np.clip(np.log(made / seen), -1, 1)))
    table = pd.DataFrame(rows, columns=["laboratory", "wanted"])
    by_laboratory = (table.wanted - table.wanted.mean()).groupby(table.laboratory)
    # A few clips may lie off centre by chance, so their offset is drawn towards 0.
    offsets = by_laboratory.sum() / (by_laboratory.size() + CHANCE_CLIPS)
    return {f"laboratories.centre.{name}": round(offset, 4) for name, offset in offsets.items()}


def _returns(model: Model, humans: pd.DataFrame, made: pd.DataFrame) -> dict[str, Any]:
    policy = model.settings["policy"]
    strengths = policy["strengths"].get("history", {})
    if policy["fusion"] != "product" or not policy["weights"].get("history") or "facilitation" not in strengths:
        return {}
    counted = made.dropna(subset="is_return")
    gap = humans.is_return.mean() - np.average(counted.is_return, weights=counted.weight)
    step = np.clip(gap / RETURNS_PER_WEIGHT, -1, 1) / max(policy["weights"]["history"], 0.3)
    return {"policy.strengths.history.facilitation": max(strengths["facilitation"] + step, 0)}


def _reading(model: Model, humans: pd.DataFrame, made: pd.DataFrame) -> dict[str, Any]:
    """The odds of starting on text that is no caption, by the share of fixations on tickers and on the rest."""
    policy, changes = model.settings["policy"], {}
    strengths = policy["strengths"].get("reading", {}) if policy["weights"].get("reading") else {}
    for term, ticker in (("starting", 0), ("scrolling", 1)):
        seen, own = ((table.text > 0) & (table.ticker == ticker) for table in (humans, made))
        if strengths.get(term) and seen.sum() >= FEWEST_ON_TEXT:
            # The map already puts some fixations there, so the odds must change by more than the share.
            factor = (seen.mean() / max(np.average(own, weights=made.weight), 1e-6)) ** 2
            changes[f"policy.strengths.reading.{term}"] = np.clip(strengths[term] * np.clip(factor, 0.3, 3), 1e-3, 1)
    return changes


def _population(model: Model, humans: pd.DataFrame, made: pd.DataFrame) -> dict[str, Any]:
    changes = {}
    for statistic, key in TRAITS.items():
        group, part, name = key.split(".")
        spread = model.settings[group].get(part, {}).get(name, 0)
        if spread > 0 and min(table.viewer.nunique() for table in (humans, made)) >= 5:
            ratio = np.sqrt(_between_viewers(humans, statistic) / _between_viewers(made, statistic))
            changes[key] = np.clip(spread * np.clip(ratio, 0.5, 2) ** DAMPING, 0.01, WIDEST_SPREAD)
    return changes


def _between_viewers(table: pd.DataFrame, statistic: str) -> float:
    """The variance of viewers' means, beyond what their number of trials would give by chance."""
    trials = table.groupby(["stimulus", "viewer"])[statistic].mean()
    viewers = (trials - trials.groupby("stimulus").transform("mean")).groupby("viewer")
    chance = np.nan_to_num((viewers.var() / viewers.size()).mean())
    return max(viewers.mean().var() - chance, 0.1 * chance, 1e-12)

"""The order of a fit: likelihood, then the closed loop, with the motor model matched to people around each."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from observer.config.commands import Fit
from observer.config.models import Model
from observer.config.parts import sources
from observer.config.tree import leaves
from observer.evaluation.protocol.splits import inner_groups
from observer.fitting import likelihood, matching
from observer.fitting.dataset import RecordedClip
from observer.fitting.journal import Journal
from observer.fitting.polish import STEPS, polish, polished_keys
from observer.fitting.search import loss, search, sharpened, within_budget
from observer.support.progress import progress
from observer.support.schema import one_of

RIDGES = (1e-4, 1e-3, 3e-3)
INNER_SHARE = 0.3
SETTLING_ROUNDS = 2  # of matching; later ones only scatter about the answer, so they are averaged
SHARPENINGS = 4
MATCHED_S = 400.0  # of footage, at most, in a round of matching: whole groups are left out beyond it


@dataclass(frozen=True)
class Effort:
    generations: int = Fit.generations  # of CMA-ES
    viewers: int = Fit.viewers  # for each candidate
    matching_rounds: int = 3  # each time that the motor model is matched
    likelihood_rounds: int = 2  # negative samples are drawn afresh for each; a model that is close already needs one
    polishing: bool = False


def check_fittable(model: Model, fixed: Sequence[str]) -> None:
    cues = likelihood.weighted_policy(model).weights
    timing = ("slowing", "noise", "skew", "steadying", "opening", "spread")
    holdable = [*cues, "roaming", "motor.prior.spread", *(f"motor.timing.{key}" for key in timing)]
    for name in fixed:
        one_of("fixed", name, holdable)
    if model.settings["percept"] == "image":
        raise ValueError("percept=image needs a network call for every fixation, so it cannot be fitted; use gated")


def fit_model(
    dataset: Sequence[RecordedClip],
    model: Model,
    objective: str = "both",
    seed: int = 0,
    effort: Effort | None = None,
    fixed: Sequence[str] = (),
) -> Model:
    """Start from `model`. Cues whose weight is 0, and motor parts at 0, stay off. An interrupted fit resumes.

    The `fixed` cues keep their weight and modulation, and fixed motor keys their value.
    """
    check_fittable(model, fixed)
    effort, hashes = effort or Effort(), [recorded.clip.stimulus.sha256 for recorded in dataset]
    gaze = [
        hashlib.sha256(np.c_[one.humans.xy_deg, one.humans.onset_ms, one.humans.duration_ms]).hexdigest()
        for one in dataset
    ]
    made_by = [model.settings, model.perception.extractor.fingerprint, sources(model.settings["policy"])]
    journal = Journal(
        [made_by, hashes, gaze, [(one.group, one.laboratory) for one in dataset], objective, seed, vars(effort), fixed]
    )
    timed, offsets = [one for one in dataset if one.humans.events], {one.laboratory: one.offsets for one in dataset}
    looped, every = (
        within_budget(clips, seed, most_s) for clips, most_s in ((timed, MATCHED_S), (dataset, 3 * MATCHED_S))
    )
    humans = matching.human_events(looped, model) if timed else None
    predicting, generating = objective != "generation" and bool(timed), objective != "prediction" or not timed
    stages = 1 + (2 + predicting * (effort.likelihood_rounds - 1 + SHARPENINGS)) * generating
    steps = predicting * 3 * effort.likelihood_rounds + stages * effort.matching_rounds
    steps += generating * effort.polishing * (len(STEPS) + effort.matching_rounds)
    measured = partial(loss, every, viewers=3 * effort.viewers // 2, seed=seed)
    with progress("Fitting", steps + generating * effort.generations) as advance:

        def applied(model: Model, changes: dict[str, Any]) -> Model:
            own = [key for key in changes if key.startswith("laboratories.")]
            for key in own:
                _, field, name = key.split(".", 2)
                setattr(offsets[name], field, changes[key])
            return model.changed({key: value for key, value in changes.items() if key not in own})

        def matched(model: Model, stage: int) -> Model:
            rounds, own_seed = [], seed + 1000 * (stage + 1)
            if len(offsets) > 1 and generating and effort.matching_rounds:
                applied(model, journal.once(partial(matching.centring, every, model, effort.viewers, own_seed)))
            for turn in range(effort.matching_rounds * bool(timed)):
                arguments = looped, model, humans, 3 * effort.viewers, own_seed + turn, generating, fixed
                rounds.append(journal.once(partial(matching.match, *arguments)))
                model = applied(model, rounds[-1])
                advance(1)
            return applied(model, _mean(rounds[SETTLING_ROUNDS:]))

        def polished(model: Model) -> Model:
            least = journal.once(partial(measured, model))
            for key in polished_keys(model, fixed if timed else [*fixed, "pursuit"]):
                changes, least = journal.once(partial(polish, model, key, least, measured))
                model = model.changed(changes)
                advance(1)
            return model

        for turn in range(effort.likelihood_rounds * predicting):
            if turn and generating:  # so that the last round knows the laboratories' offsets
                model = matched(model, 2 + turn)
            choose = turn == effort.likelihood_rounds - 1
            model = model.changed(journal.once(partial(_likeliest, timed, model, seed + turn, choose, advance, fixed)))
        model = matched(model, 0)
        # The likelihood under-weights the picture, since a person's history already says where things are. The search
        # cannot mend that alone: sharper weights pay only once the motor model has been matched to them again.
        if predicting and generating and effort.generations:
            least = journal.once(partial(measured, model))
            for stage in range(SHARPENINGS):
                sharper = matched(model.changed(sharpened(model, fixed)), 10 + stage)
                if (own := journal.once(partial(measured, sharper))) >= least:
                    break
                model, least = sharper, own
        for stage, generations in enumerate([(effort.generations + 1) // 2, effort.generations // 2] * generating, 1):
            changes = search(dataset, model, generations, effort.viewers, seed + 100 * stage, journal, advance, fixed)
            model = matched(model.changed(changes), stage)
            if stage == 1 and effort.polishing:
                model = matched(polished(model), 20)
    journal.close()
    return model.changed({"trained_on": sorted({*model.settings["trained_on"], *hashes})})


def _mean(rounds: Sequence[dict[str, Any]]) -> dict[str, Any]:
    keys = {key for changes in rounds for key in changes}
    return {key: np.mean([own[key] for own in rounds if key in own], 0).round(4).tolist() for key in sorted(keys)}


def _likeliest(
    dataset: Sequence[RecordedClip],
    model: Model,
    seed: int,
    choose: bool,
    advance: Callable[[float], None],
    fixed: Sequence[str],
) -> dict[str, Any]:
    """The likelihood stage. With `choose`, the ridge is picked on an inner split by scene group."""
    typical = {key: 0 for key in leaves(model.settings) if key.startswith(("policy.spread.", "motor.prior.spread"))}
    data, policy = likelihood.collect(dataset, model.changed(typical), seed), likelihood.weighted_policy(model)
    values, ridge = likelihood.free_parameters(model, data), RIDGES[1]
    advance(1)
    groups = dict.fromkeys(data.groups, 1.0)
    if choose and len(groups) > 1 and any(key.startswith("policy.modulation.") for key in values):
        held = np.isin(data.groups, inner_groups(groups, INNER_SHARE, seed))
        inner, outer = data.take(~held), data.take(held)
        fits = {each: likelihood.maximise(values, inner, policy, each, steps=40, fixed=fixed) for each in RIDGES}
        ridge = max(fits, key=lambda each: likelihood.log_likelihood(fits[each], outer, policy).mean())
    advance(1)
    values = likelihood.maximise(values, data, policy, ridge, fixed=fixed)
    advance(1)
    return likelihood.as_changes(values, policy.fusion)

"""The protocol study: a small benchmark, and six ways of misreading one, each shown beside the right analysis."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol.paired import Paired
from observer.fitting import likelihood
from observer.fitting.scoring import predict
from observer.studies import pitfalls, variants
from observer.studies.design import PlanSource
from observer.studies.experiment import Change, Experiment, Fold
from observer.studies.findings import Findings
from observer.support.progress import progress

VIEWER, BLIND = "viewer", "blind to content"
BITS, AUDIENCE = "prediction_bits", "audience_bits"
MODULATION = "policy.modulation."


def run(
    corpus: Corpus | None,
    *,
    model: Model,
    quick: bool,
    seed: int,
    plan: PlanSource = None,
    entry: Any = None,
    **budget: Any,
) -> Findings:
    """Run the study. `entry` is the user's policy: a class's dotted name, a mapping with `_target_`, or the object."""
    policy = {"_target_": entry} if isinstance(entry, str) else entry
    if entry is not None and not hasattr(model.changed({"policy": policy}).policy(), "act"):
        raise ValueError(f"entry={entry} is not a policy: it has no method act")
    if not quick:  # the benchmark's viewers are calibrated in the closed loop, as the shipped one is
        budget = {"objective": "both"} | budget
    experiment = Experiment.of("protocol", corpus, model, quick, seed, plan, budget, entry=policy)
    for name, needed in {"changes": {BITS, AUDIENCE}, "flexibility": {BITS}}.items():
        if missing := needed - {outcome.name for outcome in experiment.design.comparisons[name].outcomes}:
            raise ValueError(f"the plan's comparison {name} needs the outcome {min(missing)}")
    factors, epochs, sizes = (
        experiment.settings["factors"],
        *(sorted(set(experiment.settings[key])) for key in ("epochs", "examples")),
    )
    experiment.score(VIEWER, viewer := experiment.fit(model))
    entries: dict[str, Change] = {
        BLIND: partial(variants.only_cues, variants.BLIND_CUES),
        "JOY reference": variants.joy,
    }
    experiment.run([model] * len(viewer), entries)
    if entry is not None:
        experiment.score("entry", [each.changed({"policy": policy}) for each in viewer])
    experiment.score("refitted to predict", predictor := experiment.fit(viewer, "prediction"))
    nudged = {f"{cue} × {factor:g}": (cue, factor) for cue in variants.active_cues(model) for factor in factors}
    with progress("Scoring changes", len(nudged)) as advance:
        for name, (cue, factor) in nudged.items():
            key = f"policy.weights.{cue}"
            experiment.score(
                name, [each.changed({key: factor * each.settings["policy"]["weights"][cue]}) for each in viewer]
            )
            advance(1)
    fits = [Flexibility(fold, each, seed) for fold, each in zip(experiment.folds, predictor, strict=True)]
    flexibility, curve = (
        _flexibility(experiment, fits, sizes),
        _epochs(experiment, fits, epochs, sizes[len(sizes) // 2]),
    )
    comparisons = {
        "entries": experiment.compare("entries", [*entries, *["entry"] * (entry is not None)]),
        "changes": (changes := experiment.compare("changes", ["refitted to predict", *nudged])),
        "flexibility": flexibility,
    }
    over_uniform, over_centre = (
        {name: experiment.scores[name][column].mean() for name in (VIEWER, BLIND)}
        for column in (BITS, f"{BITS}_over_centre")
    )
    found = [
        pitfalls.chosen_epoch(curve),
        pitfalls.one_fold(changes, BITS, experiment.trials),
        pitfalls.mean_alone(changes),
        pitfalls.scarce_data(flexibility, BITS),
        pitfalls.mixed_baselines(over_uniform, over_centre, VIEWER, BLIND),
        pitfalls.trade_off(changes, BITS, AUDIENCE),
    ]
    shown = [each.name.lower() for each in found if each.shown]
    conclusions = [f"{len(shown)} of {len(found)} failures show on these data: {'; '.join(shown) or 'none'}."]
    tables = {
        "failures": pd.DataFrame([each[:3] for each in found], columns=["failure", "shown", "finding"]),
        "analyses": pd.DataFrame([{"failure": each.name} | row for each in found for row in each.rows]),
        "epochs": curve,
    }
    entered = comparisons["entries"]
    conclusions += [f"Against the viewer, {name}: {entered.decided(name)}." for name in entered.decisions.model]
    return Findings.of("protocol", experiment, conclusions, comparisons, tables)


class Flexibility:
    """One fold's fits of fixed weights, and of weights that follow the state and the story with no ridge."""

    def __init__(self, fold: Fold, model: Model, seed: int) -> None:
        self.fold, self.seed, self.model = fold, seed, variants.with_story(model)
        self.policy = likelihood.weighted_policy(self.model)
        # The choices are gathered only if a step is not in the journal.
        self._choices = cache(lambda: likelihood.collect(fold.fit, self.model, seed))
        self._fixed = cache(self._fit_fixed)

    def _fit_fixed(self, examples: int | None) -> tuple[likelihood.Choices, dict[str, float], dict[str, float]]:
        """The sample, the modulation's rules at 0, and everything else fitted to it."""
        data = self._choices()
        data = data.take(np.random.default_rng(self.seed).permutation(len(data.groups))[:examples])
        free = likelihood.free_parameters(self.model, data)
        rules = {key: 0.0 for key in free if key.startswith(MODULATION)}
        start = {key: value for key, value in free.items() if key not in rules}
        return data, rules, likelihood.maximise(start, data, self.policy, 0.0)

    def changes(self, examples: int | None, flexible: bool, **limit: Any) -> dict[str, Any]:
        """A fit's changes. A flexible fit starts from the fixed one, because the given viewer has seen all the data."""
        data, rules, values = self._fixed(examples)
        if flexible:
            values = likelihood.maximise(values | rules, data, self.policy, 0.0, **limit)
        return rules | likelihood.as_changes(values, self.policy.fusion)


def _fitted(
    experiment: Experiment, fits: list[Flexibility], step: Callable[[Flexibility], Mapping[str, Any]]
) -> list[Model]:
    return [fit.model.changed(experiment.journal.once(partial(step, fit))) for fit in fits]


def _flexibility(experiment: Experiment, fits: list[Flexibility], sizes: list[int]) -> Paired:
    available = min(sum(len(one.humans) - one.humans.n_trials for one in fit.fold.fit) for fit in fits)
    amounts = {f"{size:,} examples": size for size in sizes if size < available} | {"all examples": None}
    for name, size in amounts.items():
        for kind in ("flexible", "fixed"):
            models = _fitted(experiment, fits, partial(Flexibility.changes, examples=size, flexible=kind == "flexible"))
            experiment.score(f"{kind}, {name}", models, generate=False)
    return experiment.contrast(
        "flexibility", {name: {f"flexible, {name}": 1, f"fixed, {name}": -1} for name in amounts}
    )


def _epochs(experiment: Experiment, fits: list[Flexibility], epochs: list[int], size: int) -> pd.DataFrame:
    """The flexible model's gain over fixed weights after each number of the optimiser's passes over `size` examples."""

    def bits(models: list[Model]) -> list[dict[str, Any]]:
        return [
            {"part": part, "stimulus": one.clip.name, "group": one.group}
            | {"gain": predict(one, model, experiment.seed, 1).bits_over_uniform.mean()}
            for fit, model in zip(fits, models, strict=True)
            for part in ("select", "evaluate")
            for one in getattr(fit.fold, part)
        ]

    def table(**how: Any) -> pd.DataFrame:
        models = _fitted(experiment, fits, partial(Flexibility.changes, examples=size, **how))
        return pd.DataFrame(experiment.journal.once(partial(bits, models)))

    fixed, tables = table(flexible=False), {epoch: table(flexible=True, steps=epoch) for epoch in epochs}
    return pd.concat(
        [own.assign(epoch=epoch, gain=own.gain - fixed.gain) for epoch, own in tables.items()], ignore_index=True
    )

"""What the studies share: a corpus split by a plan, on which variants of a viewer are refitted, scored and compared."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.config.parameters import parameters_of
from observer.config.parts import sources
from observer.evaluation.corpus import Corpus
from observer.evaluation.likeness import scene_groups
from observer.evaluation.protocol.paired import Paired, compare_models
from observer.evaluation.protocol.splits import refuse_trained_on, shuffled
from observer.fitting.dataset import RecordedClip, dataset_of
from observer.fitting.journal import Journal
from observer.fitting.likelihood import weighted_policy
from observer.fitting.schedule import Effort, fit_model
from observer.simulation.clips import clips_of, viewable
from observer.simulation.run import provenance
from observer.studies.design import Design, PlanSource
from observer.studies.outcomes import OUTCOMES, measured
from observer.support.progress import progress
from observer.support.schema import one_of

Change = Callable[[Model], Model]
QUICK_GROUPS = 2  # in each part of the split


@dataclass(frozen=True)
class Budget:
    """The keys that set how hard a study works.

    Refits are by likelihood, which keeps the noise of a closed-loop search out of small differences.
    """

    objective: str = "prediction"
    generations: int = 4
    matching_rounds: int = 1
    fit_viewers: int = 12
    viewers: int = 64
    histories: int = 3

    @classmethod
    def of(cls, quick: bool, keys: Mapping[str, Any]) -> Budget:
        return replace(cls(generations=0, fit_viewers=8, viewers=8, histories=1) if quick else cls(), **keys)

    @property
    def effort(self) -> Effort:
        return Effort(self.generations, min(self.viewers, 8), self.matching_rounds, likelihood_rounds=1)


class Fold(NamedTuple):
    fit: list[RecordedClip]
    select: list[RecordedClip]
    evaluate: list[RecordedClip]


class Experiment:
    """Refits, scores and compares variants. A variant is one model for each fold; finished steps are journalled."""

    def __init__(
        self, design: Design, corpus: Corpus, model: Model, budget: Budget, seed: int, quick: bool, keys: dict[str, Any]
    ) -> None:
        """`keys` is whatever else decides the study's results."""
        self.design, self.model, self.budget, self.seed, self.quick = design, model, budget, seed, quick
        self.settings = design.shared.settings
        weighted_policy(model)
        for plan in design.comparisons.values():
            for outcome in plan.outcomes:
                one_of("an outcome", outcome.name, OUTCOMES)
        parts = [[self._few(part) for part in fold] for fold in design.shared.splits.of(viewable(corpus), seed)]
        self._scored = {clip.name: clip.stimulus.sha256 for fold in parts for clip in clips_of(fold[2])}
        self.refuse_trained_on(model.trained_on, "this viewer's parameters or read-out")
        self.folds = []
        for fold in parts:
            fit, select, evaluate = (dataset_of(part, model) for part in fold)
            self.folds.append(Fold([*map(self._thinned, fit)], [*map(self._thinned, select)], evaluate))
        self.evaluated = [one for fold in self.folds for one in fold.evaluate]
        everything = [one for fold in self.folds for part in fold for one in part]
        self.clips = {one.clip.name: (one.clip, one.group) for one in everything}
        gaze = hashlib.sha256()
        for one in everything:
            gaze.update(np.c_[one.humans.xy_deg, one.humans.onset_ms, one.humans.duration_ms].tobytes())
            gaze.update(f"{one.clip.name}/{one.group}".encode())
        self.inputs = provenance([one.clip for one in everything], model)
        self.inputs["gaze_sha256"] = gaze.hexdigest()
        made_by = [model.settings, sources(model.settings), sources(keys)]
        self.journal = Journal([design.to_dict(), made_by, self.inputs, vars(budget), seed, keys])
        self.scores: dict[str, pd.DataFrame] = {}
        self.trials: dict[str, pd.DataFrame] = {}
        self.fitted: dict[str, list[Model]] = {}

    @classmethod
    def of(
        cls,
        study: str,
        corpus: Corpus | None,
        model: Model,
        quick: bool,
        seed: int,
        plan: PlanSource,
        budget: Mapping[str, Any],
        **keys: Any,
    ) -> Experiment:
        if foreign := [key for key in budget if key not in vars(Budget())]:
            raise ValueError(f"the {study} study has no key {foreign[0]!r}")
        if corpus is None:
            raise ValueError(f"the {study} study needs people's gaze: observer study {study} CORPUS")
        return cls(Design.of(study, plan, corpus, quick), corpus, model, Budget.of(quick, budget), seed, quick, keys)

    def _few(self, part: Corpus) -> Corpus:
        if not self.quick:
            return part
        clips = {group: name for name, group in sorted(scene_groups(part).items())}
        return part.select(stimuli=[clips[group] for group in shuffled(clips, self.seed)[:QUICK_GROUPS]])

    def _thinned(self, recorded: RecordedClip) -> RecordedClip:
        humans = recorded.humans
        kept = shuffled(set(humans.viewers), f"{self.seed}/{recorded.clip.name}")[: self.budget.fit_viewers]
        return replace(recorded, humans=humans.take(np.flatnonzero(np.isin(humans.viewers, kept))))

    def refuse_trained_on(self, hashes: Iterable[str], what: str) -> None:
        refuse_trained_on(set(hashes), self._scored, what)

    def fit(self, start: Model | Sequence[Model], objective: str | None = None) -> list[Model]:
        """Refit on each fold's fitting and selection clips; the fit makes its own inner split."""
        starts = [start] * len(self.folds) if isinstance(start, Model) else start
        return [
            model.changed(self.journal.once(partial(self._fit, fold, model, objective or self.budget.objective)))
            for fold, model in zip(self.folds, starts, strict=True)
        ]

    def _fit(self, fold: Fold, model: Model, objective: str) -> dict[str, Any]:
        fitted = fit_model(fold.fit + fold.select, model, objective, self.seed, self.budget.effort)
        return parameters_of(fitted.settings) | {"trained_on": fitted.settings["trained_on"]}

    def score(self, name: str, models: Sequence[Model], generate: bool = True) -> pd.DataFrame:
        """One row for each evaluation clip, kept under `name`."""

        def step() -> list:
            return [
                measured(one, model, self.budget.viewers * generate, self.seed, self.budget.histories)
                for fold, model in zip(self.folds, models, strict=True)
                for one in fold.evaluate
            ]

        for fold, model in zip(self.folds, models, strict=True):
            hashes = {one.clip.name: one.clip.stimulus.sha256 for one in fold.evaluate}
            refuse_trained_on(model.trained_on, hashes, f"the weights of {name}")
        clips, trials = zip(*self.journal.once(step), strict=True)
        table = pd.DataFrame(clips)
        if len(self.folds) > 1:
            table["fold"] = [k for k, fold in enumerate(self.folds) for _ in fold.evaluate]
        self.scores[name], self.fitted[name] = table, list(models)
        self.trials[name] = pd.concat(map(pd.DataFrame, trials), ignore_index=True)
        return table

    def run(self, start: Sequence[Model], changes: Mapping[str, Change]) -> None:
        """Make each variant of `start`, refit it and score it. Every variant gets the same effort and seeds."""
        with progress("Refitting variants", len(changes)) as advance:
            for name, change in changes.items():
                self.score(name, self.fit([change(model) for model in start]))
                advance(1)

    def compare(self, comparison: str, names: Iterable[str]) -> Paired:
        """Variants against the baseline of one of the plan's comparisons."""
        baseline = self.design.comparisons[comparison].baseline
        return self._paired(comparison, {name: self.scores[name] for name in (baseline, *names)})

    def contrast(self, comparison: str, contrasts: Mapping[str, Mapping[str, float]]) -> Paired:
        """Test signed sums of variants' scores against zero, for rows that each have a baseline of their own."""
        plan, tables = self.design.comparisons[comparison], {}
        outcomes = [outcome.name for outcome in plan.outcomes]
        for name, signs in contrasts.items():
            total = sum(sign * self.scores[variant][outcomes] for variant, sign in signs.items())
            items = self.scores[next(iter(signs))].filter(["stimulus", "group", "fold"])
            tables[name] = items.join(total)
        return self._paired(comparison, {plan.baseline: items.assign(**dict.fromkeys(outcomes, 0.0))} | tables)

    def _paired(self, comparison: str, tables: Mapping[str, pd.DataFrame]) -> Paired:
        scores = pd.concat([table.assign(model=name) for name, table in tables.items()], ignore_index=True)
        return compare_models(scores, self.design.comparisons[comparison], self.seed)

"""`observer evaluate`: one setting's prediction and generation, side by side."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Evaluate
from observer.config.models import Model
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol import splits
from observer.evaluation.tables import write_table
from observer.fitting.dataset import RecordedClip, dataset_of
from observer.fitting.scoring import Scores, duration_by_difficulty, score
from observer.simulation.clips import scene_hashes, viewable
from observer.simulation.run import check_size, provenance
from observer.support.records import write_json


@dataclass(frozen=True)
class Evaluated(Result[Evaluate]):
    scores: Scores
    difficulty: pd.DataFrame  # durations by the difficulty met at the fovea, for the model and the humans
    trained_on: list[str]  # the scored clips that helped to make the model, or whose scene did
    provenance: dict[str, Any]

    @property
    def metrics(self) -> dict[str, Any]:
        scores = self.scores
        return {"prediction": scores.prediction, "generation": scores.generation, "clips_trained_on": self.trained_on}

    @property
    def caveat(self) -> str:
        count = f"{len(self.trained_on)} of these {len(self.scores.clips)} clips"
        return f"{count} helped to train this model, so its scores on them are not held out." if self.trained_on else ""

    def summary(self) -> str:
        return "\n".join(filter(None, [self.scores.headline(), self.caveat, *self.see("report.html", "metrics.json")]))

    def write(self, folder: Path) -> dict[str, Any]:
        scores = self.scores
        write_json(folder / "metrics.json", self.metrics)
        write_table(scores.clips, folder / "clips.csv")
        write_table(scores.fixations, folder / "predictions.csv.gz")
        write_table(self.difficulty, folder / "difficulty.csv")
        if self.settings.report is not False:
            from observer.reports.evaluate import write_evaluation_report

            halves = scores.against_halves(self.settings.seed)
            write_evaluation_report(folder, scores.clips, scores.fixations, halves, self.difficulty, self.caveat)
        return self.provenance


@command(Evaluate)
def evaluate(settings: Evaluate, model: Model, corpus: str | Path | Corpus) -> Evaluated:
    """Score a viewer on predicting people's next fixation, and on behaving like them.

    The test split is scored only when it is named, and never with `folds`. Returns `metrics` and the `scores`' tables.

    Example:
        observer.evaluate("data/hevc33", split="dev", policy={"weights": {"centre": 0}}).metrics
    """
    whole = viewable(read_corpus(corpus))
    chosen = viewable(whole.select(settings.split, where=settings.where))
    if settings.split is None and not (test := splits.in_test(chosen)).all():
        chosen = splits.divided(chosen, test).train
    check_size(chosen.stimuli.duration_ms.sum(), settings.viewers)
    if settings.folds is None:
        models = [model] * len(dataset := dataset_of(chosen, model))
    else:
        dataset, models = _cross_fitted(
            splits.without_test(chosen), model, settings.folds, settings.objective, settings.seed
        )
    scores = score(dataset, models, settings.viewers, settings.seed, settings.histories)
    difficulty = duration_by_difficulty(dataset, model, scores.simulated)
    scenes = scene_hashes(whole, {one.group for one in dataset})
    seen = [one.clip.name for one, own in zip(dataset, models, strict=True) if scenes[one.group] & own.trained_on]
    return Evaluated(settings, scores, difficulty, seen, provenance([one.clip for one in dataset], model))


def _cross_fitted(
    corpus: Corpus, model: Model, folds: int, objective: str, seed: int
) -> tuple[list[RecordedClip], list[Model]]:
    """Each clip, with a viewer refitted without it. A refit keeps the record of what its start was trained on."""
    from observer.fitting.schedule import Effort, fit_model

    dataset, models = [], []
    for fold in splits.folds(corpus, folds, seed):
        fitted = fit_model(dataset_of(fold.train, model), model, objective, seed, Effort(generations=6))
        dataset += (held_out := dataset_of(fold.held_out, model))
        models += [fitted] * len(held_out)
    return dataset, models

"""`observer evaluate`: one setting's prediction and generation, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer import checks
from observer.audience import MOST_VIEWERS, check_size, provenance
from observer.clips import viewable
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol import splits
from observer.evaluation.tables import write_table
from observer.models import Model, load_model
from observer.outputs import check_out, result_folder, write_json
from observer.scoring import HISTORIES, Scores, duration_by_difficulty, score
from observer.screenings import Screening, screenings_of
from observer.settings import named_files


@dataclass(frozen=True)
class Evaluated:
    scores: Scores
    difficulty: pd.DataFrame  # durations by the difficulty met at the fovea, for the model and the humans
    trained_on: list[str]  # the scored clips that helped to make the model
    out: Path | None

    @property
    def metrics(self) -> dict[str, Any]:
        scores = self.scores
        return {"prediction": scores.prediction, "generation": scores.generation, "clips_trained_on": self.trained_on}

    @property
    def caveat(self) -> str:
        count = f"{len(self.trained_on)} of these {len(self.scores.clips)} clips"
        return f"{count} helped to train this model, so its scores on them are not held out." if self.trained_on else ""

    def summary(self) -> str:
        where = self.out and self.out / ("report.html" if (self.out / "report.html").exists() else "metrics.json")
        return "\n".join(filter(None, [self.scores.headline(), self.caveat, f"See {where}" if where else ""]))


def evaluate(
    corpus: str | Path | Corpus,
    *,
    split: str | Sequence[str] | None = None,
    where: str | None = None,
    viewers: int = 32,
    seed: int = 0,
    histories: int = HISTORIES,
    folds: int | None = None,
    objective: str = "both",
    report: bool | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: Model | None = None,
    **settings: Any,
) -> Evaluated:
    """The test split is scored only when it is named, and never with `folds`. Other `settings` go to `load_model`."""
    checks.whole("viewers", viewers, 2, MOST_VIEWERS)
    checks.whole("histories", histories, 1, 100)
    report = report is None or checks.flag("report", report)
    model = load_model(model, **settings)
    check_out(out, overwrite, corpus, *named_files(model.settings))
    chosen = viewable(read_corpus(corpus).select(split, where=where))
    if split is None and "split" in chosen.stimuli and (chosen.stimuli.split != splits.TEST_SPLIT).any():
        chosen = chosen.select(stimuli=chosen.stimuli.stimulus[chosen.stimuli.split != splits.TEST_SPLIT])
    check_size(chosen.stimuli.duration_ms.sum(), viewers, seed)
    if folds is None:
        screenings = screenings_of(chosen, model)
        scores, known = score(screenings, model, viewers, seed, histories), model.trained_on
    else:
        screenings, models = _cross_fitted(splits.without_test(chosen), model, folds, objective, seed)
        # A refit replaces the parameters, but not the read-out.
        scores, known = (
            score(screenings, models, viewers, seed, histories),
            model.changed({"trained_on": []}).trained_on,
        )
    seen = [one.clip.name for one in screenings if one.clip.stimulus.sha256 in known]
    difficulty = duration_by_difficulty(screenings, model, scores.simulated)
    result = Evaluated(scores, difficulty, seen, None if out is None else Path(out))
    if out is not None:
        config = dict(
            split=split, where=where, viewers=viewers, seed=seed, histories=histories, folds=folds, objective=objective
        )
        run = {"paths": [chosen.root], "seed": seed, "config": config | model.settings}
        with result_folder(
            out, overwrite, "evaluate", run | provenance([one.clip for one in screenings], model)
        ) as folder:
            write_json(folder / "metrics.json", result.metrics)
            for name, table in {
                "clips.csv": scores.clips,
                "predictions.csv.gz": scores.fixations,
                "difficulty.csv": difficulty,
            }.items():
                write_table(table, folder / name)
            if report:
                from observer.reports.evaluate import write_evaluation_report

                write_evaluation_report(folder, scores, difficulty, result.caveat)
    return result


def _cross_fitted(
    corpus: Corpus, model: Model, folds: int, objective: str, seed: int
) -> tuple[list[Screening], list[Model]]:
    from observer.fitting.schedule import Effort, fit_model

    screenings, models = [], []
    for fold in splits.folds(corpus, folds, seed):
        fitted = fit_model(screenings_of(fold.train, model), model, objective, seed, Effort(generations=6))
        screenings += (held_out := screenings_of(fold.held_out, model))
        models += [fitted] * len(held_out)
    return screenings, models

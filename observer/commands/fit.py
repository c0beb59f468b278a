"""`observer fit`: fit a viewer to a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from observer import checks
from observer.audience import provenance
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol.splits import LeakError, without_test
from observer.fitting.schedule import OBJECTIVES, Effort, fit_model
from observer.models import Model, load_model
from observer.outputs import check_out, result_folder, write_json
from observer.parameters import write_parameters
from observer.scoring import Scores, score
from observer.screenings import screenings_of
from observer.settings import named_files


@dataclass(frozen=True)
class Fitted:
    model: Model  # pass it on as `model=`
    scores: Scores  # on the clips that it was fitted to
    out: Path | None

    def summary(self) -> str:
        weights = ", ".join(f"{cue} {weight:.2f}" for cue, weight in self.model.settings["policy"]["weights"].items())
        lines = [
            f"Fitted on {len(self.scores.clips)} clips. Weights: {weights}.",
            "Scores on those same clips:",
            self.scores.headline(),
        ]
        return "\n".join(lines + ([f"Use it with params={self.out / 'params.yaml'}"] if self.out else []))


def fit(
    corpus: str | Path | Corpus,
    *,
    objective: str = "both",
    split: str | Sequence[str] | None = None,
    where: str | None = None,
    fixed: str | Sequence[str] = (),
    seed: int = 0,
    generations: int = Effort.generations,
    viewers: int = Effort.viewers,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: Model | None = None,
    **settings: Any,
) -> Fitted:
    """Clips of the test split are never read. Other `settings` go to `load_model`, and are where the fit starts."""
    checks.one_of("objective", objective, OBJECTIVES)
    effort = Effort(generations, viewers)
    fixed = [fixed] if isinstance(fixed, str) else list(fixed or ())
    model = load_model(model, **settings)
    check_out(out, overwrite, corpus, *named_files(model.settings))
    whole = read_corpus(corpus)
    if "test" in [name.casefold() for name in ([split] if isinstance(split, str) else split or [])]:
        raise LeakError("split=test cannot be fitted to: test clips are only for reporting")
    screenings = screenings_of(without_test(whole).select(split, where=where), model)
    fitted = fit_model(screenings, model, objective, checks.whole("seed", seed), effort, fixed)
    result = Fitted(fitted, score(screenings, fitted, seed=seed, histories=1), None if out is None else Path(out))
    if out is not None:
        config = dict(
            objective=objective,
            split=split,
            where=where,
            fixed=fixed,
            seed=seed,
            generations=generations,
            viewers=viewers,
        )
        run = {"paths": [whole.root], "seed": seed, "config": config | model.settings}
        with result_folder(out, overwrite, "fit", run | provenance([one.clip for one in screenings], model)) as folder:
            write_parameters(folder / "params.yaml", fitted.settings)
            write_json(
                folder / "metrics.json",
                {"prediction": result.scores.prediction, "generation": result.scores.generation},
            )
    return result

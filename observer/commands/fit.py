"""`observer fit`: fit a viewer to a corpus."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from observer.commands.wrapper import Result, command
from observer.config.commands import Fit
from observer.config.models import Model
from observer.config.parameters import PARAMETER_FILE, write_parameters
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol.splits import TEST_SPLIT, LeakError, without_test
from observer.fitting.dataset import dataset_of
from observer.fitting.schedule import Effort, fit_model
from observer.fitting.scoring import Scores, score
from observer.simulation.run import provenance
from observer.support.records import write_json


@dataclass(frozen=True)
class Fitted(Result[Fit]):
    model: Model  # pass it on as `model=`
    scores: Scores  # on the clips that it was fitted to
    provenance: dict[str, Any]

    def summary(self) -> str:
        weights = ", ".join(f"{cue} {weight:.2f}" for cue, weight in self.model.settings["policy"]["weights"].items())
        lines = [
            f"Fitted on {len(self.scores.clips)} clips. Weights: {weights}.",
            "Scores on those same clips:",
            self.scores.headline(),
        ]
        return "\n".join(lines + ([f"Use it with params={self.out / PARAMETER_FILE}"] if self.out else []))

    def write(self, folder: Path) -> dict[str, Any]:
        write_parameters(folder / PARAMETER_FILE, self.model.settings)
        write_json(
            folder / "metrics.json", {"prediction": self.scores.prediction, "generation": self.scores.generation}
        )
        return self.provenance


@command(Fit)
def fit(settings: Fit, model: Model, corpus: str | Path | Corpus) -> Fitted:
    """Fit a viewer to people's gaze, starting from the one given. Clips of the test split are never read.

    Example:
        observer.watch("clip.mp4", model=observer.fit("data/study").model)
    """
    fixed, splits = ([names] if isinstance(names, str) else names or [] for names in (settings.fixed, settings.split))
    if TEST_SPLIT in map(str.casefold, splits):
        raise LeakError("split=test cannot be fitted to: test clips are only for reporting")
    dataset = dataset_of(without_test(read_corpus(corpus)).select(settings.split, where=settings.where), model)
    effort = Effort(settings.generations, settings.viewers)
    fitted = fit_model(dataset, model, settings.objective, settings.seed, effort, fixed)
    scores = score(dataset, fitted, seed=settings.seed, histories=1)
    return Fitted(settings, fitted, scores, provenance([one.clip for one in dataset], model))

"""`observer fit`: fit a whole viewer to the corpora of one or more laboratories."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from observer.commands.wrapper import Result, command
from observer.config.commands import Fit, Names
from observer.config.models import Model
from observer.config.parameters import PARAMETER_FILE, write_parameters
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol.splits import TEST_SPLIT, LeakError
from observer.evaluation.tables import write_table
from observer.fitting.laboratories import apart_from_test, laboratories_of
from observer.fitting.recipe import prepared
from observer.fitting.schedule import Effort, check_fittable, fit_model
from observer.fitting.scoring import Scores, score
from observer.perception.features.readout import SHIPPED
from observer.simulation.run import provenance
from observer.support.records import write_json
from observer.support.schema import one_of


@dataclass(frozen=True)
class Fitted(Result[Fit]):
    model: Model  # pass it on as `model=`
    scores: Scores  # on the clips that it was fitted to
    laboratories: dict[str, dict[str, Any]]  # each one's offsets, and what it was used for
    readout: bytes | None  # the file of a read-out that is not a shipped one
    provenance: dict[str, Any]

    def summary(self) -> str:
        weights = ", ".join(f"{cue} {weight:.2f}" for cue, weight in self.model.settings["policy"]["weights"].items())
        lines = [f"Fitted on {len(self.scores.clips)} clips. Weights: {weights}."]
        lines += [f"{name} told only where people look." for name, own in self.laboratories.items() if not own["timed"]]
        lines += ["Scores on those same clips:", self.scores.headline()]
        return "\n".join(lines + ([f"Use it with params={self.out}"] if self.out else []))

    def write(self, folder: Path) -> dict[str, Any]:
        write_parameters(folder / PARAMETER_FILE, self.model.settings)
        if self.readout:
            (folder / SHIPPED.name).write_bytes(self.readout)
        scores = {"prediction": self.scores.prediction, "generation": self.scores.generation}
        write_json(folder / "metrics.json", scores | {"laboratories": self.laboratories})
        write_table(self.scores.clips, folder / "clips.csv")
        return self.provenance


@command(Fit)
def fit(settings: Fit, model: Model, corpus: str | Path | Corpus, *more: str | Path | Corpus) -> Fitted:
    """Fit a viewer to people's gaze, starting from the one given. Clips of a test split are never fitted to.

    Each corpus is taken for one laboratory, with a tempo, centring and tracker noise of its own.

    Example:
        observer.watch("clip.mp4", model=observer.fit("data/study", "data/pilot").model)
    """
    fixed, splits, drawn = map(_listed, (settings.fixed, settings.split, settings.drawn))
    if TEST_SPLIT in map(str.casefold, splits):
        raise LeakError("split=test cannot be fitted to: test clips are only for reporting")
    check_fittable(model, fixed)
    corpora = apart_from_test([read_corpus(each) for each in (corpus, *more)])
    laboratories = laboratories_of([each.select(settings.split, where=settings.where) for each in corpora])
    for name in drawn:
        one_of("drawn", name, [one.name for one in laboratories])
    start, dataset = prepared(laboratories, model, settings.readout, drawn, settings.seed)
    effort = Effort(settings.generations, settings.viewers, polishing=settings.generations > 0)
    fitted = fit_model(dataset, start, settings.objective, settings.seed, effort, fixed)
    fitted = fitted.changed({"trained_on": sorted(fitted.trained_on)})
    scores = score(dataset, fitted, seed=settings.seed, histories=1)
    scores.clips.insert(0, "laboratory", [one.laboratory for one in dataset])
    facts = {one.name: {"timed": one.timed, **vars(one.offsets)} for one in laboratories}
    used = fitted.perception.extractor.readout
    readout = used.path.read_bytes() if used and fitted.settings["perception"]["readout"].get("path") else None
    return Fitted(settings, fitted, scores, facts, readout, provenance([one.clip for one in dataset], fitted))


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or []

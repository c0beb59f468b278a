"""`observer heatmap`: train, score or apply the heat-map network."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.checks import flag, number, one_of, whole
from observer.clips import viewable
from observer.evaluation.corpus import Corpus, read_corpus, unwrapped
from observer.evaluation.events import with_fixations
from observer.evaluation.measures.centre_bias import CentreBias
from observer.evaluation.protocol.splits import LeakError
from observer.evaluation.tables import write_table
from observer.heatmaps.applying import apply_to
from observer.heatmaps.holdout import HOLDOUTS, divide, unseen
from observer.heatmaps.pictures import part_of
from observer.heatmaps.recipe import Recipe
from observer.heatmaps.scores import MEASURES, Scored, score
from observer.heatmaps.steps import independent_steps
from observer.outputs import check_out, result_folder
from observer.perception.heatmap import WEIGHTS_FILE, Heatmap

LEAK = "The validation images were also trained on, through other viewers, so their scores flatter the network."


@dataclass(frozen=True)
class HeatmapResult:
    out: Path | None
    scores: pd.DataFrame | None = None  # the part that is reported on comes first
    stimuli: pd.DataFrame | None = None
    steps: pd.DataFrame | None = None
    epochs: pd.DataFrame | None = None
    maps: dict[str, np.ndarray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        if self.scores is None or self.steps is None:
            lines = [f"Made maps for {len(self.maps):,} file{'s' * (len(self.maps) > 1)}."]
            lines += [f"maps: {self.out / 'maps'}"] if self.out else []
        else:
            shown = self.scores[self.scores.part == self.scores.part.iloc[0]].set_index("predictor")
            table = shown[list(MEASURES)].rename(columns=MEASURES).rename_axis(None)
            people, drawn = self.steps.median_deg.iloc[:2]
            lines = [f"{shown.part.iloc[0]}, {shown.stimuli.iloc[0]:,} stimuli", table.to_string(float_format="%.2f")]
            lines += [f"Median step: people {people:.1f}°, drawn independently from the map {drawn:.1f}°."] * (
                people > 0
            )
        lines += self.notes
        if self.out and self.epochs is not None:
            lines.append(f"As a viewer's cue: +cue=heatmap maps.heatmap.path={self.out}")
        return "\n".join(lines + ([f"report: {self.out / 'report.html'}"] if self.out else []))


def heatmap(
    path: str | Path | Corpus,
    *more: str | Path,
    weights: str | Path | None = None,
    apply: bool = False,
    split: str | Sequence[str] | None = None,
    where: Mapping[str, Any] | str | None = None,
    encoder: str = Recipe.encoder,
    pretrained: bool = Recipe.pretrained,
    holdout: str = Recipe.holdout,
    epochs: int = Recipe.epochs,
    frozen_epochs: int = Recipe.frozen_epochs,
    batch: int = Recipe.batch,
    learning_rate: float = Recipe.learning_rate,
    encoder_learning_rate: float = Recipe.encoder_learning_rate,
    blur_deg: float = Recipe.blur_deg,
    device: str = "auto",
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> HeatmapResult:
    """With no `weights`, train on a corpus. With them, score a corpus, or make maps for images and videos."""
    recipe = Recipe(
        str(encoder),
        flag("pretrained", pretrained),
        one_of("holdout", holdout, HOLDOUTS),
        whole("epochs", epochs, 1, 10_000),
        whole("frozen_epochs", frozen_epochs),
        whole("batch", batch, 1, 1024),
        number("learning_rate", learning_rate, 0, 1, above=True),
        number("encoder_learning_rate", encoder_learning_rate, 0, 1, above=True),
        number("blur_deg", blur_deg, 0, 90, above=True),
    )
    check_out(out, overwrite, path := unwrapped(path), *more, weights)
    config = {"weights": weights, "apply": flag("apply", apply), "split": split, "where": where, "device": device}
    run = {"paths": [getattr(path, "root", None) if isinstance(path, Corpus) else path, *more], "config": config}
    job = _Job(None if out is None else Path(out), overwrite, whole("seed", seed), run)
    corpus = None if not isinstance(path, Corpus) and Path(path).is_file() else read_corpus(path)
    if corpus is not None and more:
        raise ValueError("give one corpus, or any number of images and videos")
    if weights is None:
        if corpus is None or apply or split is not None:
            asked = "split" if split is not None else "making maps"
            raise ValueError(f"{asked} needs weights=FOLDER, from training on a corpus: observer heatmap CORPUS")
        return _train(with_fixations(viewable(corpus.select(where=where))), recipe, device, job)
    if changed := [key for key, value in asdict(recipe).items() if value != getattr(Recipe, key)]:
        raise ValueError(f"{changed[0]} is for training, and weights= uses a network that is already trained")
    network = Heatmap(weights, device)
    job.run["models"] = {"heatmap": network.fingerprint, "encoder": network.record.encoder._asdict()}
    if corpus is None:
        if split is not None or where is not None:
            raise ValueError("split and where choose among a corpus's stimuli, and these are files")
        return _apply([Path(str(file)) for file in (path, *more)], network, job)
    corpus = viewable(corpus.select(split, where=where))
    if apply or (corpus.fixations is None and corpus.samples is None):
        return _apply([corpus.file(name) for name in corpus.stimuli.stimulus], network, job)
    part = part_of(with_fixations(unseen(corpus, split, network.record.trained_on)), "scoring")
    centre = CentreBias(*network.record.centre_bias)
    scored = score("held out", part, (network(picture.rgb) for picture in part.pictures), centre, job.seed)
    return _report([scored], [f"Scored {len(part.hashes):,} of the {len(corpus.stimuli):,} stimuli."], job)


@dataclass(frozen=True)
class _Job:
    out: Path | None
    overwrite: bool
    seed: int
    run: dict[str, Any]

    def folder(self, hashes: Mapping[str, str]) -> Any:
        assert self.out is not None
        models = self.run["models"] | {name: version(name) for name in ("torch", "transformers")}
        run = self.run | {"seed": self.seed, "models": models, "stimulus_sha256": hashes}
        return result_folder(self.out, self.overwrite, "heatmap", run)


def _train(corpus: Corpus, recipe: Recipe, device: str, job: _Job) -> HeatmapResult:
    division = divide(corpus, recipe.holdout, job.seed)
    train, validation, test = map(part_of, division, ("training", "validation", "the test"))
    met = {digest: name for part in (train, validation) for name, digest in part.hashes.items()}
    if twins := [(name, met[digest]) for name, digest in test.hashes.items() if digest in met]:
        raise LeakError("{} is held out, but {} is the same file; give them one group and split".format(*twins[0]))
    from observer.heatmaps.training import Trainer

    trainer = Trainer(recipe, train, job.seed, device)
    epochs, centre = trainer.fit(validation), train.centre_bias()
    parts = {"test": test, "validation": validation}
    scored = [score(name, part, trainer.densities(part.pictures), centre, job.seed) for name, part in parts.items()]
    job.run["config"] |= asdict(recipe)
    job.run["models"] = {"encoder": trainer.encoder.name._asdict()}
    start = f"{recipe.encoder}{'' if recipe.pretrained else ' from random weights'}"
    kept = f"kept epoch {epochs.epoch[epochs.chosen].iloc[0]} of {recipe.epochs}"
    notes = [f"Trained {start} on {len(train.hashes):,} stimuli, and {kept}.", *[LEAK] * (recipe.holdout == "viewers")]
    return _report(scored, notes, job, epochs, trainer.weights(validation))


def _report(
    scored: list[Scored], notes: list[str], job: _Job, epochs: pd.DataFrame | None = None, weights: bytes | None = None
) -> HeatmapResult:
    steps = independent_steps(scored[0].part, scored[0].densities, job.seed)
    scores, stimuli = (
        pd.concat([getattr(one, name) for one in scored], ignore_index=True) for name in ("pooled", "stimuli")
    )
    if job.out is not None:
        from observer.reports.heatmap import write_scores_report

        with job.folder({name: digest for one in scored for name, digest in one.part.hashes.items()}) as folder:
            if weights is not None:
                (folder / WEIGHTS_FILE).write_bytes(weights)
            for name, table in dict(scores=scores, per_stimulus=stimuli, steps=steps.table, epochs=epochs).items():
                if table is not None:
                    write_table(table, folder / f"{name}.csv")
            write_scores_report(folder, scored, steps, epochs, notes)
    return HeatmapResult(job.out, scores, stimuli, steps.table, epochs, notes=notes)


def _apply(files: list[Path], network: Heatmap, job: _Job) -> HeatmapResult:
    applied = apply_to(files, network)
    if job.out is not None:
        from observer.reports.heatmap import write_maps

        with job.folder({name: one.stimulus.sha256 for name, one in applied.items()}) as folder:
            write_maps(folder, applied)
    return HeatmapResult(job.out, maps={name: one.maps for name, one in applied.items()})

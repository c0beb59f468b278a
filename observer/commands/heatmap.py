"""`observer heatmap`: train, score or apply the heat-map network."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Heatmap as HeatmapSettings
from observer.config.commands import HeatmapRecipe
from observer.evaluation.corpus import Corpus, read_corpus, unwrapped
from observer.evaluation.events import with_fixations
from observer.evaluation.measures.centre_bias import CentreBias
from observer.evaluation.protocol.splits import LeakError
from observer.evaluation.tables import write_table
from observer.fitting.heatmap.applying import apply_to
from observer.fitting.heatmap.holdout import divide, unseen
from observer.fitting.heatmap.pictures import part_of
from observer.fitting.heatmap.scores import MEASURES, Scored, score
from observer.fitting.heatmap.steps import independent_steps
from observer.perception.features.heatmap_weights import WEIGHTS_FILE
from observer.perception.heatmap import Heatmap
from observer.reports.heatmap import write_maps, write_scores_report
from observer.results.provenance import without_folders
from observer.simulation.clips import viewable

LEAK = "The validation images were also trained on, through other viewers, so their scores flatter the network."


@dataclass(frozen=True)
class HeatmapResult(Result[HeatmapSettings]):
    scores: pd.DataFrame | None = None  # the part that is reported on comes first
    stimuli: pd.DataFrame | None = None
    steps: pd.DataFrame | None = None
    epochs: pd.DataFrame | None = None
    maps: dict[str, np.ndarray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: Callable[[Path], None] = field(kw_only=True, repr=False)  # writes the report, and any weights or maps
    provenance: dict[str, Any] = field(kw_only=True)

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
        return "\n".join(lines + self.see("report.html"))

    def write(self, folder: Path) -> dict[str, Any]:
        for name, table in dict(
            scores=self.scores, per_stimulus=self.stimuli, steps=self.steps, epochs=self.epochs
        ).items():
            if table is not None:
                write_table(table, folder / f"{name}.csv")
        self.files(folder)
        return self.provenance | {
            "models": self.provenance["models"] | {name: version(name) for name in ("torch", "transformers")}
        }


@command(HeatmapSettings)
def heatmap(settings: HeatmapSettings, path: str | Path | Corpus, *more: str | Path) -> HeatmapResult:
    """With no `weights`, train on a corpus. With them, score a corpus, or make `maps` for images and videos."""
    path, split, where = unwrapped(path), settings.split, settings.where
    corpus = None if not isinstance(path, Corpus) and Path(path).is_file() else read_corpus(path)
    if corpus is not None and more:
        raise ValueError("give one corpus, or any number of images and videos")
    if settings.weights is None:
        if corpus is None or settings.apply or split is not None:
            asked = "split" if split is not None else "making maps"
            raise ValueError(f"{asked} needs weights=FOLDER, from training on a corpus: observer heatmap CORPUS")
        return _train(settings, with_fixations(viewable(corpus.select(where=where))))
    if changed := [name for name, key in HeatmapRecipe.keys().items() if getattr(settings, name) != key.default]:
        raise ValueError(f"{changed[0]} is for training, and weights= uses a network that is already trained")
    network = Heatmap(settings.weights, settings.device)
    models = {"heatmap": network.fingerprint, "encoder": network.record.encoder._asdict()}
    if corpus is None:
        if split is not None or where is not None:
            raise ValueError("split and where choose among a corpus's stimuli, and these are files")
        return _applied(settings, [Path(str(file)) for file in (path, *more)], network, models)
    corpus = viewable(corpus.select(split, where=where))
    if settings.apply or (corpus.fixations is None and corpus.samples is None):
        return _applied(settings, [corpus.file(name) for name in corpus.stimuli.stimulus], network, models)
    part = part_of(with_fixations(unseen(corpus, split, network.record.trained_on)), "scoring")
    centre = CentreBias(*network.record.centre_bias)
    scored = score("held out", part, (network(picture.rgb) for picture in part.pictures), centre, settings.seed)
    return _scored(settings, [scored], [f"Scored {len(part.hashes):,} of the {len(corpus.stimuli):,} stimuli."], models)


def _train(settings: HeatmapSettings, corpus: Corpus) -> HeatmapResult:
    seed = settings.seed
    train, validation, test = map(
        part_of, divide(corpus, settings.holdout, seed), ("training", "validation", "the test"), strict=True
    )
    met = {digest: name for part in (train, validation) for name, digest in part.hashes.items()}
    if twins := [(name, met[digest]) for name, digest in test.hashes.items() if digest in met]:
        raise LeakError("{} is held out, but {} is the same file; give them one group and split".format(*twins[0]))
    from observer.fitting.heatmap.training import Trainer

    trainer = Trainer(settings, train, seed, settings.device)
    epochs, centre = trainer.fit(validation), train.centre_bias()
    parts = {"test": test, "validation": validation}
    scored = [score(name, part, trainer.densities(part.pictures), centre, seed) for name, part in parts.items()]
    start = f"{without_folders(settings.encoder)}{'' if settings.pretrained else ' from random weights'}"
    kept = f"kept epoch {epochs.epoch[epochs.chosen].iloc[0]} of {settings.epochs}"
    notes = [
        f"Trained {start} on {len(train.hashes):,} stimuli, and {kept}.",
        *[LEAK] * (settings.holdout == "viewers"),
    ]
    return _scored(
        settings, scored, notes, {"encoder": trainer.encoder.name._asdict()}, epochs, trainer.weights(validation)
    )


def _scored(
    settings: HeatmapSettings,
    scored: list[Scored],
    notes: list[str],
    models: dict[str, Any],
    epochs: pd.DataFrame | None = None,
    weights: bytes | None = None,
) -> HeatmapResult:
    steps = independent_steps(scored[0].part, scored[0].densities, settings.seed)
    tables = (pd.concat([getattr(one, name) for one in scored], ignore_index=True) for name in ("pooled", "stimuli"))

    def files(folder: Path) -> None:
        if weights is not None:
            (folder / WEIGHTS_FILE).write_bytes(weights)
        write_scores_report(folder, scored, steps, epochs, notes)

    provenance = {"models": models, "stimulus_sha256": {k: v for one in scored for k, v in one.part.hashes.items()}}
    return HeatmapResult(
        settings, next(tables), next(tables), steps.table, epochs, notes=notes, files=files, provenance=provenance
    )


def _applied(settings: HeatmapSettings, paths: list[Path], network: Heatmap, models: dict[str, Any]) -> HeatmapResult:
    applied = apply_to(paths, network)
    provenance = {"models": models, "stimulus_sha256": {name: one.stimulus.sha256 for name, one in applied.items()}}
    maps = {name: one.maps for name, one in applied.items()}
    return HeatmapResult(settings, maps=maps, files=partial(write_maps, applied=applied), provenance=provenance)

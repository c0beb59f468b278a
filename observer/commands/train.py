"""`observer train`: retrain the read-out behind the interest cue, or the finder of text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from observer.commands.wrapper import Result, command
from observer.config.commands import Train
from observer.config.models import Model
from observer.evaluation.corpus import Corpus, read_corpus
from observer.fitting.laboratories import Laboratory, apart_from_test
from observer.fitting.readout.lessons import Lessons
from observer.fitting.readout.training import Recipe
from observer.fitting.text import training as text_training
from observer.perception.features import text
from observer.perception.features.readout import SHIPPED
from observer.simulation.clips import Clip, clips_of, viewable
from observer.simulation.run import provenance
from observer.support.progress import progress

STEPS = {"readout": Recipe.steps, "text": 12_000}


@dataclass(frozen=True)
class Trained(Result[Train]):
    weights: dict[str, np.ndarray]
    stimuli: int
    bits_over_uniform: float  # on what it was trained on
    content: bytes  # of its file
    provenance: dict[str, Any]

    def summary(self) -> str:
        lines = [f"Trained on {self.stimuli} stimuli, where it scores {self.bits_over_uniform:.2f} bits over uniform."]
        return "\n".join(
            lines + ([f"Use it with perception.readout.path={self.out / SHIPPED.name}, and refit."] if self.out else [])
        )

    def write(self, folder: Path) -> dict[str, Any]:
        (folder / SHIPPED.name).write_bytes(self.content)
        return self.provenance


@dataclass(frozen=True)
class TrainedText(Result[Train]):
    weights: dict[str, np.ndarray]
    stimuli: int
    overlap: float  # Dice's, between the lines found and the true ones, in fresh examples
    provenance: dict[str, Any]

    def summary(self) -> str:
        lines = [
            f"Trained on text drawn over {self.stimuli} stimuli. Its lines overlap the true by {self.overlap:.2f}."
        ]
        return "\n".join(lines + ([f"Use it with perception.text.path={self.out}."] if self.out else []))

    def write(self, folder: Path) -> dict[str, Any]:
        (folder / text.SHIPPED.name).write_bytes(save(self.weights))
        return self.provenance


@command(Train)
def train(
    settings: Train, model: Model, corpus: str | Path | Corpus, *more: str | Path | Corpus
) -> Trained | TrainedText:
    """Train the read-out on where people looked. Test splits are never read.

    With `part="text"`, train the finder of text, on made-up lines drawn over the corpora's frames. It reads no gaze.
    """
    corpora = [viewable(each) for each in apart_from_test([read_corpus(each) for each in (corpus, *more)])]
    steps = settings.steps or STEPS[settings.part]
    if settings.part == "text":
        return _train_text(settings, [clip for each in corpora for clip in clips_of(each)], steps)
    return _train_readout(
        settings, model.changed({"perception.readout": None}), corpora, Recipe(settings.members, steps)
    )


def _train_text(settings: Train, clips: Sequence[Clip], steps: int) -> TrainedText:
    pictures = text_training.pictures_of(clips)
    with progress("Training", steps) as advance:
        weights, overlap = text_training.learn(pictures, steps, settings.seed, advance)
    hashes = {clip.name: clip.stimulus.sha256 for clip in clips}
    return TrainedText(settings, weights, len(clips), overlap, {"stimulus_sha256": hashes})


def _train_readout(settings: Train, model: Model, corpora: Sequence[Corpus], recipe: Recipe) -> Trained:
    lessons = Lessons(list(map(Laboratory.of, corpora)), model)
    weights, bits = lessons.learn(recipe, settings.seed)
    facts = provenance(lessons.clips, model)
    return Trained(settings, weights, len(lessons.clips), bits, lessons.packed(weights), facts)

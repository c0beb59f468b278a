"""`observer train`: retrain the read-out behind the interest cue, or the finder of text."""

import json
from collections import Counter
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
from observer.evaluation.events import with_fixations
from observer.evaluation.likeness import apply_event_rule, scanpaths_of, scene_groups
from observer.evaluation.plausibility import check_gaze
from observer.evaluation.protocol.splits import without_test
from observer.fitting.readout.examples import examples_of
from observer.fitting.readout.training import Recipe, learn
from observer.fitting.text import training as text_training
from observer.perception.features import text
from observer.perception.features.readout import SHIPPED
from observer.perception.networks import Network
from observer.results.provenance import without_folders
from observer.simulation.clips import Clip, clips_of, viewable
from observer.simulation.run import provenance
from observer.support.progress import progress

MOST_KEYFRAMES = 10_000  # about 1.5 MB each in memory
STEPS = {"readout": Recipe.steps, "text": 12_000}
BALANCE = 0.7  # 1 would count every scene group alike, and 0 every tick


@dataclass(frozen=True)
class Trained(Result[Train]):
    weights: dict[str, np.ndarray]
    stimuli: int
    bits_over_uniform: float  # on what it was trained on
    trained_on: list[str]  # the stimuli's hashes
    networks: dict[str, str]
    provenance: dict[str, Any]

    def summary(self) -> str:
        lines = [f"Trained on {self.stimuli} stimuli, where it scores {self.bits_over_uniform:.2f} bits over uniform."]
        return "\n".join(
            lines + ([f"Use it with perception.readout.path={self.out / SHIPPED.name}, and refit."] if self.out else [])
        )

    def write(self, folder: Path) -> dict[str, Any]:
        facts = {"trained_on": self.trained_on, "networks": without_folders(self.networks)}
        (folder / SHIPPED.name).write_bytes(save(self.weights, {key: json.dumps(facts[key]) for key in facts}))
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
    """Train the read-out on where people looked, with each corpus counting alike. Test splits are never read.

    With `part="text"`, train the finder of text, on made-up lines drawn over the corpora's frames. It reads no gaze.
    """
    corpora = [viewable(without_test(read_corpus(each))) for each in (corpus, *more)]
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
    extractor = model.perception.extractor
    networks = {role: part for role in ("detector", "encoder") if isinstance(part := getattr(extractor, role), Network)}
    for network in networks.values():
        network.memo = True
    clips = [clips_of(each) for each in corpora]
    every = [clip for own in clips for clip in own]
    if (
        keyframes := sum(1 if clip.stimulus.is_still else clip.stimulus.duration_ms / 500 for clip in every)
    ) > MOST_KEYFRAMES:
        raise ValueError(
            f"these corpora hold about {keyframes:,.0f} keyframes; the limit for training is {MOST_KEYFRAMES:,}"
        )
    examples, chances = [], []
    with progress("Extracting features", len(every)) as advance:
        for each, own in zip(corpora, clips, strict=True):
            check_gaze(each)
            humans, group_of, groups = scanpaths_of(with_fixations(each)), scene_groups(each), []
            for clip in own:
                examples += (made := list(examples_of(clip, apply_event_rule(humans[clip.name]), extractor)))
                groups += [group_of[clip.name]] * len(made)
                advance(1)
            chances.append(_chances(groups, each))
    with progress("Training", recipe.members * recipe.steps) as advance:
        weights, bits = learn(examples, np.concatenate(chances), recipe, settings.seed, advance)
    hashes, names = sorted(clip.stimulus.sha256 for clip in every), {role: one.model for role, one in networks.items()}
    return Trained(settings, weights, len(every), bits, hashes, names, provenance(every, model))


def _chances(groups: Sequence[str], corpus: Corpus) -> np.ndarray:
    if not groups:
        raise ValueError(
            f"{corpus.root or 'a corpus'} never has four people's gaze on one picture, so it teaches nothing"
        )
    sizes = Counter(groups)
    chances = np.array([sizes[group] ** -BALANCE for group in groups])
    return chances / chances.sum()

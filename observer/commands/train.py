"""`observer train`: retrain the read-out behind the interest cue."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from observer import checks
from observer.audience import provenance
from observer.clips import clips_of, viewable
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.events import with_fixations
from observer.evaluation.likeness import apply_event_rule, scanpaths_of, scene_groups
from observer.evaluation.protocol.splits import without_test
from observer.models import Model, load_model
from observer.outputs import check_out, result_folder
from observer.perception.cache import cache_folder
from observer.perception.networks import Network
from observer.perception.readout import SHIPPED
from observer.progress import progress
from observer.settings import named_files
from observer.training.descent import Recipe, learn
from observer.training.examples import examples_of

MOST_KEYFRAMES = 10_000  # about 1.5 MB each in memory
BALANCE = 0.7  # 1 would count every scene group alike, and 0 every tick


@dataclass(frozen=True)
class Trained:
    weights: dict[str, np.ndarray]
    stimuli: int
    bits_over_uniform: float  # on what it was trained on
    out: Path | None

    def summary(self) -> str:
        lines = [f"Trained on {self.stimuli} stimuli, where it scores {self.bits_over_uniform:.2f} bits over uniform."]
        return "\n".join(
            lines + ([f"Use it with perception.readout.path={self.out / SHIPPED.name}, and refit."] if self.out else [])
        )


def train(
    corpus: str | Path | Corpus,
    *more: str | Path | Corpus,
    steps: int = Recipe.steps,
    members: int = Recipe.members,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: Model | None = None,
    **settings: Any,
) -> Trained:
    """Each corpus counts alike, and test splits are never read. Other `settings` go to `load_model`."""
    recipe = Recipe(members=checks.whole("members", members, 1, 100), steps=checks.whole("steps", steps, 20, 1_000_000))
    model = load_model(model, **settings).changed({"perception.readout": None})
    check_out(out, overwrite, corpus, *more, *named_files(model.settings))
    extractor, corpora = (
        model.perception.extractor,
        [viewable(without_test(read_corpus(each))) for each in (corpus, *more)],
    )
    networks = {role: part for role in ("detector", "encoder") if isinstance(part := getattr(extractor, role), Network)}
    for network in networks.values():
        network.memo = cache_folder() / "features"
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
            humans, group_of, groups = scanpaths_of(with_fixations(each)), scene_groups(each), []
            for clip in own:
                examples += (made := list(examples_of(clip, apply_event_rule(humans[clip.name]), extractor)))
                groups += [group_of[clip.name]] * len(made)
                advance(1)
            chances.append(_chances(groups, each))
    with progress("Training", recipe.members * steps) as advance:
        weights, bits = learn(examples, np.concatenate(chances), recipe, checks.whole("seed", seed), advance)
    result = Trained(weights, len(every), bits, None if out is None else Path(out))
    if out is not None:
        facts = {"trained_on": sorted(clip.stimulus.sha256 for clip in every)}
        metadata = {
            key: json.dumps(value)
            for key, value in (facts | {"networks": {role: one.model for role, one in networks.items()}}).items()
        }
        run = {"paths": [each.root for each in corpora], "seed": seed, "config": vars(recipe) | model.settings}
        with result_folder(out, overwrite, "train", run | provenance(every, model)) as folder:
            (folder / SHIPPED.name).write_bytes(save(result.weights, metadata))
    return result


def _chances(groups: Sequence[str], corpus: Corpus) -> np.ndarray:
    if not groups:
        raise ValueError(
            f"{corpus.root or 'a corpus'} never has four people's gaze on one picture, so it teaches nothing"
        )
    sizes = Counter(groups)
    chances = np.array([sizes[group] ** -BALANCE for group in groups])
    return chances / chances.sum()

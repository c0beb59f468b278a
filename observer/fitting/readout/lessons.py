"""Several laboratories' examples as one training set, from which a read-out is learned as a file's bytes."""

import json
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from safetensors.numpy import save

from observer.config.models import Model
from observer.fitting.laboratories import Laboratory
from observer.fitting.readout.examples import Example, examples_of
from observer.fitting.readout.training import Recipe, averaged, learn
from observer.perception.features.readout import Readout
from observer.perception.networks import Network
from observer.results.provenance import without_folders
from observer.simulation.clips import clips_of
from observer.support.progress import progress

MOST_KEYFRAMES = 10_000  # about 1.5 MB each in memory
BALANCE = 0.7  # 1 would count a laboratory's scene groups alike, and 0 its ticks
ENOUGH_GROUPS = 30  # a laboratory counts by the root of its number of scene groups, up to this many


class Lessons:
    def __init__(self, laboratories: Sequence[Laboratory], model: Model) -> None:
        extractor = model.changed({"perception.readout": None}).perception.extractor
        parts = {role: getattr(extractor, role) for role in ("detector", "encoder")}
        networks = {role: part for role, part in parts.items() if isinstance(part, Network)}
        for network in networks.values():
            network.memo = True
        self.networks = {role: network.model for role, network in networks.items()}
        clips = [clips_of(one.corpus) for one in laboratories]
        self.clips = [clip for own in clips for clip in own]
        keyframes = sum(1 if clip.stimulus.is_still else clip.stimulus.duration_ms / 500 for clip in self.clips)
        if keyframes > MOST_KEYFRAMES:
            raise ValueError(f"these corpora hold about {keyframes:,.0f} keyframes; the limit is {MOST_KEYFRAMES:,}")
        self.examples: list[Example] = []
        groups: list[str] = []
        chances = []
        with progress("Extracting features", len(self.clips)) as advance:
            for number, (one, own) in enumerate(zip(laboratories, clips, strict=True)):
                group_of, first = one.groups, len(groups)
                for clip in own:
                    made = list(examples_of(clip, one.humans[clip.name], extractor, number))
                    self.examples += made
                    groups += [group_of[clip.name]] * len(made)
                    advance(1)
                chances.append(_chances(groups[first:], one))
        self._groups, self._chances = np.array(groups), np.concatenate(chances)

    def learn(self, recipe: Recipe, seed: int, without: Collection[str] = ()) -> tuple[dict[str, np.ndarray], float]:
        """The weights that all but some scene groups teach, and their bits over uniform on those examples."""
        kept = np.flatnonzero(~np.isin(self._groups, list(without)))
        with progress("Training", recipe.members * recipe.steps) as advance:
            return learn([self.examples[at] for at in kept], self._chances[kept], recipe, seed, advance)

    def packed(self, weights: dict[str, np.ndarray], earlier: Readout | None = None, share: float = 1.0) -> bytes:
        """A read-out's file. The weights make up `share` of it, and an `earlier` read-out the rest."""
        hashes = {clip.stimulus.sha256 for clip in self.clips}
        if earlier:
            weights, hashes = averaged([weights, earlier.weights], [share, 1 - share]), {*hashes, *earlier.trained_on}
        facts = {"networks": without_folders(self.networks), "trained_on": sorted(hashes)}
        return save(weights, {key: json.dumps(value) for key, value in facts.items()})


def _chances(groups: Sequence[str], laboratory: Laboratory) -> np.ndarray:
    if not groups:
        name = laboratory.corpus.root or "a corpus"
        raise ValueError(f"{name} never has four people's gaze on one picture, so it teaches nothing")
    sizes = Counter(groups)
    chances = np.array([sizes[group] ** -BALANCE for group in groups])
    return chances / chances.sum() * np.sqrt(min(len(sizes), ENOUGH_GROUPS))

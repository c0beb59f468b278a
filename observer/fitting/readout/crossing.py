"""Cross-fitting. A read-out flatters the clips that it was trained on, so a fit sees each through another."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from observer import __version__
from observer.config.models import Model
from observer.evaluation.protocol.splits import shuffled
from observer.fitting.laboratories import Laboratory
from observer.fitting.readout.lessons import Lessons
from observer.fitting.readout.training import Recipe
from observer.perception.cache.usage import cache_folder
from observer.perception.evidence import EVIDENCE_VERSION
from observer.simulation.clips import clips_of
from observer.support.files import written_whole

FOLDS = 3
FEWEST_GROUPS = 2 * FOLDS
WHOLE, FOLD = Recipe(6, 600), Recipe(3, 600)
EARLIER_GROUPS = 50  # what the earlier read-out counts for against new scene groups, which never make up over half


@dataclass(frozen=True)
class Readouts:
    whole: Path
    without: dict[str, Path]  # for a scene group, one that was trained without it


def unseen(laboratories: Sequence[Laboratory], model: Model) -> list[Laboratory]:
    """The scene groups that the viewer's read-out was not trained on, if there are enough to adapt it to."""
    if (readout := model.perception.extractor.readout) is None:
        return []
    known = set(readout.trained_on)
    seen = {
        one.groups[clip.name] for one in laboratories for clip in clips_of(one.corpus) if clip.stimulus.sha256 in known
    }
    names = [[name for name, group in one.groups.items() if group not in seen] for one in laboratories]
    new = [one.only(own) for one, own in zip(laboratories, names, strict=True) if own]
    return new if len({group for one in new for group in one.groups.values()}) >= FEWEST_GROUPS else []


def cross_fitted(
    laboratories: Sequence[Laboratory], looped: Sequence[Laboratory], model: Model, seed: int, anew: bool
) -> Readouts:
    """Read-outs from the laboratories' gaze, `anew` or added to the viewer's. Those `looped` are dealt into folds.

    They are kept in the cache, so a fit that is run again does not train them again.
    """
    taught = {group for one in laboratories for group in one.groups.values()}
    if len(taught) < FEWEST_GROUPS:
        raise ValueError(f"a read-out needs at least {FEWEST_GROUPS} scene groups, and there are {len(taught)}")
    order = [group for one in looped for group in shuffled(set(one.groups.values()) & taught, seed)]
    folds = [list(dict.fromkeys(order))[number::FOLDS] for number in range(FOLDS)]
    earlier = None if anew else model.perception.extractor.readout
    lessons = cache(lambda: Lessons(laboratories, model))
    extraction = model.settings["perception"] | {"readout": earlier and earlier.fingerprint}
    identity = [__version__, EVIDENCE_VERSION, extraction, seed, *map(_digests, laboratories)]

    def trained(recipe: Recipe, without: list[str]) -> Path:
        key = hashlib.sha256(json.dumps([identity, recipe, without], default=repr).encode()).hexdigest()
        if not (path := cache_folder() / "features" / f"{key[:32]}.readout.safetensors").exists():
            share = min(len(taught) / (len(taught) + EARLIER_GROUPS), 0.5)
            content = lessons().packed(lessons().learn(recipe, seed, without)[0], earlier, share)
            with written_whole(path) as partial:
                partial.write_bytes(content)
        return path

    without = {group: trained(FOLD, fold) for fold in folds for group in fold}
    return Readouts(trained(WHOLE, []), without)


def _digests(laboratory: Laboratory) -> list[list[str]]:
    digests, groups = [], laboratory.groups
    for clip in clips_of(laboratory.corpus):
        paths = laboratory.humans[clip.name]
        gaze = hashlib.sha256(np.c_[paths.xy_deg, paths.onset_ms, paths.duration_ms]).hexdigest()
        digests.append([clip.stimulus.sha256, str(clip.stimulus.start_ms), groups[clip.name], gaze])
    return digests

"""Which gaze trains the network, which chooses its epoch, and which is only reported on."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.likeness import scene_groups
from observer.evaluation.protocol.splits import (
    TEST_SPLIT,
    Fold,
    divided,
    in_splits,
    in_test,
    inner_split,
    refuse_selection_on,
    refuse_trained_on,
    shuffled,
    without_test,
)
from observer.simulation.clips import clips_of

HELD_SHARE = 0.15
VALIDATION_SPLITS = ("dev", "val", "valid", "validation")


class Division(NamedTuple):
    train: Corpus
    validation: Corpus
    test: Corpus


def divide(corpus: Corpus, holdout: str, seed: int) -> Division:
    """Divide a corpus into its own splits. A split that it lacks is made of whole scene groups."""
    if len(groups := set(scene_groups(corpus).values())) < (fewest := 3 if holdout == "images" else 2):
        raise ValueError(
            f"training needs at least {fewest} scene groups, to hold some out, and there are {len(groups)}"
        )
    if in_test(corpus).any():
        rest, test = without_test(corpus), corpus.select(TEST_SPLIT)
    else:
        test = inner_split(divided(corpus, in_splits(corpus, *VALIDATION_SPLITS)).train, HELD_SHARE, seed).held_out
        rest = corpus.select(stimuli=set(corpus.stimuli.stimulus) - set(test.stimuli.stimulus))
    refuse_selection_on(rest, test)
    if holdout == "viewers":
        return Division(*viewer_balanced(rest, seed), test)
    named = in_splits(rest, *VALIDATION_SPLITS)
    refuse_selection_on(*(parts := divided(rest, named) if named.any() else inner_split(rest, HELD_SHARE, seed)))
    return Division(*parts, test)


def viewer_balanced(corpus: Corpus, seed: int) -> Fold:
    """As published: 15% of each viewer's stimuli are held out, although other viewers' gaze on them is trained on."""
    assert corpus.fixations is not None
    table, held = corpus.fixations, []
    for viewer, stimuli in table.groupby("viewer").stimulus.unique().items():
        count = max(round(HELD_SHARE * len(stimuli)), 1) if len(stimuli) > 1 else 0
        held += [(name, viewer) for name in shuffled(stimuli, f"{seed}/{viewer}")[:count]]
    if not held:
        raise ValueError("holdout=viewers needs a viewer who saw at least two of the stimuli outside the test split")
    rows = pd.MultiIndex.from_frame(table[["stimulus", "viewer"]]).isin(held)
    return Fold(replace(corpus, fixations=table[~rows]), replace(corpus, fixations=table[rows]))


def unseen(corpus: Corpus, split: str | Sequence[str] | None, trained_on: Collection[str]) -> Corpus:
    """What to score: `split`, or else the test split, or else every scene group that the weights never met."""
    split = split or (TEST_SPLIT if in_test(corpus).any() else None)
    corpus, known = corpus.select(split), set(trained_on)
    hashes, group_of = {clip.name: clip.stimulus.sha256 for clip in clips_of(corpus)}, scene_groups(corpus)
    met = {group_of[name] for name, digest in hashes.items() if digest in known}
    fresh = [name for name, group in group_of.items() if group not in met]
    if split or not fresh:
        refuse_trained_on(known, hashes)
    return corpus.select(stimuli=fresh)

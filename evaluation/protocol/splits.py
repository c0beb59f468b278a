"""Splits that keep each scene group whole, and refusals of the three ways in which evaluation data leaks."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from observer.evaluation.corpus import GAZE_TABLES, Corpus
from observer.evaluation.likeness import scene_groups

TEST_SPLIT = "test"


class LeakError(ValueError):
    """The score would flatter the model, because what it is scored on helped to make it."""


class Fold(NamedTuple):
    train: Corpus
    held_out: Corpus


def folds(corpus: Corpus, n: int, seed: int = 0, viewers: bool = True) -> list[Fold]:
    """Each scene group is held out once. With `viewers`, a fold also holds out people whom its training never sees."""
    lengths = _group_lengths_ms(corpus)
    if isinstance(n, bool) or not isinstance(n, int) or not 2 <= n <= len(lengths):
        raise ValueError(f"folds must be a whole number from 2 to the {len(lengths)} scene groups, not {n!r}")
    dealt: list[list[str]] = [[] for _ in range(n)]
    for group in shuffled(lengths, seed):
        min(dealt, key=lambda held: (sum(lengths[name] for name in held), len(held))).append(group)
    parts = [_hold_out(corpus, held) for held in dealt]
    if not viewers:
        return parts
    people = shuffled(_viewers(corpus), seed)
    if len(people) < n:
        raise ValueError(f"folds={n} needs at least {n} viewers, and the corpus has {len(people)}")
    hands = [set(people[k::n]) for k in range(n)]
    crossed = [
        Fold(_seen_by(part.train, set(people) - hand), _seen_by(part.held_out, hand))
        for part, hand in zip(parts, hands, strict=True)
    ]
    if not all(_viewers(side) for fold in crossed for side in fold):
        raise ValueError(f"too few viewers saw each scene to hold out both in {n} folds; use fewer folds")
    return crossed


def inner_split(corpus: Corpus, share: float = 0.25, seed: int = 0) -> Fold:
    """Hold out whole groups, about `share` of the running time, on which to choose an epoch or a setting."""
    lengths = _group_lengths_ms(corpus)
    if len(lengths) < 2:
        raise ValueError(f"an inner split needs at least 2 scene groups, and there is {len(lengths)}")
    wanted_ms, order = share * sum(lengths.values()), shuffled(lengths, seed)
    held: list[str] = []
    for group in order:
        nearer = sum(lengths[name] for name in held) + lengths[group] / 2 <= wanted_ms
        if nearer and len(held) < len(lengths) - 1:
            held.append(group)
    return _hold_out(corpus, held or [min(order, key=lengths.__getitem__)])


def without_test(corpus: Corpus) -> Corpus:
    """All that a fit may read: everything outside the test split."""
    if "split" not in corpus.stimuli:
        return corpus
    test = corpus.stimuli.split.astype(str).str.strip().str.lower() == TEST_SPLIT
    if test.all():
        raise LeakError("every stimulus is in the test split, so there is nothing to fit on")
    rest, held = (corpus.select(stimuli=corpus.stimuli.stimulus[rows]) for rows in (~test, test))
    refuse_shared_groups(rest, held)
    return rest


def refuse_shared_groups(train: Corpus, held_out: Corpus) -> None:
    if shared := _groups(train) & _groups(held_out):
        raise LeakError(f"scene group {_some(shared)} lies on both sides of the split; keep each group on one side")


def refuse_selection_on(selected_on: Corpus, evaluated_on: Corpus) -> None:
    if shared := _groups(selected_on) & _groups(evaluated_on):
        raise LeakError(f"scene group {_some(shared)} is used both to select and to evaluate; select on an inner split")


def refuse_trained_on(trained_hashes: Collection[str], scored: Mapping[str, str], what: str = "these weights") -> None:
    """`scored` maps each stimulus's name to the hash of its file, so that renaming a file hides nothing."""
    known = set(trained_hashes)
    if seen := {name for name, digest in scored.items() if digest in known}:
        raise LeakError(f"{what} were trained on {_some(seen)}; score them on other stimuli, or refit without these")


def _groups(corpus: Corpus) -> set[str]:
    return set(scene_groups(corpus).values())


def _group_lengths_ms(corpus: Corpus) -> dict[str, float]:
    return corpus.stimuli.duration_ms.groupby(corpus.stimuli.stimulus.map(scene_groups(corpus))).sum().to_dict()


def shuffled(names: Iterable[str], seed: int | str) -> list[str]:
    """An order that depends on the seed and the names alone, never on the order of rows."""
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed}/{name}".encode()).digest())


def _hold_out(corpus: Corpus, groups: Collection[str]) -> Fold:
    group_of = scene_groups(corpus)
    held = {name for name, group in group_of.items() if group in groups}
    return Fold(corpus.select(stimuli=group_of.keys() - held), corpus.select(stimuli=held))


def _gaze(corpus: Corpus) -> dict[str, pd.DataFrame]:
    return {name: table for name in GAZE_TABLES if (table := getattr(corpus, name)) is not None}


def _viewers(corpus: Corpus) -> set[str]:
    return {viewer for name, table in _gaze(corpus).items() if name != "trials" for viewer in table.viewer.unique()}


def _seen_by(corpus: Corpus, viewers: set[str]) -> Corpus:
    return replace(corpus, **{name: table[table.viewer.isin(viewers)] for name, table in _gaze(corpus).items()})


def _some(names: Collection[str]) -> str:
    return repr(min(names)) + (f" and {len(names) - 1} more" if len(names) > 1 else "")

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
    return _hold_out(corpus, inner_groups(_group_lengths_ms(corpus), share, seed))


def inner_groups(sizes: Mapping[str, float], share: float, seed: int) -> list[str]:
    """Some but never all of the groups, which make up about `share` of the total size."""
    if len(sizes) < 2:
        raise ValueError(f"an inner split needs at least 2 scene groups, and there is {len(sizes)}")
    wanted, order = share * sum(sizes.values()), shuffled(sizes, seed)
    held: list[str] = []
    for group in order:
        if sum(sizes[name] for name in held) + sizes[group] / 2 <= wanted and len(held) < len(sizes) - 1:
            held.append(group)
    return held or [min(order, key=sizes.__getitem__)]


def in_splits(corpus: Corpus, *splits: str) -> pd.Series:
    """By stimulus, whether it lies in one of the splits."""
    given = corpus.stimuli.set_index("stimulus").reindex(columns=["split"]).split
    return given.astype(str).str.strip().str.lower().isin(splits)


def in_test(corpus: Corpus) -> pd.Series:
    return in_splits(corpus, TEST_SPLIT)


def divided(corpus: Corpus, held_out: pd.Series) -> Fold:
    """The stimuli that a mask such as `in_test` leaves, and those that it holds."""
    return Fold(*(corpus.select(stimuli=held_out.index[rows]) for rows in (~held_out, held_out)))


def without_test(corpus: Corpus) -> Corpus:
    """All that a fit may read: everything outside the test split."""
    if (test := in_test(corpus)).all():
        raise LeakError("every stimulus is in the test split, so there is nothing to fit on")
    refuse_shared_groups(*(parts := divided(corpus, test)))
    return parts.train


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
    return divided(corpus, pd.Series(scene_groups(corpus)).isin(groups))


def _gaze(corpus: Corpus) -> dict[str, pd.DataFrame]:
    return {name: table for name in GAZE_TABLES if (table := getattr(corpus, name)) is not None}


def _viewers(corpus: Corpus) -> set[str]:
    return {viewer for name, table in _gaze(corpus).items() if name != "trials" for viewer in table.viewer.unique()}


def _seen_by(corpus: Corpus, viewers: set[str]) -> Corpus:
    return replace(corpus, **{name: table[table.viewer.isin(viewers)] for name, table in _gaze(corpus).items()})


def _some(names: Collection[str]) -> str:
    return repr(min(names)) + (f" and {len(names) - 1} more" if len(names) > 1 else "")

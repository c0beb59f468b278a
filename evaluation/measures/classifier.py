"""A classifier two-sample test (Lopez-Paz and Oquab 2017): can one trial be told from a person's?"""

from typing import NamedTuple

import numpy as np

FOLDS = 4
RIDGE = 0.1


class Trials(NamedTuple):
    """One clip's trials, of both sides."""

    features: np.ndarray  # (trials, features); NaN where a trial lacks one
    is_candidate: np.ndarray  # (trials,)
    viewers: np.ndarray  # (trials,)


def tell_apart_auc(clips: list[Trials]) -> np.ndarray:
    """For each clip, the chance that a candidate's trial is ranked above a person's: 0.5 if they cannot be told apart.

    One ridge discriminant on the features and their squares serves all clips. It is scored on viewers whom it has
    not seen, as it would otherwise learn individuals. NaN with fewer than two viewers on a side.
    """
    inputs = np.concatenate([_standard(np.hstack([z := _standard(clip.features), z**2])) for clip in clips])
    label = np.concatenate([clip.is_candidate for clip in clips])
    viewers = np.concatenate([clip.viewers for clip in clips])
    clip_of = np.repeat(np.arange(len(clips)), [len(clip.viewers) for clip in clips])
    fold = np.empty(len(label), int)
    for side in (label, ~label):
        fold[side] = np.unique(viewers[side], return_inverse=True)[1] % FOLDS
    wins, pairs = np.zeros(len(clips)), np.zeros(len(clips))
    for held in (fold == k for k in range(FOLDS)):
        if len(set(label[~held])) < 2:
            continue
        score, held_label = inputs[held] @ _discriminant(inputs[~held], label[~held]), label[held]
        edges = np.searchsorted(clip_of[held], np.arange(len(clips) + 1))
        for clip, rows in enumerate(map(slice, edges[:-1], edges[1:], strict=True)):
            ahead = np.sign(score[rows][held_label[rows], None] - score[rows][~held_label[rows]])
            wins[clip] += (ahead.sum() + ahead.size) / 2
            pairs[clip] += ahead.size
    return wins / np.where(pairs > 0, pairs, np.nan)


def _discriminant(inputs: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The direction alone, since each fold is ranked apart."""
    from sklearn.linear_model import RidgeClassifier

    return RidgeClassifier(RIDGE * len(inputs), solver="cholesky").fit(inputs, label).coef_.ravel()


def _standard(features: np.ndarray) -> np.ndarray:
    """Standardise one clip's features without using the labels. A missing feature takes the mean."""
    known = np.isfinite(features)
    count = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, features - np.where(known, features, 0).sum(axis=0) / count, 0)
    return centred / np.maximum(np.sqrt((centred**2).sum(axis=0) / count), 1e-6)

from dataclasses import replace

import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol.plan import Splits
from observer.evaluation.protocol.splits import LeakError, folds, inner_split, refuse_trained_on, without_test


@pytest.fixture
def corpus():
    """Twelve groups of two clips, seen by six people: eight groups train, two dev, two test."""
    rows = [(f"s{k}", f"g{k // 2}", "train" if k < 16 else "dev" if k < 20 else "test", 1000) for k in range(24)]
    stimuli = pd.DataFrame(rows, columns=["stimulus", "group", "split", "duration_ms"])
    return Corpus(stimuli, stimuli[["stimulus"]].merge(pd.DataFrame({"viewer": list("abcdef")}), how="cross"))


def groups(corpus):
    return set(corpus.stimuli.group)


@pytest.mark.parametrize("seed", range(3))
def test_folds_hold_out_each_group_and_viewer_once(corpus, seed):
    found = folds(corpus, 3, seed)
    assert sorted(group for fold in found for group in groups(fold.held_out)) == sorted(groups(corpus))
    assert sorted(viewer for fold in found for viewer in set(fold.held_out.fixations.viewer)) == list("abcdef")
    for train, held_out in found:
        assert (len(groups(train)), len(groups(held_out)), len(groups(train) & groups(held_out))) == (8, 4, 0)
        assert not set(train.fixations.viewer) & set(held_out.fixations.viewer)


def test_splits_follow_the_seed_and_not_the_order_of_rows(corpus):
    held = groups(inner_split(corpus).held_out)
    assert len(held) == 3
    assert held == groups(inner_split(replace(corpus, stimuli=corpus.stimuli[::-1])).held_out)
    assert held != groups(inner_split(corpus, seed=1).held_out)


def test_too_few_groups_or_viewers_are_refused(corpus):
    with pytest.raises(ValueError, match="12 scene groups"):
        folds(corpus, 13)
    with pytest.raises(ValueError, match="at least 7 viewers"):
        folds(corpus, 7)
    with pytest.raises(ValueError, match="at least 2 scene groups"):
        inner_split(corpus.select(stimuli=["s0", "s1"]))


def test_a_group_on_both_sides_is_refused(corpus):
    assert set(without_test(corpus).stimuli.split) == {"train", "dev"}
    leaky = replace(corpus, stimuli=corpus.stimuli.replace("g11", "g0"))
    for attempt in (without_test, Splits().of):
        with pytest.raises(LeakError, match="'g0' lies on both sides"):
            attempt(leaky)


def test_selecting_on_evaluation_data_is_refused(corpus):
    with pytest.raises(LeakError, match="selects and evaluates on test"):
        Splits(select="test")
    with pytest.raises(LeakError, match="fits on test"):
        Splits(fit=["train", "test"])
    with pytest.raises(LeakError, match="both to select and to evaluate"):
        Splits().of(replace(corpus, stimuli=corpus.stimuli.replace("g11", "g9")))


def test_cross_validation_selects_inside_each_fold(corpus):
    found = Splits(fit=None, select="inner", evaluate=None, folds=2).of(corpus)
    assert [[len(groups(part)) for part in parts] for parts in found] == [[4, 1, 5], [4, 1, 5]]


def test_training_stimuli_are_known_by_their_hashes():
    with pytest.raises(LeakError, match="trained on 'renamed';"):
        refuse_trained_on(["abc"], {"renamed": "abc", "fresh": "def"})

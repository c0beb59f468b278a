import numpy as np
import pandas as pd
import pytest

from observer.evaluation.topology import classify
from observer.evaluation.topology.classify import SPLITS, folds, score, units_of
from observer.evaluation.topology.labels import attach, read_labels

ROWS = pd.DataFrame([(f"s{s}", f"g{s // 2}", f"v{v}", s // 4) for s in range(16) for v in range(8)])
ROWS.columns = ["stimulus", "group", "viewer", "label"]


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(classify, "TREES", 10)


@pytest.mark.parametrize("split", SPLITS)
def test_each_row_is_tested_once_and_nothing_leaks(split):
    rows = ROWS.sample(frac=0.9, random_state=0)
    masks = list(folds(units_of(rows), split, 0))
    assert (sum(test for _, test in masks) == 1).all()
    held = {"new viewers": ["viewer"], "new stimuli": ["group"], "both new": ["viewer", "group"]}.get(split, [])
    for train, test in masks:
        assert not (train & test).any() and rows.label[train].nunique() == 4
        assert all(set(rows[column][train]).isdisjoint(rows[column][test]) for column in held)


def test_recognising_the_stimulus_scores_only_on_old_stimuli():
    rng, units = np.random.default_rng(0), units_of(ROWS)
    fingerprints = rng.normal(size=(8, 20))[units.scene] + rng.normal(0, 0.1, (len(ROWS), 20))
    scores = {split: score(fingerprints, units, split, 0) for split in SPLITS}
    assert min(scores["random samples"]["accuracy"], scores["new viewers"]["accuracy"]) > 0.95
    assert all(scores[split]["low"] <= scores[split]["chance"] == 0.25 for split in ("new stimuli", "both new"))
    assert score(ROWS[["label"]].to_numpy(), units, "both new", 0)["low"] == 1


def test_a_split_that_cannot_be_made_says_why():
    rows = ROWS.assign(label=ROWS.stimulus)
    result = score(np.zeros((len(rows), 1)), units_of(rows), "new stimuli", 0)
    assert np.isnan(result["accuracy"]) and "too few stimuli" in result["note"]


def test_labels(tmp_path):
    (path := tmp_path / "labels.csv").write_text("Viewer;Age;Mood\nv0;20;glad\nv1;30;sad\n")
    assert attach(ROWS, read_labels(path, "Mood"))[:3].fillna("").tolist() == ["glad", "sad", ""]
    assert read_labels(path, None).equals(read_labels(path, "mood"))
    with pytest.raises(ValueError, match="it has age, mood"):
        read_labels(path, "height")
    for table, message in (
        ({"viewer": ["v0", "v0"], "label": [1, 2]}, "v0 two different labels"),
        ({"viewer": ["p1", "p2"], "label": [1, 2]}, "no label matches"),
        ({"viewer": ["v0", "v1"], "label": [1, 1]}, "not 1"),
        ({"viewer": ["v0", "v1"], "label": ["sad", "Sad."]}, "'sad' and 'Sad.'"),
        ({"viewer": ["v0", "v1"], "age": [1, 2], "height": [1, 2]}, "age or height"),
    ):
        with pytest.raises(ValueError, match=message):
            attach(ROWS, read_labels(pd.DataFrame(table), None))

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import observer
from observer import imitation


def test_each_action_is_the_next_fixation_seen_from_the_last(corpus, viewer):
    rows = [("c0", "ann", 0, 400, 80, 45), ("c0", "ann", 450, 300, 240, 90), ("c0", "ann", 800, 300, 160, 135)]
    rows += [("c0", "bo", 0, 900, 10, 10)]  # makes no saccade
    fixations = pd.DataFrame(rows, columns=["stimulus", "viewer", "onset_ms", "duration_ms", "x_px", "y_px"])
    people = replace(observer.read_corpus(corpus), fixations=fixations).select(stimuli=["c0"])
    (shown,) = observer.demonstrations(people, model=viewer(), grid=(9, 16))
    assert (shown.stimulus, shown.viewer) == ("c0", "ann") and shown.actions.tolist() == [[0.5, 0], [0, 0.5]]
    assert shown.observations["gaze"].tolist() == [[-0.5, -0.5], [0.5, 0]]
    assert shown.observations["saccade"].tolist() == [[0, 0], [1, 0.5]]
    assert shown.observations["maps"].shape == (2, 1, 9, 16)
    assert np.exp(shown.observations["readable"]).sum((1, 2)) == pytest.approx(1, abs=1e-4)


def test_the_test_split_must_be_named_and_too_much_is_refused(corpus, viewer, monkeypatch):
    for split, names in ((None, {"c0", "c1", "c2", "c3"}), ("test", {"c4"})):
        assert {one.stimulus for one in observer.demonstrations(corpus, split, model=viewer(), grid=(3, 5))} == names
    monkeypatch.setattr(imitation, "MOST_CELLS", 2304)
    with pytest.raises(ValueError, match="the limit is 1 at this grid"):
        observer.demonstrations(corpus, model=viewer())

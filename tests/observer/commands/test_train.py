import shutil

import numpy as np
import pytest

import observer
from observer.perception.features.text import TextFinder


def test_a_read_out_learns_what_people_look_at(corpus, viewer, colours, tmp_path):
    model = viewer({"interest": 1}).changed({"perception.detector": colours, "perception.encoder": colours})
    copy = shutil.copytree(corpus, tmp_path / "copy")
    (copy / "c4.mkv").unlink()  # the test clip
    trained = observer.train(copy, steps=40, model=model, out=tmp_path / "a")
    assert trained.stimuli == 4 and trained.bits_over_uniform > 1

    readout = {"_target_": "observer.perception.features.readout.Readout", "path": str(tmp_path / "a")}
    taught = model.changed({"perception.readout": readout, "trained_on": []})
    with_it, without = (observer.evaluate(corpus, split="test", histories=1, model=each) for each in (taught, model))
    assert with_it.scores.prediction["bits_over_uniform"] > without.scores.prediction["bits_over_uniform"] + 0.3
    assert len(taught.trained_on) == 4 and not with_it.trained_on
    with pytest.raises(ValueError, match="was trained on colours"):
        taught.changed({"perception.encoder": None})


def test_a_finder_of_text_is_trained_and_used(corpus, viewer, tmp_path):
    trained = observer.train(corpus, part="text", steps=60, model=viewer(), out=tmp_path / "a")
    assert trained.stimuli == 4 and trained.overlap > 0.2
    assert TextFinder(tmp_path / "a").fingerprint != TextFinder().fingerprint
    assert not len(TextFinder(tmp_path / "a")(np.zeros((64, 128), np.uint8)))
    (tmp_path / "b").write_bytes(b"no weights")
    with pytest.raises(ValueError, match="is not a result of"):
        TextFinder(tmp_path / "b")(np.zeros((64, 128), np.uint8))

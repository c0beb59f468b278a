import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus, read_corpus, write_corpus
from observer.evaluation.events import Detector, detector_of


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "a.png").write_bytes(b"picture")
    size = {"width_px": 800, "height_px": 600, "duration_ms": 1000, "px_per_deg": 31.5}
    x = np.repeat([0.0, 10.0], 20)
    samples = {"stimulus": "a", "viewer": "v1", "time_ms": np.arange(40) * 1000 / 60, "x_px": x, "y_px": x}
    stimuli = pd.DataFrame({"stimulus": ["a"], "file": "a.png", **size})
    write_corpus(Corpus(stimuli, samples=pd.DataFrame(samples).assign(label="mine")), folder)
    return folder


def test_writes_a_corpus_that_still_finds_its_stimuli(cli, folder):
    code, out, _ = cli("events", folder, "out=deep/found")
    assert code == 0 and "2 fixations and 0 pursuits" in out
    found = read_corpus("deep/found")
    assert found.fixations[["x_px", "y_px"]].to_numpy().tolist() == [[0, 0], [10, 10]]
    assert (set(found.samples.label), set(found.samples.given_label)) == ({"fixation"}, {"mine"})
    assert found.file("a").read_bytes() == b"picture"


def test_ivt_is_remembered_and_a_second_run_keeps_the_given_labels(cli, folder):
    cli("events", folder, "out=first")
    assert cli("events", "first", "method=ivt", "threshold_deg_s=20", "out=second")[0] == 0
    assert detector_of(found := read_corpus("second")) == Detector("ivt", 40, 20)
    assert set(found.samples.given_label) == {"mine"}


@pytest.mark.parametrize(
    ("key", "message"),
    [("method=idt", "adaptive, ivt"), ("threshold_deg_s=20", "method=ivt"), ("out=mine", "holds the input")],
)
def test_bad_keys(cli, folder, key, message):
    code, _, error = cli("events", folder, key)
    assert code == 1 and message in error

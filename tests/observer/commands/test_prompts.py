import shutil

import numpy as np
import pandas as pd
import pytest

import observer
from observer.perception.networks import Proposals
from observer.perception.things import regions


@pytest.fixture
def prompted(corpus, tmp_path):
    def with_column(*cells, name="prompts"):
        copy = shutil.copytree(corpus, tmp_path / "copy", dirs_exist_ok=True)
        pd.read_csv(copy / "stimuli.csv").assign(**{name: cells}).to_csv(copy / "stimuli.csv", index=False)
        return copy

    return with_column


def on_the_right(result):
    return (result.fixations.x_px > 160).groupby(result.fixations.stimulus).mean()


def test_a_corpus_prompts_each_of_its_clips(prompted, corpus, viewer, tmp_path):
    model = viewer({"saliency": 0.5, "semantics": 0.1, "centre": 0.5})
    plain = observer.watch(corpus, model=model)
    steered = observer.watch(prompted("red", "blue", None, "a giraffe", " blue ; a big, red ball"), model=model)
    gain = on_the_right(steered) - on_the_right(plain)
    assert gain.c0 < -0.2 and gain.c1 > 0.2 and gain.c2 == 0 and abs(gain.c3) < 0.1
    assert steered.stimuli.prompts.fillna("").tolist() == ["red", "blue", "", "a giraffe", "blue; a big, red ball"]
    assert "Nothing was detected as 'a giraffe' or 'a big, red ball'." in steered.summary()


def test_prompts_that_are_typed_come_before_the_corpus(prompted, viewer):
    model = viewer().changed({"prompts": ["blue"]})
    made = observer.watch(prompted(*["red"] * 5, name="Prompts"), stimuli="c0", model=model)
    assert set(made.things.label) == {"blue"} and made.stimuli.prompts.tolist() == ["blue"]


def test_prediction_and_fitting_use_a_clips_prompts(prompted, viewer):
    def bits(cell):
        scored = observer.evaluate(prompted(*[cell] * 5), histories=1, viewers=2, model=viewer())
        return scored.scores.prediction["bits_over_uniform"]

    assert bits("red, blue") > bits("a giraffe") + 0.5
    fitted = observer.fit(prompted(*["red, blue"] * 5), objective="prediction", model=viewer())
    assert fitted.model.settings["policy"]["weights"]["semantics"] == 1  # no clip has anything to say about it


def test_a_viewer_that_cannot_be_prompted_says_so(prompted):
    with pytest.raises(ValueError, match="prompts need a vision-language model"):
        observer.watch(prompted(*["red"] * 5), perception="light")


def test_each_prompt_has_its_own_least_score():
    boxes = np.float32([(0.2, 0.5, 0.1, 0.1), (0.5, 0.5, 0.1, 0.1), (0.8, 0.5, 0.1, 0.1)])
    proposals = Proposals(boxes, np.float32([(0.6, 0), (0.17, 0), (0, 0.15)]))
    assert regions.choose(proposals, regions.Appeal.none(boxes), 3, np.array([0.2, 0.1]))["label"].tolist() == [
        0,
        -1,
        1,
    ]


def test_prompts_bring_keyframes_closer_unless_those_are_set():
    def keyframe_ms(**settings):
        return observer.load_model(prompts="a ball", **settings).settings["perception"]["keyframe_ms"]

    assert [keyframe_ms(), keyframe_ms(perception={"keyframe_ms": 2000})] == [1000, 2000]

"""Knowledge has no coordinates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from observer.evaluation.aoi.areas import BOX
from observer.evaluation.corpus import read_corpus
from observer.simulation.clips import viewing_of
from observer.simulation.loop import simulate
from observer.studies.narrative.edits import edits_of
from observer.studies.narrative.viewers import Audience, Influence, parts_of


@pytest.fixture(scope="module")
def edits(master):
    return edits_of(read_corpus(master))


@pytest.fixture(scope="module")
def watched(viewer):
    model = viewer()

    def watch(edit, gain, viewers=24, **influence):
        table = Audience(edit, model, np.arange(viewers), 0, Influence(**influence)).fixations([gain])
        return table.assign(onset_ms=(table.onset_ms - edit.start_ms).round(2)).drop(columns="stimulus")

    return watch


def with_boxes(edit, entity, box):
    keys = edit.story.keyframes.copy()
    keys.loc[(keys.area == entity) & (keys.time_ms >= edit.start_ms * (entity != "ball")), BOX] = box
    return replace(edit, story=replace(edit.story, keyframes=keys))


def test_with_no_gain_the_conditions_are_identical_and_the_viewer_is_the_usual_one(edits, watched, viewer):
    unseen, seen = (watched(edit, 0) for edit in edits[:2])
    pd.testing.assert_frame_equal(unseen, seen, atol=0.011)
    plain = simulate(viewing_of(parts_of(edits[1])[1], viewer(), 24, 0), viewer().policy()).foveations
    assert seen.x_px.to_numpy() == pytest.approx(plain["mean_deg"][plain["duration_ms"] > 0.01, 0] * 12, abs=0.02)
    assert watched(edits[0], 4).equals(unseen)
    assert watched(edits[1], 4).y_px.mean() > seen.y_px.mean() + 5


def test_a_mirrored_scene_mirrors_the_effect(edits, watched):
    believed = {"character": 0, "object": 0, "believed_place": 1, "true_place": 0}
    base, left, right = (
        watched(edits[index], gain, 200, relevance=believed).groupby("viewer").x_px.mean()
        for index, gain in ((1, 0), (1, 4), (3, 4))
    )
    assert left.mean() < base.mean() - 10
    assert ks_2samp(left, 320 - right).pvalue > 0.01 and ks_2samp(left, right).pvalue < 1e-6


def test_an_event_too_small_to_recognise_teaches_nothing(edits, viewer):
    speck = with_boxes(edits[1], "ball", [230, 95, 230.2, 95.2])
    knew = [Audience(edit, viewer(), np.arange(50), 0, Influence()).knows.mean() for edit in (*edits[:2], speck)]
    assert knew[0] == knew[2] == 0 and knew[1] > 0.8


def test_a_place_that_the_gate_never_admits_draws_nothing_wherever_it_is(edits, watched):
    specks, boxes = (
        [watched(with_boxes(edits[1], "basket", [x, 99, x + side, 99 + side]), 4) for x in (20, 100)]
        for side in (0.05, 50)
    )
    assert specks[0].equals(specks[1]) and not boxes[0].equals(boxes[1])


def test_slowing_is_a_switch_of_its_own(edits, watched):
    usual, unseen, seen = watched(edits[0], 0), *(watched(edit, 0, slowing=1.5) for edit in edits[:2])
    assert unseen.equals(usual)
    assert seen.duration_ms.mean() / usual.duration_ms.mean() == pytest.approx(1.42, abs=0.15)


def test_knowledge_can_weight_a_cue(edits, watched):
    nothing = dict.fromkeys(Influence().relevance, 0)
    unseen, seen = (watched(edit, 3, relevance=nothing, cues={"centre": 1}) for edit in edits[:2])
    assert (seen.x_px - 160).abs().mean() < 0.7 * (unseen.x_px - 160).abs().mean()

"""The shipped viewer with its real networks, which the first run downloads."""

from dataclasses import replace

import numpy as np
import pytest

import observer
from observer.envs.scenes import false_belief
from observer.evaluation.corpus import read_corpus
from observer.perception import networks
from observer.simulation.clips import clips_of


def test_on_the_built_in_scene_it_finds_the_faces_and_looks_at_them(monkeypatch):
    result = observer.watch(end=1.5, viewers=64)
    faces = result.things.query("label == 'a human face' and time_ms == 1000")
    left, top, right, bottom = false_belief().boxes(1000)["owner_face"]
    x_px, y_px = (faces.left_px + faces.right_px) / 2, (faces.top_px + faces.bottom_px) / 2
    assert (x_px.between(left, right) & y_px.between(top, bottom)).any()
    later = result.fixations.query("onset_ms > 0")
    on_face = later.x_px.between(left, right) & later.y_px.between(top, bottom)
    assert on_face.mean() > 3 * (right - left) * (bottom - top) / (960 * 540)
    monkeypatch.setattr(networks.Network, "load", None)  # with the cache warm, no network is needed
    assert observer.watch(end=1.5, viewers=64).fixations.equals(result.fixations)


@pytest.fixture(scope="module")
def people(shared):
    corpus = read_corpus(shared / "corpora" / "hevc33").select(stimuli=["Vidyo1"])
    return replace(corpus, stimuli=corpus.stimuli.assign(duration_ms=1500))


def test_on_a_real_clip_it_finds_the_faces_and_predicts_people(people):
    things = observer.watch(people, viewers=1).things
    assert things.query("label == 'a human face' and time_ms == 1000").track.nunique() >= 3
    scores = observer.evaluate(people, viewers=64).scores
    assert scores.prediction["bits_over_centre"] > 1 and scores.generation["audience_bits"] > 0.5


def test_on_a_real_clip_admission_falls_with_eccentricity(people):
    window = clips_of(people)[0].evidence(observer.load_model()).window(0)
    rng = np.random.default_rng(0)
    index, gaze_deg = rng.integers(15, size=500), rng.random((500, 2)) * window.size_deg
    eccentricity_deg = window.chances(index, gaze_deg)[0]
    things = window.perceive(index, 100.0 * index, gaze_deg, index, lambda tracks: rng.random(tracks.shape)).things
    seen_deg = np.linalg.norm(things["box_deg"][..., :2] - gaze_deg[:, None], axis=-1)[things["recognised"] > 0]
    rings_deg = [0, 3, 8, 15, 40]
    there = np.histogram(eccentricity_deg[window.things["track"][index] >= 0], rings_deg)[0]
    recognised = np.histogram(seen_deg, rings_deg)[0] / there
    assert (np.diff(recognised) < 0).all() and recognised[0] > 0.9 and recognised[-1] < 0.6

import json
from dataclasses import replace

import numpy as np
import pytest

import observer
from observer.evaluation.corpus import read_corpus
from observer.fitting import schedule
from observer.support.files import sha256_of


def test_the_true_model_scores_best(corpus, viewer, tmp_path):
    true = observer.evaluate(corpus, model=viewer(), out=tmp_path / "a", report=False)
    blind = observer.evaluate(corpus, model=viewer({"centre": 0.5}), histories=1)
    assert true.scores.prediction["bits_over_uniform"] > blind.scores.prediction["bits_over_uniform"] + 0.5
    assert true.scores.generation["audience_bits"] > blind.scores.generation["audience_bits"] + 0.5
    assert true.scores.generation["duration_ks"] < 0.07 and true.scores.generation["amplitude_ks"] < 0.07
    written = json.loads((tmp_path / "a" / "metrics.json").read_text())
    assert written["prediction"]["bits_over_uniform"] == pytest.approx(true.scores.fixations.bits_over_uniform.mean())
    assert set(true.difficulty.who) == {"humans", "model"}


def test_a_viewer_with_no_guidance_scores_nothing(corpus, viewer):
    scored = observer.evaluate(corpus, split="dev", model=viewer({}, **{"policy.motor_prior": False})).scores
    assert scored.fixations.bits_over_uniform.to_numpy() == pytest.approx(0, abs=0.05)


def test_row_order_and_a_subset_change_no_fixations_score(corpus, viewer):
    people, model = read_corpus(corpus).select("dev"), viewer(**{"policy.spread.centre": 0.3})
    some = replace(people, fixations=people.fixations.query("viewer > 'v10'").sample(frac=1, random_state=0))
    whole, part = (observer.evaluate(each, viewers=2, model=model).scores.fixations for each in (people, some))
    assert part.bits_over_uniform.tolist() == whole.query("viewer > 'v10'").bits_over_uniform.tolist()


def test_clips_that_were_trained_on_are_named(corpus, viewer):
    digest = observer.watch(corpus / "c3.mkv", viewers=1, model=viewer()).clips[0].stimulus.sha256
    result = observer.evaluate(corpus, split=["dev", "test"], histories=1, model=viewer(trained_on=[digest]))
    assert result.trained_on == ["c3"] and "1 of these 2 clips" in result.summary()


def test_folds_hold_out_scenes_and_viewers(corpus, viewer, monkeypatch):
    taught = []

    def fit_model(dataset, model, *rest):
        """Each fold's model is blind, so its scores show that it was the one used."""
        taught.append(({one.clip.name for one in dataset}, {v for one in dataset for v in one.humans.viewers}))
        return viewer({}, **{"policy.motor_prior": False})

    monkeypatch.setattr(schedule, "fit_model", fit_model)
    scored = observer.evaluate(corpus, folds=2, histories=1, viewers=4, model=viewer()).scores.fixations
    assert len(taught) == 2 and set(scored.stimulus) == {"c0", "c1", "c2", "c3"}
    for clips, people in taught:
        held_out = scored[~scored.stimulus.isin(clips)]
        assert len(held_out) and not set(held_out.viewer) & people and "c4" not in clips
    assert np.abs(scored.bits_over_uniform).max() < 0.05


def test_a_refit_keeps_the_record_of_what_its_start_was_trained_on(corpus, viewer, tmp_path):
    model = viewer(trained_on=[sha256_of(corpus / "c0.mkv")])
    keys = {"histories": 1, "viewers": 2, "model": model}
    assert observer.evaluate(corpus, folds=2, objective="prediction", **keys).trained_on == ["c0"]
    observer.fit(corpus, split="dev", objective="prediction", model=model, out=tmp_path / "fit")
    refitted = observer.load_model(perception="light", params=tmp_path / "fit")
    assert observer.evaluate(corpus, **keys | {"model": refitted}).trained_on == ["c0", "c3"]


def test_a_clip_from_a_scene_that_was_trained_on_is_not_held_out(corpus, viewer):
    people = read_corpus(corpus)
    people = replace(people, stimuli=people.stimuli.assign(group=["same", "b", "c", "same", "e"]))
    model = viewer(trained_on=[sha256_of(corpus / "c0.mkv")])
    assert observer.evaluate(people, split="dev", histories=1, viewers=2, model=model).trained_on == ["c3"]


def test_the_clips_that_settings_were_chosen_on_are_on_record(shared):
    clips = [*shared.glob("corpora/costela_hollywood/stimuli/*"), *shared.glob("corpora/lund2013/stimuli/*.avi")]
    assert len(clips) == 4 and set(map(sha256_of, clips)) <= observer.load_model().trained_on


def test_people_score_the_same_as_in_compare(corpus, viewer):
    keys = {"split": "train", "viewers": 24, "model": viewer()}
    evaluated = observer.evaluate(corpus, histories=1, **keys).scores.against_halves(0).measures.set_index("measure")
    compared = observer.compare(observer.watch(corpus, **keys), corpus, split="train").measures.set_index("measure")
    for measure in ("amplitude_ks", "duration_ks", "audience_bits"):
        assert evaluated.humans[measure] == pytest.approx(compared.humans[measure])

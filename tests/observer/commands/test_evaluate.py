import json
from dataclasses import replace

import numpy as np
import pytest

import observer
from observer.evaluation.corpus import read_corpus
from observer.fitting import schedule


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

    def fit_model(screenings, model, *rest):
        """Each fold's model is blind, so its scores show that it was the one used."""
        taught.append(({one.clip.name for one in screenings}, {v for one in screenings for v in one.humans.viewers}))
        return viewer({}, **{"policy.motor_prior": False})

    monkeypatch.setattr(schedule, "fit_model", fit_model)
    scored = observer.evaluate(corpus, folds=2, histories=1, viewers=4, model=viewer()).scores.fixations
    assert len(taught) == 2 and set(scored.stimulus) == {"c0", "c1", "c2", "c3"}
    for clips, people in taught:
        held_out = scored[~scored.stimulus.isin(clips)]
        assert len(held_out) and not set(held_out.viewer) & people and "c4" not in clips
    assert np.abs(scored.bits_over_uniform).max() < 0.05

"""Several corpora at once, the bundle, and the likelihood's agreement with the sampled density."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import observer
from observer.evaluation.corpus import read_corpus
from observer.evaluation.scanpaths import Scanpaths
from observer.fitting import laboratories, likelihood
from observer.fitting.dataset import dataset_of
from observer.fitting.laboratories import Laboratory, apart_from_test, calibration_variance_deg2
from observer.fitting.readout import crossing
from observer.fitting.readout.training import Recipe
from observer.simulation.teacher_forcing import choices


def recorded(corpus, model, seed, **keys):
    return observer.watch(corpus, split="train", viewers=60, seed=seed, model=model, **keys).corpus


def test_a_laboratorys_tempo_and_centring_stay_out_of_the_viewer(corpus, viewer):
    def made(tempo, centre):
        return viewer({"semantics": 0.3, "centre": centre}).changed({"motor.timing.tempo.constant": tempo})

    slow, quick = recorded(corpus, made(0.25, 2), 1), recorded(corpus, made(-0.25, 0.5), 2)
    result = observer.fit(slow, quick, generations=0, objective="generation", model=made(0, 1))
    first, second = result.laboratories.values()
    assert (first["tempo"], second["tempo"]) == pytest.approx((0.3, -0.2), abs=0.1)  # the quick one has more fixations
    assert first["centre"] > 0.15 and second["centre"] < -0.15
    assert observer.watch(corpus, viewers=60, model=result.model).fixations.duration_ms.median() == pytest.approx(
        pd.concat([slow.fixations, quick.fixations]).duration_ms.median(), rel=0.1
    )


@pytest.mark.parametrize("error_deg", [0, 0.3])
def test_calibration_error_is_told_from_scatter(error_deg):
    rng, trial = np.random.default_rng(0), np.arange(32).repeat(40)
    onset_ms, clips = np.tile(np.arange(40) * 250.0, 32), []
    for _ in range(8):
        xy_deg = 10 + rng.normal(0, 0.25, (len(trial), 2)) + rng.normal(0, error_deg, (32, 2))[trial]
        clips.append(Scanpaths.from_arrays(trial, onset_ms, np.full(len(trial), 250), xy_deg, (20, 20), 10_000))
    assert np.sqrt(calibration_variance_deg2(clips)) == pytest.approx(error_deg, abs=0.04)


def test_slow_gaze_leaves_the_motor_model_alone(corpus, viewer):
    slow = replace(recorded(corpus, viewer({"semantics": 2}), 1, samples_hz=30), fixations=None)
    start = viewer({"semantics": 0.2})
    result = observer.fit(slow, generations=8, viewers=8, model=start)
    assert result.model.settings["motor"] == start.settings["motor"] and "only where people look" in result.summary()
    assert result.model.settings["policy"]["weights"]["semantics"] > 0.3


def test_points_are_read_as_places(corpus, viewer, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "points", ignore=shutil.ignore_patterns("fixations.csv"))
    (copy / "points.csv").write_text("stimulus,time_ms,x_px,y_px\nc0,0,16,32\nc0,0,48,32\nc0,100,64,16\nc0,100,0,0\n")
    own = Laboratory.of(read_corpus(copy))
    assert not own.timed and sorted(own.humans["c0"].xy_deg.tolist()) == [[0, 0], [1, 2], [3, 2], [4, 1]]
    with pytest.raises(ValueError, match="points alone"):
        observer.fit(copy, model=viewer())


def test_one_corpus_cannot_teach_anothers_test_clips(corpus):
    whole = read_corpus(corpus)
    unsplit = replace(whole, stimuli=whole.stimuli.drop(columns="split"))
    renamed = replace(unsplit, stimuli=unsplit.stimuli.assign(group=list("vwxyz")))
    for other in unsplit, renamed:
        assert apart_from_test([whole, other])[1].stimuli.stimulus.tolist() == ["c0", "c1", "c2", "c3"]
    with pytest.raises(laboratories.LeakError, match="another corpus's test split"):
        apart_from_test([whole, unsplit.select(stimuli=["c4"])])


def test_the_bundle_holds_a_cross_fitted_read_out(corpus, viewer, colours, tmp_path, monkeypatch):
    for name, value in {"FEWEST_GROUPS": 3, "WHOLE": Recipe(1, 30), "FOLD": Recipe(1, 20)}.items():
        monkeypatch.setattr(crossing, name, value)
    model = viewer({"interest": 1}, trained_on=[]).changed(
        dict.fromkeys(("perception.detector", "perception.encoder"), colours)
    )
    observer.train(read_corpus(corpus).select(stimuli=["c0"]), steps=20, members=1, model=model, out=tmp_path / "first")
    readout = {"_target_": "observer.perception.features.readout.Readout", "path": str(tmp_path / "first")}
    start, lessons = model.changed({"perception.readout": readout}), []
    learn = crossing.Lessons.learn
    monkeypatch.setattr(crossing.Lessons, "learn", lambda *given: lessons.append(given[3]) or learn(*given))
    result = observer.fit(corpus, generations=0, objective="generation", viewers=4, model=start, out=tmp_path / "fit")
    assert sorted(lessons) == [[], ["c1"], ["c2"], ["c3"]]  # it knew c0, and c4 is for testing
    adapted, first = (one.perception.extractor.readout for one in (result.model, start))
    assert len(adapted.trained_on) == 4 and adapted.weights["region.bias"].size == 2 * first.weights["region.bias"].size
    assert (tmp_path / "fit/readout.safetensors").read_bytes() == adapted.path.read_bytes()


def test_the_likelihood_is_the_density_that_is_sampled(corpus, viewer, monkeypatch):
    """With every cell as a negative sample, the fit's probability of each human choice is the policy's own."""
    alike = {"policy.spread": {}, "motor.prior.spread": 0, "policy.roaming.share": 0.3}
    rules = {"motor.prior.terms.long": {"flat": -2, "roaming": -1}, "motor.prior.terms.onward.constant": 0.5}
    model = viewer({"saliency": 1, "semantics": 0.3, "history": 1, "centre": 1, "movers": 1})
    model = model.changed(alike | rules | {"policy.modulation.centre.onset": 1})
    (one,) = dataset_of(read_corpus(corpus).select(stimuli=["c1"]), model)
    chances = 0
    for roaming, share in (-1, 0.7), (1, 0.3):
        viewing, policy = one.viewing(model, 24, roaming=np.full(24, roaming)), model.policy()
        policy.reset(viewing.viewers, model.motor)
        own = []
        for rows, at in choices(viewing, one.humans):
            percept, eye = viewing.perceive(rows)
            cells = policy.aim(percept, eye).probabilities().reshape(len(rows), -1)
            own += list(cells[np.arange(len(rows)), percept.cells(one.humans.xy_deg[at])])
        chances += share * np.array(own)

    count = cells.shape[1]
    monkeypatch.setattr(likelihood, "NEGATIVES", count - 1)

    def every_cell(chances, chosen, rng):
        return (chosen[:, None] + np.arange(count)) % count, np.full((len(chosen), count), -np.log(count))

    monkeypatch.setattr(likelihood, "_sampled_cells", every_cell)
    data = likelihood.collect([one], model, 0)
    values = {key: torch.tensor(float(value)) for key, value in likelihood.free_parameters(model, data).items()}
    fitted = likelihood.log_likelihood(values, data, model.policy()).exp().numpy()
    assert len(fitted) > 100 and fitted == pytest.approx(chances, rel=0.01, abs=0.003 / count)

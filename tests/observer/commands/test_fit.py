import shutil
from dataclasses import replace

import pytest

import observer
from observer.evaluation.corpus import read_corpus
from observer.fitting import matching, polish
from observer.fitting.dataset import dataset_of
from observer.fitting.schedule import Effort, fit_model

FIXED = {"policy.state_dependent": False, "policy.spread": {}}


def test_known_parameters_are_recovered(corpus, viewer):
    def made(semantics, centre, horizontal, tempo):
        motor = {
            "motor.prior.terms": {"horizontal": {"constant": horizontal}},
            "motor.timing.tempo": {"constant": tempo},
        }
        # The event rule merges the smallest saccades away, and a faster clock could not be told from that.
        motor["motor.prior.amplitude"] = [-9, -7, -3, 0, -1, -3, -6, -9]
        still = {"motor.timing.slowing": 0, "motor.return_delay.reversal_ms": 0, "motor.return_delay.return_ms": 0}
        return viewer({"semantics": semantics, "centre": centre}).changed(FIXED | motor | still)

    people = observer.watch(corpus, split="train", viewers=100, seed=5, model=made(0.7, 1.2, 0.8, -0.25)).corpus
    start = made(0.2, 0.3, 0, 0)
    fitted = fit_model(dataset_of(people, start), start, "prediction")
    weights = fitted.settings["policy"]["weights"]
    assert weights["semantics"] == pytest.approx(0.7, abs=0.1) and weights["centre"] == pytest.approx(1.2, abs=0.25)
    assert weights["saliency"] == weights["history"] == 0
    assert fitted.motor.prior.terms["horizontal"]["constant"] == pytest.approx(0.8, abs=0.15)
    assert fitted.motor.timing.tempo["constant"] == pytest.approx(-0.25, abs=0.07)


def test_the_first_saccade_is_matched_apart_from_the_rest(corpus, viewer):
    def made(first):
        return viewer().changed(FIXED | {"motor.prior.terms.long.first": first})

    people = observer.watch(corpus, split="train", viewers=100, seed=5, model=made(-1.5)).corpus
    effort = Effort(generations=0, viewers=32, matching_rounds=2)
    fitted = fit_model(dataset_of(people, made(0)), made(0), "generation", effort=effort)
    assert fitted.motor.prior.terms["long"]["first"] == pytest.approx(-1.5, abs=0.45)


def test_the_search_moves_behaviour_towards_peoples(corpus, viewer):
    start = viewer({"semantics": 0.3, "centre": 0.5})
    dataset = dataset_of(read_corpus(corpus).select(stimuli=["c0", "c1"]), start)
    fitted = fit_model(dataset, start, "generation", effort=Effort(generations=8, viewers=10, matching_rounds=0))
    assert fitted.settings["policy"]["weights"]["semantics"] > 0.45


def test_test_clips_are_never_read_and_the_file_gives_the_model(corpus, viewer, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "copy")
    (copy / "c4.mkv").unlink()
    start = viewer(trained_on=[])
    result = observer.fit(copy, generations=1, viewers=3, model=start, out=tmp_path / "fit")
    assert result.scores.clips.stimulus.tolist() == ["c0", "c1", "c2", "c3"] and len(result.model.trained_on) == 4
    loaded = observer.load_model(perception="light", motor="base", policy="base", params=tmp_path / "fit")
    assert all(
        loaded.settings[part] == result.model.settings[part] != start.settings[part] for part in ("motor", "policy")
    )
    with pytest.raises(ValueError, match="only for reporting"):
        observer.fit(copy, split="test", model=start)


def test_an_interrupted_fit_resumes_to_the_same_result(corpus, viewer, monkeypatch):
    start, match, calls = viewer(), matching.match, []
    dataset = dataset_of(read_corpus(corpus).select("dev"), start)

    def counted(*arguments, **keys):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return match(*arguments, **keys)

    def fit():
        return fit_model(dataset, start, "generation", effort=Effort(generations=2, viewers=4, matching_rounds=1))

    uninterrupted = fit()
    monkeypatch.setattr(matching, "match", counted)
    with pytest.raises(KeyboardInterrupt):
        fit()
    assert fit().settings == uninterrupted.settings and len(calls) == 4


def test_too_little_gaze_is_refused(corpus, viewer):
    people = read_corpus(corpus).select("dev")
    with pytest.raises(ValueError, match="at least 50 fixations"):
        observer.fit(replace(people, fixations=people.fixations.head(20)), model=viewer())


@pytest.mark.parametrize(("best", "found"), [(2.5, 2.6), (0, 0.2), (1.1, None)])
def test_polish_steps_one_number_while_the_loss_falls(viewer, best, found):
    def loss(model):
        return (model.settings["policy"]["strengths"]["centre"]["ahead"] - best) ** 2

    key, start = "policy.strengths.centre.ahead", viewer()
    assert polish.polish(start, key, loss(start), loss)[0].get(key) == found
    assert key in polish.polished_keys(start, []) and key not in polish.polished_keys(start, ["centre"])


def test_the_shape_of_the_clocks_noise_is_recovered(corpus, viewer):
    def made(skew, opening):
        own = {"noise": 0.4, "skew": skew, "opening": opening, "steadying": 0}
        return viewer().changed({f"motor.timing.{key}": value for key, value in own.items()})

    people = observer.watch(corpus, split="train", viewers=400, seed=5, model=made(0.6, 0.6)).corpus
    effort = Effort(generations=0, viewers=100, matching_rounds=4)
    timing = fit_model(dataset_of(people, made(0.05, 0.05)), made(0.05, 0.05), "generation", effort=effort).motor.timing
    assert (timing.skew, timing.opening) == pytest.approx((0.6, 0.6), abs=0.15) and timing.steadying == 0

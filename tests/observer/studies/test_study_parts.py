from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from observer.config.tree import leaves
from observer.evaluation.corpus import read_corpus
from observer.fitting.dataset import dataset_of
from observer.perception.geometry import Geometry
from observer.perception.percept import THING, Percept
from observer.simulation.clips import viewing_of
from observer.studies import admission, motor, substitutes, variants
from observer.studies.outcomes import joint_error


@pytest.fixture(scope="module")
def dataset(corpus, viewer):
    return dataset_of(read_corpus(corpus), viewer())


@pytest.mark.parametrize("part", variants.WITHOUT_MOTOR_PART)
def test_removing_each_motor_part_changes_the_gaze(dataset, viewer, part):
    model = viewer().changed({"motor.prior.terms.horizontal.constant": 1})
    whole, lesser = (dataset[0].simulate(each, 8) for each in (model, variants.WITHOUT_MOTOR_PART[part](model)))
    assert not np.array_equal(np.c_[whole.xy_deg, whole.onset_ms], np.c_[lesser.xy_deg, lesser.onset_ms])


@pytest.mark.parametrize("regime", motor.REGIMES)
def test_every_guidance_variant_runs_in_each_regime(dataset, viewer, regime):
    model = motor.REGIMES[regime](viewer())
    gaze = {name: dataset[0].simulate(make(model), 4).xy_deg for name, make in motor.VARIANTS.items()}
    whole = dataset[0].simulate(model, 4).xy_deg
    assert np.array_equal(gaze["story"], whole)  # its coefficients start at 0
    assert not np.array_equal(gaze["no semantics"], whole)


def test_the_joint_error_of_doubled_durations_is_their_mean_projection():
    def side(factor):
        return SimpleNamespace(
            features=SimpleNamespace(duration_ms=factor * np.r_[200.0, 300], amplitude_out_deg=[1, 4])
        )

    assert joint_error(SimpleNamespace(simulated=side(2), humans=side(1))) == pytest.approx(2 / np.pi, rel=0.01)


def test_turnover_counts_losses_and_returns():
    seen = {(0, 7): [1, 0, 0, 1, 0], (0, 8): [0, 1, 1], (1, 7): [1, 0, 0]}
    rows = [(*key, step, bool(known)) for key, steps in seen.items() for step, known in enumerate(steps)]
    met = pd.DataFrame(rows, columns=["viewer", "track", "step", "recognised"]).sample(frac=1, random_state=0)
    assert admission.turnover(met) == {"recognised_before": 4, "lost": 3, "losses_followed": 2, "regained": 1}


def test_a_detection_is_kept_only_with_its_name_and_place():
    def percept(labels, xs, ramp):
        things = np.zeros((1, 3), THING)
        things["label"], things["box_deg"][0] = labels, [[x, 5, 2, 2] for x in xs]
        return Percept(things, {"a": np.float32([[ramp]])}, np.array([-1]), {}, np.array([20, 10]), (1, 3), ("p", "q"))

    found = admission.agreement(
        percept([0, 0, 0], [2.5, 9, 14], [3, 2, 1]), percept([0, 0, 1], [2, 8, 14], [1, 2, 3]), ["a"]
    )
    expected = {"saliency_correlation": -1, "overlap_sum": 3 / 5 + 1 / 3, "kept": 1, "found": 3, "detections": 3}
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_boxs_mass_is_its_score_squared():
    made = substitutes.density(np.array([[0.25, 0.5, 0.1, 0.1], [0.75, 0.5, 0.2, 0.3]]), np.array([0.2, 0.4]), (36, 64))
    assert made[:, 32:].sum() / made[:, :32].sum() == pytest.approx(4, rel=0.01)


def test_a_wrong_frame_comes_from_another_scene_and_is_held(dataset, viewer):
    clips = [(one.clip, "ab"[number > 2]) for number, one in enumerate(dataset)]
    lenders, groups = substitutes.strangers(clips, 0), {clip.name: group for clip, group in clips}
    assert [groups[lender.name] for lender in (lenders[clip.stimulus.sha256, 0] for clip, _ in clips)] == list("bbbaa")
    stimulus = clips[0][0].stimulus
    wrong = list(substitutes.Borrowed(viewer(), lenders, 1000).maps(stimulus, 0))
    right = substitutes.Borrowed(viewer(), substitutes.themselves(clips), 100)
    theirs = list(right.maps(lenders[stimulus.sha256, 0].stimulus, 0))
    assert all(np.array_equal(wrong[tick], theirs[tick // 10 * 10]) for tick in range(30))


def test_the_image_route_differs_from_full_by_its_blur_alone(dataset, viewer):
    clip = replace(dataset[0].clip, geometry=Geometry(960, 540, 12, 12))  # 80° wide, and the file is a small copy
    model, given = viewer(percept="image"), []
    detector = model.perception.extractor.detector
    model.perception.extractor.detector = lambda rgb, prompts: given.append(rgb) or detector(rgb, prompts)
    viewing = viewing_of(clip, model, 1, 0)
    viewing.force(np.arange(1), np.array([[70.0, 22.0]]), np.array([61.0]), np.zeros(1, np.int64))
    viewing.perceive(np.arange(1))
    seen, whole = given[-1], next(clip.stimulus.frames_at([0], (768, 448)))
    assert np.array_equal(seen[170:270, 620:720], whole[170:270, 620:720])
    assert not np.array_equal(seen[:, :100], whole[:, :100])


def test_a_removed_cue_steers_the_target_by_no_other_way(viewer):
    rules = {"motor.prior.terms.long.interest": 2, "policy.modulation.centre.interest": 1}
    blind = variants.only_cues(variants.BLIND_CUES, viewer().changed(rules))
    assert not set(rules) & set(leaves(blind.settings))
    assert variants.active_cues(blind) == ["history", "centre"]
    assert set(rules) <= set(leaves(variants.without_cue("saliency", viewer().changed(rules)).settings))


def test_a_named_vlms_maps_are_found_again_by_a_later_run(dataset, viewer, tmp_path):
    from transformers import OwlViTConfig

    OwlViTConfig().save_pretrained(tmp_path)
    first, second = (
        viewer().changed({"maps.other": substitutes.prompted_maps(tmp_path, viewer(), 500)}) for _ in range(2)
    )
    assert first.perception.identity == second.perception.identity

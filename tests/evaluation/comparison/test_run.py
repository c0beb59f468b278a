from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from multimatch_gaze import docomparison
from scipy import stats

from observer.commands.compare import compare
from observer.evaluation.comparison.catalogue import MEASURES
from observer.evaluation.corpus import Corpus
from observer.evaluation.event_rule import apply_event_rule
from observer.evaluation.likeness import likeness
from observer.evaluation.scanpaths import scanpaths_of


@pytest.fixture(scope="module")
def humans(audience):
    return audience()


@pytest.fixture(scope="module")
def wanderers(audience):
    return audience(seed=1, follows=False, duration_ms=450, prefix="m")


@pytest.fixture(scope="module")
def result(wanderers, humans):
    return compare(wanderers, humans, cuts=4)


def test_a_poor_model_is_found_out_on_every_kind_of_measure(result):
    measures = result.measures.set_index("measure")
    assert list(measures.index) == list(MEASURES)
    poor = ["audience_bits", "nss", "sauc", "kl", "scanmatch", "multimatch_position", "duration_ks", "joint_energy"]
    assert set(measures.verdict[poor]) == {"worse than humans"}
    assert measures.verdict.median_duration_ms == "above humans"
    assert measures.candidate.tell_apart_auc > 0.95
    assert measures.candidate.nss == pytest.approx(0, abs=0.2)
    assert measures.centre_bias.audience_bits == 0
    for side in ("candidate", "humans", "centre_bias"):
        assert measures[side].between(measures[f"{side}_low"] - 1e-9, measures[f"{side}_high"] + 1e-9).all()


def test_other_people_pass_for_people(audience, humans):
    verdicts = compare(audience(seed=2, prefix="w"), humans).measures.verdict
    assert (verdicts == "no clear difference").mean() > 0.9


def test_a_corpus_against_itself_scores_nobody_against_themselves(humans):
    measures = compare(humans, humans, cuts=2).measures.set_index("measure")
    np.testing.assert_allclose(measures.candidate, measures.humans)
    assert measures.all_viewers[measures.family.str.startswith("Distributions")].abs().max() < 1e-9
    assert measures.all_viewers.cc == pytest.approx(1)


def test_all_viewers_is_what_evaluate_and_fit_see(result, wanderers, humans):
    figures = result.measures.set_index("measure").all_viewers
    pooled = {name: value for name, value in likeness(wanderers, humans).pooled.items() if name in figures}
    assert len(pooled) == 13
    assert figures[list(pooled)].to_dict() == pytest.approx(pooled)


def test_figures_match_scipy_and_multimatch_gaze(result, wanderers, humans):
    sides = [apply_event_rule(scanpaths_of(side)["c3"]) for side in (wanderers, humans)]
    a, b = ([side.take([k]) for k in range(8)] for side in sides)
    durations = (np.concatenate([path.duration_ms[1:-1] for path in side]) for side in (a, b))
    a, b = (
        [np.rec.fromarrays([*p.xy_deg.T, p.duration_ms], names="start_x,start_y,duration") for p in s] for s in (a, b)
    )
    row = result.clips.set_index(["stimulus", "scored"]).loc["c3", "all_viewers"]
    assert row.duration_clip_ks == pytest.approx(stats.ks_2samp(*durations).statistic)
    assert row.multimatch_position == pytest.approx(np.mean([docomparison(p, q, [20, 12.5])[3] for p in a for q in b]))


def test_everyone_is_scored_at_one_sample_size(audience, humans):
    for viewers, expected in ((2, 2), (40, 4)):
        clips = compare(audience(viewers=viewers, clips=1, prefix="m"), humans, cuts=2).clips.set_index("scored")
        assert clips.trials.to_dict() == {
            "candidate": expected,
            "humans": expected,
            "centre_bias": expected,
            "all_viewers": viewers,
        }


def test_row_order_and_rows_off_the_picture_change_nothing(result, wanderers, humans):
    off = wanderers.fixations.head(2).assign(onset_ms=[1.5, 2.5], x_px=[640, -1])
    tables = pd.concat([wanderers.fixations, off]), humans.fixations
    again = compare(*(Corpus(humans.stimuli[::-1], table.sample(frac=1, random_state=0)) for table in tables), cuts=4)
    pd.testing.assert_frame_equal(again.measures, result.measures)
    assert again.counts.off_picture.tolist() == [2, 0]


def test_a_subset_leaves_each_clip_its_figures(result, wanderers, humans):
    part = compare(wanderers, humans, split="test", cuts=4)
    pd.testing.assert_frame_equal(part.clips, result.clips[result.clips.stimulus < "c2"].reset_index(drop=True))
    assert set(part.measures.verdict) == {"unresolved"}


def test_empty_clips_and_short_paths_are_left_out_and_counted(result, wanderers, humans):
    table = wanderers.fixations
    short = table.groupby(["stimulus", "viewer"]).cumcount() < 2
    found = compare(
        replace(wanderers, fixations=table[(table.stimulus > "c1") | (table.stimulus == "c1") & short]), humans, cuts=4
    )
    measures = found.measures.set_index("measure")
    assert measures.clips_left_out[["nss", "multimatch_shape", "duration_ks"]].tolist() == [1, 2, 2]
    assert found.counts.trials_too_short_to_align.tolist() == [8, 0]
    rest = result.clips.query("stimulus > 'c1' and scored == 'candidate'")
    assert measures.candidate.multimatch_shape == pytest.approx(rest.multimatch_shape.mean())


def test_clips_run_from_worst_to_best(wanderers, humans, audience):
    good = audience(seed=3, prefix="m").fixations
    mixed = pd.concat([good[good.stimulus != "c4"], wanderers.fixations[wanderers.fixations.stimulus == "c4"]])
    assert compare(mixed, humans, cuts=2).clips.stimulus[0] == "c4"


def test_the_humans_window_holds_for_the_candidate_too(audience):
    humans = audience(clips=1)
    table = humans.fixations
    windowed = replace(humans, trials=humans.conditions().assign(window_end_ms=2000))
    strays_later = table.assign(x_px=table.x_px.where(table.onset_ms < 2100, 5))
    measures = compare(strays_later, windowed, cuts=2).measures.set_index("measure")
    assert measures.all_viewers.amplitude_ks == 0


def test_another_resolution_of_the_same_picture_is_the_same_gaze(audience):
    humans = audience(clips=1)
    table = humans.fixations
    larger = Corpus(
        humans.stimuli.assign(width_px=1280, height_px=800), table.assign(x_px=table.x_px * 2, y_px=table.y_px * 2)
    )
    found = compare(larger, humans, cuts=2)
    assert found.measures.set_index("measure").all_viewers.amplitude_ks == 0
    assert "other degrees" in found.notes[0]


def test_one_viewer_has_no_human_floor(audience):
    measures = compare(audience(seed=1, clips=2), audience(viewers=1, clips=2), cuts=2).measures.set_index("measure")
    assert measures.humans.isna().all()
    assert measures.candidate.audience_bits > 1


def sampled(corpus, hz):
    times = pd.DataFrame({"time_ms": np.arange(0, 4000, 1000 / hz)})
    grid = corpus.conditions().merge(times, how="cross").sort_values("time_ms")
    held = corpus.fixations.sort_values("onset_ms")
    samples = pd.merge_asof(grid, held, left_on="time_ms", right_on="onset_ms", by=["stimulus", "viewer"])
    return Corpus(corpus.stimuli, samples=samples.drop(columns=["onset_ms", "duration_ms"]))


def test_samples_get_events_and_the_candidate_the_same_detector(audience):
    humans = audience(clips=1)
    found = compare(humans.fixations, sampled(humans, 250), cuts=2)
    assert "sampling rate, noise and loss" in found.notes[0]
    assert found.measures.set_index("measure").all_viewers.amplitude_ks < 0.15


@pytest.mark.parametrize("slow_side", [0, 1])
def test_a_rate_too_low_for_events_still_compares_positions(audience, tmp_path, slow_side):
    sides = [audience(seed=1, clips=1), audience(clips=1)]
    sides[slow_side] = sampled(sides[slow_side], 10)
    found = compare(*sides, cuts=2, out=tmp_path / "out")
    measures = found.measures.set_index("measure")
    assert measures.candidate.audience_bits > 1
    assert not {"duration_ks", "return_rate", "scanmatch"} & set(measures.index)
    assert "10 Hz" in found.summary()
    assert "Only positions are compared" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_conditions_are_matched_on_both_sides(audience):
    def with_conditions(seed):
        a, b = audience(seed, clips=1, prefix="a"), audience(seed, clips=1, prefix="b", duration_ms=600)
        both = replace(a, fixations=pd.concat([a.fixations, b.fixations]))
        return replace(both, trials=both.conditions().assign(condition=lambda trials: trials.viewer.str[0]))

    sides = with_conditions(1), with_conditions(2)
    found = compare(*sides, by="condition", cuts=2)
    medians = found.measures.query("measure == 'median_duration_ms'")
    assert medians.condition.tolist() == list(found.metrics()["conditions"]) == ["condition=a", "condition=b"]
    np.testing.assert_allclose(medians[["candidate", "humans"]], [[235, 235], [550, 550]], rtol=0.2)
    only = compare(*sides, where="condition=b", cuts=2).measures
    np.testing.assert_allclose(only.candidate, found.measures.query("condition == 'condition=b'").candidate)


def test_people_on_hevc33(shared):
    corpus = shared / "corpora/hevc33"
    measures = compare(corpus, corpus, split="dev", cuts=2).measures.set_index("measure")
    assert measures.humans.audience_bits > 1
    assert measures.humans.duration_ks < 0.1 < measures.centre_bias.amplitude_ks
    assert measures.centre_bias.sauc == pytest.approx(0.5, abs=0.1)

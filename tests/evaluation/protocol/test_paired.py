from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from observer.evaluation.protocol.bootstrap import interval, resampled_counts, resampled_means
from observer.evaluation.protocol.paired import compare_models, rerun
from observer.evaluation.protocol.plan import Outcome, Plan, read_plan, write_plan
from observer.evaluation.protocol.splits import LeakError
from observer.reports.page import Page
from observer.reports.protocol import add_comparison

BITS = Outcome("bits", "prediction", "higher", over="uniform")
PLAN = Plan("old", [BITS, Outcome("error", "generation", "lower", primary=False)])
STEADY = np.array([0.10, 0.12, 0.08, 0.11, 0.09, 0.13, 0.07, 0.10])


def scores(gain, error=0.0, **columns):
    """One clip a group, whose own level varies far more than any gain."""
    names = [f"s{k}" for k in range(len(gain))]
    old = pd.DataFrame({"stimulus": names, "group": names, "bits": np.arange(len(gain)) * 1.5, "error": 1.0, **columns})
    return pd.concat([old.assign(model="old"), old.assign(model="new", bits=old.bits + gain, error=1 + error)[::-1]])


def test_a_paired_gain_matches_students_t():
    result = compare_models(scores(STEADY), PLAN)
    row = result.outcomes.iloc[0]
    assert (row.mean_gain, row.median_gain, row.groups_agreeing, row.groups) == pytest.approx((0.1, 0.1, 8, 8))
    assert row.high - row.low == pytest.approx(np.ptp(stats.ttest_1samp(STEADY, 0).confidence_interval()), rel=0.1)
    assert result.summary() == "new against old: better on bits (prediction)"
    assert "bits over uniform" in result.methods
    assert PLAN.hash[:12] in result.methods
    assert all(citation.split(",")[0] in result.methods for citation in result.citations)


@pytest.mark.parametrize("groups", [5, 7, 20])
def test_false_positives_stay_near_five_in_a_hundred(groups):
    rng, counts, wrong = np.random.default_rng(0), resampled_counts(groups), []
    for _ in range(1000):
        group = np.repeat(np.arange(groups), rng.integers(1, 4, groups))
        gain = rng.normal(size=groups)[group] + rng.normal(0, 0.5, len(group))
        low, high = interval(gain.mean(), resampled_means(gain, group, counts), groups)
        wrong.append(low > 0 or high < 0)
    assert 0.03 < np.mean(wrong) < 0.08


def test_too_few_groups_are_unresolved_however_many_items():
    table = scores(np.tile(STEADY, 50))
    result = compare_models(table.assign(group=table.stimulus.str[1:].astype(int) % 4), PLAN)
    assert result.decisions.decision.tolist() == ["unresolved"]


def test_a_mean_that_most_clips_contradict_is_mixed():
    row = compare_models(scores(np.tile([1, 1, -0.05, -0.05, -0.05], 8)), PLAN).outcomes.iloc[0]
    assert (row.low > 0, row.groups_agreeing, row.verdict) == (True, 16, "mixed")


def test_an_effect_in_one_fold_is_mixed():
    fold = np.repeat([0, 1, 2], [24, 8, 8])
    row = compare_models(scores(np.where(fold == 0, 1, -0.01), fold=fold), PLAN).outcomes.iloc[0]
    assert (row.low > 0, row.median_gain > 0, row.folds_agreeing, row.verdict) == (True, True, 1, "mixed")


def test_better_prediction_with_worse_generation_is_a_trade_off():
    decision = compare_models(scores(STEADY, error=STEADY), PLAN).decisions.decision[0]
    assert decision == "trade-off: better on bits (prediction), worse on error (generation)"


def test_a_gain_inside_the_margin_is_equivalent():
    result = compare_models(scores(STEADY), Plan("old", [replace(BITS, margin=0.2)]))
    assert result.decisions.decision[0] == "equivalent"
    assert "No generation outcome was measured" in result.summary()


def test_unpaired_items_are_left_out_and_counted():
    row = compare_models(scores(np.append(STEADY, np.nan)), PLAN).outcomes.iloc[0]
    assert (row["items"], row.items_left_out, row.baseline_mean) == (8, 1, 5.25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="error"), "lack the column error"),
        (lambda table: table[table.model == "new"], "must hold the baseline old"),
        (lambda table: pd.concat([table, table]), "two scores for s0"),
        (lambda table: table.assign(bits=-np.inf), "infinite"),
        (lambda table: table.assign(split="dev"), "evaluates on test, but the scores include dev"),
        (lambda table: table.assign(group=table.model), "two scene groups"),
        (lambda table: table.assign(group="g", fold=table.stimulus), "both sides of a split"),
    ],
)
def test_bad_scores_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        compare_models(change(scores(STEADY)), PLAN)


def test_weights_are_not_scored_on_what_trained_them():
    with pytest.raises(LeakError, match="weights of new were trained on 's2'"):
        compare_models(scores(STEADY, sha256=list("abcdefgh")), PLAN, trained_on={"old": ["z"], "new": ["c"]})


def test_a_changed_plan_shows_and_a_reformatted_one_does_not(tmp_path):
    write_plan(PLAN, path := tmp_path / "plan.yaml")
    text = path.read_text()
    path.write_text("# reformatted\n" + yaml.safe_dump(yaml.safe_load(text.replace("margin: 0.0", "margin: 0"))))
    assert (read_plan(path).hash, read_plan(path).changed) == (PLAN.hash, False)
    path.write_text(text.replace("confidence: 0.95", "confidence: 0.8"))
    result = compare_models(scores(STEADY), read_plan(path))
    assert result.record()["plan_changed"]
    assert "changed after it was frozen" in result.summary()
    assert write_plan(result.plan, tmp_path / "copy.yaml").changed
    with pytest.raises(FileExistsError):
        write_plan(PLAN, path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("baseline: [", "plan.yaml"),
        ("baseline: a", "lacks outcomes"),
        ("baseline: a\noutcome: []", "unknown key 'outcome'"),
        ("baseline: a\noutcomes: []", "at least one primary"),
        ("baseline: a\noutcomes: [{name: bits, kind: prediction, better: higher}]", "name what they are over"),
        ("baseline: a\noutcomes: [{name: x, kind: both, better: higher}]", "one of prediction, generation"),
        ("baseline: a\noutcomes: []\nrule: {confidence: 95}", "confidence must be"),
        ("baseline: a\noutcomes: []\nsplits: {select: test}", "selects and evaluates on test"),
    ],
)
def test_a_bad_plan_names_its_fault(tmp_path, text, message):
    (tmp_path / "plan.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_plan(tmp_path / "plan.yaml")


def test_a_written_result_runs_again(tmp_path):
    plan = replace(PLAN, outcomes=[replace(BITS, name="Bits per fixation")])
    result = compare_models(scores(STEADY).rename(columns={"bits": "Bits per fixation"}), plan, seed=3)
    result.write(tmp_path)
    pd.testing.assert_frame_equal(rerun(tmp_path).outcomes, result.outcomes)


def test_a_resolved_gain_that_does_not_decide_is_still_named():
    result = compare_models(scores(STEADY * np.tile([1, -1], 4), error=-STEADY), PLAN)
    assert result.summary() == "new against old: unresolved, though better on error"


def test_the_report_keeps_prediction_and_generation_apart(tmp_path):
    page = Page(tmp_path, "Study")
    add_comparison(
        page, compare_models(scores(STEADY, error=STEADY).replace("new", "<i>$a_{$"), replace(PLAN, frozen="0" * 64))
    )
    html = page.write().read_text(encoding="utf-8")
    assert html.index("trade-off") < html.index("Prediction: ") < html.index("Generation: ") < html.index("Methods.")
    assert "changed after it was frozen" in html
    assert "<i>" not in html
    assert pd.read_csv(tmp_path / "figures/comparison-generation.csv").gain.to_numpy() == pytest.approx(-STEADY)

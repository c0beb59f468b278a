import numpy as np
import pandas as pd
import pytest

from observer.evaluation.protocol.paired import compare_models
from observer.evaluation.protocol.plan import Outcome, Plan
from observer.studies import pitfalls

PLAN = Plan("base", [Outcome("told", "prediction", "higher"), Outcome("made", "generation", "higher")])
GROUPS = list("abcdef")


def compared(**gains):
    """Each model's (prediction, generation) gains in six groups of one clip."""
    tables = [
        pd.DataFrame({"model": model, "stimulus": GROUPS, "group": GROUPS, "told": told, "made": made})
        for model, (told, made) in ({"base": (0.0, 0.0)} | gains).items()
    ]
    return compare_models(pd.concat(tables), PLAN)


def gains(pitfall):
    return [row["gain"] for row in pitfall.rows]


def test_choosing_on_evaluation_data_turns_a_loss_into_a_gain():
    curve = {("select", "s"): [0.2, 0.1], ("evaluate", "a"): [-0.3, 0.1], ("evaluate", "b"): [0.1, -0.1]}
    rows = [(*key, epoch, gain) for key, own in curve.items() for epoch, gain in enumerate(own, 1)]
    found = pitfalls.chosen_epoch(pd.DataFrame(rows, columns=["part", "group", "epoch", "gain"]))
    assert found.shown
    assert gains(found) == pytest.approx([0.1, 0, -0.1])


@pytest.mark.parametrize(("by_group", "shown"), [([0.6, 0, 0, 0, 0, 0], True), ([0.1] * 6, False)])
def test_an_effect_in_one_group_is_told_from_one_in_all(by_group, shown):
    base = pd.DataFrame(
        [(group, group, viewer) for group in GROUPS for viewer in range(30)], columns=["group", "stimulus", "viewer"]
    )
    trials = {
        "base": base.assign(told=0.0),
        "new": base.assign(told=np.repeat(by_group, 30) + np.tile([0.01, -0.01], 90)),
    }
    found = pitfalls.one_fold(compared(new=(by_group, 0.0)), "told", trials)
    assert found.shown == shown
    assert found.rows[0]["low"] > 0
    assert gains(found) == pytest.approx([0.1, 0 if shown else 0.1, 0.1])
    assert found.rows[2]["verdict"] == ("unresolved" if shown else "better")


def test_a_mean_that_one_clip_carries_is_found():
    found = pitfalls.mean_alone(compared(sound=(5.0, 5.0), lucky=(0.1, [-1, -1, -1, -1, -1, 11])))
    assert found.shown
    assert gains(found) == pytest.approx([1, -1, 1])
    assert not pitfalls.mean_alone(compared(sound=(5.0, 5.0))).shown


def test_scarce_data_shows_only_if_the_flexible_model_loses_with_it():
    assert pitfalls.scarce_data(compared(few=(-0.1, 0.0), all=(0.04, 0.0)), "told").shown
    assert not pitfalls.scarce_data(compared(few=(0.01, 0.0), all=(0.04, 0.0)), "told").shown


def test_a_trade_off_needs_a_gain_in_prediction():
    found = pitfalls.trade_off(compared(bad=(-1.0, -9.0), traded=(0.2, -0.5), good=(0.3, 0.1)), "told", "made")
    assert found.shown
    assert gains(found) == pytest.approx([0.2, -0.5])
    assert not pitfalls.trade_off(compared(bad=(-1.0, -9.0), good=(0.3, 0.1)), "told", "made").shown


def test_a_resolved_trade_off_is_shown_before_a_larger_one_that_is_not():
    found = pitfalls.trade_off(compared(noisy=([3, -2, 2, -2, 1, -1], -5.0), sure=(0.2, -0.5)), "told", "made")
    assert gains(found) == pytest.approx([0.2, -0.5])


def test_mixing_baselines_can_reverse_a_ranking():
    found = pitfalls.mixed_baselines({"a": 2.5, "b": 2.2}, {"a": 1.5, "b": 1.2}, "a", "b")
    assert found.shown
    assert gains(found) == pytest.approx([-0.7, 0.3])

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from observer.evaluation.protocol.plan import Outcome, Plan, Rule
from observer.studies.contrast.effects import Effect, cells_of, effect_of
from observer.studies.contrast.matching import decision, fitted_gains, match, verdict
from observer.studies.contrast.planted import assigned, planted_effects
from observer.studies.contrast.power import power, power_table, sample_sizes

RULE = Rule()
PLAN = Plan(
    "none", [Outcome("a", "generation", "higher", margin=0.5), Outcome("b", "generation", "higher", primary=False)]
)


def world(rng, people=32, items=12, size=0.0, spread=0.0):
    """Everyone in both conditions. People and items differ in their level and, by `spread`, in their effect."""
    level = 0.5 * rng.normal(size=(people, 1, 1)) + rng.normal(size=(items, 1))
    slope = size + spread * (rng.normal(size=(people, 1, 1)) + rng.normal(size=(items, 1)))
    return rng.normal(size=(people, items, 2)) + level + slope * [-0.5, 0.5]


def half_width(test):
    return np.diff(test.confidence_interval())[0] / 2


def test_intervals_are_those_of_the_classic_tests():
    cells = world(np.random.default_rng(0), size=0.3, spread=0.3)
    effect, by_person, by_item = effect_of(cells), cells.mean(1).T, cells.mean(0).T
    assert effect.size == pytest.approx(cells[..., 1].mean() - cells[..., 0].mean())
    expected = [half_width(stats.ttest_rel(*means)) for means in (by_person, by_item)]
    assert effect.margins(0.95)[:2] == pytest.approx(expected)
    welch = stats.ttest_ind(by_person[1, 1::2], by_person[0, ::2], equal_var=False)
    between = effect_of(assigned(cells, "between"))
    assert between.size / between.over_participants**0.5 == pytest.approx(welch.statistic)


def test_unbalanced_items_do_not_pass_for_an_effect():
    rows = [("a", "easy", False, 10), ("b", "easy", False, 10), ("c", "easy", True, 11), ("c", "easy", True, 13)]
    rows += [("c", "hard", False, 0), ("a", "hard", True, 2), ("b", "hard", True, np.nan), ("a", "lone", True, 99)]
    trials = pd.DataFrame(rows, columns=["viewer", "item", "knows", "y"])
    effect = effect_of(cells_of(trials, "y", "knows", ["easy", "hard", "lone"]))
    assert (effect.size, effect.items, effect.participants, effect.means) == (2, 2, 3, (5, 7))
    assert not effect.resolved(RULE)


@pytest.mark.parametrize("design", ["between", "within"])
def test_false_positives_are_near_five_percent(design):
    rng = np.random.default_rng(1)
    found = [effect_of(assigned(world(rng, spread=0.6), design)).resolved(RULE) for _ in range(1000)]
    assert 0.03 <= np.mean(found) <= 0.07


def test_planted_effects_are_recovered():
    table = planted_effects(np.random.default_rng(2).exponential(size=(400, 12)), 48, RULE, 200).set_index("planted")
    assert table.estimated.to_numpy() == pytest.approx(table.true, abs=0.03)
    assert table.resolved["0.5 SD"].min() > 0.9 and table.resolved[table.true == 0].max() < 0.09


@pytest.mark.parametrize("design", ["between", "within"])
def test_power_from_a_pilot_is_that_of_real_experiments(design):
    rng = np.random.default_rng(3)
    pilot = effect_of(assigned(world(rng, 400, 200, 0.4, 0.3), design))
    real = np.mean([effect_of(assigned(world(rng, 32, 12, 0.4, 0.3), design)).resolved(RULE) for _ in range(600)])
    assert power(pilot, 32, 12, RULE, 0.4 / pilot.size) == pytest.approx(real, abs=0.08)


def test_the_sample_size_is_the_textbook_one():
    # Paired, with d = 0.5 and items that add nothing: 34 people give 80% power, and 128 do for d = 0.25.
    pilot = Effect(0.5, (0, 0.5), np.full(20, 0.5), 10, 1 / 10, 0, 0)
    assert power(pilot, 34, 20, RULE) == pytest.approx(0.807, abs=0.03)
    assert sample_sizes(power_table(pilot, RULE), 0.77).query("items == 20").participants.tolist() in (
        [32, 128],
        [40, 128],
    )


def effect(size, error=0.01, items=12):
    return Effect(size, (0, size), np.full(items, size), 30, error**2, error**2, error**2)


@pytest.mark.parametrize(
    ("human", "model", "expected"),
    [
        (effect(1), effect(1.4), "match"),
        (effect(-1), effect(-0.6), "match"),
        (effect(1), effect(1.6), "outside the margin"),
        (effect(1), effect(-1), "opposite sign"),
        (effect(1), effect(1, 1), "model effect unresolved"),
        (effect(0), effect(0), "human effect unresolved"),
        (effect(1, items=4), effect(1), "human effect unresolved"),
    ],
)
def test_verdicts(human, model, expected):
    assert verdict(human, model, 0.5, RULE) == expected


def test_decisions():
    assert decision({"a": "match", "b": "human effect unresolved"}, PLAN) == "credited"
    assert decision({"a": "match", "b": "opposite sign"}, PLAN) == "not credited"
    assert decision({"a": "outside the margin", "b": "match"}, PLAN) == "not credited"
    assert decision({"a": "human effect unresolved", "b": "match"}, PLAN) == "no verdict"


def test_an_item_never_chooses_its_own_gain():
    model = np.arange(9).reshape(-1, 1, 1, 1) * np.ones((1, 4, 3, 1)) * [0, 1]
    human = np.ones((4, 1, 1)) * np.outer([8, 2, 4], [0, 1])
    assert fitted_gains([human], [model], np.arange(3), np.ones(3, bool)).tolist() == [3, 6, 5]
    assert fitted_gains([human], [model], np.arange(3), np.array([False, True, True])).tolist() == [3, 4, 2]
    with pytest.raises(ValueError, match="other items"):
        fitted_gains([human], [model], np.zeros(3), np.ones(3, bool))


def test_the_whole_procedure_credits_only_a_real_match():
    rng = np.random.default_rng(4)
    model = np.array([world(np.random.default_rng(5), 100, size=size) for size in (0, 0.5, 1, 2)])
    for size, gain, expected in (
        (1, 2, "credited"),
        (0, 0, "no verdict"),
        (-1, 0, "not credited"),
        (9, 3, "not credited"),
    ):
        human = assigned(world(rng, 60, size=size), "within")
        found = match({"a": human, "b": human}, {"a": model, "b": model}, np.arange(12), np.ones(12, bool), PLAN)
        assert (set(found.gains), found.decision) == ({gain}, expected)

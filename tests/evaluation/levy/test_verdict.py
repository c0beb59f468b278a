import numpy as np
import pytest
from scipy import stats

from observer.evaluation.levy.histogram import loglog_slope, mode
from observer.evaluation.levy.null import null_sample_steps
from observer.evaluation.levy.power_law import bootstrap, fit_above, fit_power_law
from observer.evaluation.levy.rivals import compare_rivals
from observer.evaluation.levy.verdict import assess


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def judged(steps):
    return assess(steps, (0.3, 4), 100, np.random.default_rng(1)).row


def longest_first(steps):
    return np.sort(steps)[::-1]


def test_pareto_steps_with_zeros(rng):
    row = judged(np.concatenate([1 / rng.random(5000), np.zeros(200), [np.nan] * 3]))
    assert (row["n_steps"], row["n_zero"], row["n_gaps"], row["verdict"]) == (5200, 200, 3, "Lévy walk")
    assert row["exponent_low"] < 2 < row["exponent_high"] and row["exponent"] == pytest.approx(2, abs=0.06)


def test_the_tail_is_found_above_a_body(rng):
    fit = fit_power_law(longest_first(np.append(3 * rng.random(10_000) ** (-1 / 1.5), rng.uniform(0, 3, 10_000))))
    assert fit.exponent == pytest.approx(2.5, abs=0.05) and 2.8 < fit.x_min < 6


@pytest.mark.parametrize(
    ("steps", "reasons"),
    [
        (np.linspace(1, 1.03, 12), ["only 12", "1° to 1.03°"]),
        (np.ones(500), ["too narrow"]),
        (np.zeros(99), ["only 0"]),
    ],
)
def test_no_exponent_and_why(steps, reasons):
    row = judged(steps)
    assert row["verdict"] == "no exponent" and np.isnan(row["exponent"])
    assert all(reason in row["reason"] for reason in reasons)


def test_the_null_has_the_published_slope_and_is_no_levy_walk(rng):
    steps = null_sample_steps(rng)
    row = judged(steps)
    assert row["slope"] == pytest.approx(-2.3, abs=0.2) and row["verdict"] == "not a Lévy walk"
    assert fit_above(longest_first(steps), 0.5).exponent == pytest.approx(2.08, abs=0.04)


@pytest.mark.parametrize(("rate_hz", "noise_deg"), [(30, 0.1), (120, 0), (120, 0.1), (500, 0.02)])
def test_nor_is_a_short_null_at_any_rate(rng, rate_hz, noise_deg):
    assert judged(null_sample_steps(rng, rate_hz, noise_deg)[:10_000])["verdict"] == "not a Lévy walk"


@pytest.mark.parametrize("sigma", [0.5, 1, 2, 3])
def test_no_lognormal_is_called_a_levy_walk(rng, sigma):
    assert {judged(rng.lognormal(0, sigma, 5000))["verdict"] for _ in range(3)} <= {"undecided", "not a Lévy walk"}


@pytest.mark.parametrize(("exponent", "verdict"), [(3.1, "undecided"), (4.5, "not a Lévy walk")])
def test_a_steep_law_is_rejected_only_beyond_its_interval(exponent, verdict):
    row = judged(np.linspace(0, 1, 302)[1:-1] ** (-1 / (exponent - 1)))
    assert row["exponent"] > 3 and row["verdict"] == verdict


def test_a_truncated_law_is_recovered(rng):
    steps = rng.random(30_000) ** -2
    row = judged(steps[rng.random(30_000) < np.exp(-steps / 100)])
    assert row["verdict"] == "truncated Lévy walk"
    assert (row["truncated_exponent"], row["cutoff_deg"]) == pytest.approx((1.5, 100), rel=0.08)


def test_ties_from_whole_pixels(rng):
    for steps in (np.round(1 / rng.random(3000)), rng.choice([1.0, 2.0], 300), np.append(np.ones(300), 9)):
        row = judged(steps)
        assert np.isfinite(row["exponent"]) and row["n_tail"] == (steps >= row["x_min_deg"]).sum()


def test_goodness_of_fit_seldom_rejects_the_truth(rng):
    samples = [longest_first(1 / rng.random(1000)) for _ in range(40)]
    p = np.array([bootstrap(steps, fit_power_law(steps), 40, rng)[2] for steps in samples])
    assert (p <= 0.1).mean() < 0.25 and 0.35 < p.mean() < 0.7


def test_rivals_against_scipy(rng):
    steps = longest_first(rng.lognormal(0, 1, 4000))
    fit = fit_above(steps, 1.0)
    tail, rivals = steps[: fit.n_tail], compare_rivals(steps, fit)
    power = stats.pareto.logpdf(tail, fit.exponent - 1).sum()
    exponential = stats.expon.logpdf(tail, 1, tail.mean() - 1).sum()
    true_lognormal = (stats.lognorm.logpdf(tail, 1) + np.log(2)).sum()
    assert rivals.ratios["exponential"].log_ratio == pytest.approx(power - exponential)
    assert 0 <= power - true_lognormal - rivals.ratios["lognormal"].log_ratio < 4  # two fitted parameters gain little
    z = np.linspace(0, 40, 200_001)
    assert [np.trapezoid(np.exp(law(z)), z) for law in rivals.laws.values()] == pytest.approx([1] * 4, abs=1e-5)


@pytest.mark.filterwarnings("ignore")
def test_against_the_powerlaw_package(rng):
    powerlaw = pytest.importorskip("powerlaw")
    steps = longest_first(rng.lognormal(0, 1.5, 1500))
    theirs, fit = powerlaw.Fit(steps, xmin=2.0, verbose=False), fit_above(steps, 2.0)
    assert fit.exponent == pytest.approx(theirs.power_law.alpha, abs=1e-3)
    for ours, name in (("lognormal",) * 2, ("exponential",) * 2, ("truncated", "truncated_power_law")):
        expected = theirs.distribution_compare("power_law", name)
        assert tuple(compare_rivals(steps, fit).ratios[ours]) == pytest.approx(expected, rel=0.02, abs=1e-3)


def test_slope_and_mode(rng):
    assert loglog_slope(rng.random(10**6) ** (-1 / 1.5), (2, 10)) == pytest.approx(-2.5, abs=0.03)
    assert mode(rng.gamma(3, 1, 200_000)) == pytest.approx(2, abs=0.2)

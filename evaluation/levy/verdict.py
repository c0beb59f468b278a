"""Everything that is said of one set of steps, ending in whether they are a Lévy walk."""

from typing import Any, NamedTuple

import numpy as np

from observer.evaluation.levy.histogram import loglog_slope, mode
from observer.evaluation.levy.power_law import FEWEST_STEPS, PowerLaw, bootstrap, fit_above, fit_power_law, refusal
from observer.evaluation.levy.rivals import Rivals, all_lognormal, compare_rivals

LEVY, TRUNCATED, UNDECIDED = "Lévy walk", "truncated Lévy walk", "undecided"
NOT_LEVY, NO_EXPONENT = "not a Lévy walk", "no exponent"
WIDE_SPAN = 10.0  # over less than this, most tails look straight
ROUNDING_DEG = 1e-9  # arithmetic can leave this much between equal positions


class Assessment(NamedTuple):
    row: dict[str, Any]
    descending: np.ndarray  # the steps that have a length
    fit: PowerLaw | None
    rivals: Rivals | None = None


def describe(steps: np.ndarray, slope_span: tuple[float, float]) -> Assessment:
    """Counts, mode, slope and exponent. `steps` is NaN across gaps."""
    descending, gaps = -np.sort(-steps[steps > ROUNDING_DEG]), int(np.isnan(steps).sum())
    row = {
        "n_steps": len(steps) - gaps,
        "n_zero": len(steps) - gaps - len(descending),
        "n_gaps": gaps,
        "median_deg": float(np.median(descending)) if len(descending) else np.nan,
        "mode_deg": mode(descending),
        "slope": loglog_slope(descending, slope_span),
        "slope_from_deg": slope_span[0],
        "slope_to_deg": slope_span[1],
    }
    fit = None if (reason := refusal(descending)) else fit_power_law(descending)
    fitted = dict(zip(("exponent", "x_min_deg", "n_tail", "ks"), fit or [np.nan] * 4, strict=True))
    return Assessment(row | fitted | {"reason": reason}, descending, fit)


def assess(steps: np.ndarray, slope_span: tuple[float, float], replicates: int, rng: np.random.Generator) -> Assessment:
    """`describe`, then the interval, the goodness of fit, the rivals and the verdict."""
    row, descending, fit, _ = describe(steps, slope_span)
    if fit is None:
        return Assessment(row | {"verdict": NO_EXPONENT}, descending, None)
    low, high, p_fit = bootstrap(descending, fit, replicates, rng)
    rivals = compare_rivals(descending, fit)
    row |= {"exponent_low": low, "exponent_high": high, "p_fit": p_fit}
    for name, ratio in rivals.ratios.items():
        row |= {f"ratio_{name}": ratio.log_ratio, f"p_{name}": ratio.p}
    row["verdict"], row["reason"] = _verdict(descending, fit, low, p_fit, rivals)
    if row["verdict"] != LEVY and (found := _truncated_walk(descending, fit.x_min)):
        x_min, truncated = found
        row |= {
            "truncated_exponent": truncated.truncated_exponent,
            "cutoff_deg": truncated.cutoff,
            "verdict": TRUNCATED,
        }
        row["reason"] = (
            f"above {x_min:.3g}°, a power law of exponent {truncated.truncated_exponent:.2f} cut off near "
            f"{truncated.cutoff:.3g}° fits, and beats the pure one, the lognormal and the exponential"
        )
    return Assessment(row, descending, fit, rivals)


def _verdict(descending: np.ndarray, fit: PowerLaw, low: float, p_fit: float, rivals: Rivals) -> tuple[str, str]:
    span, ratios = descending[0] / fit.x_min, rivals.ratios
    against = {
        f"the exponent, {fit.exponent:.2f}, is above 3": min(fit.exponent, low) > 3,
        "the lognormal fits better": ratios["lognormal"].favours(-1),
        "the exponential fits better": ratios["exponential"].favours(-1),
        "the power law does not fit (p < 0.01)": p_fit < 0.01,
    }
    doubts = {
        f"the exponent, {fit.exponent:.2f}, is above 3, but its interval is not": fit.exponent > 3,
        f"the power law fits badly (p = {p_fit:.2f})": p_fit <= 0.1,
        "a truncated power law fits better": ratios["truncated"].favours(-1),
        "it cannot be told from an exponential": not ratios["exponential"].favours(1),
        f"the tail spans only a factor of {span:.1f}": span < WIDE_SPAN,
        # The far tail of a wide lognormal passes every other test.
        "one lognormal fits all the steps, not only the tail": all_lognormal(descending),
    }
    for verdict, reasons in ((NOT_LEVY, against), (UNDECIDED, doubts)):
        if any(reasons.values()):
            return verdict, "; ".join(reason for reason, holds in reasons.items() if holds)
    return LEVY, "the power law fits, beats the exponential and is beaten by no rival"


def _truncated_walk(descending: np.ndarray, x_min: float) -> tuple[float, Rivals] | None:
    """A cut-off pushes the pure law's x_min out to where no power law is left, so longer tails are tried too."""
    for start in sorted({x_min, *np.quantile(descending, [0, 0.5, 0.8], method="lower")}):
        if descending[0] < WIDE_SPAN * start or descending[FEWEST_STEPS - 1] < start:
            break
        rivals = compare_rivals(descending, fit_above(descending, start))
        scale_free = 1 < rivals.truncated_exponent <= 3 and rivals.cutoff >= WIDE_SPAN * start
        if scale_free and rivals.truncated_wins and not all_lognormal(descending):
            return float(start), rivals
    return None

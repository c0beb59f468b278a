"""The report of `observer levy`."""

from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.levy.analysis import Analysis
from observer.evaluation.levy.verdict import Assessment
from observer.reports.page import COLOURS, Page, cell, literal, new_figure

LAWS = {"power_law": ("power law", "-"), "lognormal": ("lognormal", "--"), "exponential": ("exponential", ":")}
MEANING = {
    "samples": "Distances between consecutive raw samples, as published. They depend on the tracker's rate and noise: "
    "the short ones are noise, and the long ones are pieces of saccades.",
    "fixations": "Distances between the mean positions of consecutive fixations or pursuits: the eye's choices.",
}


def write_levy_report(folder: Path, found: Analysis, notes: list[str]) -> None:
    names = list(found.fits.corpus.unique())
    colours = dict(zip(names, COLOURS, strict=False))
    page = Page(
        folder,
        f"Step lengths: {' and '.join(names)}",
        "A Lévy walk has step lengths whose density falls as a power with an exponent above 1 and at most 3. "
        "The verdict rests on goodness of fit and rival laws, never on the log-log slope.",
    )
    pooled = found.fits[found.fits.part == "all"]
    page.table(pooled[["corpus", "steps", "verdict", "reason"]].rename(columns={"steps": "steps between"}))
    if notes:
        page.text(" ".join(notes), note=True)
    for kind in (kind for kind in MEANING if (found.fits.steps == kind).any()):
        page.heading(f"Steps between {kind}")
        page.text(MEANING[kind])
        _distribution(page, found, kind, colours)
        page.table(
            _statistics(found.fits[found.fits.steps == kind]),
            "The null is simulated gaze with gamma durations and amplitudes, and no power law. A positive "
            "log-likelihood ratio favours the power law. Intervals and p-values take steps as independent.",
        )
        _groups(page, found, kind, colours)
    page.write()


def _density(steps: np.ndarray) -> pd.DataFrame:
    if not len(steps) or steps[0] == steps[-1]:
        return pd.DataFrame({"step_deg": [], "density": []})
    edges = np.geomspace(max(steps[-1], np.quantile(steps, 0.002)), steps[0] * 1.0001, 45)
    density = np.histogram(steps, edges)[0] / np.diff(edges) / len(steps)
    return pd.DataFrame({"step_deg": np.sqrt(edges[1:] * edges[:-1]), "density": density})[density > 0]


def _curves(one: Assessment) -> dict[str, pd.DataFrame]:
    if one.fit is None or one.rivals is None:
        return {}
    x = np.geomspace(one.fit.x_min, one.descending[0], 40)
    scale = one.fit.n_tail / len(one.descending) / x
    densities = {law: scale * np.exp(one.rivals.laws[law](np.log(x / one.fit.x_min))) for law in LAWS}
    return {law: pd.DataFrame({"step_deg": x, "density": density}) for law, density in densities.items()}


def _distribution(page: Page, found: Analysis, kind: str, colours: dict[str, str]) -> None:
    names = [name for name in colours if (name, kind, "all") in found.assessed]
    figure, axes = new_figure(len(names) + 1, panel_inches=(10 / (len(names) + 1), 3.3))
    data, densities = [], {name: _density(found.assessed[name, kind, "all"].descending) for name in names}
    extent = pd.concat(densities.values())
    for name, panel in zip(names, axes, strict=False):
        one = found.assessed[name, kind, "all"]
        seen, null = densities[name], _density(found.assessed[name, kind, "null"].descending)
        panel.set(title=literal(name), xlabel="step (°)", ylabel="density (per °)", xscale="log", yscale="log")
        panel.plot(null.step_deg, null.density, color="#bbbbbb", linewidth=2, label="null")
        panel.plot(seen.step_deg, seen.density, "o", color=colours[name], markersize=3.5, label="steps")
        if np.isfinite(one.row["slope"]):
            panel.axvspan(one.row["slope_from_deg"], one.row["slope_to_deg"], color="#f0f2f5", zorder=0)
        if len(extent):
            panel.set_xlim(extent.step_deg.min() / 1.5, extent.step_deg.max() * 1.5)
            panel.set_ylim(extent.density.min() / 10, extent.density.max() * 5)
        for law, curve in (curves := _curves(one)).items():
            panel.plot(curve.step_deg, curve.density, LAWS[law][1], color="black", linewidth=1, label=LAWS[law][0])
        panel.legend(frameon=False, fontsize=8, loc="lower left")
        data += [t.assign(corpus=name, series=k) for k, t in ({"steps": seen, "null": null} | curves).items()]
        turns = found.turns[(found.turns.corpus == name) & (found.turns.steps == kind)]
        shares = np.append(turns.share.iloc[-1], turns.share)
        axes[-1].step(np.append(-180, turns.turn_deg), shares, where="mid", color=colours[name])
        data.append(turns[["corpus", "turn_deg", "share"]].assign(series="turns"))
    axes[-1].axhline(1 / 24, color="#bbbbbb", zorder=0)
    axes[-1].set(title="turning angle", xlabel="turn (°; 0 is straight on)", ylabel="share", ylim=(0, None))
    axes[-1].set_xticks(range(-180, 181, 90))
    caption = "Laws are fitted above x_min; the band is the range of the slope. An ideal walk turns evenly (grey)."
    page.figure(f"steps_{kind}", figure, pd.concat(data), caption)


def _statistics(fits: pd.DataFrame) -> pd.DataFrame:
    """One column for each corpus, null and condition."""
    columns = {}
    for row in fits.itertuples():
        shown = {
            "verdict": row.verdict,
            "steps": f"{row.n_steps:,}",
            "of zero length": f"{row.n_zero:,}",
            "left out at gaps": f"{row.n_gaps:,}",
            "mode, median (°)": f"{cell(row.mode_deg)}, {cell(row.median_deg)}",
            "log-log slope": _with(row.slope, f"{row.slope_from_deg:g}° to {row.slope_to_deg:g}°"),
            "exponent (95% interval)": _with(row.exponent, f"{row.exponent_low:.2f} to {row.exponent_high:.2f}"),
            "x_min (°)": _with(row.x_min_deg, f"{row.n_tail:,.0f} steps"),
            "goodness of fit, KS": _with(row.ks, f"p = {row.p_fit:.2f}"),
            "against lognormal": _with(row.ratio_lognormal, f"p = {row.p_lognormal:.2f}"),
            "against exponential": _with(row.ratio_exponential, f"p = {row.p_exponential:.2f}"),
            "against truncated power law": _with(row.ratio_truncated, f"p = {row.p_truncated:.2f}"),
        }
        columns[row.corpus if row.part == "all" else f"{row.corpus}: {row.part}"] = shown
    return pd.DataFrame(columns).rename_axis("").reset_index()


def _with(value: float, aside: str) -> str:
    shown = f"{round(value, 2) + 0.0:.2f}" if 1 <= abs(value) < 100 or abs(value) < 5e-4 else cell(value)
    return f"{shown} ({aside.replace('= 0.00', '< 0.01')})" if np.isfinite(value) else cell(value)


def _groups(page: Page, found: Analysis, kind: str, colours: dict[str, str]) -> None:
    stimuli, viewers = (table[table.steps == kind] for table in (found.stimuli, found.viewers))
    if stimuli.exponent.isna().all() and viewers.exponent.isna().all():
        page.text("No single stimulus or viewer has enough steps for an exponent.")
        return
    images = stimuli.dropna(subset=["entropy_bits", "exponent"])
    figure, axes = new_figure(2 + (len(images) > 0))
    for panel, table, title in ((axes[0], viewers, "each viewer"), (axes[1], stimuli, "each stimulus")):
        for name, part in table.groupby("corpus"):
            panel.plot(
                part.x_min_deg, part.exponent, "o", color=colours[name], markersize=4, alpha=0.7, label=literal(name)
            )
        panel.axhspan(1, 3, color="#f0f2f5", zorder=0)
        panel.set(title=title, xlabel="x_min (°)", ylabel="exponent")
    axes[0].legend(axes[0].lines, [line.get_label() for line in axes[0].lines], fontsize=8)
    caption = "Each has its own x_min, on which its exponent depends. The band is the Lévy range."
    for name, part in images.groupby("corpus"):
        axes[2].plot(part.entropy_bits, part.exponent, "o", color=colours[name], markersize=4, alpha=0.7)
        axes[2].set(title="each image", xlabel="entropy of grey levels (bits)", ylabel="exponent")
        if min(part.entropy_bits.nunique(), part.exponent.nunique()) > 2:
            rho = part.entropy_bits.rank().corr(part.exponent.rank())
            caption += f" In {name}, entropy and exponent have a rank correlation of {rho:.2f} over {len(part)} images."
    page.figure(f"exponents_{kind}", figure, pd.concat([viewers, stimuli]), caption)
    spread = found.spread[(found.spread.steps == kind) & (found.spread.viewers > 0)].drop(columns="steps")
    page.table(spread.replace({"measure": {"median_deg": "median step (°)"}}), "The spread between viewers.")

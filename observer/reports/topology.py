"""The report of `observer topology`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.topology.analysis import Measured
from observer.evaluation.topology.classify import SPLITS
from observer.evaluation.topology.features import Embedding
from observer.evaluation.topology.persistence import rips
from observer.evaluation.topology.series import CLOUDS, Series
from observer.reports.page import COLOURS, Page, literal, new_figure

EXAMPLES = 6
EXPLORER_SAMPLES = 3000
EXPLORER_LANDMARKS = 48
TITLES = {"raw": "raw cloud", "x": "delay embedding of x", "y": "delay embedding of y"}


def write_topology_report(
    folder: Path,
    measured: Measured,
    label: pd.Series | None,
    embedding: Embedding,
    scores: pd.DataFrame | None,
    varied: pd.DataFrame | None,
    notes: list[str],
) -> None:
    rows, classes = measured.rows, measured.rows.corpus if label is None else label
    tau = embedding.tau if embedding.tau_ms is None else f"{embedding.tau_ms:g} ms"
    page = Page(
        folder,
        f"The topology of gaze: {' and '.join(rows.corpus.unique())}",
        f"{len(rows):,} series. Vietoris-Rips components (H0) and loops (H1) of the raw positions, and of a delay "
        f"embedding of each axis with d = {embedding.dimension} and τ = {tau}. Scales are edge lengths in degrees.",
    )
    if notes:
        page.text(" ".join(notes), note=True)
    if scores is not None:
        _scores(page, scores, varied)
    examples = _examples(rows, classes)
    page.heading("Explore a series")
    page.widget("topology_explorer.html", examples=[_explorable(measured.series[k], embedding) for k in examples])
    page.heading("Diagrams")
    _diagrams(page, measured, examples[:2])
    page.heading("Features")
    shown = [f"{cloud}_{name}" for cloud in CLOUDS for name in ("h0_death_mean", "h1_count", "h1_persistence_max")]
    medians = measured.topological[shown].groupby(classes.map(str, na_action="ignore")).median().T
    page.table(medians.rename_axis(" ").reset_index(), "Medians of 9 of the 60 features; features.csv has them all.")
    bounds = [
        (TITLES[c], rows[f"{c}_points"].median(), rows[f"{c}_error_deg"].median(), rows[f"{c}_error_deg"].max())
        for c in CLOUDS
    ]
    page.table(
        pd.DataFrame(bounds, columns=["cloud", "median points", "median error bound (°)", "worst (°)"]),
        f"Clouds are thinned to {embedding.landmarks} landmarks, which moves no birth or death by more than the bound. "
        "Bars shorter than twice the bound may be missing or extra, so counts and means depend on the thinning.",
    )
    page.write()


def _scores(page: Page, scores: pd.DataFrame, varied: pd.DataFrame | None) -> None:
    page.heading("What a random forest tells apart")
    figure, (panel,) = new_figure(panel_inches=(6.8, 3))
    for k, (name, rows) in enumerate(scores.groupby("features", sort=False)):
        places = np.arange(len(SPLITS)) + 0.18 * (k - 1)
        panel.vlines(places, rows.low, rows.high, color=COLOURS[k])
        panel.plot(places, rows.accuracy, "o", color=COLOURS[k], label=name)
    panel.axhline(scores.chance.iloc[0], color="#999999", linestyle="--", zorder=0, label="chance")
    panel.set(
        xticks=range(len(SPLITS)), xticklabels=SPLITS, ylabel="balanced accuracy", ylim=(-0.02, 1.02), xlim=(-0.5, 3.5)
    )
    figure.legend(frameon=False, ncols=4, loc="outside upper center")
    caption = (
        "Random samples is the published split: the same viewers and stimuli are on both sides of it. Only the last "
        "says what to expect of new people on new stimuli. The 95% intervals resample what is held out."
    )
    page.figure("scores", figure, scores, caption)
    reasons = "".join(
        f" {row.split.capitalize()}: {row.note}." for row in scores.drop_duplicates("split").itertuples() if row.note
    )
    page.table(_by_split(scores, "features"), f"Chance is {scores.chance.iloc[0]:.0%}.{reasons}")
    if varied is not None:
        both = pd.concat([scores[scores.features == "topological"].assign(change="none"), varied])
        page.table(_by_split(both, "change"), "Sensitivity: the topological features, with one setting changed.")


def _by_split(scores: pd.DataFrame, key: str) -> pd.DataFrame:
    shown = [
        None if r.note else f"{r.accuracy:.0%} ({100 * r.low:.0f} to {100 * r.high:.0f})" for r in scores.itertuples()
    ]
    table = scores.assign(shown=shown).pivot(index=key, columns="split", values="shown")
    return table.loc[scores[key].unique(), list(SPLITS)].reset_index()


def _examples(rows: pd.DataFrame, classes: pd.Series) -> list[int]:
    """Series with at least the usual number of points, from each class and stimulus in turn."""
    rows = rows.assign(part=classes).dropna(subset="part")
    rows = rows[rows.raw_points >= rows.groupby("part").raw_points.transform("median")]
    rows = rows.loc[rows.groupby(["part", "stimulus"]).cumcount().sort_values(kind="stable").index]
    return list(rows.groupby("part").cumcount().sort_values(kind="stable").index[:EXAMPLES])


def _name(series: Series) -> str:
    return ", ".join(
        f"{key} {value}" if key in ("trial", "window") else str(value) for key, value in series.key.items()
    )


def _explorable(series: Series, embedding: Embedding) -> dict[str, Any]:
    first = int(np.isfinite(series.xy_deg[:, 0]).argmax())
    part = series.part(slice(first, first + EXPLORER_SAMPLES))
    xy, cloud = part.unwrapped().round(3), part.raw_cloud()
    found = rips(cloud, EXPLORER_LANDMARKS)
    return {
        "name": _name(series),
        "xy": [None if np.isnan(x) else [x, y] for x, y in xy.tolist()],
        "interval_ms": None if np.isnan(series.interval_ms) else series.interval_ms,
        "tau": embedding.lag(series),
        "points": cloud[found.landmarks].tolist(),
        "places": xy[np.isfinite(xy[:, 0])][found.landmarks].tolist(),
        "bars": [bars[np.isfinite(bars[:, 1])].tolist() for bars in found.bars],
    }


def _diagrams(page: Page, measured: Measured, examples: list[int]) -> None:
    figure, axes = new_figure(len(CLOUDS), len(examples), (3.3, 3))
    data = []
    for k, panels in zip(examples, axes.reshape(len(examples), -1), strict=True):
        for panel, (cloud, found) in zip(panels, measured.shapes[k].diagrams.items(), strict=True):
            finite = [bars[np.isfinite(bars[:, 1])] for bars in found.bars]
            top = 1.08 * (np.vstack(finite).max(initial=0) or 1)
            panel.fill_between([0, top], [0, top], np.add([0, top], 2 * found.error), color="#f0f2f5")
            panel.plot([0, top], [0, top], color="#999999", linewidth=1)
            for degree, bars in enumerate(finite):
                panel.plot(*bars.T, "o^"[degree], color=COLOURS[degree], markersize=4, alpha=0.7, label=f"H{degree}")
                table = pd.DataFrame(bars, columns=["birth_deg", "death_deg"])
                data.append(table.assign(**measured.series[k].key, cloud=cloud, degree=degree))
            panel.set(xlabel="birth (°)", ylabel="death (°)", xlim=(-0.03 * top, top), ylim=(0, top))
            panel.set_title(f"{TITLES[cloud]}\n{literal(_name(measured.series[k])[-44:])}", fontsize=9)
    axes[0].legend(frameon=False, loc="lower right")
    caption = "Points far above the diagonal last. Those in the grey band could come from thinning the cloud."
    page.figure("diagrams", figure, pd.concat(data), f"{caption} diagrams.csv.gz has every series.")

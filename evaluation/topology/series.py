"""Each viewing as an evenly spaced series of positions, and the point clouds made from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.events.quality import sample_interval_ms
from observer.evaluation.events.traces import traces
from observer.evaluation.sphere import directions, panoramas
from observer.evaluation.tables import read_table

CLOUDS = ("raw", "x", "y")
MOST_POINTS = 20_000_000  # of one viewing: over five hours at 1,000 Hz


@dataclass(frozen=True)
class Series:
    key: dict[str, Any]
    time_ms: np.ndarray  # (n,)
    xy_deg: np.ndarray  # (n, 2), NaN where lost
    interval_ms: float  # NaN for fixations, which count one by one
    sphere: bool

    def every(self, stride: int) -> Series:
        return replace(self.part(slice(None, None, stride)), interval_ms=self.interval_ms * stride)

    def part(self, rows: slice) -> Series:
        return replace(self, time_ms=self.time_ms[rows], xy_deg=self.xy_deg[rows])

    def unwrapped(self) -> np.ndarray:
        """`xy_deg`, with yaw running on past a panorama's edge."""
        xy_deg, valid = self.xy_deg.copy(), np.isfinite(self.xy_deg[:, 0])
        if self.sphere:
            xy_deg[valid, 0] = np.unwrap(xy_deg[valid, 0], period=360)
        return xy_deg

    def raw_cloud(self) -> np.ndarray:
        """The positions. On a sphere they are points in space, at a radius that makes near distances degrees."""
        valid = self.xy_deg[np.isfinite(self.xy_deg[:, 0])]
        return np.degrees(directions(valid)) if self.sphere else valid

    def clouds(self, dimension: int, tau: int) -> dict[str, np.ndarray]:
        x, y = self.unwrapped().T
        return {"raw": self.raw_cloud(), "x": embed(x, dimension, tau), "y": embed(y, dimension, tau)}


def embed(values: np.ndarray, dimension: int, tau: int) -> np.ndarray:
    """Rows of (v[t], v[t + tau], ...), leaving out any that holds a lost sample."""
    count = max(len(values) - (dimension - 1) * tau, 0)
    points = np.column_stack([values[k * tau : k * tau + count] for k in range(dimension)])
    return points[np.isfinite(points.sum(axis=1))]


def series_of(corpus: Corpus, source: str, rate_hz: float | None, window_ms: float | None) -> Iterator[Series]:
    """`source` is `samples`, `fixations`, or a table of positions such as head directions."""
    table, spheres = _positions(corpus, source), panoramas(corpus)
    for trace in traces(corpus, table):
        time_ms, xy_deg, interval_ms = trace.time_ms, trace.xy_deg, np.nan
        if source != "fixations":
            own_ms = np.nan_to_num(sample_interval_ms(time_ms), nan=1.0)
            interval_ms = own_ms if rate_hz is None else 1000 / rate_hz
            if interval_ms < 0.9 * own_ms:
                name = f"{trace.key['viewer']} on {trace.key['stimulus']}"
                raise ValueError(f"rate_hz={rate_hz:g} is above the {1000 / own_ms:.4g} Hz of {name}")
            time_ms, xy_deg = _even(time_ms, xy_deg, own_ms, interval_ms)
        series = Series(trace.key, time_ms, xy_deg, interval_ms, trace.key["stimulus"] in spheres)
        yield from [series] if window_ms is None else _windows(series, window_ms)


def _even(time_ms: np.ndarray, xy_deg: np.ndarray, own_ms: float, interval_ms: float) -> tuple[np.ndarray, np.ndarray]:
    """The nearest sample at each tick. Interpolating would smooth the noise and invent gaze in gaps."""
    if (count := int((time_ms[-1] - time_ms[0]) / interval_ms + 1.5)) > MOST_POINTS:
        raise ValueError(f"a viewing spans {count:,} samples, and {MOST_POINTS:,} is the most; check its time_ms")
    ticks = time_ms[0] + interval_ms * np.arange(count)
    nearest = np.interp(ticks, time_ms, np.arange(len(time_ms))).round().astype(int)
    return ticks, np.where((np.abs(time_ms[nearest] - ticks) < 0.9 * own_ms)[:, None], xy_deg[nearest], np.nan)


def _windows(series: Series, window_ms: float) -> Iterator[Series]:
    """Whole windows only, give or take 5%, since a short one would differ by its length alone."""
    start_ms, end_ms = series.time_ms[0], series.time_ms[-1] + np.nan_to_num(series.interval_ms)
    edges = np.searchsorted(
        series.time_ms, start_ms + window_ms * np.arange(int((end_ms - start_ms) / window_ms + 1.05))
    )
    for k in np.flatnonzero(np.diff(edges)):
        yield replace(series.part(slice(edges[k], edges[k + 1])), key=series.key | {"window": int(k)})


def _positions(corpus: Corpus, source: str) -> pd.DataFrame:
    if source in ("samples", "fixations"):
        if (table := getattr(corpus, source)) is None:
            raise ValueError(f"source={source}, but the corpus has no {source}")
        return table if source == "samples" else table.drop(columns="time_ms", errors="ignore")
    path = next((path for path in ((corpus.root or Path()) / source, Path(source)) if path.is_file()), None)
    if path is None:
        raise FileNotFoundError(f"source must be auto, samples, fixations or a table's file; there is no {source}")
    table = read_table(path, ("stimulus", "viewer", "time_ms"), ("time_ms", "x_px", "y_px", "x_deg", "y_deg"))
    kept = corpus.conditions()
    table = table.merge(kept[[key for key in kept if key in table]].drop_duplicates())
    if {"x_px", "y_px"} <= set(table):
        return table
    if not {"x_deg", "y_deg"} <= set(table):
        raise ValueError(f"{path} needs the columns x_px and y_px, or x_deg and y_deg")
    scale, size = corpus.px_per_deg().loc[table.stimulus], corpus.stimuli.set_index("stimulus").loc[table.stimulus]
    x_px = size.width_px.to_numpy() / 2 + table.x_deg * scale.x.to_numpy()
    return table.assign(x_px=x_px, y_px=size.height_px.to_numpy() / 2 - table.y_deg * scale.y.to_numpy())

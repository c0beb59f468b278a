"""The topological analysis of whole corpora, as tables."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.events import RateTooLowError, with_fixations
from observer.evaluation.events.traces import stack, traces
from observer.evaluation.likeness import scene_groups
from observer.evaluation.topology.classify import SPLITS, score, units_of
from observer.evaluation.topology.features import Embedding, Shape, conventional, shape_of
from observer.evaluation.topology.series import Series, series_of

Advance = Callable[[float], None]


@dataclass(frozen=True)
class Measured:
    series: list[Series]
    shapes: list[Shape]
    rows: pd.DataFrame  # corpus, the viewing's keys and group, then each cloud's size and error bound
    topological: pd.DataFrame
    conventional: pd.DataFrame

    def bars(self) -> pd.DataFrame:
        parts = []
        for series, shape in zip(self.series, self.shapes, strict=True):
            for cloud, diagrams in shape.diagrams.items():
                birth, death = np.vstack(diagrams.bars).T
                degree = np.repeat([0, 1], [len(bars) for bars in diagrams.bars])
                parts.append(
                    (series.key | {"cloud": cloud}, {"degree": degree, "birth_deg": birth, "death_deg": death})
                )
        return stack(parts)


def gather(corpora: Mapping[str, Corpus], source: str, rate_hz: float | None, window_ms: float | None) -> list[Series]:
    """Every series that holds any gaze, with its corpus in its key."""
    found = []
    for name, corpus in corpora.items():
        held = [one for one in series_of(corpus, source, rate_hz, window_ms) if np.isfinite(one.xy_deg).any()]
        if not held:
            raise ValueError(
                f"{name} has no viewing with gaze" + f" that lasts window_ms={window_ms}" * bool(window_ms)
            )
        found += [replace(one, key={"corpus": name} | one.key) for one in held]
    return found


def measure(corpora: Mapping[str, Corpus], series: list[Series], embedding: Embedding, advance: Advance) -> Measured:
    fixations = {(name, *key): rows for name, corpus in corpora.items() for key, rows in _fixations(corpus)}
    groups = {name: scene_groups(corpus) for name, corpus in corpora.items()}
    shapes, rows, plain = [], [], []
    for one in series:
        shapes.append(shape_of(one, embedding))
        group = groups[one.key["corpus"]][one.key["stimulus"]]
        rows.append(one.key | {"group": group} | shapes[-1].facts)
        own = fixations.get(tuple(value for key, value in one.key.items() if key != "window"), np.empty((0, 4)))
        plain.append(conventional(one, own[(own[:, 0] >= one.time_ms[0]) & (own[:, 0] <= one.time_ms[-1])]))
        advance(1)
    features = pd.DataFrame([shape.features for shape in shapes])
    return Measured(series, shapes, pd.DataFrame(rows), features, pd.DataFrame(plain))


def _fixations(corpus: Corpus) -> Iterator[tuple[tuple, np.ndarray]]:
    with suppress(RateTooLowError):
        table = with_fixations(corpus).fixations
        assert table is not None
        duration_ms = table.duration_ms.to_numpy(float)
        for trace in traces(corpus, table.drop(columns="time_ms", errors="ignore")):
            yield tuple(trace.key.values()), np.column_stack([trace.time_ms, duration_ms[trace.rows], trace.xy_deg])


def classify(measured: Measured, label: pd.Series, seed: int, advance: Advance) -> pd.DataFrame:
    """The three sets of features under the four splits. Rows without a label are left out."""
    kept, units = _units(measured, label)
    sets = {"topological": measured.topological, "conventional": measured.conventional}
    sets["both"] = pd.concat(sets.values(), axis=1)
    scores = []
    for name, features in sets.items():
        scores += [{"features": name} | score(features.to_numpy()[kept], units, split, seed) for split in SPLITS]
        advance(1)
    return pd.DataFrame(scores)


def variations(embedding: Embedding, series: Series) -> dict[str, tuple[Embedding, int]]:
    """By name, embeddings that differ in one thing, each with the stride at which it reads the series."""
    tau, tau_ms, found = embedding.tau, embedding.tau_ms, {}
    for factor in (0.25, 0.5, 2):
        changed = embedding._replace(tau=max(round(tau * factor), 1), tau_ms=tau_ms and tau_ms * factor)
        if changed.lag(series) != embedding.lag(series):
            found[f"τ = {changed.tau_ms:g} ms" if tau_ms else f"τ = {changed.tau}"] = (changed, 1)
    for dimension in (embedding.dimension - 1, embedding.dimension + 1):
        found[f"d = {dimension}"] = (embedding._replace(dimension=dimension), 1)
    return found | {f"1/{stride} of the rate": (embedding, stride) for stride in (2, 4)}


def sensitivity(
    measured: Measured, label: pd.Series, embedding: Embedding, seed: int, advance: Advance
) -> pd.DataFrame:
    """The topological features' scores as τ, d and the sampling rate change, one at a time."""
    kept, units = _units(measured, label)
    scores = []
    for name, (changed, stride) in variations(embedding, measured.series[0]).items():
        shapes = (
            shape_of(
                measured.series[k].every(stride), changed, measured.shapes[k].diagrams["raw"] if stride == 1 else None
            )
            for k in kept
        )
        features = np.array([list(shape.features.values()) for shape in shapes])
        scores += [{"change": name} | score(features, units, split, seed) for split in SPLITS]
        advance(1)
    return pd.DataFrame(scores)


def _units(measured: Measured, label: pd.Series) -> tuple[np.ndarray, pd.DataFrame]:
    """The units to hold out. Viewers' names are made unique, since every corpus has a v01."""
    kept, rows = np.flatnonzero(label.notna()), measured.rows
    return kept, units_of(rows.assign(label=label, viewer=rows.corpus + "/" + rows.viewer.astype(str)).iloc[kept])


def cautions(measured: Measured, label: pd.Series | None, source: str, embedding: Embedding) -> list[str]:
    """What a reader must know before believing the features or the scores."""
    rows = measured.rows
    lengths = pd.Series([len(one.time_ms) for one in measured.series])
    intervals = pd.Series([one.interval_ms for one in measured.series])
    short, unlabelled = int((rows.x_points == 0).sum()), 0 if label is None else int(label.isna().sum())
    found = {
        "The series are fixations, not samples, so τ counts fixations.": source == "fixations",
        f"The series are the positions in {source}.": source not in ("samples", "fixations"),
        "Panoramas are measured on the sphere, and yaw is unwrapped.": any(one.sphere for one in measured.series),
        f"{short:,} of {len(rows):,} series are too short for d = {embedding.dimension} and this τ, so their delay "
        "features are zero.": short > 0,
        f"Rates run from {1000 / intervals.max():.0f} to {1000 / intervals.min():.0f} Hz, which alone changes the "
        "features; rate_hz= reads all at one rate.": intervals.max() > 1.2 * intervals.min(),
        f"{unlabelled:,} series have no label and are not classified.": unlabelled > 0,
    }
    if label is not None:
        typical = lengths.groupby(label).median()
        sizes = ", ".join(f"{name} ({count:,})" for name, count in label.value_counts(sort=False).items())
        found |= {
            f"The classes are {sizes}.": True,
            "Each stimulus has one label, so recognising the stimulus is enough unless stimuli are new.": (
                label.groupby(rows.stimulus).nunique().max() == 1
            ),
            f"The classes differ in length ({typical.min():,.0f} to {typical.max():,.0f} points), which alone changes "
            "the features.": typical.max() > 1.2 * typical.min(),
        }
    return [text for text, holds in found.items() if holds]

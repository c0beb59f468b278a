"""Distances between two audiences' fixations: in one clip, or pooled with their resamples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from observer.evaluation.comparison.catalogue import QUANTITIES, distance_names
from observer.evaluation.likeness import log2_deg
from observer.evaluation.measures.distances import binned_distances, circular_distances, distances, projections, sliced
from observer.evaluation.measures.features import Features

Samples = dict[str, np.ndarray]  # for each of QUANTITIES, (directions, n), sorted along n
BINS = 64
SHOWN_EDGES = {
    "duration_ms": np.geomspace(60, 3840, 31),
    "amplitude_in_deg": np.geomspace(0.25, 64, 33),
    "direction_rad": np.radians(np.arange(-7.5, 353, 15)),
    "turn_rad": np.radians(np.arange(-97.5, 263, 15)),
    "nearest_recent_deg": np.arange(0, 12.1, 0.5),
}


def samples_of(found: Features) -> Samples:
    duration = np.log2(found.duration_ms)
    single = {
        "duration": duration,
        "amplitude": log2_deg(found.amplitude_in_deg),
        "direction": found.direction_rad,
        "turn": found.turn_rad,
    }
    samples = {name: values[None, np.isfinite(values)] for name, values in single.items()}
    samples["joint"] = projections(np.column_stack([duration, log2_deg(found.amplitude_out_deg)]))
    return {name: np.sort(values) for name, values in samples.items()}


def distances_of(a: Samples, b: Samples, pooled: bool = False) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, quantity in QUANTITIES.items():
        along = np.array(
            list(map(circular_distances if quantity.circular else distances, a[name], b[name], strict=True))
        )
        found.update(zip(distance_names(name, pooled), _whole(along).tolist(), strict=False))
    return found


def pooled_distances(
    a: Sequence[Samples], b: Sequence[Samples], group: np.ndarray, counts: np.ndarray
) -> dict[str, np.ndarray]:
    """Each pooled distance, exactly, followed by its value in every resample of the clips' groups."""
    joined = [{name: np.hstack([clip[name] for clip in side]) for name in QUANTITIES} for side in (a, b)]
    ascending = [{name: np.sort(values) for name, values in side.items()} for side in joined]
    exact = distances_of(ascending[0], ascending[1], pooled=True)
    found: dict[str, np.ndarray] = {}
    for name, quantity in QUANTITIES.items():
        both = np.hstack([side[name] for side in joined])
        if not both.size:
            continue
        low = np.full((len(both), 1), -np.pi) if quantity.circular else both.min(axis=1, keepdims=True)
        width = (2 * np.pi if quantity.circular else max((both - low).max(), 1e-9)) / BINS
        resampled = []
        for side, values in zip((a, b), joined, strict=True):
            owner = np.repeat(group, [clip[name].shape[1] for clip in side])
            cell = np.minimum((values[name] - low) / width, BINS - 1).astype(int) + BINS * np.arange(len(both))[:, None]
            held = np.bincount((owner * len(both) * BINS + cell).ravel(), minlength=counts.shape[1] * len(both) * BINS)
            resampled.append((counts @ held.reshape(counts.shape[1], -1)).reshape(len(counts), -1, BINS))
        draws = _whole(binned_distances(resampled[0], resampled[1], width, quantity.circular))
        found |= {key: np.append(exact[key], draws[:, k]) for k, key in enumerate(distance_names(name, True))}
    return found


def _whole(along: np.ndarray) -> np.ndarray:
    return sliced(along) if along.shape[-2] > 1 else along[..., 0, :]


def histograms(found: Features) -> pd.DataFrame:
    """Shares of all fixations in fixed bins, for figures. The joint one also has `next_low` and `next_high`."""
    parts = []
    for name, edges in SHOWN_EDGES.items():
        values = getattr(found, name)[np.isfinite(getattr(found, name))]
        if name.endswith("_rad"):
            values, edges = np.degrees((values - edges[0]) % (2 * np.pi) + edges[0]), np.degrees(edges).round(6)
        share = np.histogram(values, edges)[0] / max(len(values), 1)
        label = name.replace("_rad", "_deg").replace("_in_", "_")
        parts.append(pd.DataFrame({"quantity": label, "low": edges[:-1], "high": edges[1:], "share": share}))
    x, y = SHOWN_EDGES["duration_ms"][::2], SHOWN_EDGES["amplitude_in_deg"][::2]
    known = np.isfinite(found.duration_ms)
    share = np.histogram2d(found.duration_ms[known], found.amplitude_out_deg[known], (x, y))[0] / max(known.sum(), 1)
    i, j = np.indices(share.shape).reshape(2, -1)
    cells = {"low": x[i], "high": x[i + 1], "next_low": y[j], "next_high": y[j + 1], "share": share.ravel()}
    return pd.concat([*parts, pd.DataFrame({"quantity": "joint", **cells})], ignore_index=True)

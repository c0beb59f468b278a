"""One row of features per series: topological, and the conventional ones that they have to beat."""

from typing import Any, NamedTuple

import numpy as np

from observer.evaluation.sphere import step_lengths_deg
from observer.evaluation.topology.persistence import Diagrams, rips, summarise
from observer.evaluation.topology.series import Series


class Embedding(NamedTuple):
    dimension: int = 3
    tau: int = 10  # in samples
    tau_ms: float | None = None  # in place of `tau`
    landmarks: int = 128

    def lag(self, series: Series) -> int:
        return self.tau if self.tau_ms is None else max(round(self.tau_ms / series.interval_ms), 1)


class Shape(NamedTuple):
    diagrams: dict[str, Diagrams]  # by cloud
    facts: dict[str, Any]  # the lag, and each cloud's size and error bound
    features: dict[str, float]


def shape_of(series: Series, embedding: Embedding, raw: Diagrams | None = None) -> Shape:
    """A series' topological features. Passing `raw` saves computing the raw cloud's diagrams again."""
    tau = embedding.lag(series)
    clouds = series.clouds(embedding.dimension, tau)
    diagrams = {
        name: raw if name == "raw" and raw else rips(cloud, embedding.landmarks) for name, cloud in clouds.items()
    }
    facts = {"tau": tau, "tau_ms": tau * series.interval_ms}
    features: dict[str, float] = {}
    for name, found in diagrams.items():
        facts |= {f"{name}_points": len(clouds[name]), f"{name}_error_deg": found.error}
        for degree, bars in enumerate(found.bars):
            features |= {f"{name}_h{degree}_{feature}": value for feature, value in summarise(bars).items()}
    return Shape(diagrams, facts, features)


def conventional(series: Series, fixations: np.ndarray) -> dict[str, float]:
    """Statistics of position, speed, fixations and saccades. `fixations` (m, 4): onset, duration, x and y."""
    xy_deg = series.unwrapped()
    if series.sphere and np.isfinite(xy_deg).any():  # the mean yaw, whichever turn it was unwrapped to
        xy_deg[:, 0] -= 360 * (np.nanmean(xy_deg[:, 0]) // 360)
    waits_s = np.diff(series.time_ms) / 1000
    measures = {
        "gaze_x_deg": xy_deg[:, 0],
        "gaze_y_deg": xy_deg[:, 1],
        "speed_deg_s": step_lengths_deg(series.xy_deg, series.sphere) / np.where(waits_s > 0, waits_s, np.nan),
        "fixation_ms": fixations[:, 1],
        "amplitude_deg": step_lengths_deg(fixations[:, 2:], series.sphere),
    }
    features = {"fixations_per_s": len(fixations) / (float(waits_s.sum()) or 1)}
    for name, values in measures.items():
        values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        statistics = {"mean": values.mean(), "median": np.median(values), "sd": values.std(), "range": np.ptp(values)}
        features |= {f"{name}_{statistic}": float(value) for statistic, value in statistics.items()}
    return features

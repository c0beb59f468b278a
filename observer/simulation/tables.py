"""Simulated gaze as the tables of a corpus. This is the edge where degrees become pixels."""

from itertools import pairwise

import numpy as np
import pandas as pd

from observer.envs.viewing import Viewing
from observer.motor.trace import LABELS, is_pursuit, trace
from observer.simulation.clips import Clip
from observer.simulation.loop import Gaze


def viewer_names(rows: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return _named([f"v{row + 1:02d}" for row in range(rows.max(initial=0) + 1)], rows)


def _named(names: list[str], indices: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.Series(names).array.take(indices.astype(np.intp))


def _pixels(clip: Clip, places_deg: np.ndarray, infix: str = "") -> dict[str, np.ndarray]:
    geometry = clip.geometry
    # Rounding must not put a place on the far edge, which is off the picture.
    places = np.clip(
        (places_deg * geometry.px_per_deg).round(2), 0, [geometry.width_px - 0.01, geometry.height_px - 0.01]
    )
    return {f"x{infix}_px": places[:, 0], f"y{infix}_px": places[:, 1]}


def fixation_table(clip: Clip, gaze: Gaze) -> pd.DataFrame:
    made = gaze.foveations
    onset_ms, end_ms = made["onset_ms"].round(2), (made["onset_ms"] + made["duration_ms"]).round(2)
    table = pd.DataFrame(
        {
            "stimulus": _named([clip.name], 0 * made["row"]),
            "viewer": viewer_names(made["row"]),
            "onset_ms": onset_ms,
            "duration_ms": (end_ms - onset_ms).round(2),
            **_pixels(clip, made["mean_deg"]),
            **_pixels(clip, made["start_deg"], "_start"),
            **_pixels(clip, made["end_deg"], "_end"),
            "kind": _named(list(LABELS), is_pursuit(made)),
            "track": gaze.tracks,
            **{f"cue_{cue}": values.astype(float).round(3) for cue, values in gaze.contributions.items()},
        },
        copy=False,
    )
    return table if (end_ms > onset_ms).all() else table[end_ms > onset_ms].reset_index(drop=True)


def sample_table(clip: Clip, gaze: Gaze, viewing: Viewing, rate_hz: float) -> pd.DataFrame:
    times_ms, viewers = np.arange(0, gaze.clip_ms, 1000 / rate_hz), viewing.viewers
    bounds = np.searchsorted(gaze.foveations["row"], np.arange(len(viewers) + 1))
    kinematics = viewing.eyes.motor.kinematics
    traces = (trace(gaze.foveations[a:b], times_ms, viewers, kinematics) for a, b in pairwise(bounds))
    places, labels = zip(*traces, strict=True)
    rows = np.repeat(np.arange(len(viewers)), len(times_ms))
    columns = {"stimulus": _named([clip.name], 0 * rows), "viewer": viewer_names(rows)}
    columns |= {"time_ms": np.tile(times_ms.round(3), len(viewers)), **_pixels(clip, np.concatenate(places))}
    return pd.DataFrame(columns | {"label": _named(list(LABELS), np.concatenate(labels))}, copy=False)

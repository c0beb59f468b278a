"""What the player's script is given: packed arrays, with a bounded size however long the clip or large the audience."""

import base64
import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from observer.evaluation.aoi.areas import BOX, TICK_MS
from observer.evaluation.audience import LONGEST_SACCADE_MS, STEP_MS, Audience
from observer.perception.retina import HALF_RESOLUTION_DEG, cutoff_cpd
from observer.reports.overlay import FULL_HEAT_SHARE, HEAT_SIGMA_DEG, HEAT_STOPS, MOST_DOTS
from observer.reports.page import COLOURS
from observer.simulation.detections import FOLLOWED_VIEWERS, WatchedClip

MOST_VIEWERS = 1000
MOST_FOVEATIONS = 700_000
MOST_FOLLOWED_FOVEATIONS = 80_000
MOST_BOXES = 300_000
UNITS = 10_000  # positions are 16-bit, in this many steps across the picture


def cue_names(fixations: pd.DataFrame) -> list[str]:
    return [column.removeprefix("cue_") for column in fixations if column.startswith("cue_")]


def player_data(clip: WatchedClip, audience: Audience, timeline: pd.DataFrame) -> dict[str, Any]:
    first_rows = np.searchsorted(audience.viewer, np.arange(audience.size + 1))
    shown = _viewers_within(first_rows, MOST_FOVEATIONS, MOST_VIEWERS)
    followed = _viewers_within(first_rows, MOST_FOLLOWED_FOVEATIONS, FOLLOWED_VIEWERS)
    rows, followed_rows = first_rows[shown], audience.fixations.iloc[: first_rows[followed]]
    size_px = np.tile([clip.geometry.width_px, clip.geometry.height_px], 2)
    cues = cue_names(followed_rows)
    return {
        "durationMs": clip.stimulus.duration_ms,
        "frameMs": STEP_MS if clip.stimulus.is_still else 1000 / clip.stimulus.fps,
        "still": clip.stimulus.is_still,
        "aspect": clip.stimulus.width_px / clip.stimulus.height_px,
        "widthDeg": float(clip.geometry.size_deg[0]),
        "units": UNITS,
        "cutsMs": np.asarray(clip.cuts_ms, float).tolist(),
        "agreement": {"stepMs": STEP_MS, "values": _packed(timeline.agreement, "float32")},
        "retina": {"cutoffCpd": float(cutoff_cpd(0)), "halfDeg": HALF_RESOLUTION_DEG},
        "heat": {"stops": HEAT_STOPS.tolist(), "sigmaDeg": HEAT_SIGMA_DEG, "fullShare": FULL_HEAT_SHARE},
        "gaze": {
            "viewers": shown,
            "mostDots": MOST_DOTS,
            "holdMs": LONGEST_SACCADE_MS,
            "firstRows": _packed(first_rows[: shown + 1], "int32"),
            "onsetMs": _packed(audience.onset_ms[:rows], "float32"),
            "durationMs": _packed(audience.duration_ms[:rows], "float32"),
            "ends": _positions(audience.ends_px[:rows], size_px),
        },
        "followed": {
            "names": [str(name) for name in followed_rows.viewer.iloc[first_rows[:followed]]],
            "cues": cues,
            "colours": COLOURS,
            "pull": _packed(followed_rows[[f"cue_{name}" for name in cues]], "float32"),
            "pursuit": _packed(followed_rows.kind == "pursuit", "uint8"),
            "track": _packed(followed_rows.track, "int32"),
            **_admitted(clip.admitted, followed_rows),
        },
        "things": _things(clip.things, size_px),
    }


def _viewers_within(first_rows: np.ndarray, most_rows: int, most_viewers: int) -> int:
    fitting = int(np.searchsorted(first_rows, most_rows, "right")) - 1
    return min(max(fitting, 1), most_viewers, len(first_rows) - 1)


def _admitted(admitted: pd.DataFrame, foveations: pd.DataFrame) -> dict[str, Any]:
    """Each admission beside the row of its foveation, matched to the millisecond since tables may be rounded."""

    def by_onset(table: pd.DataFrame) -> pd.DataFrame:
        return table.astype({"viewer": str, "onset_ms": float}).sort_values("onset_ms")

    rows = foveations[["viewer", "onset_ms"]].assign(row=np.arange(len(foveations)))
    if admitted.empty or rows.empty:
        found = pd.DataFrame(columns=["row", "track", "recognised"])
    else:
        found = pd.merge_asof(
            by_onset(admitted), by_onset(rows), "onset_ms", by="viewer", direction="nearest", tolerance=1
        )
        found = found.dropna(subset="row").sort_values("row")
    return {
        "admittedRow": _packed(found.row, "int32"),
        "admittedTrack": _packed(found.track, "int32"),
        "recognised": _packed(found.recognised, "uint8"),
    }


def _things(things: pd.DataFrame, size_px: np.ndarray) -> dict[str, Any]:
    every = max(1, math.ceil(len(things) / MOST_BOXES))
    things = things[(things.time_ms / TICK_MS).astype(float).round() % every == 0].sort_values("time_ms")
    label, labels = pd.factorize(things.label)
    return {
        "stepMs": every * TICK_MS,
        "labels": [str(name) for name in labels],
        "timeMs": _packed(things.time_ms, "float32"),
        "track": _packed(things.track, "int32"),
        "label": _packed(label, "int16"),
        "box": _positions(things[BOX].to_numpy(float), size_px),
    }


def _positions(values_px: np.ndarray, size_px: np.ndarray) -> dict[str, str]:
    return _packed(np.rint(values_px / size_px * UNITS).clip(-3 * UNITS, 3 * UNITS), "int16")


def _packed(values: ArrayLike, kind: str) -> dict[str, str]:
    data = np.asarray(values).astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return {"packed": kind.capitalize() + "Array", "base64": base64.b64encode(data).decode()}

"""What was in a clip and what the gate let through, as tables for the report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from observer.motor.state import EyeState
from observer.perception.evidence import Evidence
from observer.perception.geometry import TICK_MS, Geometry
from observer.perception.percept import Percept
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip
from observer.simulation.tables import viewer_names

FOLLOWED_VIEWERS = 8


@dataclass(frozen=True)
class WatchedClip:
    """What `watch` knows about a clip besides the gaze. The report and the replay are drawn from this.

    The clip's rows of the fixation table have, besides the corpus's own columns:

    - `x_start_px, y_start_px, x_end_px, y_end_px`: where the foveation began and ended (they differ in pursuit);
    - `kind`: fixation or pursuit; `track`: the thing under the fovea, or -1;
    - `cue_<name>`: how much that cue drew the eye here. The largest won. Empty for a viewer's first row.
    """

    name: str
    stimulus: Stimulus
    geometry: Geometry
    cuts_ms: np.ndarray
    # Detections, one row per track and 100 ms tick (a still has time 0 only):
    # time_ms, track, label, score, left_px, top_px, right_px, bottom_px.
    things: pd.DataFrame
    # What the gate made of those detections, for the first FOLLOWED_VIEWERS viewers. One row per thing admitted as
    # the foveation at `onset_ms` chose the next: viewer, onset_ms, track, recognised (else only detected).
    admitted: pd.DataFrame


class Admissions:
    """A callback of the loop, which notes which of some tracks the first few viewers admitted."""

    def __init__(self, tracks: pd.Series) -> None:
        self._tracks, self._rows = np.append(np.unique(tracks), np.inf), [np.empty((0, 4))]

    def __call__(self, percept: Percept, eye: EyeState) -> None:
        things = percept.things[: np.searchsorted(eye.rows, FOLLOWED_VIEWERS)]
        viewer, slot = np.nonzero(self._tracks[np.searchsorted(self._tracks, things["track"])] == things["track"])
        if len(viewer):
            onset_ms, found = (eye.time_ms - eye.elapsed_ms)[viewer].round(2), things[viewer, slot]
            self._rows.append(np.c_[eye.rows[viewer], onset_ms, found["track"], found["recognised"]])

    def table(self) -> pd.DataFrame:
        rows = np.concatenate(self._rows)
        columns = {"viewer": viewer_names(rows[:, 0].astype(int)), "onset_ms": rows[:, 1]}
        return pd.DataFrame(columns | {"track": rows[:, 2].astype(int), "recognised": rows[:, 3] > 0})


def cuts_and_detections(clip: Clip, evidence: Evidence) -> tuple[np.ndarray, pd.DataFrame]:
    """The `cuts_ms` and `things` of a `WatchedClip`."""
    parts, cuts_ms = [], set()
    prompts = np.array(evidence.perception.extractor.prompts, object)
    for window, own in evidence.windows():
        cuts_ms.update(window.last_cut_ms)
        tick, slot = np.nonzero(window.things["label"][own] >= 0)
        things = window.things[own][tick, slot]
        centres, halves = things["box_deg"][:, :2], things["box_deg"][:, 2:] / 2
        corners = np.c_[centres - halves, centres + halves] * np.tile(clip.geometry.px_per_deg, 2)
        corners = np.clip(corners, 0, [clip.geometry.width_px, clip.geometry.height_px] * 2).round(1)
        columns = {
            "time_ms": (tick + window.first_tick + (own.start or 0)) * TICK_MS,
            "track": things["track"].astype(int),
        }
        columns |= {"label": prompts[things["label"].astype(int)], "score": things["score"].astype(float).round(3)}
        parts.append(
            pd.DataFrame(columns | dict(zip(("left_px", "top_px", "right_px", "bottom_px"), corners.T, strict=True)))
        )
    return np.array(sorted(cuts_ms - {0})), pd.concat(parts, ignore_index=True)

"""What was in a clip and what the gate let through, as tables for the report."""

import numpy as np
import pandas as pd

from observer.clips import Clip
from observer.gaze_tables import viewer_names
from observer.motor.state import EyeState
from observer.perception.evidence import Evidence
from observer.perception.percept import Percept
from observer.perception.scan import TICK_MS
from observer.watched import FOLLOWED_VIEWERS, WatchedClip


class Admissions:
    """A witness of the loop, which notes what the first few viewers admitted."""

    def __init__(self) -> None:
        self._rows = [np.empty((0, 4))]

    def __call__(self, percept: Percept, eye: EyeState) -> None:
        things = percept.things[: np.searchsorted(eye.rows, FOLLOWED_VIEWERS)]
        viewer, slot = np.nonzero(things["track"] >= 0)
        onset_ms = (eye.time_ms - eye.elapsed_ms)[viewer].round(2)
        self._rows.append(
            np.c_[eye.rows[viewer], onset_ms, things["track"][viewer, slot], things["recognised"][viewer, slot]]
        )

    def table(self, tracks: pd.Series) -> pd.DataFrame:
        named = np.unique(tracks)
        rows = np.concatenate([part[np.isin(part[:, 2], named)] for part in _joined(self._rows)])
        columns = {"viewer": viewer_names(rows[:, 0].astype(int)), "onset_ms": rows[:, 1]}
        return pd.DataFrame(columns | {"track": rows[:, 2].astype(int), "recognised": rows[:, 3] > 0})


def _joined(parts: list[np.ndarray], at_once: int = 1000) -> list[np.ndarray]:
    return [np.concatenate(parts[start : start + at_once]) for start in range(0, len(parts), at_once)]


def watched(clip: Clip, evidence: Evidence, admissions: Admissions) -> WatchedClip:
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
    table = pd.concat(parts, ignore_index=True)
    cuts = np.array(sorted(cuts_ms - {0}))
    return WatchedClip(clip.name, clip.stimulus, clip.geometry, cuts, table, admissions.table(table.track))

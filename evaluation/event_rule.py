"""The one rule that people's and models' fixations pass through before they are measured."""

from dataclasses import replace

import numpy as np
from numba import njit

from observer.evaluation.scanpaths import Dropped, Scanpaths

MERGE_DEG = 0.5
MERGE_MS = 75.0
SHORTEST_MS = 60.0
RETURN_DEG = 1.0
LOOK_BACK_MS = 3000.0

STATEMENT = (
    "Fixations off the picture are left out, and the rest are clipped to the time window. Consecutive ones within "
    f"{MERGE_DEG:g}° and {MERGE_MS:g} ms are merged, and those under {SHORTEST_MS:g} ms are then dropped. "
    "A trial's first and last fixations are cut short, so they give no duration. "
    f"A return lands within {RETURN_DEG:g}° of a fixation two or more back that began in the last "
    f"{LOOK_BACK_MS / 1000:g} s."
)


def apply_event_rule(paths: Scanpaths) -> Scanpaths:
    """See `STATEMENT`. The rule is applied once only; raw samples are neither merged nor too short."""
    if paths.dropped is not None:
        return paths
    x, y = paths.xy_deg.T
    shown = paths.rows((x >= 0) & (x < paths.size_deg[0]) & (y >= 0) & (y < paths.size_deg[1]))
    window = paths.window_ms[shown.trial]
    onset = np.maximum(shown.onset_ms, window[:, 0])
    duration = np.minimum(shown.onset_ms + shown.duration_ms, window[:, 1]) - onset
    # A row of no duration inside the window is too short, not outside it.
    inside = replace(shown, onset_ms=onset, duration_ms=duration).rows((duration > 0) | (duration == shown.duration_ms))
    leads, kept = np.ones(len(inside), bool), inside.duration_ms > 0
    if paths.events:
        end = inside.onset_ms + inside.duration_ms
        leads = _merge(inside.trial, inside.onset_ms, end, inside.xy_deg)
        inside = replace(inside, duration_ms=end - inside.onset_ms)
        kept = leads & (inside.duration_ms >= SHORTEST_MS - 1e-6)  # the sum and difference above can round down
    left = [len(paths), len(shown), len(inside), int(leads.sum()), int(kept.sum())]
    return replace(inside, dropped=Dropped(*(-np.diff(left)).tolist())).rows(kept)


@njit(cache=True)
def _merge(trial: np.ndarray, onset_ms: np.ndarray, end_ms: np.ndarray, xy_deg: np.ndarray) -> np.ndarray:
    """Fold each run into its first row, in place, at the duration-weighted mean. Returns which rows lead a run."""
    leads = np.ones(len(trial), np.bool_)
    lead, held_ms = 0, 0.0
    for row in range(len(trial)):
        own_ms = max(end_ms[row] - onset_ms[row], 1e-9)
        dx, dy = xy_deg[row, 0] - xy_deg[lead, 0], xy_deg[row, 1] - xy_deg[lead, 1]
        near = dx * dx + dy * dy <= MERGE_DEG**2 + 1e-9 and onset_ms[row] - end_ms[lead] <= MERGE_MS
        if row and trial[row] == trial[lead] and near:
            leads[row] = False
            held_ms += own_ms
            xy_deg[lead, 0] += dx * own_ms / held_ms
            xy_deg[lead, 1] += dy * own_ms / held_ms
            end_ms[lead] = max(end_ms[lead], end_ms[row])
        else:
            lead, held_ms = row, own_ms
    return leads

"""What an audience did on one stimulus: how far it agreed, what cuts did to it, and what it dwelt on."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from observer.evaluation.aoi.areas import Areas, foveation_ends, track_keyframes
from observer.evaluation.corpus import trial_keys

TOGETHER_DEG = 2.0
STEP_MS = 100.0
JUMP_MS = 500.0
LONGEST_SACCADE_MS = 150.0  # gaze counts as still where it last was for this long; a longer gap is lost gaze
PAIRS_PER_MOMENT = 512
POSITIONS_AT_ONCE = 100_000


class Audience:
    """One stimulus's fixations, to look up where everyone is looking at any time.

    Args:
        fixations: that stimulus's rows of a corpus's table, in pixels and milliseconds.
        px_per_deg: one number, or (x, y).
    """

    def __init__(self, fixations: pd.DataFrame, px_per_deg: ArrayLike) -> None:
        viewer = fixations.groupby(trial_keys(fixations)[1:], sort=False, observed=True).ngroup().to_numpy()
        order = np.lexsort((fixations.onset_ms.to_numpy(float), viewer))
        self.fixations, self.viewer = fixations.iloc[order], viewer[order]
        self.size = int(viewer.max(initial=-1)) + 1
        self.px_per_deg = np.asarray(px_per_deg, float)
        self.onset_ms, self.duration_ms = self.fixations[["onset_ms", "duration_ms"]].to_numpy(float).T
        self.ends_px = foveation_ends(self.fixations)
        self._span_ms = 4 * np.abs(self.onset_ms).max(initial=0) + 1
        self._key = self.viewer * self._span_ms + self.onset_ms

    def at(self, times_ms: ArrayLike) -> np.ndarray:
        """(viewers, times, 2) in pixels, following pursuits; NaN where a viewer has no gaze."""
        viewer, times_ms = np.arange(self.size)[:, None], np.asarray(times_ms, float)
        wanted = viewer * self._span_ms + np.minimum(times_ms, self._span_ms / 2)
        row = np.searchsorted(self._key, wanted, "right") - 1
        since_ms, duration_ms = times_ms - self.onset_ms[row], self.duration_ms[row]
        looking = (self.viewer[row] == viewer) & (since_ms >= 0) & (since_ms < duration_ms + LONGEST_SACCADE_MS)
        share = np.where(looking, np.minimum(since_ms / np.maximum(duration_ms, 1e-9), 1), np.nan)
        ends = self.ends_px[row]
        return ends[..., :2] + (ends[..., 2:] - ends[..., :2]) * share[..., None]

    def amplitudes_deg(self) -> np.ndarray:
        """Each saccade's amplitude, from the end of one foveation to the start of the viewer's next."""
        steps = (self.ends_px[1:, :2] - self.ends_px[:-1, 2:]) / self.px_per_deg
        return np.hypot(*steps[np.diff(self.viewer) == 0].T)


def agreement_over_time(audience: Audience, duration_ms: float) -> pd.DataFrame:
    """Every 100 ms: `agreement`, the share of pairs of viewers within 2° of each other, and `shift_deg`, the mean
    distance from where each viewer looks now to where it looks 500 ms later.

    All pairs count in an audience of up to 33; in a larger one, each viewer with its next few in order.
    """
    times_ms = np.arange(0, duration_ms, STEP_MS)
    size = audience.size
    reach = min(size // 2, -(-PAIRS_PER_MOMENT // max(size, 1)))
    agreement, shift_deg = [], []
    for times in np.array_split(times_ms, min(len(times_ms), 1 + size * len(times_ms) // POSITIONS_AT_ONCE)):
        now = _degrees(audience, times)
        near, pairs = np.zeros(len(times)), np.zeros(len(times))
        for offset in range(1, reach + 1):
            apart = np.abs(now - np.roll(now, offset, axis=0))
            weight = 0.5 if 2 * offset == size else 1  # half-way round, each pair comes up twice
            near += weight * (apart <= TOGETHER_DEG).sum(axis=0)
            pairs += weight * np.isfinite(apart).sum(axis=0)
        agreement.append(_ratio(near, pairs))
        shift_deg.append(_shift_deg(audience, times, now, duration_ms))
    columns = {"agreement": np.concatenate(agreement), "shift_deg": np.concatenate(shift_deg)}
    return pd.DataFrame({"time_ms": times_ms, **columns})


def _degrees(audience: Audience, times_ms: np.ndarray) -> np.ndarray:
    """Positions in degrees as complex numbers, so that a distance is an absolute value."""
    return (audience.at(times_ms) / audience.px_per_deg).astype(np.float32).view(np.complex64)[..., 0]


def _shift_deg(audience: Audience, times_ms: np.ndarray, now: np.ndarray, duration_ms: float) -> np.ndarray:
    moved = np.abs(_degrees(audience, times_ms + JUMP_MS) - now)
    mean = _ratio(np.nansum(moved, axis=0), np.isfinite(moved).sum(axis=0))
    return np.where(times_ms + JUMP_MS < duration_ms, mean, np.nan)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def shots(audience: Audience, timeline: pd.DataFrame, cuts_ms: ArrayLike, duration_ms: float) -> pd.DataFrame:
    """One row a shot: its mean agreement, `jump_deg` (how far gaze moves in the 500 ms after its cut) and
    `usual_shift_deg` (the same distance at its other moments). `timeline` is from `agreement_over_time`.
    """
    cuts = np.unique(np.asarray(cuts_ms, float))
    cuts = cuts[(cuts > 0) & (cuts < duration_ms)]
    start_ms, end_ms = np.r_[0, cuts], np.r_[cuts, duration_ms]
    time_ms = timeline.time_ms.to_numpy()
    shot = np.searchsorted(cuts, time_ms, "right")
    settled = (time_ms >= start_ms[shot] + JUMP_MS) & (time_ms + JUMP_MS <= end_ms[shot])

    def mean(values: np.ndarray) -> np.ndarray:
        known = np.isfinite(values)
        return _ratio(*(np.bincount(shot[known], part, len(start_ms)) for part in (values[known], None)))

    return pd.DataFrame(
        {
            "shot": np.arange(1, len(start_ms) + 1),
            "start_ms": start_ms,
            "duration_ms": end_ms - start_ms,
            "agreement": mean(timeline.agreement.to_numpy()),
            "jump_deg": np.r_[np.nan, _shift_deg(audience, cuts, _degrees(audience, cuts), duration_ms)],
            "usual_shift_deg": mean(np.where(settled, timeline.shift_deg, np.nan)),
        }
    )


def dwell_per_thing(audience: Audience, things: pd.DataFrame, duration_ms: float, still: bool) -> pd.DataFrame:
    """One row a track, most watched first: when and how long it shows, the mean `dwell_ms` of a viewer inside its box,
    that as a `share` of its time on show, and the share of viewers who `looked`. Boxes that overlap share their gaze.
    """
    keys = track_keyframes(things, still)
    areas = Areas.from_keyframes(keys.assign(area=keys.part))
    count, size = len(areas.names), max(audience.size, 1)
    dwell_ms, lookers = np.zeros(count), [np.empty(0, int)]
    for row, area, _, inside_ms in areas.looks(audience.fixations, np.array([0, duration_ms])):
        dwell_ms += np.bincount(area, inside_ms, count) / size
        lookers.append(pd.unique(area * size + audience.viewer[row]))
    first_ms, shown_ms = areas.shown(0, duration_ms)
    table = pd.DataFrame(
        {
            "track": areas.names.astype(int),
            "label": things.drop_duplicates("track").set_index("track").label.reindex(areas.names).to_numpy(),
            "first_shown_ms": first_ms,
            "shown_ms": shown_ms,
            "dwell_ms": dwell_ms,
            "share": _ratio(dwell_ms, shown_ms),
            "looked": np.bincount(pd.unique(np.concatenate(lookers)) // size, minlength=count) / size,
        }
    )
    return table.sort_values("dwell_ms", ascending=False, kind="stable", ignore_index=True)

"""Areas of interest: boxes that move in straight lines between keyframes, and when gaze is inside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

BOX = ["left_px", "top_px", "right_px", "bottom_px"]
ENDS = ["x_start_px", "y_start_px", "x_end_px", "y_end_px"]
TICK_MS = 100.0  # of detections
PAIRS_AT_ONCE = 200_000


def foveation_ends(fixations: pd.DataFrame) -> np.ndarray:
    """(n, 4): where each foveation began and ended, in the order of `ENDS`; its mean where that is not known."""
    ends = fixations.reindex(columns=ENDS).to_numpy(float)
    return np.where(np.isnan(ends), np.tile(fixations[["x_px", "y_px"]].to_numpy(float), 2), ends)


def track_keyframes(things: pd.DataFrame, still: bool) -> pd.DataFrame:
    """Keyframes from one clip's detections. Each track is a `part`, hidden one tick after it was last detected."""
    keys = things[["time_ms", "track", "label", *BOX]].rename(columns={"track": "part"})
    if still:
        return keys
    keys = keys.sort_values(["part", "time_ms"])
    last = keys[(keys.part.diff(-1) != 0) | (keys.time_ms.diff(-1) < -1.5 * TICK_MS)]
    return pd.concat([keys, last.drop(columns=BOX).assign(time_ms=last.time_ms + TICK_MS)], ignore_index=True)


@dataclass(frozen=True)
class Areas:
    """One stimulus's areas, as stretches of time (in order of start) over which a box moves steadily."""

    names: np.ndarray
    area: np.ndarray  # index into names
    start_ms: np.ndarray
    end_ms: np.ndarray
    box_px: np.ndarray  # (stretches, 4) at the start
    speed_px_ms: np.ndarray  # (stretches, 4)

    @classmethod
    def from_keyframes(cls, keys: pd.DataFrame) -> Areas:
        """From the columns `area`, `time_ms` and `BOX`, and `part` for an area made of several boxes.

        A box appears at its first keyframe and stays after its last. An empty one hides it until the next.
        """
        area, names = pd.factorize(keys.area)
        part = pd.factorize(keys.part, use_na_sentinel=False)[0] if "part" in keys else area
        order = np.lexsort((keys.time_ms.to_numpy(float), part, area))
        area, part = area[order], part[order]
        start_ms, box = keys.time_ms.to_numpy(float)[order], keys[BOX].to_numpy(float)[order]
        continues = (np.diff(area, append=-1) == 0) & (np.diff(part, append=-1) == 0)
        end_ms = np.where(continues, np.roll(start_ms, -1), np.inf)
        kept = np.flatnonzero(~np.isnan(box).any(axis=1) & (end_ms > start_ms))
        kept = kept[np.argsort(start_ms[kept], kind="stable")]
        speed = np.nan_to_num((np.roll(box, -1, axis=0) - box)[kept] / (end_ms - start_ms)[kept, None])
        return cls(np.asarray(names, object), area[kept], start_ms[kept], end_ms[kept], box[kept], speed)

    def shown(self, from_ms: float, to_ms: float) -> tuple[np.ndarray, np.ndarray]:
        """For each area, when it first shows within a window (NaN if it does not), and for how long in all."""
        start_ms, end_ms = np.maximum(self.start_ms, from_ms), np.minimum(self.end_ms, to_ms)
        inside = end_ms > start_ms
        area, first, total = _union(self.area[inside], start_ms[inside], end_ms[inside])
        first_ms, total_ms = np.full(len(self.names), np.nan), np.zeros(len(self.names))
        first_ms[area], total_ms[area] = first, total
        return first_ms, total_ms

    def looks(self, fixations: pd.DataFrame, window_ms: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Batches of (row of `fixations`, area, time of entry, time inside), once for each pair that meets.

        `window_ms` is (2,) or one pair a row. Gaze and box both move linearly, so the times are exact.
        """
        onset_ms, duration_ms = (fixations[column].to_numpy(float) for column in ("onset_ms", "duration_ms"))
        ends = foveation_ends(fixations)
        from_ms, to_ms = np.maximum(onset_ms, window_ms[..., 0]), np.minimum(onset_ms + duration_ms, window_ms[..., 1])
        usable = np.flatnonzero((to_ms > from_ms) & ~np.isnan(ends).any(axis=1))
        usable = usable[np.argsort(from_ms[usable], kind="stable")]
        met = np.searchsorted(self.start_ms, to_ms[usable])
        met -= np.searchsorted(np.sort(self.end_ms), from_ms[usable], "right")
        edges = np.searchsorted(np.cumsum(met), np.arange(0, met.sum(), PAIRS_AT_ONCE))
        low = np.minimum(self.box_px[:, :2], self._last_box[:, :2]).T.copy()
        high = np.maximum(self.box_px[:, 2:], self._last_box[:, 2:]).T.copy()
        least, most = np.minimum(ends[:, :2], ends[:, 2:]).T.copy(), np.maximum(ends[:, :2], ends[:, 2:]).T.copy()
        for first, last in pairwise(np.unique([*edges, len(usable)])):
            batch = usable[first:last]
            row, stretch = self._overlapping(from_ms[batch], to_ms[batch])
            row = batch[row]
            for axis in range(2):  # most pairs are nowhere near each other
                near = (most[axis][row] >= low[axis][stretch]) & (least[axis][row] <= high[axis][stretch])
                row, stretch = row[near], stretch[near]
            begin, end = np.maximum(from_ms[row], self.start_ms[stretch]), np.minimum(to_ms[row], self.end_ms[stretch])
            gaze_speed = (ends[row, 2:] - ends[row, :2]) / duration_ms[row, None]
            gaze = ends[row, :2] + gaze_speed * (begin - onset_ms[row])[:, None]
            box = self.box_px[stretch] + self.speed_px_ms[stretch] * (begin - self.start_ms[stretch])[:, None]
            enter, leave = _inside(np.tile(gaze, 2) - box, np.tile(gaze_speed, 2) - self.speed_px_ms[stretch])
            enter, leave = begin + enter, np.minimum(begin + leave, end)
            hit = leave > enter
            pair, first_ms, total_ms = _union((row * len(self.names) + self.area[stretch])[hit], enter[hit], leave[hit])
            yield *np.divmod(pair, len(self.names)), first_ms, total_ms

    @property
    def _last_box(self) -> np.ndarray:
        return self.box_px + self.speed_px_ms * np.nan_to_num(self.end_ms - self.start_ms, posinf=0)[:, None]

    def _overlapping(self, from_ms: np.ndarray, to_ms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every (interval, stretch) that overlaps: one of the two starts within the other. `from_ms` rises."""
        live = np.flatnonzero((self.end_ms > from_ms[0]) & (self.start_ms < to_ms.max()))
        start_ms, end_ms = self.start_ms[live], self.end_ms[live]
        stretch, interval = _ranges(np.searchsorted(from_ms, start_ms), np.searchsorted(from_ms, end_ms))
        earlier, later = _ranges(np.searchsorted(start_ms, from_ms, "right"), np.searchsorted(start_ms, to_ms))
        return np.r_[interval, earlier], live[np.r_[stretch, later]]


def _ranges(first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each i, repeated beside every number in range(first[i], end[i])."""
    owner = np.repeat(np.arange(len(first)), end - first)
    return owner, np.arange(len(owner)) + (end - np.cumsum(end - first))[owner]


def _inside(offset_px: np.ndarray, speed_px_ms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From and until when, from now on, gaze is in a box, given its offset from each edge and how that changes.

    The left and top edges belong to the box and the others do not, so boxes that touch share no gaze.
    """
    inward = speed_px_ms * (1, 1, -1, -1)
    outside = np.column_stack([offset_px[:, :2] < 0, offset_px[:, 2:] >= 0])
    crossing_ms = -offset_px / np.where(inward == 0, 1, speed_px_ms)
    enter = np.where(inward > 0, crossing_ms, np.where(outside, np.inf, 0))
    return enter.max(axis=1).clip(0), np.where(inward < 0, crossing_ms, np.inf).min(axis=1)


def _union(key: np.ndarray, start_ms: np.ndarray, end_ms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each key, the first start among its intervals, and the time that they cover together."""
    order = np.lexsort((start_ms, key))
    key, start_ms, end_ms = key[order], start_ms[order], end_ms[order]
    leads = np.diff(key, prepend=-1) != 0
    group = np.cumsum(leads) - 1
    covered_to = np.roll(pd.Series(end_ms).groupby(group).cummax().to_numpy(), 1)
    fresh_ms = (end_ms - np.where(leads, start_ms, np.maximum(start_ms, covered_to))).clip(0)
    return key[leads], start_ms[leads], np.bincount(group, fresh_ms)

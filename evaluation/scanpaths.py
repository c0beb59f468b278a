"""One clip's gaze as flat arrays in degrees and milliseconds: what every measure takes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from observer.evaluation.corpus import WINDOW, Corpus, trial_keys

PIECE_MS = 30_000.0  # measures whose cost is quadratic in a path take a film piece by piece
LONGEST_SAMPLE = 2.0  # in median sampling intervals: a sample does not stand for the gap that follows it


class Dropped(NamedTuple):
    """How many rows the event rule took away, by cause."""

    off_picture: int = 0
    outside_window: int = 0
    merged: int = 0
    too_short: int = 0


@dataclass(frozen=True)
class Scanpaths:
    """The n fixations of several trials on one clip, sorted by trial and onset. Make one with `from_arrays`.

    `trial`, `onset_ms` and `duration_ms` are (n,). `xy_deg` is (n, 2), from the top left of a picture of `size_deg`.
    """

    trial: np.ndarray  # (n,) row of `window_ms`
    onset_ms: np.ndarray  # (n,)
    duration_ms: np.ndarray  # (n,)
    xy_deg: np.ndarray  # (n, 2)
    size_deg: np.ndarray  # (2,) width and height of the picture
    clip_ms: float
    window_ms: np.ndarray  # (trials, 2) the part of each trial that counts
    viewers: np.ndarray  # (trials,) who saw each trial
    events: bool = True  # false where the rows are raw samples, which give positions only
    dropped: Dropped | None = None  # set by the event rule

    @classmethod
    def from_arrays(
        cls,
        trial: ArrayLike,
        onset_ms: ArrayLike,
        duration_ms: ArrayLike,
        xy_deg: ArrayLike,
        size_deg: ArrayLike,
        clip_ms: float,
        window_ms: ArrayLike | None = None,
    ) -> Scanpaths:
        """Rows may come in any order; trials are numbered from 0. Without windows the whole clip counts."""
        index = np.asarray(trial, np.int64)
        onset, duration = np.asarray(onset_ms, float), np.asarray(duration_ms, float)
        xy = np.asarray(xy_deg, float).reshape(-1, 2)
        if not len(index) == len(onset) == len(duration) == len(xy):
            raise ValueError("trial, onset_ms, duration_ms and xy_deg must have one row for each fixation")
        if window_ms is None:
            window_ms = np.tile([0.0, clip_ms], (int(index.max(initial=-1)) + 1, 1))
        window = np.clip(np.asarray(window_ms, float).reshape(-1, 2), 0, clip_ms)
        if len(index) and not 0 <= index.min() <= index.max() < len(window):
            raise ValueError(f"trial must be from 0 to {len(window) - 1}")
        order = np.lexsort((onset, index))
        if ((np.diff(onset[order]) == 0) & (np.diff(index[order]) == 0)).any():
            order = np.lexsort((xy[:, 1], xy[:, 0], duration, onset, index))  # so that row order decides nothing
        rows = index[order], onset[order], duration[order], xy[order]
        return cls(*rows, np.asarray(size_deg, float), float(clip_ms), window, np.arange(len(window)))

    def __len__(self) -> int:
        return len(self.trial)

    @property
    def n_trials(self) -> int:
        return len(self.window_ms)

    @cached_property
    def bounds(self) -> np.ndarray:
        """Trial k holds rows `bounds[k]:bounds[k + 1]`."""
        return np.searchsorted(self.trial, np.arange(self.n_trials + 1))

    def rows(self, kept: np.ndarray) -> Scanpaths:
        columns = {name: getattr(self, name)[kept] for name in ("trial", "onset_ms", "duration_ms", "xy_deg")}
        return replace(self, **columns)

    def take(self, trials: ArrayLike) -> Scanpaths:
        """Some of the trials, by number, renumbered in their old order."""
        chosen = np.zeros(self.n_trials, bool)
        chosen[np.asarray(trials, np.int64)] = True
        part = self.rows(chosen[self.trial])
        trial = (np.cumsum(chosen) - 1)[part.trial]
        return replace(part, trial=trial, window_ms=self.window_ms[chosen], viewers=self.viewers[chosen])

    def within(self, start_ms: float, end_ms: float) -> Scanpaths:
        """The same rows with narrower windows, for the event rule to clip to."""
        return replace(self, window_ms=np.clip(self.window_ms, start_ms, end_ms), dropped=None)

    def pieces(self, start_ms: float, end_ms: float) -> np.ndarray:
        """(trials, pieces + 1) row bounds that cut a long span into equal pieces of about `PIECE_MS`."""
        n = max(1, round((end_ms - start_ms) / PIECE_MS))
        piece = np.clip((self.onset_ms - start_ms) * n // max(end_ms - start_ms, 1), 0, n - 1)
        return np.searchsorted(self.trial * n + piece, np.arange(self.n_trials)[:, None] * n + np.arange(n + 1))

    def span_ms(self) -> tuple[float, float]:
        """From the earliest window's start to the latest one's end."""
        if not self.n_trials:
            return 0.0, self.clip_ms
        return float(self.window_ms[:, 0].min()), float(self.window_ms[:, 1].max())


def scanpaths_of(corpus: Corpus, geometry: Corpus | None = None) -> dict[str, Scanpaths]:
    """Each stimulus's fixations or, failing those, samples, before the event rule.

    `geometry` lends its picture sizes and degrees, so that two corpora of one clip are measured alike.
    """
    geometry = geometry or corpus
    table = _rows(corpus)
    keys = trial_keys(table)
    numbered = table.groupby(keys, sort=True, dropna=False, observed=True)
    trial, trials = numbered.ngroup().to_numpy(), numbered.size().index.to_frame(index=False)
    windows, viewers = _windows(trials, corpus.trials), trials.viewer.to_numpy(str)
    values = table[["onset_ms", "duration_ms", "x_px", "y_px"]].to_numpy(float)
    rows_of, trials_of = (part.groupby("stimulus", observed=True).indices for part in (table, trials))
    own = corpus.stimuli.set_index("stimulus")
    lent = geometry.stimuli.set_index("stimulus").reindex(own.index)
    own_px, lent_px = (part[["width_px", "height_px"]].to_numpy(float) for part in (own, lent))
    size_deg = lent_px / geometry.px_per_deg().reindex(own.index).to_numpy(float)
    clips, none = {}, np.empty(0, np.int64)
    for name, size_px, size, clip_ms in zip(own.index, own_px, size_deg, own.duration_ms, strict=True):
        rows, seen = rows_of.get(name, none), trials_of.get(name, none)
        onset, duration, xy = values[rows, 0], values[rows, 1], values[rows, 2:] / size_px * size
        paths = Scanpaths.from_arrays(trial[rows] - seen[:1], onset, duration, xy, size, clip_ms, windows[seen])
        clips[name] = replace(paths, viewers=viewers[seen], events=corpus.fixations is not None)
    return clips


def _rows(corpus: Corpus) -> pd.DataFrame:
    if corpus.fixations is not None:
        return corpus.fixations
    if corpus.samples is None:
        raise ValueError(f"{corpus.root or 'the corpus'} holds no gaze: it has neither fixations nor samples")
    keys = trial_keys(corpus.samples)
    table = corpus.samples.sort_values([*keys, "time_ms"], ignore_index=True)
    trials = [table[key] for key in keys]
    step = -table.time_ms.groupby(trials, dropna=False).diff(-1)
    usual = step.groupby(trials, dropna=False).transform("median")
    table = table.assign(onset_ms=table.time_ms, duration_ms=np.fmin(step.fillna(usual), LONGEST_SAMPLE * usual))
    return table.dropna(subset=["x_px", "y_px", "duration_ms"])


def _windows(trials: pd.DataFrame, known: pd.DataFrame | None) -> np.ndarray:
    """(trials, 2), open where trials.csv says nothing."""
    if known is not None and any(edge in known for edge in WINDOW):
        keys = [key for key in trials if key in known]
        trials = trials.merge(known.reindex(columns=[*keys, *WINDOW]).drop_duplicates(keys), how="left", on=keys)
    given = trials.reindex(columns=WINDOW).to_numpy(float)
    return np.where(np.isnan(given), [0, np.inf], given)

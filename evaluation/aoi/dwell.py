"""Dwell, first looks and revisits in areas of interest, one row for each trial and area."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from observer.evaluation.aoi.areas import ENDS, Areas
from observer.evaluation.corpus import WINDOW, Corpus, trial_keys
from observer.evaluation.events import with_fixations

MOST_ROWS = 20_000_000
END_SAMPLE_MS = 50.0


def aoi_trials(corpus: Corpus, areas: Mapping[str, Areas]) -> pd.DataFrame:
    """Each trial's keys and what trials.csv knows of it, then `area` and the measures within the trial's window.

    A trial that never looks has `censored` set, and the window's length as its `time_to_first_ms`.
    """
    corpus = with_fixations(corpus)
    assert corpus.fixations is not None
    trials = _trials(corpus)
    trials = trials[trials.stimulus.isin(list(areas))].reset_index(drop=True)
    if trials.empty:
        raise ValueError("no trial is on a stimulus that has areas")
    if (rows := trials.stimulus.map({name: len(one.names) for name, one in areas.items()}).sum()) > MOST_ROWS:
        raise ValueError(f"trials times areas makes {rows:,} rows, and the limit is {MOST_ROWS:,}")
    keys = trial_keys(corpus.fixations)
    fixations = _with_pursuit_ends(corpus)
    trial = pd.MultiIndex.from_frame(trials[keys]).get_indexer(pd.MultiIndex.from_frame(fixations[keys]))
    fixations = fixations.assign(index=trial)[(trial >= 0) & (fixations.duration_ms > 0)].dropna(
        subset=["x_px", "y_px"]
    )
    fixations = fixations.iloc[np.lexsort((fixations.onset_ms, fixations["index"]))]
    rows_of, windows = fixations.groupby("stimulus", observed=True).indices, trials[WINDOW].to_numpy(float)
    parts = [
        _measure(areas[name], fixations.iloc[rows_of.get(name, [])], seen, windows[seen])
        for name, seen in trials.groupby("stimulus", sort=False, observed=True).indices.items()
    ]
    measures = pd.DataFrame({column: np.concatenate([part[column] for part in parts]) for column in parts[0]})
    facts = trials.iloc[measures.pop("index")].reset_index(drop=True)
    return facts.merge(measures, left_index=True, right_index=True, suffixes=("_of_trial", ""))


def _trials(corpus: Corpus) -> pd.DataFrame:
    """Every trial that any table mentions, with its window cut to the stimulus."""
    assert corpus.fixations is not None
    keys = trial_keys(corpus.fixations)
    tables = [t for t in (corpus.fixations, corpus.samples, corpus.trials) if t is not None and set(keys) <= set(t)]
    trials = pd.concat([table[keys].drop_duplicates() for table in tables]).drop_duplicates()
    if corpus.trials is not None:
        shared = [key for key in keys if key in corpus.trials]
        if corpus.trials.duplicated(shared).any():
            raise ValueError("trials.csv lists a viewer twice for one stimulus, but the gaze has no trial column")
        trials = trials.merge(corpus.trials, on=shared, how="left")
    given, length_ms = (
        trials.reindex(columns=WINDOW),
        trials.stimulus.map(corpus.stimuli.set_index("stimulus").duration_ms),
    )
    trials["window_start_ms"] = given.window_start_ms.fillna(0).clip(lower=0)
    trials["window_end_ms"] = np.fmin(given.window_end_ms.astype(float), length_ms.astype(float))
    if len(wrong := trials[trials.window_end_ms <= trials.window_start_ms]):
        first = wrong.iloc[0]
        raise ValueError(
            f"the window of {first.viewer} on {first.stimulus} is empty: it starts at {first.window_start_ms:g} ms, "
            f"and it or the stimulus ends at {first.window_end_ms:g} ms"
        )
    return trials


def _with_pursuit_ends(corpus: Corpus) -> pd.DataFrame:
    """Add each pursuit's ends from the samples. Held at its mean, it would fall out of the area that it follows."""
    fixations = corpus.fixations
    assert fixations is not None
    fixations = fixations.reset_index(drop=True)
    if corpus.samples is None or "kind" not in fixations or ENDS[0] in fixations:
        return fixations
    keys = [key for key in trial_keys(fixations) if key in corpus.samples]
    as_text = dict.fromkeys(keys, str) | {"time_ms": float}
    samples = corpus.samples[[*keys, "time_ms", "x_px", "y_px"]].dropna().astype(as_text).sort_values("time_ms")
    pursuits = fixations[fixations.kind == "pursuit"]
    for columns, share, direction in ((ENDS[:2], 0, "forward"), (ENDS[2:], 0.999, "backward")):
        at = pursuits[keys].assign(time_ms=pursuits.onset_ms + share * pursuits.duration_ms)
        at = at.astype(as_text).sort_values("time_ms")
        found = pd.merge_asof(at, samples, on="time_ms", by=keys, direction=direction, tolerance=END_SAMPLE_MS)
        fixations[columns] = found[["x_px", "y_px"]].set_axis(at.index)
    return fixations


def _measure(areas: Areas, fixations: pd.DataFrame, seen: np.ndarray, windows: np.ndarray) -> dict[str, np.ndarray]:
    """One stimulus. `seen` numbers its trials, and the fixations come in order of trial and time."""
    count, trial = len(areas.names), np.searchsorted(seen, fixations["index"])
    cells, length_ms = len(seen) * count, np.repeat(windows[:, 1] - windows[:, 0], count)
    nothing = [np.empty(0, int)] * 4
    row, area, entry_ms, inside_ms = map(
        np.concatenate, zip(nothing, *areas.looks(fixations, windows[trial]), strict=True)
    )
    cell = trial[row] * count + area
    first_ms = np.full(cells, np.inf)
    np.minimum.at(first_ms, cell, entry_ms - windows[trial[row], 0])
    order = np.lexsort((row, cell))
    stays = (np.diff(cell[order], prepend=-1) == 0) & (np.diff(row[order], prepend=-2) == 1)
    visits = np.bincount(cell[order][~stays], minlength=cells)

    onset_ms, duration_ms = fixations[["onset_ms", "duration_ms"]].to_numpy(float).T
    within_ms = np.minimum(onset_ms + duration_ms, windows[trial, 1]) - np.maximum(onset_ms, windows[trial, 0])
    gaze_ms = np.repeat(np.bincount(trial, within_ms.clip(0), len(seen)), count)
    known = np.where(gaze_ms > 0, 1, np.nan)  # a trial with no gaze says nothing, which is not the same as no look
    distinct, which = np.unique(windows, axis=0, return_inverse=True)
    appears_ms, shown_ms = np.array([areas.shown(*window) for window in distinct])[which].transpose(1, 0, 2)
    dwell_ms = np.bincount(cell, inside_ms, cells) * known
    return {
        "index": np.repeat(seen, count),
        "area": np.tile(areas.names, len(seen)),
        "appears_ms": (appears_ms - windows[:, :1]).ravel(),
        "shown_ms": shown_ms.ravel(),
        "gaze_ms": gaze_ms,
        "dwell_ms": dwell_ms,
        "dwell_share": dwell_ms / length_ms,
        "fixations": np.bincount(cell, minlength=cells) * known,
        "time_to_first_ms": np.where(visits > 0, first_ms, length_ms * (gaze_ms > 0)),
        "censored": visits == 0,
        "revisits": (visits - 1).clip(0) * known,
    }


def looked_by(trials: pd.DataFrame) -> pd.DataFrame:
    """The Kaplan-Meier curve: the share that has `looked` by each `time_ms` at which a trial first looks or ends."""
    time_ms, which, leaving = np.unique(trials.time_to_first_ms, return_inverse=True, return_counts=True)
    at_risk = len(trials) - np.cumsum(leaving) + leaving
    looks = np.bincount(which, ~trials.censored.to_numpy(bool), len(time_ms))
    return pd.DataFrame({"time_ms": time_ms, "looked": 1 - np.cumprod(1 - looks / at_risk)})


def summarise(trials: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """One row for each area and level of `by`, over the trials that have gaze and in which the area shows.

    The median time to a first look is Kaplan-Meier's, and is empty if fewer than half ever look.
    """
    keys = ["area", *by]
    grouped = informative(trials).groupby(keys, sort=False, dropna=False, observed=True)
    table = grouped.agg(
        trials=("dwell_ms", "size"),
        viewers=("viewer", "nunique"),
        looked=("censored", "mean"),
        dwell_ms=("dwell_ms", "mean"),
        median_dwell_ms=("dwell_ms", "median"),
        dwell_share=("dwell_share", "mean"),
        revisits=("revisits", "mean"),
    )
    table["looked"] = 1 - table.looked
    curves = (looked_by(part) for _, part in grouped[["time_to_first_ms", "censored"]])
    table["median_time_to_first_ms"] = [curve.time_ms[curve.looked >= 0.5 - 1e-9].min() for curve in curves]
    return table.reset_index().sort_values(keys, kind="stable", ignore_index=True)


def informative(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[(trials.gaze_ms > 0) & (trials.shown_ms > 0)]

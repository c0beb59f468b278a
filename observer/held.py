"""The loop held to recorded gaze: the eye goes where a person's went, and the viewer perceives from there."""

from collections.abc import Callable, Iterator

import numpy as np

from observer.envs.viewing import Viewing
from observer.evaluation.scanpaths import Scanpaths

CHOICE_BEFORE_END_MS = 50.0  # a recording does not show the point of choice, so a typical non-labile stage is assumed


def landings(
    viewing: Viewing, paths: Scanpaths, on_landing: Callable | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Hold each viewer at each of its fixations' points of choice, and yield (rows, indices into `paths`).

    Viewer k follows trial k modulo the number of trials, so an audience can hold several copies of each.
    """
    trials = np.arange(len(viewing.viewers)) % paths.n_trials
    first, end = paths.bounds[trials], paths.bounds[trials + 1]
    following = first.copy()
    while (active := following < end).any():
        waiting = np.flatnonzero(active)
        for rows in viewing.batches(active, earliest_only=True, time_ms=paths.onset_ms[following[waiting]]):
            at = following[rows]
            viewing.hold(rows, paths.xy_deg[at], paths.onset_ms[at], at - first[rows])
            if on_landing:
                on_landing(rows, at)
            viewing.eyes.eyes["previous_ms"][rows] = paths.duration_ms[at]
            viewing.time_ms[rows] += np.maximum(paths.duration_ms[at] - CHOICE_BEFORE_END_MS, 0)
            yield rows, at
            following[rows] += 1


def choices(viewing: Viewing, paths: Scanpaths) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """As `landings`, for the fixations that have a next one, and with that one's index."""
    for rows, at in landings(viewing, paths):
        if (followed := at + 1 < paths.bounds[paths.trial[at] + 1]).any():
            yield rows[followed], at[followed] + 1


def landing_features(viewing: Viewing, paths: Scanpaths) -> dict[str, np.ndarray]:
    """What set the clock's pace at each fixation of `paths`: the state, and what the fovea found."""
    table: dict[str, np.ndarray] = {}

    def note(rows: np.ndarray, at: np.ndarray) -> None:
        seen = viewing.landing_features(rows, viewing.window(rows))
        for name, values in (viewing.eyes.pace_features(rows) | seen).items():
            if name not in table:
                table[name] = np.zeros(len(paths))
            table[name][at] = values

    for _ in landings(viewing, paths, note):
        pass
    return table

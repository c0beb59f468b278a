"""Teacher forcing: the eye is put where a person's went, and the viewer perceives from there."""

from collections.abc import Iterator

import numpy as np

from observer.envs.viewing import Viewing
from observer.evaluation.scanpaths import Scanpaths

CHOICE_BEFORE_END_MS = 50.0  # a recording does not show the point of choice, so a typical non-labile stage is assumed


def follow(viewing: Viewing, paths: Scanpaths, on_landing: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield (rows, indices into `paths`) at each fixation's point of choice or, with `on_landing`, at its start.

    Viewer k follows trial k modulo the number of trials, so an audience can hold several copies of each.
    """
    trials = np.arange(len(viewing.viewers)) % paths.n_trials
    first, end = paths.bounds[trials], paths.bounds[trials + 1]
    following = first.copy()
    while (active := following < end).any():
        waiting = np.flatnonzero(active)
        for rows in viewing.batches(active, earliest_only=True, time_ms=paths.onset_ms[following[waiting]]):
            at = following[rows]
            viewing.force(rows, paths.xy_deg[at], paths.onset_ms[at], at - first[rows])
            if on_landing:
                yield rows, at
            viewing.eyes.stay(rows, paths.duration_ms[at], CHOICE_BEFORE_END_MS)
            if not on_landing:
                yield rows, at
            following[rows] += 1


def choices(viewing: Viewing, paths: Scanpaths) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """As `follow`, for the fixations that have a next one, and with that one's index."""
    for rows, at in follow(viewing, paths):
        if (followed := at + 1 < paths.bounds[paths.trial[at] + 1]).any():
            yield rows[followed], at[followed] + 1


def landing_features(viewing: Viewing, paths: Scanpaths) -> dict[str, np.ndarray]:
    """What set the clock's pace at each fixation of `paths`: the eye's state, and what the fovea found."""
    table: dict[str, np.ndarray] = {}
    for rows, at in follow(viewing, paths, on_landing=True):
        for name, values in viewing.landing_features(rows, viewing.window(rows)).items():
            if name not in table:
                table[name] = np.zeros(len(paths))
            table[name][at] = values
    return table

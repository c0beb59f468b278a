"""Gaze in the wrong units would still give numbers. These checks refuse it, and name the likely cause."""

import numpy as np

from observer.evaluation.corpus import Corpus, trial_keys

FEWEST_POSITIONS = 30  # with fewer, one stimulus may be mostly off the picture by chance
SHORTEST_FIXATION_MS, SHORTEST_INTERVAL_MS = 5.0, 0.1  # in seconds, real ones come out below these


def check_gaze(corpus: Corpus, name: str | None = None) -> None:
    check_times(corpus, name)
    check_positions(corpus, name)


def check_times(corpus: Corpus, name: str | None = None) -> None:
    name = name or corpus.name or "the corpus"
    for table, clock in ((corpus.fixations, "onset_ms"), (corpus.samples, "time_ms")):
        if table is None or table.empty:
            continue
        table = table.head(100_000).sort_values(clock, kind="stable")
        waits = -table.groupby(trial_keys(table), sort=False, observed=True)[clock].diff(-1)
        if clock == "time_ms":
            if (usual := waits[waits > 0].median()) < SHORTEST_INTERVAL_MS:
                raise ValueError(
                    f"{name}'s samples are {usual:.2g} ms apart: time_ms must be milliseconds, not seconds"
                )
        elif 0 < (usual := table.duration_ms.median()) < SHORTEST_FIXATION_MS:
            raise ValueError(f"{name}'s fixations last {usual:.2g} ms: duration_ms must be milliseconds, not seconds")
        elif (share := (waits / table.duration_ms.where(table.duration_ms > 0)).dropna().median()) < 0.5:
            unit = "seconds" if share < 0.002 else "frames, or duration_ms holds end times"
            raise ValueError(f"most of {name}'s fixations overlap the next: onset_ms is probably in {unit}")


def check_positions(corpus: Corpus, name: str | None = None) -> None:
    name, table = name or corpus.name or "the corpus", corpus.samples if corpus.fixations is None else corpus.fixations
    if table is None or not {"width_px", "height_px"} <= set(corpus.stimuli):
        return
    table = table.iloc[:: len(table) // 500_000 + 1].dropna(subset=["x_px", "y_px"])
    xy = table[["x_px", "y_px"]].to_numpy(float)
    size = corpus.stimuli.set_index("stimulus").loc[table.stimulus, ["width_px", "height_px"]].to_numpy(float)
    if len(xy) and np.quantile(abs(xy), 0.9) <= 1 and xy.any():
        raise ValueError(f"{name}'s positions are at most 1: x_px and y_px must be pixels, not shares of the picture")
    off = table.assign(off=((xy < 0) | (xy >= size)).any(axis=1)).groupby("stimulus", observed=True).off
    shares = off.mean()[(off.size() >= FEWEST_POSITIONS) | (off.sum().sum() > len(xy) / 2)]
    if shares.max() > 0.5:
        own = (table.stimulus == shares.idxmax()).to_numpy()
        below = (xy[own] < 0).any(axis=1).mean() > shares.max() / 2
        cause = "measured from its centre" if below else "in the pixels of a larger screen or copy"
        raise ValueError(
            f"{shares.max():.0%} of {name}'s gaze on {shares.idxmax()} lies off the picture "
            f"({size[own][0, 0]:g}×{size[own][0, 1]:g}): it is probably {cause}"
        )

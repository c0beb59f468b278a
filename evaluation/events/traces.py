"""A corpus's gaze as arrays, one viewing at a time, in degrees."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus, trial_keys


class Trace(NamedTuple):
    key: dict[str, Any]  # stimulus, viewer and, if the table has it, trial
    rows: np.ndarray  # positions in the table, in order of time
    time_ms: np.ndarray  # (n,)
    xy_deg: np.ndarray  # (n, 2) from the picture's top left corner; both are NaN where lost
    px_per_deg: np.ndarray  # (2,)


def traces(corpus: Corpus, table: pd.DataFrame | None = None) -> Iterator[Trace]:
    """Each viewing in `table`, by default the samples. A table of fixations is timed by its onsets."""
    table = corpus.samples if table is None else table
    if table is None:
        raise ValueError("the corpus has no samples")
    keys, px_per_deg = trial_keys(table), corpus.px_per_deg()
    scales = dict(zip(px_per_deg.index, px_per_deg.to_numpy(float), strict=True))
    time_ms = table["time_ms" if "time_ms" in table else "onset_ms"].to_numpy(float)
    xy_px = table[["x_px", "y_px"]].to_numpy(float)
    for key, rows in table.groupby(keys, sort=False, dropna=False, observed=True).indices.items():
        if key[0] not in scales or not (scales[key[0]] > 0).all():
            raise ValueError(f"stimuli.csv gives no px_per_deg for {key[0]}, so its gaze cannot be put in degrees")
        rows = rows[np.isfinite(time_ms[rows])]
        rows = rows[np.argsort(time_ms[rows], kind="stable")]
        xy_deg = xy_px[rows] / scales[key[0]]
        xy_deg[~np.isfinite(xy_deg[:, 0] + xy_deg[:, 1])] = np.nan
        if len(rows):
            yield Trace(dict(zip(keys, key, strict=True)), rows, time_ms[rows], xy_deg, scales[key[0]])


def stack(parts: list[tuple[dict[str, Any], dict[str, np.ndarray]]]) -> pd.DataFrame:
    """One table from each viewing's key and columns."""
    lengths = [len(next(iter(columns.values()))) for _, columns in parts]
    keys = pd.DataFrame([key for key, _ in parts]).take(np.repeat(np.arange(len(parts)), lengths))
    columns = {name: np.concatenate([part[name] for _, part in parts]) for name in parts[0][1]}
    return keys.reset_index(drop=True).assign(**columns)

"""Steps and turns of gaze. No step spans a loss, a gap in the clock or the end of a viewing."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus, trial_keys
from observer.evaluation.events import with_fixations
from observer.evaluation.events.quality import unbroken
from observer.evaluation.events.traces import Trace, stack, traces
from observer.evaluation.sphere import panoramas, step_lengths_deg, turns_deg

LONGEST_SACCADE_MS = 200.0


def sample_steps(corpus: Corpus) -> pd.DataFrame:
    """One row per pair of consecutive samples: the viewing's keys, `step_deg` and `turn_deg`.

    `step_deg` is NaN where the pair spans a gap. `turn_deg` is the turn from the step before, if both have a length.
    """
    if corpus.samples is None:
        raise ValueError("the corpus has no samples")
    return _steps(corpus, corpus.samples, lambda trace: unbroken(trace.time_ms))


def fixation_steps(corpus: Corpus, max_gap_ms: float = LONGEST_SACCADE_MS) -> pd.DataFrame:
    """As `sample_steps`, between fixations, which are detected if need be.

    Fixations more than `max_gap_ms` apart were not joined by one saccade, so that is a gap too.
    """
    table = with_fixations(corpus).fixations
    assert table is not None
    duration_ms = table.duration_ms.to_numpy(float)
    after_gap = table.reindex(columns=["after_gap"]).after_gap.isin([True, "TRUE", "true"]).to_numpy()

    def joined(trace: Trace) -> np.ndarray:
        return (np.diff(trace.time_ms) - duration_ms[trace.rows[:-1]] <= max_gap_ms) & ~after_gap[trace.rows[1:]]

    return _steps(corpus, table.drop(columns="time_ms", errors="ignore"), joined)


def _steps(corpus: Corpus, table: pd.DataFrame, joined: Callable[[Trace], np.ndarray]) -> pd.DataFrame:
    spheres, parts = panoramas(corpus), []
    for trace in traces(corpus, table):
        sphere = trace.key["stimulus"] in spheres
        step_deg = np.where(joined(trace), step_lengths_deg(trace.xy_deg, sphere), np.nan)
        turn_deg = np.full(len(step_deg), np.nan)
        turn_deg[1:] = np.where((step_deg[:-1] > 0) & (step_deg[1:] > 0), turns_deg(trace.xy_deg, sphere), np.nan)
        parts.append((trace.key, {"step_deg": step_deg, "turn_deg": turn_deg}))
    return stack(parts) if parts else pd.DataFrame(columns=[*trial_keys(table), "step_deg", "turn_deg"], dtype=float)

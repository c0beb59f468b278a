"""Two corpora of one clip may start at different times in it, or show it at different sizes. This lines them up."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.corpus import WINDOW, Corpus, read_stimuli, trial_keys
from observer.support.records import read_record

SHAPE_TOLERANCE = 0.02


def stamped(table: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    """A run's table that remembers its stimuli when it is passed on alone. Text is cheap for pandas to copy."""
    table.attrs["stimuli"] = stimuli.drop(columns="file").to_json(orient="records")
    return table


def stimuli_behind(table: pd.DataFrame | Path) -> pd.DataFrame | None:
    """The stimuli of the run that a lone table or file came from, if it came from one."""
    if isinstance(table, pd.DataFrame):
        return pd.DataFrame(json.loads(table.attrs["stimuli"])) if "stimuli" in table.attrs else None
    written = table.name in read_record(table.parent).get("files", [])
    return read_stimuli(table.parent) if written and (table.parent / "stimuli.csv").exists() else None


def starts_ms(stimuli: pd.DataFrame) -> pd.Series:
    """By stimulus, how far into its file time 0 lies."""
    return stimuli.set_index("stimulus").reindex(columns=["start_ms"]).start_ms.astype(float).fillna(0)


def scales(stimuli: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """By stimulus, the reference's pixels for each of these, across and down. Another shape is another picture."""
    own, theirs = (table.set_index("stimulus")[["width_px", "height_px"]] for table in (stimuli, reference))
    scale = (theirs / own).dropna()
    if (wrong := (scale.width_px / scale.height_px - 1).abs() > SHAPE_TOLERANCE).any():
        shapes = ("{:g}×{:g}".format(*side.loc[wrong.idxmax()]) for side in (own, theirs))
        raise ValueError(f"{wrong.idxmax()} is not one picture on both sides: it is {' and '.join(shapes)}")
    return scale


def shifts_ms(stimuli: pd.DataFrame, reference: pd.DataFrame) -> pd.Series:
    """By stimulus, what to add to these times to get the reference's. The two must overlap."""
    shift = (starts_ms(stimuli) - starts_ms(reference)).dropna()
    own, theirs = (table.set_index("stimulus").duration_ms[shift.index] for table in (stimuli, reference))
    if (apart := (shift >= theirs) | (shift + own <= 0)).any():
        name = apart.idxmax()
        firsts = (f"{starts_ms(table)[name] / 1000:g} s" for table in (stimuli, reference))
        raise ValueError(f"the two sides share no time of {name}: they start {' and '.join(firsts)} into it")
    return shift


def on_clock_of(corpus: Corpus, reference: Corpus) -> Corpus:
    """The corpus with the reference's time 0, and with windows that hold only the time that it watched."""
    if not (shift := shifts_ms(corpus.stimuli, reference.stimuli)).any():
        return corpus
    stimuli, trials = corpus.stimuli, corpus.conditions()

    def moved(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table.assign(**{name: table[name] + table.stimulus.map(shift).fillna(0) for name in columns})

    if corpus.trials is not None:
        trials = trials.merge(corpus.trials, "left", [key for key in trial_keys(trials) if key in corpus.trials])
    start_ms, end_ms = trials.reindex(columns=WINDOW).to_numpy(float).T
    length_ms = trials.stimulus.map(stimuli.set_index("stimulus").duration_ms)
    trials = trials.assign(window_start_ms=np.fmax(start_ms, 0), window_end_ms=np.fmin(end_ms, length_ms))
    clocks = {"fixations": "onset_ms", "samples": "time_ms"}
    gaze = {name: moved(table, clock) for name, clock in clocks.items() if (table := getattr(corpus, name)) is not None}
    stimuli = moved(stimuli, "duration_ms").assign(
        start_ms=stimuli.stimulus.map(starts_ms(stimuli).sub(shift, fill_value=0))
    )
    return replace(corpus, stimuli=stimuli, trials=moved(trials, *WINDOW), **gaze)

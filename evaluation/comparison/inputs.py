"""The two inputs of a comparison: which is the candidate, and the same treatment for both."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from observer.evaluation.alignment import on_clock_of, scales, stimuli_behind
from observer.evaluation.corpus import FIXATION_COLUMNS, Corpus, labels_of, read_corpus, read_fixations, trial_keys
from observer.evaluation.events import RateTooLowError, detector_of, like_recording, with_fixations

type Source = str | Path | Corpus | pd.DataFrame
Where = Mapping[str, Any] | str | None
MOST_CONDITIONS = 50


class Inputs(NamedTuple):
    candidate: Corpus  # on the humans' clock
    humans: Corpus
    names: tuple[str, str]
    notes: list[str]


def read_inputs(a: Source, b: Source) -> Inputs:
    """A is the candidate, unless only B is a bare table or only B is simulated."""
    (first, second), (first_name, second_name), notes = map(_read, (a, b), "AB", strict=True), labels_of(a, b), []
    if _candidacy(second) > _candidacy(first):
        a, first, second, first_name, second_name = b, second, first, second_name, first_name
        kind = "simulated" if isinstance(first, Corpus) else "a bare table"
        notes.append(f"{first_name} is {kind}, so it is the candidate and {second_name} is the reference.")
    if not isinstance(second, Corpus):
        raise ValueError("one side must be a corpus folder: a bare table says nothing of the pictures' sizes")
    if second.simulated:
        notes.append(f"The reference, {second_name}, is simulated: the figures for humans are its own.")
    listed = set((first.stimuli if isinstance(first, Corpus) else first).stimulus)
    if not listed:
        raise ValueError(f"{first_name} holds no gaze")
    if not listed & (known := set(second.stimuli.stimulus)):
        raise ValueError(
            f"the two sides share no stimulus: {first_name} has {min(listed)!r}, "
            f"{second_name} has {min(known, default='none')!r}"
        )
    if unknown := listed - known:
        notes.append(
            f"Left out: {len(unknown)} of the candidate's stimuli, such as {min(unknown)}, not in {second_name}."
        )
    if not isinstance(first, Corpus):
        stimuli = stimuli_behind(a if isinstance(a, pd.DataFrame) else Path(str(a)))
        own = stimuli is not None and listed <= set(stimuli.stimulus)
        first = Corpus(stimuli if own else second.stimuli, first[first.stimulus.isin(known)])
    candidate = on_clock_of(first.select(stimuli=listed & known), second)
    return Inputs(candidate, second, (first_name, second_name), notes + _geometry_notes(candidate, second))


def _read(source: Source, letter: str) -> Corpus | pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        if missing := [column for column in FIXATION_COLUMNS if column not in source]:
            raise ValueError(f"the table {letter} lacks the column {', '.join(missing)}")
        return source.astype({"stimulus": str, "viewer": str})
    return read_fixations(source) if isinstance(source, str | Path) and Path(source).is_file() else read_corpus(source)


def _candidacy(side: Corpus | pd.DataFrame) -> int:
    return side.simulated if isinstance(side, Corpus) else 2


def _geometry_notes(candidate: Corpus, humans: Corpus) -> list[str]:
    own, theirs = candidate.px_per_deg(), humans.select(stimuli=candidate.stimuli.stimulus).px_per_deg()
    stretch = scales(candidate.stimuli, humans.stimuli).loc[own.index].to_numpy()
    if (differs := ~np.isclose(own * stretch, theirs.loc[own.index], rtol=0.02).all(axis=1)).any():
        return [f"{own.index[differs][0]} spans other degrees in the candidate; the reference's are used for both."]
    return []


def with_events(candidate: Corpus, humans: Corpus, seed: int) -> tuple[Corpus, Corpus, list[str]]:
    """Both sides through one detector, where events come from samples. Refused events leave positions."""
    notes, sides = [], []
    if detector_of(humans) is not None:
        candidate = like_recording(candidate, humans, seed)
        notes.append("The candidate's gaze was given the reference's sampling rate, noise and loss, and its detector.")
    for name, side in (("reference", humans), ("candidate", candidate)):
        if side.fixations is None and side.samples is None:
            raise ValueError(f"the {name} holds no gaze: it has neither fixations nor samples")
        try:
            side = with_fixations(side)
        except RateTooLowError as error:
            notes.append(f"Only positions are compared, as the {name} gives no events ({error}).")
        sides.append(side)
    return sides[1], sides[0], notes


def narrowed(candidate: Corpus, humans: Corpus, where: Where) -> tuple[Corpus, Corpus]:
    """`where` picks the humans' trials, and the candidate's by those columns that its own trials.csv has."""
    if not where:
        return candidate, humans
    humans = humans.select(where=where)
    for column in [] if candidate.trials is None else candidate.trials.columns.difference(trial_keys(candidate.trials)):
        named = column in where if isinstance(where, Mapping) else re.search(rf"(?i)\b{re.escape(column)} *!?=", where)
        if named:
            wanted, offered = (side.conditions(column)[column].dropna() for side in (humans, candidate))
            if not (shared := set(wanted) & set(offered)):
                raise ValueError(f"no trial of the candidate has {column}={'|'.join(map(str, wanted.unique()))}")
            candidate = candidate.select(where={column: list(shared)})
    return candidate, humans


def conditions(
    candidate: Corpus, humans: Corpus, by: str | Sequence[str] | None
) -> Iterator[tuple[str, Corpus, Corpus]]:
    """Each level of `by` among the humans, with the two sides narrowed to it."""
    if not by:
        yield "all", candidate, humans
        return
    table = humans.conditions(by)
    keys = [key for key in trial_keys(table) if key not in ([by] if isinstance(by, str) else by)]
    levels = table.drop(columns=keys).dropna().drop_duplicates()
    if not 1 <= len(levels) <= MOST_CONDITIONS:
        raise ValueError(f"by={by} must give from 1 to {MOST_CONDITIONS} conditions, not {len(levels):,}")
    for level in levels.sort_values(list(levels)).to_dict("records"):
        yield ", ".join(f"{column}={value}" for column, value in level.items()), *narrowed(candidate, humans, level)

"""One corpus, or two made comparable, for an analysis that puts them side by side."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from observer.config.commands import Names, Paired
from observer.evaluation.corpus import Corpus, column_keys, labels_of, read_corpus
from observer.evaluation.events import as_recorded, detector_of, like_recording
from observer.evaluation.events.corpora import without_blinks
from observer.evaluation.plausibility import check_times


class Side(NamedTuple):
    name: str
    corpus: Corpus
    matched: bool = False  # it was given the other side's rate, noise and loss


def paired_corpora(
    first: str | Path | Corpus, second: str | Path | Corpus | None, settings: Paired
) -> tuple[list[Side], list[str]]:
    """One corpus or two, matched and without blinks as the settings ask, and notes that say what was done."""
    sides = _matched([read_corpus(corpus) for corpus in (first, second) if corpus is not None], settings)
    notes = [
        f"{side.name} was given the rate, noise and loss of {other.name}, on the stimuli that they share."
        for side, other in zip(sides, sides[::-1], strict=True)
        if side.matched
    ]
    cleaned = sides if settings.keep_blinks else [side._replace(corpus=without_blinks(side.corpus)) for side in sides]
    for side, clean in zip(sides, cleaned, strict=True):
        before, after = side.corpus.samples, clean.corpus.samples
        if before is not None and after is not None and (count := before.x_px.count() - after.x_px.count()):
            notes.append(f"{count:,} samples of {side.name} that move fast beside a loss are left out as blinks.")
    return cleaned, notes


def _matched(corpora: list[Corpus], settings: Paired) -> list[Side]:
    """With `match="auto"`, a simulated side goes through the tracker of a recorded one; `True` sends the first.

    A matched pair keeps only the stimuli that both have, if there are any, and `split` and `where` choose among the
    recorded trials.
    """
    split, where, match, seed = settings.split, settings.where, settings.match, settings.seed
    names = labels_of(*corpora)
    for corpus in corpora:
        check_times(corpus)
    if match is True and (len(corpora) < 2 or corpora[1].samples is None):
        raise ValueError("match=true needs a second corpus with samples, whose rate, noise and loss the first is given")
    simulated = [True, False] if match is True else [match == "auto" and corpus.simulated for corpus in corpora]
    if sorted(simulated) != [False, True] or corpora[simulated.index(False)].samples is None:
        return [Side(name, corpus.select(split, where=where)) for name, corpus in zip(names, corpora, strict=True)]
    model, humans = corpora[simulated.index(True)], corpora[simulated.index(False)].select(split, where=where)
    if common := sorted(set(model.stimuli.stimulus) & set(humans.stimuli.stimulus)):
        model, humans = model.select(stimuli=common), humans.select(stimuli=common)
    if detector_of(humans) is None:  # their fixations are the tracker's own, so the model keeps its own too
        model = replace(model, samples=as_recorded(model, humans, seed).samples)
    else:
        model = like_recording(model, humans, seed)
    return [Side(name, model if made else humans, made) for name, made in zip(names, simulated, strict=True)]


def conditions_of(sides: list[Side], by: Names) -> dict[str, pd.DataFrame]:
    """For each side, its trials with their values of `by` named in `part`. A matched side may lack the columns."""
    found = {}
    for side in sides if by else []:
        try:
            table = side.corpus.conditions(by)
        except ValueError:
            if side.matched:
                continue
            raise
        columns = column_keys(by)
        rows = table[columns].itertuples(index=False)
        found[side.name] = table.assign(
            part=[", ".join(map("{}={}".format, columns, row, strict=True)) for row in rows]
        )
    return found

"""The study, top to bottom: simulate every gain on every edit, then leave the rest to the statistics on tables."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from observer.config.models import Model, load_model
from observer.config.parts import sources
from observer.evaluation.corpus import Corpus
from observer.evaluation.events import like_recording, with_fixations
from observer.evaluation.protocol.splits import in_test, refuse_trained_on, shuffled
from observer.fitting.journal import Journal
from observer.simulation.clips import extract
from observer.simulation.run import provenance
from observer.studies.design import PlanSource
from observer.studies.narrative.analysis import analysed
from observer.studies.narrative.edits import Edit, edits_of
from observer.studies.narrative.findings import NarrativeFindings
from observer.studies.narrative.outcomes import trial_outcomes
from observer.studies.narrative.plan import plan_of
from observer.studies.narrative.scenes import generated
from observer.studies.narrative.viewers import Audience, Influence, check_model, parts_of
from observer.support.progress import progress
from observer.support.schema import Setting, checked

MOST_VIEWERS = 2000
USUAL = {"items": 12, "viewers": 128, "picture": (960, 25)}
QUICK = {"items": 2, "viewers": 16, "picture": (320, 10)}


def run(
    corpus: Corpus | None = None,
    *,
    model: Model | None = None,
    quick: bool = False,
    seed: int = 0,
    plan: PlanSource = None,
    viewers: int | None = None,
    items: int | None = None,
    stories: str | Path | None = None,
    where: str | None = None,
    slowing: bool = False,
) -> NarrativeFindings:
    """Run the study. With no `corpus`, `items` scenes are generated. `stories` is a folder of STIMULUS.yaml files."""
    sizes: dict[str, Any] = QUICK if quick else USUAL
    viewers = checked("viewers", Annotated[int, Setting("", 4, MOST_VIEWERS)], viewers or sizes["viewers"])
    model, fixed = load_model(model), plan_of(plan, quick)
    settings = fixed.settings
    factor = settings["slowing"] if slowing else 1.0
    influence = Influence(settings["relevance"], settings["cues"], factor)
    check_model(model, influence)
    scenes = None
    if corpus is None:
        if stories is not None or where is not None:
            raise ValueError("stories and where need a corpus: observer study narrative CORPUS")
        corpus = scenes = generated(items or sizes["items"], seed, *sizes["picture"])
    elif items is not None:
        raise ValueError("items is the number of scenes to generate; choose among a corpus's with where=")
    edits = edits_of(corpus := corpus.select(where=where), stories)
    folds = _folds(edits, corpus, fixed.splits.folds or 2, seed)
    if quick:
        kept = folds.sort_values("fitted_on", ascending=False, kind="stable").drop_duplicates("fold").head(2)
        folds, edits = kept.sort_index(), [edit for edit in edits if edit.item in kept.index]
    corpus = corpus.select(stimuli=[edit.clip.name for edit in edits])
    inputs = provenance([edit.clip for edit in edits], model)
    refuse_trained_on(model.trained_on, inputs["stimulus_sha256"], "this viewer's parameters or read-out")
    people = None
    if any(table is not None and len(table) for table in (corpus.fixations, corpus.samples)):
        people = trial_outcomes(with_fixations(corpus), edits)
    inputs |= {"gaze_sha256": _digest([people]), "stories_sha256": _digest([_story_text(edit) for edit in edits])}

    extract([part for edit in edits for part in parts_of(edit)], model)
    made_by = [model.settings, sources(model.settings)]
    journal, parts = Journal(["narrative", made_by, inputs, fixed.hash, viewers, seed, slowing]), []
    with progress("Watching", len(edits)) as advance:
        for edit in edits:
            audiences = partial(Audience, edit, model, seed=seed, influence=influence)
            own = corpus.select(stimuli=[edit.clip.name])
            parts.append(pd.DataFrame(journal.once(partial(_trials, audiences, own, viewers, settings))))
            advance(1)
    tables = analysed(pd.concat(parts, ignore_index=True), people, folds, fixed, seed)
    shown = []
    for edit in edits:
        gain = tables["items"].set_index("item").gain[edit.item]
        audience = Audience(edit, model, np.arange(viewers), seed, influence)
        shown.append(_as_corpus(edit, audience.fixations([gain]), viewers))
    journal.close()
    # A corpus that `watch` or this study wrote is analysed like any other, but says nothing of people.
    human = people is not None and not corpus.simulated
    return NarrativeFindings(fixed, tables, edits, _joined(shown), scenes, human, quick, slowing, viewers, inputs)


def _folds(edits: Sequence[Edit], corpus: Corpus, count: int, seed: int) -> pd.DataFrame:
    """By item: its fold, which holds whole groups, and whether a fit may read it."""
    groups = {edit.item: edit.group for edit in edits}
    order, held = shuffled(set(groups.values()), seed), in_test(corpus)
    tested = {edit.group for edit in edits if held[edit.clip.name]}
    order.sort(key=tested.__contains__)
    rows = {item: (order.index(group) % count, group not in tested) for item, group in groups.items()}
    table = pd.DataFrame.from_dict(rows, "index", columns=["fold", "fitted_on"]).rename_axis("item")
    if table.fold[table.fitted_on].nunique() < 2:
        raise ValueError(
            "the gain is fitted on other items than those scored, so the study needs two or more items of different "
            "groups outside any test split"
        )
    return table


def _trials(
    audiences: Callable[[np.ndarray], Audience], people: Corpus, viewers: int, settings: dict[str, Any]
) -> dict[str, list]:
    """One edit's outcomes: the model's at every gain, and other viewers' who stand in for people in the checks."""
    parts = []
    for source, first, gains in (("model", 0, settings["gains"]), ("stand-in", viewers, [0, settings["assumed_gain"]])):
        audience = audiences(first + np.arange(viewers))
        gaze = _as_corpus(audience.edit, audience.fixations(gains), viewers, len(gains))
        assert gaze.trials is not None
        found = trial_outcomes(like_recording(gaze, people, audience.seed), [audience.edit])
        found = gaze.trials[["viewer"]].merge(found, how="left", on="viewer")
        facts = {"viewer": np.tile(audience.ids, len(gains)), "knows": np.tile(audience.knows, len(gains))}
        parts.append(found.assign(source=source, gain=np.repeat(gains, viewers), **facts))
    return pd.concat(parts).to_dict("list")


def _as_corpus(edit: Edit, fixations: pd.DataFrame, viewers: int, gains: int = 1) -> Corpus:
    """Simulated gaze as a corpus, in which the viewers take the windows of the people's trials in turn."""
    windows_ms = np.tile(edit.windows_ms[np.arange(viewers) % len(edit.windows_ms)], (gains, 1))
    trials = pd.DataFrame({"stimulus": edit.clip.name, "viewer": fixations.viewer.unique()})
    trials = trials.assign(condition=edit.condition, item=edit.item)
    trials = trials.assign(window_start_ms=windows_ms[:, 0], window_end_ms=windows_ms[:, 1])
    row = edit.clip.row() | {"group": edit.group, "story": str(edit.story.path.resolve())}
    return Corpus(pd.DataFrame([row]), fixations, trials=trials)


def _joined(parts: Sequence[Corpus]) -> Corpus:
    tables = ([getattr(part, name) for part in parts] for name in ("stimuli", "fixations", "trials"))
    stimuli, fixations, trials = (pd.concat(own, ignore_index=True) for own in tables)
    return Corpus(stimuli, fixations, trials=trials)


def _story_text(edit: Edit) -> str:
    facts = edit.item, edit.condition, edit.windows_ms.tolist(), edit.clip.geometry, edit.clip.stimulus.start_ms
    return repr((edit.story.path.read_bytes(), facts))


def _digest(parts: Sequence[pd.DataFrame | str | None]) -> str:
    texts = [part.to_csv() if isinstance(part, pd.DataFrame) else str(part) for part in parts]
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()

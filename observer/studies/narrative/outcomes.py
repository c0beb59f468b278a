"""The study's outcomes for each trial, measured by `aoi` in the same way for people and for the model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from observer.evaluation.aoi.areas import BOX, Areas
from observer.evaluation.aoi.dwell import aoi_trials
from observer.evaluation.corpus import WINDOW, Corpus, trial_keys
from observer.studies.narrative.edits import Edit


def trial_outcomes(gaze: Corpus, edits: Sequence[Edit]) -> pd.DataFrame:
    """One row for each trial. A trial with no gaze in its window has no outcomes.

    The critical object is its own box together with that of the place where it really is, which may hide it.
    """
    facts = pd.DataFrame(
        [
            (edit.clip.name, edit.item, edit.condition, edit.informed, *edit.anticipation_ms, *_whole_ms(edit))
            for edit in edits
        ],
        columns=["stimulus", "item", "condition", "informed", "early_from", "early_to", *WINDOW],
    ).set_index("stimulus")
    has_windows = [
        column for column in WINDOW if column in gaze.stimuli or column in getattr(gaze.trials, "columns", ())
    ]
    trials = gaze.conditions(has_windows)
    keys, known = trial_keys(trials), facts.loc[trials.stimulus].set_axis(trials.index)
    trials = trials[keys].join(trials.reindex(columns=WINDOW).astype(float).fillna(known[WINDOW]))
    early = trials.assign(
        window_start_ms=np.maximum(trials.window_start_ms, known.early_from),
        window_end_ms=np.minimum(trials.window_end_ms, known.early_to),
    )

    def measured(windows: pd.DataFrame, area: str) -> pd.DataFrame:
        found = aoi_trials(replace(gaze, trials=windows), {edit.clip.name: _area(edit, area) for edit in edits})
        found = trials[keys].merge(found, on=keys, how="left")
        if len(unseen := found.stimulus[found.shown_ms == 0]):
            raise ValueError(f"the {area} has no box in the window of a trial on {unseen.iloc[0]}")
        return found.where(found.gaze_ms > 0)

    critical, believed, picture = (
        measured(*asked) for asked in ((trials, "critical object"), (early, "believed place"), (trials, "picture"))
    )
    table = trials.join(known[["item", "condition", "informed"]])
    return table.join(critical[["dwell_ms", "time_to_first_ms", "censored", "revisits"]]).assign(
        censored=critical.censored.astype(float),
        anticipatory_looks=believed.revisits + (believed.fixations > 0),
        fixation_ms=picture.dwell_ms / picture.fixations,
    )


def _whole_ms(edit: Edit) -> tuple[float, float]:
    return edit.start_ms, min(edit.story.windows_ms.get("shared", (0, np.inf))[1], edit.clip.stimulus.duration_ms)


def _area(edit: Edit, area: str) -> Areas:
    if area == "picture":
        box = 0, 0, edit.clip.geometry.width_px, edit.clip.geometry.height_px
        return Areas.from_keyframes(pd.DataFrame([(area, 0, *box)], columns=["area", "time_ms", *BOX]))
    belief, keys = edit.belief, edit.story.keyframes
    keys = keys[
        keys.area.isin([belief.believed_place] if area == "believed place" else [belief.object, belief.true_place])
    ]
    if keys.empty:
        raise ValueError(f"{edit.story.path} gives the {area} no box")
    return Areas.from_keyframes(keys.assign(part=keys.area, area=area))

"""A corpus as an experiment: which clips are the two edits of which item, and where their shared scene lies."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.corpus import WINDOW, Corpus
from observer.evaluation.likeness import scene_groups
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip, clips_of
from observer.studies.narrative.mind.beliefs import FalseBelief
from observer.studies.narrative.stories import Story, read_story

SLACK_MS = 50.0  # about a frame
THUMBNAIL_PX = 64, 36
UNLIKE_LEVELS, UNLIKE_SHARE = 40, 0.02  # well above what coding a picture again does to a thumbnail


@dataclass(frozen=True)
class Edit:
    clip: Clip
    item: str
    group: str
    condition: str
    informed: bool  # it shows the event that the character misses
    story: Story
    belief: FalseBelief
    start_ms: float  # of the shared scene
    shared: Stimulus  # that scene's footage, which is one file's for both edits
    windows_ms: np.ndarray  # (n, 2): its trials' windows, or else the shared scene

    @property
    def anticipation_ms(self) -> tuple[float, float]:
        return self.story.windows_ms.get("anticipation", (self.start_ms, self.start_ms + self.shared.duration_ms))


def edits_of(corpus: Corpus, stories: str | Path | None = None) -> list[Edit]:
    """A corpus's edits in order of item, with each item's uninformed edit first."""
    has = {column for table in (corpus.stimuli, corpus.trials) if table is not None for column in table}
    if "condition" not in has:
        raise ValueError(
            "the narrative study needs a condition column in trials.csv or stimuli.csv, and a story file for each "
            "clip; with no corpus it generates its own scenes"
        )
    item = "item" if "item" in has else "group"
    trials = corpus.conditions(["condition", item, *(column for column in WINDOW if column in has)])
    trials, groups = trials.assign(item=trials[item]), scene_groups(corpus)
    by_stimulus = dict(list(trials.groupby("stimulus", observed=True)))
    edits = [
        _edit(clip, read_story(_story_file(corpus, clip.name, stories)), by_stimulus[clip.name], groups[clip.name])
        for clip in clips_of(corpus.select(stimuli=by_stimulus))
    ]
    _check_conditions(edits)
    pairs: dict[str, list[Edit]] = {}
    for edit in sorted(edits, key=lambda edit: (edit.item, edit.informed)):
        pairs.setdefault(edit.item, []).append(edit)
    return [edit for name, pair in pairs.items() for edit in _sharing_footage(name, pair, item)]


def _story_file(corpus: Corpus, name: str, stories: str | Path | None) -> Path:
    root = corpus.root or Path()
    named = corpus.stimuli.set_index("stimulus").reindex(columns=["story"]).story[name]
    folder = root / "stories" if stories is None else Path(stories).expanduser()
    path = root / named if stories is None and isinstance(named, str) else folder / f"{name}.yaml"
    if not path.is_file():
        raise FileNotFoundError(f"{name} has no story file at {path}; write one, or leave the clip out with where=")
    return path


def _edit(clip: Clip, story: Story, trials: pd.DataFrame, group: str) -> Edit:
    for column in ("condition", "item"):
        if trials[column].isna().any():
            raise ValueError(f"a trial on {clip.name} has no {column}")
        if len(levels := trials[column].astype(str).unique()) > 1:
            raise ValueError(
                f"{clip.name} has both {column}={levels[0]} and {column}={levels[1]}; "
                "each condition of each item needs its own clip, with all that was shown beforehand"
            )
    windows = trials.reindex(columns=WINDOW).astype(float)
    start_ms, end_ms = story.windows_ms.get("shared", (windows.window_start_ms.min(), np.inf))
    end_ms = min(end_ms, clip.stimulus.duration_ms)
    if not 0 < start_ms < end_ms:
        raise ValueError(
            f"the shared scene of {clip.name} must start inside the clip: give windows: {{shared: [start_ms, end_ms]}} "
            f"in {story.path}, or window_start_ms in trials.csv"
        )
    windows_ms = windows.fillna(dict(zip(WINDOW, (start_ms, end_ms), strict=True))).to_numpy()
    windows_ms = np.minimum(windows_ms, clip.stimulus.duration_ms)
    if windows_ms.min() < start_ms - SLACK_MS or windows_ms.max() > end_ms + SLACK_MS:
        raise ValueError(
            f"a trial's window on {clip.name} reaches outside the shared scene, {start_ms:g}–{end_ms:g} ms"
        )
    early_ms = story.windows_ms.get("anticipation", (start_ms, end_ms))
    if (np.maximum(windows_ms[:, 0], early_ms[0]) >= np.minimum(windows_ms[:, 1], early_ms[1])).any():
        raise ValueError(f"a trial's window on {clip.name} is empty, or misses the anticipation window of {story.path}")
    belief = story.belief_at(start_ms)
    informed = belief in story.plot.false_beliefs(start_ms, shown_only=True)
    shared = part_of(clip.stimulus, start_ms, min(end_ms, windows_ms.max()))
    item, condition = (str(trials[column].iloc[0]) for column in ("item", "condition"))
    return Edit(clip, item, group, condition, informed, story, belief, start_ms, shared, windows_ms)


def part_of(stimulus: Stimulus, start_ms: float, end_ms: float) -> Stimulus:
    return Stimulus(stimulus.path, stimulus.start_ms + start_ms, stimulus.start_ms + end_ms)


def _check_conditions(edits: list[Edit]) -> None:
    if len(names := sorted({edit.condition for edit in edits})) != 2:
        raise ValueError(f"the study needs two conditions, not {', '.join(names)}; choose two with where=condition=a|b")
    for edit in edits:
        if (edit.condition == edits[0].condition) != (edit.informed == edits[0].informed):
            one, other = (
                f"{each.story.path} ({each.condition}) {'shows' if each.informed else 'does not show'} it"
                for each in (edits[0], edit)
            )
            raise ValueError(f"just one condition must show the event that the character misses, but {one} and {other}")


def _sharing_footage(item: str, pair: list[Edit], column: str) -> list[Edit]:
    """Use one file for both edits' shared scene, since differences in coding would pass for an effect."""
    if [edit.informed for edit in pair] != [False, True]:
        clips = ", ".join(f"{edit.clip.name} ({edit.condition})" for edit in pair)
        hint = "; name each pair in an item column" * (column != "item")
        raise ValueError(f"{column} {item} must have one clip in each condition, but has {clips}{hint}")
    times_ms = np.linspace(0.1, 0.9, 5) * min(edit.shared.duration_ms for edit in pair)
    first, second = (np.array(list(edit.shared.frames_at(times_ms, THUMBNAIL_PX)), np.int16) for edit in pair)
    if (np.abs(first - second).max(-1) > UNLIKE_LEVELS).mean() > UNLIKE_SHARE:
        starts = " and ".join(f"{edit.clip.name} from {edit.start_ms:g} ms" for edit in pair)
        raise ValueError(f"{starts} do not show the same scene; check where each one's shared window starts")
    longer = max((edit.shared for edit in pair), key=lambda shared: shared.duration_ms)
    return [replace(edit, shared=longer, group=pair[1].group) for edit in pair]

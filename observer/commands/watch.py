"""`observer watch`: simulate an audience on a video, an image or a corpus."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Watch
from observer.config.models import Model
from observer.evaluation.alignment import stamped
from observer.evaluation.aoi.files import THINGS_FILE
from observer.evaluation.corpus import Corpus, read_corpus, unwrapped, write_corpus
from observer.evaluation.tables import write_table
from observer.perception.geometry import ASSUMED_WIDTH_DEG
from observer.simulation.clips import Clip
from observer.simulation.detections import WatchedClip
from observer.simulation.files import corpus_clips, file_clips, media_files, passed_over, refuse_extent
from observer.simulation.run import Mapper, provenance, simulate_audience

ASSUMED = (
    f"The picture was assumed to be {ASSUMED_WIDTH_DEG:.0f} degrees wide; "
    "give width_deg, px_per_deg, or screen_width_cm and distance_cm if you know better."
)


@dataclass(frozen=True)
class Watched(Result[Watch]):
    """A simulated audience. It stands for its `corpus` in any other command.

    `fixations`, `samples`, `things` and `stimuli` are pandas tables like a run's files, in pixels and milliseconds.
    """

    corpus: Corpus
    things: pd.DataFrame  # the detections: stimulus, then the columns of `WatchedClip.things`
    clips: list[WatchedClip]
    notes: list[str]
    provenance: dict[str, Any]
    builtin: bool

    @property
    def fixations(self) -> pd.DataFrame:
        return stamped(self.corpus.fixations, self.stimuli)

    @property
    def samples(self) -> pd.DataFrame | None:
        return self.corpus.samples

    @property
    def stimuli(self) -> pd.DataFrame:
        return self.corpus.stimuli

    def summary(self) -> str:
        table, cuts = self.fixations, sum(len(clip.cuts_ms) for clip in self.clips)
        what = self.clips[0].name if len(self.clips) == 1 else f"{len(self.clips)} stimuli"
        seen = ", ".join(self.things.label.value_counts().index[:5])
        viewers, whole_ms = table.viewer.nunique(), table.duration_ms[table.onset_ms.diff(-1) < 0]
        moving = not all(clip.stimulus.is_still for clip in self.clips)
        lines = [
            f"{viewers:,} viewer{'s' * (viewers > 1)} watched {what} ({self.stimuli.duration_ms.sum() / 1000:,.1f} s): "
            # The end of a clip cuts each viewer's last foveation short.
            + f"{len(table):,} foveations"
            + (f", median {whole_ms.median():.0f} ms." if len(whole_ms) else "."),
            f"Cuts: {cuts}. " * moving + f"Detected: {seen or 'nothing by name'}.",
            *self.notes,
            *self.see("report.html", "replay.mp4", "fixations.csv"),
        ]
        return "\n".join(lines)

    def write(self, folder: Path) -> dict[str, Any]:
        assert self.out is not None
        corpus = self.corpus.seen_from(self.out)
        if self.builtin:  # the cache may be cleared, and the corpus must stay whole
            shutil.copy(self.stimuli.file[0], folder / "scene.mp4")
            corpus = replace(corpus, stimuli=corpus.stimuli.assign(file="scene.mp4"))
        write_corpus(corpus, folder)
        write_table(self.things, folder / THINGS_FILE)
        if self.settings.report:
            from observer.reports.watch import write_watch_report

            write_watch_report(folder, self.corpus, self.clips, self.settings.frames, self.notes)
        for number, clip in enumerate(self.clips if self.settings.replay else []):
            from observer.reports.replay import write_replay

            suffix = f"-{number + 1}-" + re.sub(r"[^\w-]+", "_", clip.name)[:80] if len(self.clips) > 1 else ""
            write_replay(folder / f"replay{suffix}.mp4", clip, self.fixations)
        return self.provenance


@command(Watch)
def watch(
    settings: Watch,
    model: Model,
    path: str | Path | Corpus | None = None,
    *more: str | Path,
    mapper: Mapper | None = None,
) -> Watched:
    """Simulate an audience on videos or images, a folder of them, or a corpus; with no `path`, on the built-in scene.

    `mapper`, such as an executor's `map`, spreads the clips over several processes. Returns the tables `fixations`,
    `samples` and `things`, in pixels of the picture and milliseconds.

    Example:
        observer.watch("clip.mp4", viewers=32, prompts="a ball").fixations
    """
    if (files := media_files([path := unwrapped(path), *more])) is None:
        refuse_extent(settings, "px_per_deg")
        source = read_corpus(path).select(settings.split, settings.stimuli)
        clips = corpus_clips(source, settings.px_per_deg)
        if given := model.settings["prompts"]:  # the run's own table must say what was looked for
            clips = [replace(clip, prompts=tuple(given)) if "prompts" in source.stimuli else clip for clip in clips]
        notes = (
            [f"{left_out} stimuli name no file and were left out."]
            if (left_out := len(source.stimuli) - len(clips))
            else []
        )
    elif settings.split is not None or settings.stimuli is not None:
        raise ValueError("split and stimuli choose among a corpus's clips, and these are plain files")
    else:
        clips = file_clips(files, settings)
        notes = [ASSUMED] * any(clip.geometry.assumed for clip in clips) + passed_over(path, files)
    corpus, watched = simulate_audience(clips, model, settings.viewers, settings.seed, settings.samples_hz, mapper)
    if files is None:
        facts = source.stimuli[
            ["stimulus", *(name for name in source.stimuli if name == "group" or name not in corpus.stimuli)]
        ]
        corpus = replace(corpus, stimuli=corpus.stimuli.drop(columns="group").merge(facts, on="stimulus"))
    things = pd.concat({clip.name: clip.things for clip in watched}, names=["stimulus", None]).reset_index(0)
    things = stamped(things.reset_index(drop=True), corpus.stimuli)
    notes[:0] = _prompt_notes(clips, model.settings["prompts"], things)
    return Watched(settings, corpus, things, watched, notes, provenance(clips, model), builtin=path is None)


def _prompt_notes(clips: Sequence[Clip], given: Sequence[str] | None, things: pd.DataFrame) -> list[str]:
    prompts = given or list(dict.fromkeys(prompt for clip in clips for prompt in clip.prompts))
    detected = set(things.label[things.stimulus.isin([clip.name for clip in clips if given or clip.prompts])])
    note = f"The viewers were looking for {' and '.join(map(repr, prompts))}{', as stimuli.csv says' * (not given)}."
    unseen = [prompt for prompt in prompts if prompt not in detected]
    return [note + f" Nothing was detected as {' or '.join(map(repr, unseen))}." * bool(unseen)] * bool(prompts)

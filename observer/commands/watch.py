"""`observer watch`: simulate an audience on a video, an image or a corpus."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer import checks
from observer.audience import provenance, simulate_audience
from observer.evaluation.corpus import Corpus, read_corpus, unwrapped, write_corpus
from observer.evaluation.tables import write_table
from observer.models import Model, load_model
from observer.outputs import check_out, result_folder
from observer.settings import named_files
from observer.spreading import Mapper, spread_audience
from observer.watched import WatchedClip
from observer.watchlist import corpus_clips, file_clips, media_files, refuse_file_keys


@dataclass(frozen=True)
class Watched:
    corpus: Corpus
    things: pd.DataFrame  # the detections: stimulus, then the columns of `WatchedClip.things`
    clips: list[WatchedClip]
    notes: list[str]
    out: Path | None

    @property
    def fixations(self) -> pd.DataFrame:
        return self.corpus.fixations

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
        ]
        if self.out:
            written = ("report.html", "replay.mp4", "fixations.csv")
            lines.append("See " + ", ".join(str(self.out / name) for name in written if (self.out / name).exists()))
        return "\n".join(lines)


def watch(
    path: str | Path | Corpus | None = None,
    *more: str | Path,
    viewers: int = 32,
    seed: int = 0,
    start: float | str | None = None,
    end: float | str | None = None,
    duration_ms: float | None = None,
    px_per_deg: float | None = None,
    width_deg: float | None = None,
    screen_width_cm: float | None = None,
    distance_cm: float | None = None,
    screen_width_px: float | None = None,
    split: str | Sequence[str] | None = None,
    stimuli: str | Sequence[str] | None = None,
    samples_hz: float | None = None,
    report: bool = True,
    frames: bool = True,
    replay: bool = False,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: Model | None = None,
    mapper: Mapper | None = None,
    **settings: Any,
) -> Watched:
    """Videos or images, a folder of them, or a corpus; with no `path`, the built-in scene.

    `start` and `end` are seconds. Other `settings` go to `load_model`.
    `mapper`, such as an executor's `map`, spreads a corpus's clips over several processes.
    """
    optics = dict(px_per_deg=px_per_deg, width_deg=width_deg, screen_width_cm=screen_width_cm, distance_cm=distance_cm)
    optics |= dict(screen_width_px=screen_width_px)
    extent = dict(start=start, end=end, duration_ms=duration_ms)
    writing = dict(report=report, frames=frames, replay=replay, overwrite=overwrite)
    for key, switch in writing.items():
        checks.flag(key, switch)
    model = load_model(model, **settings)
    notes: list[str] = []
    path = unwrapped(path)
    if (files := media_files([path, *more])) is None:
        assert path is not None
        refuse_file_keys(optics | extent | {"px_per_deg": None})
        source = read_corpus(path).select(split, stimuli)
        clips, described = corpus_clips(source, px_per_deg, notes), source.stimuli
    else:
        if split is not None or stimuli is not None:
            raise ValueError("split and stimuli choose among a corpus's clips, and these are plain files")
        clips, described = file_clips(files, notes, **extent, **optics), None
    check_out(out, overwrite, path, *named_files(model.settings), *(clip.stimulus.path for clip in clips))
    sightings: list[WatchedClip] = []
    if mapper is None:
        corpus = simulate_audience(clips, model, viewers, seed, samples_hz, sightings)
    else:
        corpus, sightings = spread_audience(mapper, clips, model, viewers, seed, samples_hz)
    if described is not None:
        facts = described[["stimulus", *(name for name in described if name == "group" or name not in corpus.stimuli)]]
        corpus = replace(corpus, stimuli=corpus.stimuli.drop(columns="group").merge(facts, on="stimulus"))
    things = pd.concat({clip.name: clip.things for clip in sightings}, names=["stimulus", None]).reset_index(0)
    if prompts := model.settings["prompts"]:
        notes[:0] = _prompt_notes(prompts, set(things.label))
    result = Watched(corpus, things.reset_index(drop=True), sightings, notes, None if out is None else Path(out))
    if out is not None:
        config = dict(viewers=viewers, seed=seed, split=split, stimuli=stimuli, samples_hz=samples_hz)
        run = {"paths": [] if path is None or isinstance(path, Corpus) else [path, *more], "seed": seed}
        run |= {"config": config | extent | optics | writing | model.settings, **provenance(clips, model)}
        with result_folder(out, overwrite, "watch", run) as folder:
            _write(result, folder, Path(out), report, frames, replay, builtin=path is None)
    return result


def _prompt_notes(prompts: Sequence[str], detected: set[str]) -> list[str]:
    note = f"The viewers were looking for {' and '.join(map(repr, prompts))}."
    unseen = [prompt for prompt in prompts if prompt not in detected]
    return [note + f" Nothing was detected as {' or '.join(map(repr, unseen))}." * bool(unseen)]


def _write(result: Watched, folder: Path, out: Path, report: bool, frames: bool, replay: bool, builtin: bool) -> None:
    corpus = result.corpus.seen_from(out)
    if builtin:  # the cache may be cleared, and the corpus must stay whole
        shutil.copy(result.stimuli.file[0], folder / "scene.mp4")
        corpus = replace(corpus, stimuli=corpus.stimuli.assign(file="scene.mp4"))
    write_corpus(corpus, folder)
    write_table(result.things, folder / "things.csv.gz")
    if report:
        from observer.reports.watch import write_watch_report

        write_watch_report(folder, result.corpus, result.clips, frames, result.notes)
    for number, clip in enumerate(result.clips if replay else []):
        from observer.reports.replay import write_replay

        suffix = f"-{number + 1}-" + re.sub(r"[^\w-]+", "_", clip.name)[:80] if len(result.clips) > 1 else ""
        write_replay(folder / f"replay{suffix}.mp4", clip, result.fixations)

"""`observer watch`: simulate an audience on a video, an image or a corpus."""

import math
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer import checks
from observer.audience import provenance, simulate_audience
from observer.clips import Clip, clips_of, viewable
from observer.evaluation.corpus import Corpus, read_corpus, write_corpus
from observer.evaluation.tables import write_table
from observer.models import Model, load_model
from observer.outputs import check_out, result_folder
from observer.perception.cache import cache_folder
from observer.perception.geometry import geometry_of
from observer.perception.stimulus import Stimulus
from observer.watched import WatchedClip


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
        lines = [
            f"{table.viewer.nunique():,} viewers watched {what} ({self.stimuli.duration_ms.sum() / 1000:,.1f} s): "
            f"{len(table):,} foveations, median {table.duration_ms.median():.0f} ms.",
            f"Cuts: {cuts}. Detected: {seen or 'nothing by name'}.",
            *self.notes,
        ]
        if self.out:
            written = ("report.html", "replay.mp4", "fixations.csv")
            lines.append("See " + ", ".join(str(self.out / name) for name in written if (self.out / name).exists()))
        return "\n".join(lines)


def watch(
    path: str | Path | Corpus | None = None,
    *,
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
    **settings: Any,
) -> Watched:
    """With no `path`, the built-in scene. `start` and `end` are seconds. Other `settings` go to `load_model`."""
    optics = dict(px_per_deg=px_per_deg, width_deg=width_deg, screen_width_cm=screen_width_cm, distance_cm=distance_cm)
    optics |= dict(screen_width_px=screen_width_px)
    extent = dict(start=start, end=end, duration_ms=duration_ms)
    writing = dict(report=report, frames=frames, replay=replay, overwrite=overwrite)
    for key, value in (optics | {"duration_ms": duration_ms}).items():
        if value is not None:
            checks.number(key, value, above=True)
    for key, switch in writing.items():
        checks.flag(key, switch)
    check_out(out, overwrite)
    model, notes = load_model(model, **settings), []
    if isinstance(path, Corpus) or (path is not None and Path(path).is_dir()):
        if given := [key for key, value in (optics | extent).items() if value is not None and key != "px_per_deg"]:
            raise ValueError(f"{given[0]} is for one file; a corpus states its own in stimuli.csv")
        source = read_corpus(path).select(split, stimuli)
        clips, described = _corpus_clips(source, px_per_deg, notes), source.stimuli
    else:
        if split is not None or stimuli is not None:
            raise ValueError("split and stimuli choose among a corpus's clips, and this is one file")
        clips, described = [_file_clip(path, start, end, duration_ms, optics, notes)], None
    sightings: list[WatchedClip] = []
    corpus = simulate_audience(clips, model, viewers, seed, samples_hz, sightings)
    if described is not None:
        facts = described[["stimulus", *(name for name in described if name == "group" or name not in corpus.stimuli)]]
        corpus = replace(corpus, stimuli=corpus.stimuli.drop(columns="group").merge(facts, on="stimulus"))
    things = pd.concat({clip.name: clip.things for clip in sightings}, names=["stimulus", None]).reset_index(0)
    result = Watched(corpus, things.reset_index(drop=True), sightings, notes, None if out is None else Path(out))
    if out is not None:
        config = dict(viewers=viewers, seed=seed, split=split, stimuli=stimuli, samples_hz=samples_hz)
        run = {"paths": [] if path is None or isinstance(path, Corpus) else [path], "seed": seed}
        run |= {"config": config | extent | optics | writing | model.settings, **provenance(clips, model)}
        with result_folder(out, overwrite, "watch", run) as folder:
            _write(result, folder, Path(out), report, frames, replay, builtin=path is None)
    return result


def _milliseconds(key: str, value: float | str) -> float:
    if isinstance(value, str) and re.fullmatch(r"\d+(:\d+){0,2}(\.\d*)?", value):
        value = sum(float(part) * 60**place for place, part in enumerate(reversed(value.split(":"))))
    return 1000 * checks.number(key, value)


def _file_clip(path: Any, start: Any, end: Any, duration_ms: float | None, optics: dict, notes: list[str]) -> Clip:
    if path is None:
        from observer.envs.scenes import builtin_clip

        name, path = "scene", builtin_clip(cache_folder() / "scenes")
    else:
        name = Path(path).stem.strip() or "clip"
    end_ms = math.inf if end is None else _milliseconds("end", end)
    stimulus = Stimulus(path, _milliseconds("start", start or 0), end_ms, duration_ms)
    geometry = geometry_of(stimulus.width_px, stimulus.height_px, **optics)
    if geometry.assumed:
        notes.append(
            f"The picture was assumed to be {geometry.size_deg[0]:.0f} degrees wide; "
            "give width_deg, px_per_deg, or screen_width_cm and distance_cm if you know better."
        )
    return Clip(name, stimulus, geometry)


def _corpus_clips(source: Corpus, px_per_deg: float | None, notes: list[str]) -> list[Clip]:
    corpus = viewable(source)
    if left_out := len(source.stimuli) - len(corpus.stimuli):
        notes.append(f"{left_out} stimuli name no file and were left out.")
    if px_per_deg is not None:
        table = corpus.stimuli.drop(columns=["px_per_deg_x", "px_per_deg_y"], errors="ignore")
        corpus = replace(corpus, stimuli=table.assign(px_per_deg=float(px_per_deg)))
    return clips_of(corpus)


def _write(result: Watched, folder: Path, out: Path, report: bool, frames: bool, replay: bool, builtin: bool) -> None:
    files = [_seen_from(out, file) for file in result.stimuli.file]
    if builtin:  # the cache may be cleared, and the corpus must stay whole
        files = [Path(shutil.copy(result.stimuli.file[0], folder / "scene.mp4")).name]
    write_corpus(replace(result.corpus, stimuli=result.stimuli.assign(file=files)), folder)
    write_table(result.things, folder / "things.csv.gz")
    if report:
        from observer.reports.watch import write_watch_report

        write_watch_report(folder, result.corpus, result.clips, frames, result.notes)
    for number, clip in enumerate(result.clips if replay else []):
        from observer.reports.replay import write_replay

        suffix = f"-{number + 1}-" + re.sub(r"[^\w-]+", "_", clip.name)[:80] if len(result.clips) > 1 else ""
        write_replay(folder / f"replay{suffix}.mp4", clip, result.fixations)


def _seen_from(out: Path, file: str) -> str:
    """Relative, so that a project's folder can move; another drive has no such path."""
    with suppress(ValueError):
        return Path(os.path.relpath(file, out.resolve())).as_posix()
    return file

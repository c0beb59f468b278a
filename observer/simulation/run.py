"""An audience simulated on some clips, as a corpus. Seeds belong to viewers and clips, so any job may take any clip."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.config.parts import sources
from observer.envs.viewing import Viewing
from observer.evaluation.corpus import Corpus
from observer.motor.draws import Viewers
from observer.perception.evidence import Evidence
from observer.simulation.clips import Clip
from observer.simulation.detections import Admissions, WatchedClip, cuts_and_detections
from observer.simulation.loop import simulate
from observer.simulation.tables import fixation_table, sample_table
from observer.support.progress import progress

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]  # like `map`, or an executor's
Part = tuple[WatchedClip, pd.DataFrame, pd.DataFrame | None]  # one clip, with its fixations and samples
MOST_VIEWER_SECONDS = 10_000_000
MOST_SAMPLES = 50_000_000
MOST_JOBS = 64  # past this, starting a job costs more than its clips do


def check_size(total_ms: float, viewers: int, samples_hz: float | None = None) -> None:
    """Refuse a run that is past the limits."""
    if (total_s := viewers * total_ms / 1000) > MOST_VIEWER_SECONDS:
        raise ValueError(f"viewers={viewers} makes {total_s:,.0f} viewer-seconds; the limit is {MOST_VIEWER_SECONDS:,}")
    if (samples := (samples_hz or 0) * total_s) > MOST_SAMPLES:
        raise ValueError(f"samples_hz={samples_hz:g} makes {samples:,.0f} samples; the limit is {MOST_SAMPLES:,}")


def simulate_audience(
    clips: Sequence[Clip],
    model: Model,
    viewers: int = 32,
    seed: int = 0,
    samples_hz: float | None = None,
    mapper: Mapper | None = None,
) -> tuple[Corpus, list[WatchedClip]]:
    """The gaze, and what each clip held. `mapper` deals the clips out to several jobs."""
    check_size(sum(clip.stimulus.duration_ms for clip in clips), viewers, samples_hz)
    if mapper is None:
        parts = _watch_clips(model, viewers, seed, samples_hz, clips)
    else:
        shares = np.array_split(np.arange(len(clips)), min(len(clips), MOST_JOBS))
        job = partial(_watch_clips, model, viewers, seed, samples_hz)
        parts = [
            part
            for done in mapper(job, [[clips[index] for index in share.tolist()] for share in shares])
            for part in done
        ]
    watched, *tables = zip(*parts, strict=True)
    gaze = [pd.concat(own, ignore_index=True) for own in tables[: 2 if samples_hz else 1]]
    return Corpus(pd.DataFrame([clip.row() for clip in clips]), *gaze), list(watched)


def provenance(clips: Sequence[Clip], model: Model) -> dict[str, Any]:
    """What `run.json` records of the stimuli, the networks and any code of the user's own."""
    models = model.perception.extractor.fingerprint
    libraries = ("av", *(("torch", "transformers") if models else ()))
    return {
        "models": models | {name: version(name) for name in libraries},
        "own_code_sha256": sources(model.settings),
        "stimulus_sha256": {clip.name: clip.stimulus.sha256 for clip in clips},
        "geometry_assumed": any(clip.geometry.assumed for clip in clips),
    }


def _watch_clips(model: Model, viewers: int, seed: int, samples_hz: float | None, clips: Sequence[Clip]) -> list[Part]:
    # Evidence that is held is never pruned, so each clip's is let go only once it has been watched.
    waiting, parts = [clip.evidence(model) for clip in reversed(clips)], []
    missing_ticks, total_s = (
        sum(map(Evidence.missing_ticks, waiting)),
        sum(one.stimulus.duration_ms for one in clips) / 1000,
    )
    with (
        progress("Extracting evidence", missing_ticks) if missing_ticks else nullcontext() as extracted,
        progress("Watching", viewers * total_s) as advance,
    ):
        for clip in clips:
            evidence = waiting.pop()
            if extracted:
                evidence.extract(extracted)
            viewing = Viewing(evidence, model.motor, Viewers.of(viewers, seed, clip.name))
            policy = model.prompted(clip.prompts).policy()
            cuts_ms, detections = cuts_and_detections(clip, evidence)
            gaze = simulate(viewing, policy, admissions := Admissions(detections.track), advance)
            watched = WatchedClip(clip.name, clip.stimulus, clip.geometry, cuts_ms, detections, admissions.table())
            samples = sample_table(clip, gaze, viewing, samples_hz) if samples_hz else None
            parts.append((watched, fixation_table(clip, gaze), samples))
    return parts

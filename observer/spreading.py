"""An audience simulated in several jobs, by clip. Seeds belong to viewers and clips, so the gaze is the same."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from observer.audience import check_size, simulate_audience
from observer.clips import Clip
from observer.evaluation.corpus import Corpus
from observer.models import Model
from observer.watched import WatchedClip

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]  # like `map`, or an executor's
MOST_JOBS = 64  # past this, starting a job costs more than its clips do


def spread_audience(
    mapper: Mapper, clips: Sequence[Clip], model: Model, viewers: int, seed: int, samples_hz: float | None
) -> tuple[Corpus, list[WatchedClip]]:
    check_size(sum(clip.stimulus.duration_ms for clip in clips), viewers, seed, samples_hz)
    shares = np.array_split(np.arange(len(clips)), min(len(clips), MOST_JOBS))
    job = partial(_watch, model.settings, viewers, seed, samples_hz)
    corpora, sightings = zip(*mapper(job, [[clips[index] for index in share] for share in shares]), strict=True)
    names = ("stimuli", "fixations", "samples")[: 3 if samples_hz else 2]
    tables = {name: pd.concat([getattr(part, name) for part in corpora], ignore_index=True) for name in names}
    return Corpus(**tables), [clip for part in sightings for clip in part]


def _watch(
    settings: dict[str, Any], viewers: int, seed: int, samples_hz: float | None, clips: list[Clip]
) -> tuple[Corpus, list[WatchedClip]]:
    sightings: list[WatchedClip] = []
    return simulate_audience(clips, Model(settings), viewers, seed, samples_hz, sightings), sightings

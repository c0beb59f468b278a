"""An audience simulated on some clips, as a corpus."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd

from observer import checks
from observer.clips import Clip, extract, viewing_of
from observer.evaluation.corpus import Corpus
from observer.gaze_tables import fixation_table, sample_table
from observer.loop import simulate
from observer.models import Model
from observer.progress import progress
from observer.sightings import Admissions, cuts_and_things
from observer.watched import WatchedClip

MOST_VIEWERS = 100_000
MOST_VIEWER_SECONDS = 10_000_000
MOST_SAMPLES = 50_000_000


def check_size(total_ms: float, viewers: int, seed: int, samples_hz: float | None = None) -> float:
    """Refuse a run past the limits; otherwise return its viewer-seconds."""
    checks.whole("seed", seed)
    total_s = checks.whole("viewers", viewers, 1, MOST_VIEWERS) * total_ms / 1000
    if total_s > MOST_VIEWER_SECONDS:
        raise ValueError(f"viewers={viewers} makes {total_s:,.0f} viewer-seconds; the limit is {MOST_VIEWER_SECONDS:,}")
    if samples_hz is not None and checks.number("samples_hz", samples_hz, 1, 10_000) * total_s > MOST_SAMPLES:
        raise ValueError(
            f"samples_hz={samples_hz} makes {samples_hz * total_s:,.0f} samples; the limit is {MOST_SAMPLES:,}"
        )
    return total_s


def simulate_audience(
    clips: Sequence[Clip],
    model: Model,
    viewers: int = 32,
    seed: int = 0,
    samples_hz: float | None = None,
    sightings: list[WatchedClip] | None = None,
) -> Corpus:
    """If a list of `sightings` is given, what each clip held is added to it."""
    total_s = check_size(sum(clip.stimulus.duration_ms for clip in clips), viewers, seed, samples_hz)
    extract(clips, model)
    fixations, samples = [], []
    with progress("Watching", total_s) as advance:
        for clip in clips:
            viewing = viewing_of(clip, model, int(viewers), seed)
            if sightings is None:
                gaze = simulate(viewing, model.policy(), None, advance)
            else:
                cuts_ms, things = cuts_and_things(clip, viewing.evidence)
                gaze = simulate(viewing, model.policy(), admissions := Admissions(things.track), advance)
                seen = WatchedClip(clip.name, clip.stimulus, clip.geometry, cuts_ms, things, admissions.table())
                sightings.append(seen)
            fixations.append(fixation_table(clip, gaze))
            if samples_hz:
                samples.append(sample_table(clip, gaze, viewing.viewers, samples_hz))
    stimuli = pd.DataFrame([clip.row() for clip in clips])
    return Corpus(
        stimuli, pd.concat(fixations, ignore_index=True), pd.concat(samples, ignore_index=True) if samples else None
    )


def provenance(clips: Sequence[Clip], model: Model) -> dict[str, Any]:
    """What `run.json` records of the stimuli and the networks."""
    models = model.perception.extractor.fingerprint
    libraries = ("av", *(("torch", "transformers") if models else ()))
    return {
        "models": models | {name: version(name) for name in libraries},
        "stimulus_sha256": {clip.name: clip.stimulus.sha256 for clip in clips},
        "geometry_assumed": any(clip.geometry.assumed for clip in clips),
    }

"""Event detection on whole corpora, and simulated gaze made comparable with recorded gaze."""

import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.events.detector import Detector, RateTooLowError
from observer.evaluation.events.labels import LABELS, OTHER
from observer.evaluation.events.quality import sample_interval_ms
from observer.evaluation.events.traces import Trace, stack, traces
from observer.evaluation.events.tracker import Tracker, noise_deg
from observer.motor.kinematics import Kinematics
from observer.motor.trace import draw_trace

STILL_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
FINE_INTERVAL_MS = 4.0  # simulated samples further apart than this miss the shape of saccades
# A simulation's own motor model set the time between its foveations, whatever its main sequence was.
GAPS_ARE_SACCADES = Kinematics(base_ms=10_000)


def with_fixations(corpus: Corpus) -> Corpus:
    """The corpus itself if it has fixations, else with those found in its samples. May raise `RateTooLowError`."""
    return corpus if corpus.fixations is not None else replace(corpus, fixations=detect_events(corpus).fixations)


def detect_events(corpus: Corpus, detector: Detector | None = None) -> Corpus:
    """The corpus with foveations in place of any fixations, and each sample's event as its `label`.

    Labels that came from elsewhere move to `given_label`.
    """
    if corpus.samples is None or corpus.samples.empty:
        raise ValueError("the corpus has no samples in which to find fixations")
    detector, images = detector or Detector(), stills(corpus)
    labels, parts, refused = np.full(len(corpus.samples), OTHER, np.int8), [], []
    for trace in traces(corpus):
        try:
            events = detector(trace.time_ms, trace.xy_deg, still=trace.key["stimulus"] in images)
        except RateTooLowError as error:
            refused.append(f"{trace.key['viewer']} on {trace.key['stimulus']}: {error}")
            continue
        labels[trace.rows] = events.labels
        x_px, y_px = (events.xy_deg * trace.px_per_deg).round(9).T
        timing = {"onset_ms": events.onset_ms, "duration_ms": events.duration_ms.round(3)}
        kind = np.where(events.pursuit, "pursuit", "fixation")
        parts.append((trace.key, timing | {"x_px": x_px, "y_px": y_px, "kind": kind, "after_gap": events.after_gap}))
    if len(refused) >= len(parts):
        raise RateTooLowError(refused[0]) if refused else ValueError("no sample has a time")
    if refused:
        warnings.warn(
            f"{len(refused)} of {len(refused) + len(parts)} viewings get no events ({refused[0]})", stacklevel=2
        )
    samples = corpus.samples
    if "given_label" not in samples and (corpus.fixations is None or "detector" not in corpus.fixations):
        samples = samples.rename(columns={"label": "given_label"})
    samples = samples.assign(label=pd.Categorical.from_codes(labels, LABELS))
    return replace(corpus, fixations=stack(parts).assign(detector=str(detector)), samples=samples)


def without_blinks(corpus: Corpus) -> Corpus:
    """The corpus with the lid's movements beside each loss made lost too: a tracker reports them as wild gaze."""
    if corpus.samples is None or corpus.samples.empty:
        return corpus
    try:
        found = detect_events(corpus)
    except RateTooLowError:
        return corpus
    assert found.samples is not None
    blink = (found.samples.label == "blink").to_numpy()
    samples = corpus.samples.assign(x_px=corpus.samples.x_px.mask(blink), y_px=corpus.samples.y_px.mask(blink))
    return replace(corpus, samples=samples, fixations=found.fixations if corpus.fixations is None else corpus.fixations)


def stills(corpus: Corpus) -> set[str]:
    """The stimuli whose file is a still image."""
    files = corpus.stimuli.set_index("stimulus").get("file", {})
    return {name for name, file in files.items() if str(file).lower().endswith(STILL_SUFFIXES)}


def detector_of(humans: Corpus) -> Detector | None:
    """The detector that gave, or will give, a corpus its events. None if they come from elsewhere."""
    if humans.samples is None:
        return None
    if humans.fixations is None:
        return Detector()
    names = humans.fixations.get("detector", pd.Series()).dropna()
    return Detector.named(names.iloc[0]) if len(names) else None


def like_recording(simulated: Corpus, humans: Corpus, seed: int = 0) -> Corpus:
    """Simulated gaze as the humans' tracker and detector would report it, if their events come from samples.

    If the humans' rate is too low for events, the result has samples only.
    """
    if (detector := detector_of(humans)) is None:
        return simulated
    recorded = as_recorded(simulated, humans, seed)
    try:
        return detect_events(recorded, detector)
    except RateTooLowError:
        return recorded


def as_recorded(simulated: Corpus, humans: Corpus, seed: int = 0) -> Corpus:
    """Samples only: each viewing gets the clock, noise and loss of one human recording drawn at random.

    Gaze that already has noise is only topped up, and gaze that already has losses gets no more.
    """
    tracker, parts = Tracker.of(humans), []
    assert humans.samples is not None
    if simulated.samples is not None and _same_gaze(simulated.samples, humans.samples):
        return replace(simulated, fixations=None)
    whole_pixels = bool((humans.samples.x_px.dropna() % 1 == 0).all())
    has_losses = simulated.samples is not None and bool(simulated.samples.x_px.isna().any())
    kinematics = GAPS_ARE_SACCADES if simulated.simulated else None
    for trace, foveations in _sources(simulated):
        rng = np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in trace.key.values())])
        recording = tracker.pick(rng)
        if foveations is None:
            time_ms, lost = recording.clock(trace.time_ms[0], trace.time_ms[-1] + 1e-6, rng)
            xy_deg = np.column_stack([np.interp(time_ms, trace.time_ms, axis) for axis in trace.xy_deg.T])
            missing = np.maximum(recording.step_deg**2 - np.nan_to_num(noise_deg(xy_deg, 1)) ** 2, 0)
            recording, lost = recording._replace(step_deg=np.sqrt(missing)), lost & (not has_losses)
        else:
            time_ms, lost = recording.clock(trace.time_ms[0], (trace.time_ms + foveations[0]).max(), rng)
            xy_deg = draw_trace(time_ms, trace.time_ms, *foveations, kinematics=kinematics)
        xy_px = recording.degrade(xy_deg, lost, rng) * trace.px_per_deg
        x_px, y_px = (xy_px.round() if whole_pixels and recording.step_deg.any() else xy_px).T
        parts.append((trace.key, {"time_ms": time_ms, "x_px": x_px, "y_px": y_px}))
    if not parts:
        raise ValueError("the simulated corpus holds no gaze")
    return replace(simulated, fixations=None, samples=stack(parts))


def _same_gaze(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    return np.array_equal(a.x_px.to_numpy(float), b.x_px.to_numpy(float), equal_nan=True)


def _sources(corpus: Corpus) -> Iterator[tuple[Trace, Any]]:
    """Each viewing's samples, or its fixations with their durations, starts, ends and means if those say more."""
    sampled = [] if corpus.samples is None else list(traces(corpus))
    fine = bool(sampled) and sample_interval_ms(sampled[0].time_ms) <= FINE_INTERVAL_MS
    if corpus.fixations is None or fine or detector_of(corpus) is not None:
        yield from ((trace, None) for trace in sampled)
        return
    table = corpus.fixations.dropna(subset=["duration_ms", "x_px", "y_px"])
    mean_px, duration_ms = table[["x_px", "y_px"]].to_numpy(float), table.duration_ms.to_numpy(float)
    ends_px = [table.reindex(columns=[f"x_{end}_px", f"y_{end}_px"]).to_numpy(float) for end in ("start", "end")]
    ends_px = [np.where(np.isnan(end), mean_px, end) for end in ends_px]
    for trace in traces(corpus, table):
        yield trace, (duration_ms[trace.rows], *(end[trace.rows] / trace.px_per_deg for end in (*ends_px, mean_px)))

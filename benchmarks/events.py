"""Event detection against the human coders of lund2013, beside REMoDNaV: python benchmarks/events.py [DATA]"""

import logging
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from timing import cpu_s, timed

from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.events import LABELS, Detector, Tracker, draw_trace, with_fixations
from observer.evaluation.events.labels import agreement
from observer.evaluation.events.quality import sample_interval_ms
from observer.evaluation.events.traces import Trace, traces

TARGETS = {"img": {"saccade": 0.82, "fixation": 0.60}, "video": {"saccade": 0.80, "fixation": 0.50}}
REMODNAV_LABELS = {"FIXA": "fixation", "PURS": "pursuit", "SACC": "saccade", "ISAC": "saccade"}


def remodnav(trace: Trace) -> np.ndarray:
    """Its defaults, at the recording's measured rate."""
    from remodnav import EyegazeClassifier

    rate_hz = round(1000 / sample_interval_ms(trace.time_ms))
    classifier = EyegazeClassifier(px2deg=1.0, sampling_rate=rate_hz)
    # Its filter fails on a loss at either end, so the ends are padded with the nearest valid position.
    valid, pad = trace.xy_deg[np.isfinite(trace.xy_deg[:, 0])], rate_hz // 20
    padded = np.vstack([valid[[0] * pad], trace.xy_deg, valid[[-1] * pad]])
    labels = np.full(len(padded), "other", object)
    for event in classifier(classifier.preproc(np.rec.fromarrays(padded.T, names="x,y"))):
        span = slice(round(event["start_time"] * rate_hz), round(event["end_time"] * rate_hz))
        labels[span] = REMODNAV_LABELS.get(event["label"], "pso")
    return labels[pad:-pad]


def against_coders(corpus: Corpus) -> list[dict]:
    assert corpus.samples is not None
    # The detector was tuned on the recordings that only one coder labelled.
    samples = corpus.samples.dropna(subset="label2").reset_index(drop=True)
    samples = samples[~samples.stimulus.str.startswith("dots")].reset_index(drop=True)
    recordings, names = list(traces(corpus, samples)), np.array(LABELS)
    methods = {
        "ours": lambda trace: Detector()(trace.time_ms, trace.xy_deg, still="img" in trace.key["stimulus"]).labels,
        "untold": lambda trace: Detector()(trace.time_ms, trace.xy_deg).labels,
        "I-VT": lambda trace: Detector("ivt")(trace.time_ms, trace.xy_deg).labels,
        "REMoDNaV": remodnav,
    }
    seconds = {}
    for name, method in methods.items():
        method(recordings[0])
        seconds[name], labels = timed(lambda method=method: np.concatenate([method(trace) for trace in recordings]))
        rows = np.concatenate([trace.rows for trace in recordings])
        samples[name] = pd.Series(labels if labels.dtype == object else names[labels], rows)
    results = []
    for kind, targets in TARGETS.items():
        part = samples[samples.stimulus.str.startswith(kind)]
        kappas = {name: [agreement(part[name], part[coder]) for coder in ("label", "label2")] for name in methods}
        for event, target in targets.items():
            shown = {name: " / ".join(f"{kappa[event]:.2f}" for kappa in pair) for name, pair in kappas.items()}
            coders = agreement(part.label, part.label2)[event]
            results.append(
                row(
                    f"Kappa with coders RA / MN, {event}s on held-out {'images' if kind == 'img' else 'videos'}",
                    shown["ours"]
                    + f" ({shown['untold']} if not told they are stills)" * (shown["ours"] != shown["untold"]),
                    f"≥ {target:.2f}",
                    f"REMoDNaV {shown['REMoDNaV']}; I-VT {shown['I-VT']}; coder with coder {coders:.2f}",
                )
            )
    speed = f"{1000 * seconds['ours']:.0f} ms, {seconds['REMoDNaV'] / seconds['ours']:.0f} times faster"
    title = f"Event detection, {len(samples):,} samples"
    return [*results, row(title, speed, "20 times faster", f"REMoDNaV {seconds['REMoDNaV']:.1f} s")]


def at_scale() -> list[dict]:
    rng = np.random.default_rng(0)
    time_ms, onset_ms = np.arange(3_600_000.0), np.arange(0, 3.6e6, 300)
    path = (onset_ms, np.full(len(onset_ms), 260.0), *[rng.uniform(0, 20, (len(onset_ms), 2))] * 2)
    x, y = 30 * (draw_trace(time_ms, *path) + rng.normal(0, 0.03, (len(time_ms), 2))).T
    samples = pd.DataFrame({"stimulus": "a", "viewer": "v", "time_ms": time_ms, "x_px": x, "y_px": y})
    hour = Corpus(pd.DataFrame({"stimulus": ["a"], "px_per_deg": 30.0}), samples=samples)
    with_fixations(short := Corpus(hour.stimuli, samples=samples[:10_000:2]))
    tracemalloc.start()
    whole = f"{cpu_s(lambda: with_fixations(hour)):.1f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    tracemalloc.stop()
    recording = Tracker.of(short).pick(rng)

    def record() -> None:
        time_ms, lost = recording.clock(0, 10_000, rng)
        Detector()(time_ms, recording.degrade(draw_trace(time_ms, *path), lost, rng), recording.interval_ms)

    spans = [cpu_s(record) for _ in range(200)]
    return [
        row("Event detection, an hour at 1,000 Hz", whole, "30 s and 1.5 GB with the import", "real time, 3,600 s"),
        row("Draw, degrade and detect 10 s at 500 Hz", f"{1000 * np.median(spans):.2f} ms", "", "real time, 10 s"),
    ]


def row(*cells: str) -> dict:
    return dict(zip(("measure", "result", "target", "baseline"), cells, strict=True))


def measure(data: Path | None) -> list[dict]:
    logging.getLogger("remodnav").setLevel(logging.ERROR)
    return ([] if data is None else against_coders(read_corpus(data / "lund2013"))) + at_scale()


if __name__ == "__main__":
    for result in measure(Path(sys.argv[1]) if len(sys.argv) > 1 else None):
        print(" | ".join(result.values()))

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.events import (
    Detector,
    RateTooLowError,
    Tracker,
    detect_events,
    like_recording,
    with_fixations,
)
from observer.evaluation.events.labels import agreement
from observer.evaluation.events.quality import measure_quality
from observer.evaluation.events.traces import traces

STIMULI = pd.DataFrame({"stimulus": ["a"], "px_per_deg": 30.0, "px_per_deg_y": 60.0})


def recorded(rate_hz=250, noise_deg=0.05, memory=0.0, viewer="v1"):
    time_ms = np.arange(0, 20_000, 1000 / rate_hz)
    white = np.random.default_rng(0).normal(0, noise_deg, (2, len(time_ms)))
    x, y = lfilter([1], [1, -memory], white) + 5 + 4 * (time_ms // 500 % 2)
    x[time_ms % 2000 >= 1800] = np.nan
    table = {"stimulus": "a", "viewer": viewer, "time_ms": time_ms, "x_px": 30 * x, "y_px": 60 * y}
    return Corpus(STIMULI, samples=pd.DataFrame(table))


def simulated(**columns):
    k = np.arange(50)
    table = {"onset_ms": 400.0 * k, "duration_ms": 360.0, "x_px": 100.0 + 150 * (k % 2), "y_px": 200.0}
    return Corpus(STIMULI, pd.DataFrame({"stimulus": "a", "viewer": "s1", **table, **columns}))


def test_fixations_are_found_only_where_there_are_none():
    corpus = with_fixations(recorded())
    assert len(corpus.fixations) == 40
    assert corpus.fixations[["x_px", "y_px"]].to_numpy()[:2] == pytest.approx(np.array([[150, 300], [270, 540]]), abs=1)
    assert corpus.fixations.after_gap.sum() == 9
    assert with_fixations(corpus) is corpus


def test_starts_and_ends_draw_a_pursuit_except_on_a_still():
    moving = like_recording(simulated(y_start_px=140.0, y_end_px=260.0), recorded())
    assert (moving.fixations.kind == "pursuit").mean() > 0.85
    assert set(detect_events(replace(moving, stimuli=STIMULI.assign(file="a.JPG"))).fixations.kind) == {"fixation"}


def test_row_order_does_not_matter():
    corpus = recorded()
    shuffled = detect_events(replace(corpus, samples=corpus.samples.sample(frac=1, random_state=0)))
    pd.testing.assert_frame_equal(shuffled.samples.sort_index(), detect_events(corpus).samples)


def test_low_rates():
    slow = recorded(10)
    with pytest.raises(RateTooLowError, match=r"v1 on a.*10 Hz"):
        with_fixations(slow)
    assert like_recording(simulated(), slow).fixations is None
    mixed = pd.concat([slow.samples, recorded(viewer="v2").samples, recorded(viewer="v3").samples])
    with pytest.warns(UserWarning, match="1 of 3 viewings"):
        assert set(with_fixations(replace(slow, samples=mixed)).fixations.viewer) == {"v2", "v3"}


@pytest.mark.parametrize(("rate_hz", "memory"), [(60, 0), (500, 0), (1000, 0.7)])
def test_simulated_gaze_gets_the_rate_noise_and_loss(rate_hz, memory):
    humans = recorded(rate_hz, memory=memory)
    made = like_recording(simulated(), humans)
    wanted, got = (measure_quality(trace.time_ms, trace.xy_deg) for c in (humans, made) for trace in traces(c))
    assert got == pytest.approx(wanted, rel=0.08)
    assert Tracker.of(made).recordings[0].memory == pytest.approx(memory, abs=0.12)
    assert made.fixations.duration_ms.median() == pytest.approx(360, abs=10 + 1000 / rate_hz)
    again = like_recording(made, humans, seed=1)
    assert next(measure_quality(t.time_ms, t.xy_deg) for t in traces(again)) == pytest.approx(wanted, rel=0.15)


def test_the_stored_detector_is_used_and_seeds_matter():
    humans = detect_events(recorded(), Detector("ivt", 100, 45))
    a, b, c = (like_recording(simulated(), humans, seed) for seed in (0, 0, 1))
    assert set(a.fixations.detector) == {"ivt 100 ms 45 deg/s"}
    assert a.samples.equals(b.samples) and not a.samples.equals(c.samples)


def test_events_from_elsewhere_leave_the_simulation_alone():
    model = simulated()
    assert like_recording(model, simulated()) is model
    assert like_recording(model, replace(recorded(), fixations=model.fixations)) is model


def test_a_corpus_against_itself_is_unchanged():
    assert like_recording(recorded(), recorded()).fixations.equals(with_fixations(recorded()).fixations)


def test_agreement_with_coders_on_recordings_not_tuned_on(shared):
    samples = detect_events(read_corpus(shared / "corpora/lund2013")).samples.dropna(subset="label2")
    for kind, saccade, fixation in (("img", 0.82, 0.60), ("video", 0.80, 0.50)):
        part = samples[samples.stimulus.str.startswith(kind)]
        kappa = pd.DataFrame([agreement(part.label, part[coder]) for coder in ("given_label", "label2")])
        assert kappa.saccade.min() >= saccade and kappa.fixation.min() >= fixation

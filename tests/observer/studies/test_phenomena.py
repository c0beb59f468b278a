import numpy as np
import pandas as pd
import pytest

import observer
from observer.motor.eyes import FOVEATION
from observer.studies.phenomena import probes
from observer.studies.phenomena.laboratory import Laboratory, Viewed
from observer.studies.phenomena.stimuli import figure_of_eight, step_ramp


class Stare:
    def reset(self, viewers, motor):
        pass

    def act(self, percept, eye):
        return np.tile([1.0, 1.0], (len(eye.rows), 1))


def test_the_shipped_viewer_is_captured_by_onsets_about_as_often_as_people(tmp_path):
    """Capture depends on the scene, so this takes all of the probe's films."""
    figures = probes.onset_capture(Laboratory(tmp_path, observer.load_model(), 200, 0, quick=False))
    assert 45 < figures["looks"] < 90 and 45 < figures["next saccade"] < 90


def test_the_shipped_viewer_reads_and_pursues(tmp_path, open_page):
    card = observer.study("phenomena", quick=True, viewers=200, out=tmp_path / "card").findings.table
    passed = card.set_index("figure").passed
    assert passed[["look", "time", "forward", "near", "gain", "window", "mask"]].all()
    pd.testing.assert_series_equal(pd.read_csv(tmp_path / "card" / "phenomena.csv").value, card.value)
    assert len(list((tmp_path / "card" / "stimuli").glob("*.mp4"))) == 7
    text = open_page(tmp_path / "card" / "report.html").inner_text("body")
    assert f"passes {card.passed.sum()} of 17" in text and "Brockmole" in text and "rehearsal" in text


def test_failures_of_a_users_policy_stay_on_the_card(viewer, tmp_path):
    result = observer.study("phenomena", quick=True, viewers=4, model=viewer(policy=Stare()), out=tmp_path / "card")
    card = result.findings.table.set_index("figure")
    assert card.value[["look", "time"]].tolist() == [0, 0] and np.isnan(card.value["forward"])
    assert not card.passed[["looks", "look", "forward", "near", "distance"]].any() and len(card) == 17
    assert "saccades within it that go forward: never seen" in result.summary()


def test_it_takes_no_corpus(corpus, viewer):
    with pytest.raises(ValueError, match="draws its own stimuli"):
        observer.study("phenomena", corpus, model=viewer())


def test_the_spot_moves_as_stated():
    times_ms = np.arange(0, 20_000, 5.0)
    assert np.linalg.norm(np.diff(figure_of_eight(14)(times_ms), axis=0), axis=1).max() * 200 == pytest.approx(14, 0.01)
    assert step_ramp(1000, -1.5, 10)([999, 1000, 1150]).tolist() == [[16, 9], [14.5, 9], [16, 9]]


def test_an_eye_with_a_known_latency_and_gain_is_measured_as_such():
    class Known:
        def some(self, items):
            return items[:1]

        def show(self, name, film, duration_ms):
            # The ramp starts at 1440 ms and pursuit at 1620. Only a step ahead gets a saccade, of 3°.
            x = np.cumsum([16, 1.2, 3 * ("ahead" in name), 1.2, 0, 4.5])
            spans = (0, 1740), (1780, 120), (1940, 500), (2480, 100)
            ends = zip(x[[0, 2, 4, 5]], x[[1, 3, 5, 5]], strict=True)
            means = [16.04, *[x[2]] * 3]
            rows = zip(spans, means, ends, strict=True)
            made = [(0, k, *span, (mean, 9), (a, 9), (b, 9)) for k, (span, mean, (a, b)) in enumerate(rows)]
            return Viewed(np.array(made, FOVEATION))

    assert probes.step_ramp(Known()) == pytest.approx({"latency": 180, "gain": 0.9, "catch-up": 3})

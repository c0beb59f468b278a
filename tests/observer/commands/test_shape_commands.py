"""`observer levy` and `observer topology`."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import observer
from observer.evaluation.corpus import Corpus, write_corpus
from observer.evaluation.events import draw_trace
from observer.evaluation.levy import null
from observer.evaluation.topology import classify

HOSTILE = "</script><b>$x^$"
SIZE = {"width_px": 800, "height_px": 600, "duration_ms": 4000, "px_per_deg": 30.0}


@pytest.fixture(autouse=True)
def small_simulations(monkeypatch):
    monkeypatch.setattr(classify, "TREES", 5)
    monkeypatch.setattr(classify, "RESAMPLES", 50)
    monkeypatch.setattr(null, "MOST_SAMPLES", 20_000)


def saved(corpus, folder):
    folder.mkdir()
    write_corpus(corpus, folder)
    return folder


def walk(xy_deg, rate_hz=100, stimulus="a"):
    x_px, y_px = 30 * np.transpose(xy_deg)
    table = {"stimulus": stimulus, "viewer": "v", "time_ms": np.arange(len(x_px)) * 1000 / rate_hz}
    return Corpus(
        pd.DataFrame({"stimulus": [stimulus], **SIZE}), samples=pd.DataFrame(table | {"x_px": x_px, "y_px": y_px})
    )


def audience(spread_deg, simulated=False):
    """Four viewers of four stimuli: noisy samples, or a model's foveations."""
    rng, tables = np.random.default_rng(0), []
    onset_ms, time_ms = np.arange(0, 4000, 250.0), np.arange(0, 4000, 10.0)
    for stimulus in ("a", "b", "c", HOSTILE):
        for viewer in range(4):
            places = rng.normal(10, spread_deg, (16, 2))
            if simulated:
                x, y = 30 * places.T
                table = {"onset_ms": onset_ms, "duration_ms": 220.0, "x_px": x, "y_px": y, "x_start_px": x}
            else:
                gaze = draw_trace(time_ms, onset_ms, np.full(16, 220.0), places, places)
                x, y = 30 * rng.normal(gaze, 0.05).T
                table = {"time_ms": time_ms, "x_px": x, "y_px": y}
            tables.append(pd.DataFrame({"stimulus": stimulus, "viewer": f"v{viewer}", **table}))
    stimuli = pd.DataFrame({"stimulus": ["a", "b", "c", HOSTILE], "mood": ["up", "down"] * 2, **SIZE})
    return Corpus(stimuli, **{"fixations" if simulated else "samples": pd.concat(tables, ignore_index=True)})


def test_levy_on_a_pareto_walk_over_an_image(cli, tmp_path):
    rng = np.random.default_rng(0)
    lengths, heading = rng.permutation(np.append(1 / rng.random(5000), np.zeros(200))), rng.uniform(0, 2 * np.pi, 5200)
    corpus = walk(np.cumsum(np.vstack([[0, 0], np.c_[lengths * np.cos(heading), lengths * np.sin(heading)]]), axis=0))
    folder = saved(replace(corpus, stimuli=corpus.stimuli.assign(file="a.png")), tmp_path / "walk")
    cv2.imwrite(str(folder / "a.png"), np.repeat(np.uint8([[0, 80, 160, 240]]), 4, axis=0))
    code, out, _ = cli("levy", folder, "out=found", "replicates=50", "slope_range_deg=[2,20]")
    assert code == 0 and "5,200 steps between samples (200 of zero length)\n  Lévy walk" in out
    row = pd.read_csv("found/fits.csv").iloc[0]
    assert (row.exponent, row.slope) == pytest.approx((2, -2), abs=0.12)
    assert pd.read_csv("found/per_stimulus.csv").entropy_bits[0] == 2
    assert pd.read_csv("found/turns.csv").query("steps == 'samples'").share.tolist() == pytest.approx(
        [1 / 24] * 24, abs=0.01
    )


def test_levy_on_too_little_at_too_low_a_rate(cli, tmp_path):
    folder = saved(walk(np.c_[np.cumsum(np.linspace(1, 1.03, 13)), np.zeros(13)], rate_hz=10), tmp_path / "few")
    code, out, _ = cli("levy", folder, "out=found", "replicates=20")
    assert code == 0 and "no exponent: only 12 steps" in out
    assert "too slow to hold fixations" in Path("found/report.html").read_text(encoding="utf-8")


def test_blinks_are_left_out_unless_kept():
    xy = np.zeros((300, 2))
    xy[100:104, 1], xy[104:120] = [2, 8, 20, 60], np.nan
    dropped, kept = (observer.levy(walk(xy), replicates=20, keep_blinks=keep).fits.iloc[0] for keep in (False, True))
    assert (dropped.n_steps - dropped.n_zero, kept.n_steps - kept.n_zero) == (0, 4)


def test_levy_gives_a_model_the_humans_tracker(tmp_path):
    found = observer.levy(audience(3), audience(3, simulated=True), by="mood", replicates=20, out=tmp_path / "both")
    pooled = found.fits[found.fits.part == "all"].set_index(["steps", "corpus"]).median_deg
    assert pooled["samples", "B"] == pytest.approx(pooled["samples", "A"], rel=0.1)
    assert set(found.fits.part) == {"all", "null", "mood=up", "mood=down"}
    assert "B was given the rate, noise and loss of A" in (tmp_path / "both/report.html").read_text(encoding="utf-8")


def test_topology_of_a_square_in_the_browser(cli, tmp_path, open_page):
    folder = saved(walk([[0, 0], [1, 0], [1, 1], [0, 1]] * 10, stimulus=HOSTILE), tmp_path / "square")
    assert cli("topology", folder, "out=found")[0] == 0
    bars = pd.read_csv("found/diagrams.csv.gz").query("cloud == 'raw'")
    assert sorted(bars.death_deg) == pytest.approx([1, 1, 1, 2**0.5, np.inf])
    assert np.isfinite(pd.read_csv("found/features.csv").select_dtypes("number")).all(axis=None)
    page = open_page("found/report.html", width=390)
    assert HOSTILE in page.inner_text("#series") and page.evaluate("document.documentElement.scrollWidth") == 390
    for position, counts in (("100", ["4", "0"]), ("150", ["1", "1"]), ("200", ["1", "0"])):
        page.fill("#scale", position)
        assert [page.inner_text("#components"), page.inner_text("#loops")] == counts
    before = page.evaluate("document.getElementById('delay').toDataURL()")
    page.fill("#tau", "3")
    assert page.inner_text("#tau-value") == "3 samples (30 ms)"
    assert page.evaluate("document.getElementById('delay').toDataURL()") != before


def test_topology_tells_a_different_model_from_people():
    found = observer.topology(audience(0.7, simulated=True), audience(4), landmarks=24, sensitivity=False)
    assert len(found.scores) == 12 and found.scores.accuracy.min() > 0.85


def test_topology_with_labels_and_head_directions(cli, tmp_path):
    folder = saved(corpus := audience(3), tmp_path / "people")
    head = corpus.samples[::10].assign(x_deg=lambda t: t.x_px / 30, y_deg=lambda t: t.y_px / 30)
    head.drop(columns=["x_px", "y_px"]).to_csv(folder / "head.csv", index=False)
    corpus.stimuli[["stimulus", "mood"]].to_csv(tmp_path / "labels.csv", index=False)
    code, out, _ = cli("topology", folder, "labels=labels.csv", "source=head.csv", "landmarks=16", "out=found")
    assert code == 0 and "chance 50%" in out and "Each stimulus has one label" in out
    assert set(pd.read_csv("found/features.csv").raw_points) == {40}
    changes = pd.read_csv("found/sensitivity.csv").change.value_counts()
    assert {"τ = 5", "τ = 20", "d = 2", "d = 4", "1/2 of the rate"} < set(changes.index) and set(changes) == {4}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["levy", "slope_range_deg=[4,1]"], "two rising lengths"),
        (["levy", "match=true"], "second corpus"),
        (["levy", "by=colour"], "no column 'colour'"),
        (["topology", "tau=0"], "tau must be"),
        (["topology", "source=nose.csv"], "no nose.csv"),
        (["topology", "window_ms=9000"], "lasts window_ms"),
        (["topology", "source=fixations", "tau_ms=50"], "need samples"),
        (["topology", "by=mood", "labels=x.csv"], "give one of them"),
    ],
)
def test_bad_keys(cli, tmp_path, arguments, message):
    code, _, error = cli(arguments[0], saved(audience(3), tmp_path / "people"), *arguments[1:], "out=found")
    assert code == 1 and message in error and not Path("found").exists()

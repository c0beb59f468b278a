import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus
from observer.evaluation.topology.features import Embedding, shape_of
from observer.evaluation.topology.persistence import rips, summarise
from observer.evaluation.topology.series import embed, series_of

SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def corpus_of(time_ms, x, y, width_px=100):
    samples = pd.DataFrame({"stimulus": "a", "viewer": "v", "time_ms": time_ms, "x_px": x, "y_px": y})
    return Corpus(
        pd.DataFrame({"stimulus": ["a"], "width_px": width_px, "height_px": 180, "px_per_deg": 1.0}), samples=samples
    )


@pytest.mark.parametrize("repeats", [1, 50])
def test_unit_square(repeats):
    found = rips(np.tile(SQUARE, (repeats, 1)), 128)
    assert sorted(found.bars[0].tolist()) == [[0, 1]] * 3 + [[0, np.inf]]
    assert found.bars[1] == pytest.approx(np.array([[1, 2**0.5]])) and found.error == 0
    h0, h1 = map(summarise, found.bars)
    assert (h0["count"], h0["death_max"], h0["persistence_entropy"]) == pytest.approx((3, 1, np.log(3)))
    assert (h1["count"], h1["birth_mean"], h1["persistence_max"]) == pytest.approx((1, 1, 2**0.5 - 1))


@pytest.mark.parametrize("count", [1, 2, 4, 21, 100])
def test_features_are_finite_for_motionless_and_short_gaze(count):
    (series,) = series_of(corpus_of(np.arange(count) * 8.0, 1.0, 1.0), "samples", None, None)
    features = shape_of(series, Embedding()).features
    assert len(features) == 60 and set(features.values()) == {0}


def test_the_error_bound_holds():
    import gudhi

    rng = np.random.default_rng(0)
    for _ in range(5):
        cloud = np.cumsum(rng.normal(size=(150, 3)), axis=0)
        whole, thinned = rips(cloud, 150), rips(cloud, 25)
        assert whole.error == 0 < thinned.error
        assert max(map(gudhi.bottleneck_distance, whole.bars, thinned.bars, strict=True)) <= thinned.error


def test_embedding():
    values = np.arange(100.0)
    assert embed(values, 3, 10).shape == (80, 3) and embed(values, 3, 10)[1].tolist() == [1, 11, 21]
    values[50] = np.nan
    assert len(embed(values, 3, 10)) == 77


@pytest.mark.parametrize("rate_hz", [60, 300, 1000])
def test_a_sine_is_one_loop_at_any_rate_when_tau_is_in_ms(rate_hz):
    time_ms = np.arange(0, 3000, 1000 / rate_hz)
    (series,) = series_of(corpus_of(time_ms.round(), np.sin(time_ms * np.pi / 500), 0.0), "samples", None, None)
    assert len(series.time_ms) == len(time_ms) and np.isfinite(series.xy_deg).all()
    features = shape_of(series, Embedding(2, tau_ms=250)).features
    assert (features["x_h1_count"], features["x_h1_death_max"]) == pytest.approx((1, 3**0.5), abs=0.04)


def test_absent_rows_are_not_bridged_and_windows_are_whole():
    corpus = corpus_of(np.delete(np.arange(250) * 10.0, np.s_[40:60]), 0.0, 0.0)
    first, second = series_of(corpus, "samples", 50, 1000)
    assert (len(first.time_ms), np.isnan(first.xy_deg[:, 0]).sum(), second.key["window"]) == (50, 10, 1)
    with pytest.raises(ValueError, match="above the 100 Hz"):
        list(series_of(corpus, "samples", 500, None))


def test_a_circle_across_a_panoramas_edge_is_the_same_circle():
    turn = np.linspace(0, 4 * np.pi, 101)
    shapes = [
        shape_of(series, Embedding()).features
        for centre in (180, 0)
        for series in series_of(
            corpus_of(turn * 100, (centre + 10 * np.cos(turn)) % 360, 90 + 10 * np.sin(turn), 360),
            "samples",
            None,
            None,
        )
    ]
    for name in ("raw_h1_persistence_max", "raw_h0_death_max", "x_h1_persistence_max", "x_h0_death_max"):
        assert shapes[0][name] == pytest.approx(shapes[1][name]) and shapes[0][name] > 1

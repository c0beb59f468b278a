import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus
from observer.evaluation.event_rule import apply_event_rule
from observer.evaluation.measures.features import features
from observer.evaluation.scanpaths import Dropped, Scanpaths, scanpaths_of


def ruled(rows, window_ms=None):
    """Rows are onset, duration, x and y, for one viewer of a 20° × 10° picture."""
    onset, duration, x, y = np.array(rows, float).T
    paths = Scanpaths.from_arrays([0] * len(x), onset, duration, np.c_[x, y], (20, 10), 10_000, window_ms)
    return apply_event_rule(paths)


def test_near_fixations_merge_at_their_weighted_mean():
    paths = ruled([(0, 100, 5, 5), (175, 300, 5.4, 5), (551, 100, 5.3, 5), (660, 100, 5.9, 5)])
    assert paths.onset_ms.tolist() == [0, 551, 660]
    assert paths.duration_ms.tolist() == [475, 100, 100]
    assert paths.xy_deg[:, 0] == pytest.approx([5.3, 5.3, 5.9])


def test_fragments_merge_before_short_fixations_are_dropped():
    paths = ruled([(0, 40, 5, 5), (45, 40, 5, 5), (200, 59, 9, 5), (300, 60, 12, 5)])
    assert paths.duration_ms.tolist() == [85, 60]
    assert paths.dropped == Dropped(merged=1, too_short=1)


def test_fixations_off_the_picture_are_counted_and_never_wrapped():
    paths = ruled([(0, 100, 0, 0), (200, 100, 20, 5), (400, 100, -0.025, 5), (600, 100, 5, 10), (800, 100, np.nan, 1)])
    assert paths.xy_deg.tolist() == [[0, 0]]
    assert paths.dropped == Dropped(off_picture=4)


def test_fixations_are_clipped_to_the_window():
    paths = ruled([(0, 200, 1, 1), (900, 300, 5, 5), (1900, 400, 9, 5), (2500, 200, 1, 1)], [(1000, 2000)])
    assert (paths.onset_ms.tolist(), paths.duration_ms.tolist()) == ([1000, 1900], [200, 100])
    assert paths.dropped == Dropped(outside_window=2)


def test_trials_never_merge_and_the_input_is_left_alone():
    paths = Scanpaths.from_arrays([1, 0, 1], [0, 0, 110], [100] * 3, [(5, 5), (5, 5), (5.2, 5)], (20, 10), 1000)
    assert apply_event_rule(paths).duration_ms.tolist() == [100, 210]
    assert paths.xy_deg[:, 0].tolist() == [5, 5, 5.2]


def test_features_of_a_worked_path():
    found = features(ruled([(0, 100, 5, 5), (200, 150, 8, 5), (400, 250, 8, 1), (700, 100, 5, 5.5)]))
    nan, last = np.nan, np.hypot(3, 4.5)
    np.testing.assert_allclose(found.duration_ms, [nan, 150, 250, nan])
    np.testing.assert_allclose(found.amplitude_in_deg, [nan, 3, 4, last])
    np.testing.assert_allclose(found.amplitude_out_deg, [3, 4, last, nan])
    np.testing.assert_allclose(np.degrees(found.direction_rad), [nan, 0, 90, -123.69], atol=0.01)
    np.testing.assert_allclose(np.degrees(found.turn_rad), [nan, 90, 146.31, nan], atol=0.01)
    np.testing.assert_allclose(found.is_return, [nan, nan, 0, 1])
    np.testing.assert_allclose(found.nearest_recent_deg, [nan, nan, 5, 0.5])


@pytest.mark.parametrize(("onset_ms", "expected"), [(3000, 1), (3001, 0)])
def test_a_return_looks_back_three_seconds(onset_ms, expected):
    assert features(ruled([(0, 100, 5, 5), (200, 100, 9, 5), (onset_ms, 100, 5, 6)])).is_return[2] == expected


def test_a_corpus_gives_degrees_repeats_and_windows():
    stimuli = {"stimulus": ["a", "b"], "width_px": 400, "height_px": 200, "duration_ms": 900, "px_per_deg": 20}
    seen = {"stimulus": "a", "viewer": "v", "trial": [2, 1]}
    clips = scanpaths_of(
        Corpus(
            pd.DataFrame(stimuli | {"px_per_deg_y": 40}),
            pd.DataFrame(seen | {"onset_ms": 0, "duration_ms": 800, "x_px": [100, 200], "y_px": 100}),
            trials=pd.DataFrame(seen | {"window_start_ms": [300, None]}),
        )
    )
    assert clips["a"].xy_deg.tolist() == [[10, 2.5], [5, 2.5]]
    assert clips["a"].window_ms.tolist() == [[0, 900], [300, 900]]
    assert (len(clips["b"]), clips["b"].n_trials) == (0, 0)


def test_a_film_is_cut_into_pieces():
    paths = Scanpaths.from_arrays([0, 0, 0, 1], [0, 29_000, 61_000, 31_000], [99] * 4, np.ones((4, 2)), (9, 9), 90_000)
    assert paths.pieces(0, 90_000).tolist() == [[0, 2, 2, 3], [3, 3, 4, 4]]

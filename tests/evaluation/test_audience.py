import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from observer.evaluation.aoi.areas import BOX
from observer.evaluation.audience import Audience, agreement_over_time, dwell_per_thing, shots


def audience_of(*rows, px_per_deg=(10, 10), **columns):
    table = pd.DataFrame(rows, columns=["viewer", "onset_ms", "duration_ms", "x_px", "y_px"])
    return Audience(table.assign(stimulus="clip", **columns), px_per_deg)


def test_gaze_follows_a_pursuit_waits_through_a_saccade_and_is_lost_in_a_gap():
    ends = {"x_start_px": [0, 300], "x_end_px": [100, 300]}
    audience = audience_of(("a", 100, 400, 50, 0), ("a", 1000, 100, 300, 0), **ends)
    x_px = audience.at([0, 200, 550, 800, 1000, 1e6])[0, :, 0]
    assert x_px == pytest.approx([np.nan, 25, 100, np.nan, 300, np.nan], nan_ok=True)
    assert audience.amplitudes_deg().tolist() == [20]


@pytest.mark.parametrize("size", [2, 3, 4, 9, 32, 33])
def test_agreement_is_the_share_of_all_pairs_within_two_degrees(size):
    places = np.random.default_rng(size).uniform(0, 4, (size, 2))
    audience = audience_of(*[(n, 0, 300, 10 * x, 20 * y) for n, (x, y) in enumerate(places)], px_per_deg=(10, 20))
    assert agreement_over_time(audience, 300).agreement.tolist() == pytest.approx([(pdist(places) <= 2).mean()] * 3)


def test_a_large_audience_split_in_two_agrees_half_the_time():
    sides = np.random.default_rng(0).integers(2, size=10_000)
    audience = audience_of(*[(n, 0, 6000, 100 * side, 0) for n, side in enumerate(sides)])
    assert agreement_over_time(audience, 6000).agreement.tolist() == pytest.approx([0.5] * 60, abs=0.02)


def test_one_viewer_has_no_agreement():
    assert agreement_over_time(audience_of(("a", 0, 300, 0, 0)), 300).agreement.isna().all()


def test_a_cut_that_gathers_two_viewers():
    audience = audience_of(
        ("a", 0, 2200, 0, 0), ("b", 0, 2200, 100, 0), ("a", 2200, 1800, 30, 0), ("b", 2200, 1800, 30, 0)
    )
    table = shots(audience, agreement_over_time(audience, 4000), [0, 2000], 4000)
    assert table.to_numpy() == pytest.approx(
        np.array([[1, 0, 2000, 0, np.nan, 0], [2, 2000, 2000, 0.9, 5, 0]]), nan_ok=True
    )


def test_dwell_counts_only_while_a_thing_shows():
    audience = audience_of(("a", 0, 1000, 5, 5), ("b", 0, 1000, 50, 5))
    rows = [(t, 4, "face", 0, 0, 10, 10) for t in (200, 300, 400)] + [(0, 9, "ball", 80, 0, 90, 10)]
    things = pd.DataFrame(rows, columns=["time_ms", "track", "label", *BOX])
    table = dwell_per_thing(audience, things, 1000, still=False)
    assert table.to_numpy().tolist() == [[4, "face", 200, 300, 150, 0.5, 0.5], [9, "ball", 0, 100, 0, 0, 0]]
    assert dwell_per_thing(audience, things[:0], 1000, still=False).empty

import numpy as np
import pandas as pd
import pytest

from observer.evaluation.aoi import areas as module
from observer.evaluation.aoi.areas import BOX, ENDS, Areas, track_keyframes

ALWAYS = np.array([0, 1e9])


def areas_of(*rows):
    return Areas.from_keyframes(pd.DataFrame(rows, columns=["area", "time_ms", *BOX]))


def looks(areas, *rows, window=ALWAYS):
    fixations = pd.DataFrame(rows, columns=["onset_ms", "duration_ms", *ENDS]).assign(x_px=0, y_px=0)
    batches = [zip(*batch, strict=True) for batch in areas.looks(fixations, window)]
    return {(row, areas.names[area]): (entry, time) for batch in batches for row, area, entry, time in batch}


def test_a_box_that_sweeps_past_still_gaze():
    ball = areas_of(("ball", 0, 0, 0, 100, 100), ("ball", 1000, 1000, 0, 1100, 100))
    assert looks(ball, (0, 1000, 500, 50, 500, 50)) == {(0, "ball"): pytest.approx((400, 100))}


def test_a_pursuit_stays_in_the_box_that_it_follows():
    ball = areas_of(("ball", 0, 0, 0, 100, 100), ("ball", 1000, 1000, 0, 1100, 100))
    assert looks(ball, (0, 1000, 50, 50, 1050, 50)) == {(0, "ball"): (0, 1000)}


def test_boxes_that_touch_share_no_gaze():
    halves = areas_of(("left", 0, 0, 0, 50, 100), ("right", 0, 50, 0, 100, 100))
    assert looks(halves, (0, 200, 50, 0, 50, 0)) == {(0, "right"): (0, 200)}


def test_an_empty_keyframe_hides_and_two_at_once_jump():
    here, there = (0, 0, 10, 10), (90, 0, 100, 10)
    sign = areas_of(
        ("a", 100, *here), ("a", 300, *here), ("a", 300, *there), ("a", 500, *[np.nan] * 4), ("a", 900, *here)
    )
    assert looks(sign, (0, 1000, 5, 5, 5, 5), (0, 1000, 50, 5, 50, 5)) == {(0, "a"): (100, 300)}
    assert np.ravel(sign.shown(0, 1000)).tolist() == [100, 500]


def test_a_track_ends_one_tick_after_its_last_detection_unless_the_picture_is_still():
    things = pd.DataFrame({"time_ms": [0, 100, 500.0], "track": 7, "label": "face"}).assign(**dict.fromkeys(BOX, 1.0))
    for rows, still, shown_ms in ((things, False, 300), (things[:1], True, 3000), (things[:1], False, 100)):
        assert Areas.from_keyframes(track_keyframes(rows, still).assign(area="a")).shown(0, 3000)[1] == [shown_ms]


@pytest.mark.parametrize("seed", range(8))
def test_times_match_dense_sampling(seed, monkeypatch):
    monkeypatch.setattr(module, "PAIRS_AT_ONCE", 25)
    rng = np.random.default_rng(seed)
    time_ms, keys, boxes = np.arange(0.125, 3000, 0.25), [], {"a": [], "b": []}
    for part, area in enumerate("aab"):
        times, corner = np.sort(rng.uniform(0, 2500, 5)), rng.uniform(0, 60, (5, 2))
        box = np.hstack([corner, corner + rng.uniform(20, 60, (5, 2))])
        keys.append(pd.DataFrame(box, columns=BOX).assign(area=area, part=part, time_ms=times))
        boxes[area].append([np.interp(time_ms, times, edge, left=np.nan) for edge in box.T])
    rows = np.column_stack([rng.uniform(0, 2200, 20), rng.uniform(50, 700, 20), rng.uniform(0, 100, (20, 4))])
    found = looks(Areas.from_keyframes(pd.concat(keys)), *rows, window=np.array([300, 2600]))
    assert len(found) > 5
    for row, (onset, duration, x0, y0, x1, y1) in enumerate(rows):
        x, y = (np.interp(time_ms, [onset, onset + duration], ends, np.nan, np.nan) for ends in ([x0, x1], [y0, y1]))
        for area, parts in boxes.items():
            inside = np.any([(x >= a) & (y >= b) & (x < c) & (y < d) for a, b, c, d in parts], axis=0)
            inside &= (time_ms > 300) & (time_ms < 2600)
            entry_ms, inside_ms = found.get((row, area), (None, 0))
            assert inside_ms == pytest.approx(inside.sum() / 4, abs=0.6)
            assert not inside.any() or entry_ms == pytest.approx(time_ms[inside][0], abs=0.3)

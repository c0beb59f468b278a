import numpy as np
import pytest

from observer.perception.fovea import foveal_features
from observer.perception.percept import THING


def features(gaze_deg, scene_speed_deg_s):
    things = np.zeros((1, 2), THING)
    things["recognised"], things["spread_deg"], things["interest"] = 1, 1, [6, 3]
    things["focus_deg"] = [[5, 5], [25, 5]]
    first, cells = np.zeros(1, int), np.zeros((1, 2), int)
    blank = np.zeros((1, 2, 1, 1), "f4"), np.zeros((1, 1, 1, 2), "f4"), np.float32([scene_speed_deg_s]), np.ones(1)
    return foveal_features(things, np.array([gaze_deg], float), np.array([30.0, 10]), *blank, first, first, cells)[1]


@pytest.mark.parametrize(("gaze_deg", "share"), [((5, 5), 0.6), ((25, 5), 0.3), ((15, 5), 0)])
def test_share_is_the_part_of_all_interest_that_lies_at_the_fovea(gaze_deg, share):
    assert features(gaze_deg, 1)["share"] == pytest.approx(share)  # the background counts 1


def test_only_a_picture_without_motion_is_still():
    assert [features((5, 5), speed)["still"][0] for speed in (0, 0.1)] == [1, 0]


def test_astir_saturates_with_the_scenes_speed():
    assert [features((5, 5), speed)["astir"][0] for speed in (0, 1, 30)] == pytest.approx([0, 1 - 1 / np.e, 1])


def test_appeal_is_all_the_interest_in_view_wherever_the_eye_is():
    assert [features(gaze, 1)["appeal"][0] for gaze in ((5, 5), (15, 5))] == pytest.approx([np.log(10 / 4.25)] * 2)

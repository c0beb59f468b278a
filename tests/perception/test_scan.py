import cv2
import numpy as np
import pytest

from observer.perception.features.saliency import Saliency
from observer.perception.flow import DisFlow, Motion, foreseen, sample
from observer.perception.geometry import geometry_of
from observer.perception.networks import Proposals
from observer.perception.scanning.scanner import Scanner
from observer.perception.things import regions
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip

SIZE_PX, GRID = (384, 216), (36, 64)


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def peak(layer):
    """(x, y) in shares of the picture."""
    return (np.array(np.unravel_index(layer.sum(0).argmax(), GRID)[::-1]) + 0.5) / GRID[::-1]


@pytest.mark.parametrize("odd", [{"colour": (200, 60, 124)}, {"colour": (255,) * 3}, {"reach": (8, 0)}])
def test_the_odd_one_out_is_most_salient(odd):
    picture = np.full((216, 384, 3), 60, np.uint8)
    for x, y in np.ndindex(16, 9):
        bar = {"colour": (128,) * 3, "reach": (0, 8)} | (odd if (x, y) == (11, 3) else {})
        centre = 24 * np.array([x, y]) + 12
        cv2.line(picture, (centre - bar["reach"]).tolist(), (centre + bar["reach"]).tolist(), bar["colour"], 3)
    layers = Saliency()(picture, Motion.none(picture.shape, GRID))
    assert peak(layers["saliency"]) == pytest.approx([11.5 / 16, 3.5 / 9], abs=0.05)
    assert not layers["motion"].any() and not layers["flicker"].any()


def test_flow_finds_the_camera_and_motion_is_relative_to_it(discs):
    before = discs(size_px=SIZE_PX)
    now, patch = np.roll(before, (2, 6), (0, 1)), np.s_[130:170, 130:170]
    now[patch] = before[patch]  # the camera follows this
    motion = DisFlow()([grey(before), grey(now)], GRID)
    assert not motion.cut
    for field in motion.arriving, motion.leaving, motion.camera:
        assert np.median(field, (0, 1)) * SIZE_PX == pytest.approx([6, 2], abs=0.3)
    assert peak(Saliency()(now, motion)["motion"]) * SIZE_PX == pytest.approx([150, 150], abs=20)


@pytest.mark.parametrize(
    ("change", "cut"),
    [
        (lambda picture: picture[::-1, ::-1], True),
        (np.zeros_like, True),
        (lambda picture: np.roll(picture, 20, 1), False),
        (lambda picture: picture // 2, False),
        (lambda picture: picture + 50, False),
    ],
)
def test_a_cut_is_not_a_pan_a_fade_or_a_flash(discs, change, cut):
    scanner, state, before = Scanner(DisFlow(), Saliency(), 500), {}, discs(size_px=SIZE_PX) // 5 * 4
    looks = [scanner.look(np.ascontiguousarray(picture), state) for picture in (before, change(before))]
    assert [look.motion.cut for look in looks] == [False, cut]


def test_tracks_follow_things_between_keyframes_and_end_at_a_cut(clip, viewer):
    window = Clip("discs", Stimulus(clip), geometry_of(320, 180, width_deg=20)).evidence(viewer()).window(0)
    assert window.last_cut_ms.tolist() == [0] * 23 + [2300] * 17
    red, blue = (window.things[window.things["label"] == label] for label in (0, 1))
    times_s = np.arange(40) / 10
    assert red["box_deg"][:, 0] == pytest.approx(20 * (0.25 + 0.1 * np.sin(times_s)), abs=0.45)
    assert red["velocity_deg_s"][1:4, 0].mean() == pytest.approx(2, abs=0.9)
    assert blue["box_deg"] == pytest.approx(np.tile([16, 0.7 * 11.25, 2, 2], (40, 1)), abs=0.2)
    shots = [set(thing["track"][shot]) for thing in (red, blue) for shot in (slice(23), slice(23, None))]
    assert [len(tracks) for tracks in shots] == [1] * 4 and len(set.union(*shots)) == 4


def chosen(boxes, scores):
    proposals = Proposals(np.float32(boxes), np.float32(scores))
    return regions.choose(proposals, regions.Appeal.none(proposals.boxes), 6, 0.1)


def test_duplicates_merge_and_weak_regions_have_no_name():
    made = chosen([(0.3, 0.5, 0.2, 0.2), (0.31, 0.5, 0.2, 0.2), (0.8, 0.5, 0.1, 0.1)], [(0, 0.4), (0, 0.6), (0.05, 0)])
    assert made["track"].tolist() == [0, 0, -1, -1, -1, -1] and made["label"][:2].tolist() == [1, -1]
    assert made["box"][0] == pytest.approx([0.31, 0.5, 0.2, 0.2])


def test_a_neighbour_crowds_a_thing_and_its_own_part_does_not():
    made = chosen([(0.3, 0.5, 0.2, 0.2), (0.33, 0.5, 0.12, 0.12), (0.7, 0.5, 0.2, 0.2)], [[0.9], [0.8], [0.7]])
    regions.measure(made, np.full((100, 100, 3), 128, np.uint8))
    assert made["spacing"][0] == pytest.approx(0.4) and made["contrast"][0] < 0.01


def test_a_steady_pan_is_told_from_a_shake(discs):
    def pan(shifts_px):
        scanner, state, picture = Scanner(DisFlow(), Saliency(), 500), {}, discs(size_px=SIZE_PX)
        return [scanner.look(np.roll(picture, shift, 1), state) for shift in shifts_px][-1].pan

    assert pan(range(0, -48, -4)) == pytest.approx([-np.tanh(4 / 384 / 0.01), 0], abs=0.06)
    assert pan([0, 4] * 6) == pytest.approx([0, 0], abs=0.25)


def test_a_small_fast_thing_is_followed_through_the_pictures_between():
    rng = np.random.default_rng(0)
    ground, ball = (
        cv2.GaussianBlur(rng.integers(0, 255, shape, np.uint8), (0, 0), 2) for shape in ((216, 384), (24, 24))
    )
    pictures = [ground // 2 for _ in range(4)]
    for step, picture in enumerate(pictures):
        picture[96:120, 96 + 10 * step : 120 + 10 * step] = ball // 2 + 120
    motion = DisFlow()(pictures, GRID)
    assert motion.leaving[18, 18] * SIZE_PX == pytest.approx([30, 0], abs=4)
    assert motion.arriving[18, 23] * SIZE_PX == pytest.approx([30, 0], abs=4)


def test_a_mover_is_foreseen_over_ground_that_stands_still():
    arriving, values = np.zeros((*GRID, 2), np.float32), np.zeros(GRID, np.float32)
    arriving[10:12, 20:22, 0], values[10:12, 20:22], values[30, 5] = 3 / 64, 1, 2
    expected = np.zeros(GRID)
    expected[10:12, 26:28], expected[30, 5] = 1, 2
    ahead = foreseen(arriving, 0 * arriving, ticks=2)
    assert sample(values, ahead) == pytest.approx(expected, abs=1e-3)

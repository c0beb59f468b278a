"""Bars, surrounds, cuts, dissolves and keyframes."""

import cv2
import numpy as np
import pytest

import observer
from observer.perception.flow import DisFlow
from observer.perception.scanning.scanner import Scanner
from observer.perception.video.stimulus import Stimulus
from observer.studies.phenomena.stimuli import clutter

SIZE_PX = (320, 180)


def shot(seed, tick=0):
    """Clutter that slides by a pixel a tick."""
    return cv2.resize(np.roll(clutter(seed), 2 * tick, 1), SIZE_PX, interpolation=cv2.INTER_AREA)


def scanned(pictures):
    scanner, state = Scanner(DisFlow(), lambda *_: {}, 1000), {}
    return [scanner.look(np.ascontiguousarray(picture), state) for picture in pictures]


def cuts(pictures):
    return [tick for tick, look in enumerate(scanned(pictures)) if look.motion.cut]


def two_shots():
    return [shot(int(tick >= 8), tick) for tick in range(14)]


def padded(picture, across, down, shade=0):
    return cv2.copyMakeBorder(picture, down, down, across, across, cv2.BORDER_CONSTANT, value=(shade,) * 3)


@pytest.mark.parametrize(("across", "down", "shade"), [(0, 30, 0), (200, 0, 0), (80, 45, 16), (40, 0, 255)])
def test_bars_are_no_part_of_the_picture(across, down, shade):
    looks = scanned(padded(picture, across, down, shade) for picture in two_shots())
    assert [tick for tick, look in enumerate(looks) if look.motion.cut] == [8]
    for look in looks:
        assert look.box == pytest.approx([0.5, 0.5, 320 / (320 + 2 * across), 180 / (180 + 2 * down)], abs=0.015)


def test_a_cut_is_found_inside_a_surround_that_stands_still():
    frames = [cv2.resize(clutter(5), (560, 320)) for _ in range(14)]
    for frame, picture in zip(frames, two_shots(), strict=True):
        frame[40:220, 60:380] = picture
    assert cuts(frames) == [8]


def test_a_spot_on_black_has_no_bars():
    picture = cv2.circle(np.zeros((180, 320, 3), np.uint8), (160, 90), 30, (255, 255, 255), -1)
    assert scanned([picture])[0].box.tolist() == [0.5, 0.5, 1, 1]


def test_a_cut_to_a_closer_view_of_the_same_room():
    closer = [cv2.resize(shot(0, tick)[20:125, 100:287], SIZE_PX) for tick in range(8, 12)]
    assert cuts([shot(0, tick) for tick in range(8)] + closer) == [8]


def test_a_dissolve_ends_one_shot():
    shares = np.clip((np.arange(26) - 7) / 9, 0, 1)
    found = cuts(cv2.addWeighted(shot(0), 1 - share, shot(1), share, 0) for share in shares)
    assert len(found) == 1 and 8 <= found[0] <= 19


def test_a_wild_shot_is_not_a_cut_at_every_tick():
    assert cuts([shot(0)] * 5 + [shot(1 + tick % 5, 40 * tick) for tick in range(12)]) == [5]


def test_a_lone_spot_that_jumps_is_no_cut():
    ground = np.full((180, 320, 3), 90, np.uint8)
    assert not cuts(cv2.circle(ground.copy(), (40 + 60 * (tick // 4), 90), 8, (255, 0, 0), -1) for tick in range(16))


def test_a_white_flash_and_repeated_frames_are_no_cuts():
    film = [shot(0, tick) for tick in range(14)]
    assert not cuts(film[:6] + [np.full_like(film[0], 255)] * 2 + film[8:])
    assert not cuts(shot(0, 3 * (tick - tick % 2)) for tick in range(14))


def test_an_audience_behaves_alike_inside_bars(write_video, tmp_path):
    def watched(across, down):
        path = write_video(tmp_path / "a.mkv", (padded(picture, across, down) for picture in two_shots() * 2))
        made = observer.watch(path, viewers=200, px_per_deg=16, perception="light")
        x, y = made.fixations.x_px - across, made.fixations.y_px - down
        amplitudes = np.hypot(x.diff(), y.diff())[made.fixations.onset_ms > 0]
        return made.clips[0].cuts_ms.tolist(), amplitudes.median(), 1 - (x.between(0, 320) & y.between(0, 180)).mean()

    (bare_cuts, bare_px, _), (own_cuts, own_px, in_bars) = watched(0, 0), watched(120, 40)
    assert own_cuts == bare_cuts == [800, 1400, 2200]
    assert own_px == pytest.approx(bare_px, rel=0.1) and in_bars < 0.02


def test_keyframes_come_at_a_cut_and_never_on_a_repeat(write_video, tmp_path):
    def keyframes(pictures):
        looks = Scanner(DisFlow(), lambda *_: {}, 2000).scan(Stimulus(write_video(tmp_path / "a.mkv", pictures)), {})
        return [tick for tick, look in enumerate(looks) if look.keyframe is not None]

    assert keyframes([shot(0)] * 25 + [shot(1)] * 5) == [0, 25]
    slow, fast = (keyframes(shot(0, speed * tick) for tick in range(30)) for speed in (1, 12))
    assert len(slow) == 2 and len(fast) > 2

"""Movers, tracks and lines of text, as a window of evidence has them."""

import cv2
import numpy as np
import pytest

from observer.perception.features.text import TextFinder
from observer.perception.flow import Motion
from observer.perception.geometry import geometry_of
from observer.perception.things import regions, tracks
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip
from observer.studies.phenomena import stimuli
from observer.studies.phenomena.stimuli import Subtitle, clutter, with_disc

WHITE, TEXT = (255, 255, 255), {"perception.text": {"_target_": TextFinder}}


@pytest.fixture
def seen(write_video, viewer, tmp_path):
    def window(film, ticks, **settings):
        path = write_video(tmp_path / "a.mkv", (film(100 * tick) for tick in range(ticks)))
        return Clip("a", Stimulus(path), geometry_of(800, 450, width_deg=32)).evidence(viewer(**settings)).window(0)

    return window


def strongest(things):
    return things[np.arange(len(things)), things["motion"].argmax(1)]


@pytest.mark.parametrize("pan_deg_s", [0, 4])
def test_a_small_fast_thing_has_a_motion_against_the_camera_and_the_scene(seen, pan_deg_s):
    def film(time_ms):
        ground = np.roll(clutter(0) // 2, round(pan_deg_s * time_ms / 40), 1)
        return with_disc(ground, np.array([4 + 0.014 * time_ms, 9]), 0.8, WHITE)

    spot = strongest(seen(film, 12).things)[3:]
    assert spot["box_deg"][:, :2] == pytest.approx(np.c_[4 + 1.4 * np.arange(3, 12), np.full(9, 9)], abs=0.25)
    assert np.median(spot["velocity_deg_s"], 0) == pytest.approx([14, 0], abs=0.7)
    assert np.median(spot["own_velocity_deg_s"], 0) == pytest.approx([14 - pan_deg_s, 0], abs=0.7)
    assert len(set(spot["track"])) == 1 and set(np.diff(spot["age_ms"])) == {100}


def test_a_mover_keeps_its_track_behind_a_screen(seen):
    def film(time_ms):
        picture = stimuli.spot(lambda _: np.array([4 + 0.01 * time_ms, 9]))(time_ms)
        return cv2.rectangle(picture, (290, 100), (420, 350), (40, 40, 40), -1)

    spot = strongest(seen(film, 19).things)
    assert spot["track"][5] == spot["track"][17] and spot["box_deg"][17, 0] == pytest.approx(21, abs=0.3)


def test_a_thing_that_appears_is_a_surprise_and_one_that_vanishes_is_no_thing(seen):
    both = clutter(0), with_disc(clutter(0), np.array([24.0, 6]), 2, (250, 220, 20))
    things = seen(lambda time_ms: both[time_ms >= 500], 8).things
    new = things[5][things[5]["surprise"].argmax()]
    assert not things[:5]["surprise"].any() and new["surprise"] > 0.8
    assert (new["entry"], new["age_ms"]) == (regions.APPEARED, 0)
    assert new["box_deg"][:2] == pytest.approx([24, 6], abs=0.2)
    plain = np.full_like(both[0], 90)
    gone = seen(lambda time_ms: plain if time_ms >= 500 else with_disc(plain, np.array([24.0, 6]), 2, WHITE), 8)
    assert not gone.things["surprise"].any()


def test_a_region_that_a_pan_took_out_of_the_picture_is_known_when_it_returns():
    thing = regions.empty(1)
    thing["track"], thing["box"] = 7, (0.9, 0.5, 0.1, 0.1)
    absent = tracks.with_sightings(regions.empty(0), thing)
    for shift in [0.05] * 5 + [-0.05] * 7:
        camera = np.full((9, 16, 2), [shift, 0], np.float32)
        absent = tracks.remembered(absent, Motion(camera, camera, camera, np.zeros(1)))
    found = regions.empty(2)
    found["track"], found["box"] = 0, [(0.8, 0.5, 0.1, 0.1), (0.2, 0.5, 0.1, 0.1)]
    assert tracks.link(found, absent, 8) == 9
    assert found["track"].tolist() == [7, 8] and found["age"].tolist() == [12, 0]


def test_lines_are_found_with_their_letters_and_are_new_when_those_change(seen):
    first, second = (Subtitle(stimuli.SUBTITLES[k], 500 + 1000 * k, 1500 + 1000 * k) for k in range(2))
    things = seen(second.over(first.over(lambda _: clutter(2))), 30, **TEXT).things
    lines = [np.sort(own[own["letter_deg"] > 0], order="track") for own in things]
    assert [len(lines[tick]) for tick in (3, 8, 14, 18, 28)] == [0, 2, 2, 2, 0]
    boxes_deg = lines[8]["box_deg"][np.argsort(lines[8]["box_deg"][:, 1])]
    assert boxes_deg[:, :3] == pytest.approx(np.c_[[16, 16], first.rows_deg, first.widths_deg], abs=0.6)
    assert lines[8]["letter_deg"] == pytest.approx(first.letter_deg, rel=0.2)
    assert set(lines[8]["track"]) == set(lines[14]["track"]) and not set(lines[8]["track"]) & set(lines[18]["track"])


def test_a_line_is_gated_by_its_letters_and_not_by_its_length(seen):
    window = seen(Subtitle(stimuli.SUBTITLES[0], 0, 500).over(lambda _: clutter(2)), 2, **TEXT)
    slot = window.things["letter_deg"][0].argmax()
    on_it, far = window.chances(np.zeros(2, int), np.array([[22, 15.4], [16, -40]]))[2][:, slot]
    assert on_it > 0.95 and far < 0.05


def test_the_prompt_text_names_lines(seen):
    film = Subtitle(stimuli.SUBTITLES[0], 0, 500).over(lambda _: clutter(2))
    things = seen(film, 2, **TEXT, **{"perception.prompts": ["red", "text"]}).things[0]
    assert things["label"][things["letter_deg"] > 0].tolist() == [1, 1]

import io
from dataclasses import replace

import av
import cv2
import numpy as np
import pandas as pd
import pytest

from observer.evaluation.aoi.areas import BOX, ENDS
from observer.evaluation.corpus import Corpus
from observer.perception.geometry import geometry_of
from observer.perception.video.stimulus import Stimulus
from observer.reports.replay import write_replay
from observer.reports.video import copy_if_playable, frame_clock, yuv_frames
from observer.reports.watch import footage, pages, player, write_watch_report
from observer.simulation.detections import WatchedClip

NAME = "</script><b>clip"
RED, BLUE = (200, 30, 30), (30, 30, 200)


def make_video(path, codec="libx264", fps=25, sound_from_s=0):
    """Two seconds, red and then blue, with a beep from 1.2 s to 1.4 s."""
    with av.open(str(path), "w") as container:
        video, audio = container.add_stream(codec, rate=fps), container.add_stream("aac", rate=44_100, layout="mono")
        video.cctx.width, video.cctx.height = 320, 180
        for index in range(2 * fps):
            picture = np.full((180, 320, 3), RED if index < fps else BLUE, np.uint8)
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        seconds = np.arange(sound_from_s, 2, 1 / 44_100)
        beep = (0.5 * np.sin(3000 * seconds) * (abs(seconds - 1.3) < 0.1)).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(beep[None], format="fltp", layout="mono")
        frame.sample_rate, frame.pts = 44_100, round(sound_from_s * 44_100)
        container.mux([*audio.encode(frame), *audio.encode(), *video.encode()])
    return path


def watched(stimulus, name=NAME, viewers=4):
    """Everyone looks at a face on the left, then from 1 s on the odd viewers look at a ball on the right."""
    rows = []
    for viewer in range(viewers):
        x_px = 240 if viewer % 2 else 80
        rows.append((name, f"v{viewer}", 0, 970, 80, 90, 0, np.nan, np.nan))
        rows.append((name, f"v{viewer}", 1000, 1000, x_px, 90, viewer % 2, 0.2, 0.9))
    columns = [
        "stimulus",
        "viewer",
        "onset_ms",
        "duration_ms",
        "x_px",
        "y_px",
        "track",
        "cue_saliency",
        "cue_semantics",
    ]
    fixations = pd.DataFrame(rows, columns=columns).assign(kind="fixation")
    fixations[ENDS] = fixations[["x_px", "y_px"] * 2].to_numpy()
    kinds = [(0, "a face", 0.5, 60, 70, 100, 110), (1, "<i>a ball", 0.5, 220, 70, 260, 110)]
    ticks = [0] if stimulus.is_still else range(0, 2000, 100)
    things = pd.DataFrame(
        [(t, *kind) for t in ticks for kind in kinds], columns=["time_ms", "track", "label", "score", *BOX]
    )
    admitted = pd.DataFrame([("v1", 1000, 1, True)], columns=["viewer", "onset_ms", "track", "recognised"])
    cuts_ms = np.array([] if stimulus.is_still else [1000.0])
    return WatchedClip(name, stimulus, geometry_of(320, 180), cuts_ms, things, admitted), fixations


def report(folder, *pairs, **keys):
    (folder := folder / "out").mkdir()
    clips, fixations = zip(*pairs, strict=True)
    return write_watch_report(folder, Corpus(pd.DataFrame(), pd.concat(fixations)), clips, **keys)


def scrub(page, time_ms):
    page.wait_for_function("video.hidden || video.readyState >= 2")
    page.locator("#scrubber").fill(str(time_ms))
    page.wait_for_function("!video.seeking")


def screen(page):
    picture = cv2.imdecode(np.frombuffer(page.locator("#screen").screenshot(), np.uint8), cv2.IMREAD_COLOR_RGB)
    return cv2.resize(picture, (320, 180), interpolation=cv2.INTER_AREA).astype(int)


@pytest.mark.parametrize(("file", "codec", "beside"), [("a.mkv", "libx264", True), ("a.mov", "mpeg4", False)])
def test_the_player_shows_footage_and_gaze_of_the_same_moment(tmp_path, open_page, monkeypatch, file, codec, beside):
    if beside:
        monkeypatch.setattr(footage, "MOST_EMBEDDED_BYTES", 0)
    path = report(tmp_path, watched(Stimulus(make_video(tmp_path / file, codec))), notes=["<u>mind</u>"])
    assert (path.parent / "footage.mp4").exists() == beside
    page = open_page(path, width=500)
    assert (page.inner_text("h1"), page.inner_text(".note")) == (NAME, "<u>mind</u>")
    assert page.evaluate("document.documentElement.scrollWidth") <= 500
    scrub(page, 960)
    before = screen(page)
    assert before[20, 160] == pytest.approx(RED, abs=25)
    assert before[90, 80, 1] > 200 > 70 > before[90, 240, 1]
    assert "100% agree" in page.inner_text("#clock")
    page.click("#next")
    page.wait_for_function("!video.seeking")
    after = screen(page)
    assert after[20, 160] == pytest.approx(BLUE, abs=25)
    assert after[90, 240, 1] > 200
    assert "33% agree" in page.inner_text("#clock")
    page.select_option("#view", "1")
    expected = "Fixation of 1000 ms on <i>a ball, drawn here by semantics. The gate admitted 1 of 2 things."
    assert page.inner_text("#doing") == expected
    page.click("#play")
    page.wait_for_function("nowMs === 2000 && !playing")


def test_the_tables(tmp_path):
    folder = report(tmp_path, watched(Stimulus(make_video(tmp_path / "a.mp4"))), frames=False).parent
    dwell = pd.read_csv(folder / "tables/dwell.csv")
    assert dwell[["label", "dwell_ms", "looked"]].to_numpy().tolist() == [["a face", 1470, 1], ["<i>a ball", 500, 0.5]]
    assert pd.read_csv(folder / "tables/shots.csv").agreement.tolist() == [1, 0.3333]
    assert pd.read_csv(folder / "figures/eye_movements.csv").set_index("measure").share["won_semantics"] == 1


def test_without_frames_the_clips_are_never_opened_and_the_player_still_runs(tmp_path, open_page):
    stimulus = Stimulus(make_video(tmp_path / "a.mp4"))
    stimulus.path.unlink()
    page = open_page(report(tmp_path, watched(stimulus), watched(stimulus, "second"), frames=False))
    page.click(".cards a")
    page.select_option("#speed", "2")
    page.click("#play")
    page.wait_for_function("nowMs === 2000")
    assert screen(page)[20, 160] == pytest.approx([44] * 3, abs=2)


def test_stills_get_an_index_and_a_view_that_blurs_away_from_the_gaze(tmp_path, open_page, monkeypatch):
    monkeypatch.setattr(pages, "MOST_PLAYERS", 2)
    stripes = np.broadcast_to((np.arange(960) // 2 % 2 * 255).astype(np.uint8), (540, 960))
    cv2.imwrite(str(tmp_path / "a.png"), stripes)
    still = Stimulus(tmp_path / "a.png", duration_ms=2000)
    page = open_page(report(tmp_path, *[watched(still, name) for name in ("../a", "b", "c")]))
    assert (page.locator(".cards a").count(), page.locator("tbody tr").count()) == (2, 3)
    page.click(".cards a")
    page.select_option("#view", "0")
    scrub(page, 500)
    seen = cv2.imdecode(np.frombuffer(page.locator("#screen").screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    row, width = seen[len(seen) // 2], seen.shape[1]
    assert row[width // 4 - 15 : width // 4 + 15].std() > 3 * row[-60:-30].std()


def test_the_player_holds_a_bounded_audience_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(player, "MOST_FOVEATIONS", 21)
    clip, fixations = watched(Stimulus(make_video(tmp_path / "a.mp4")), viewers=500)
    bare = replace(clip, things=clip.things[:0], admitted=clip.admitted[:0])
    text = report(tmp_path, (bare, fixations), frames=False).read_text(encoding="utf-8")
    assert "draws the first 10 viewers" in text
    assert "Nothing was detected" in text


def test_only_a_whole_clip_is_copied_and_without_its_sound(tmp_path):
    path, copy = make_video(tmp_path / "a.mp4"), tmp_path / "copy.mp4"
    assert not copy_if_playable(Stimulus(path, start_ms=500), copy)
    assert not copy_if_playable(Stimulus(path, end_ms=1500), copy)
    assert copy_if_playable(Stimulus(path), copy)
    with av.open(io.BytesIO(copy.read_bytes())) as container:
        assert [stream.type for stream in container.streams] == ["video"]


@pytest.mark.parametrize(("fps", "rate"), [(5, 25), (24, 24), (50, 25), (60, 30)])
def test_the_rate_is_a_multiple_or_fraction_of_the_clips(tmp_path, fps, rate):
    found, times_ms = frame_clock(Stimulus(make_video(tmp_path / "a.mp4", fps=fps)), 30)
    assert (found, len(times_ms)) == (rate, 2 * rate)


@pytest.mark.parametrize(("start_ms", "sound_from_s"), [(0, 0), (600, 0), (0, 0.8)])
def test_the_replay_keeps_the_sound_in_step(tmp_path, start_ms, sound_from_s):
    stimulus = Stimulus(make_video(tmp_path / "a.mkv", sound_from_s=sound_from_s), start_ms)
    path = write_replay(tmp_path / "replay.mp4", *watched(stimulus))
    with av.open(str(path)) as container:
        loud = [frame.time for frame in container.decode(audio=0) if abs(frame.to_ndarray()).max() > 0.1]
    assert (loud[0], loud[-1]) == pytest.approx((1.2 - start_ms / 1000, 1.4 - start_ms / 1000), abs=0.045)
    replay = Stimulus(path)
    assert replay.duration_ms == 2000 - start_ms
    early, late = replay.frames_at([200, 1200])
    assert early[20, 160].tolist() == pytest.approx(RED, abs=12)
    assert late[90, 240, 1] > 180 > 70 > early[90, 240, 1]


def test_a_silent_still_of_odd_size_makes_a_replay(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros((181, 321, 3), np.uint8))
    path = write_replay(tmp_path / "replay.mp4", *watched(Stimulus(tmp_path / "a.png", duration_ms=400)))
    assert Stimulus(path).duration_ms == 400


@pytest.mark.parametrize(("matrix", "full_range"), [("ITU709", False), ("ITU709", True), ("ITU601", True)])
def test_footage_keeps_its_colours_whatever_the_clips_matrix_and_range(tmp_path, matrix, full_range):
    tags = f"colormatrix={'bt709' if matrix == 'ITU709' else 'smpte170m'}:fullrange={'on' if full_range else 'off'}"
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("libx264", rate=25, options={"x264-params": tags}, width=64, height=64)
        frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), RED, np.uint8), format="rgb24")
        frame = frame.reformat(
            format="yuv420p", dst_colorspace=matrix, dst_color_range="JPEG" if full_range else "MPEG"
        )
        for _ in range(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(), format="yuv420p")))
        container.mux(stream.encode())
    for size_px in ((64, 64), (32, 32)):
        (picture,) = yuv_frames(Stimulus(tmp_path / "a.mkv"), [0], size_px)
        assert cv2.cvtColor(picture, cv2.COLOR_YUV2RGB_I420)[8, 8].tolist() == pytest.approx(RED, abs=5)


def test_a_second_report_reuses_the_footage_of_the_same_stretch_only(tmp_path, monkeypatch):
    path = make_video(tmp_path / "a.mp4")
    clips = [watched(Stimulus(path, start_ms, duration_ms=400))[0] for start_ms in (100, 1100)]
    red, blue = (footage.footage(clip, tmp_path / "f.mp4") for clip in clips)
    monkeypatch.setattr(footage, "write_mp4", None)
    assert footage.footage(clips[0], tmp_path / "f.mp4") == red != blue

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import observer
from observer.perception.video.frames import Frames
from observer.perception.video.stimulus import Stimulus

H264 = {"codec": "libx264", "pix_fmt": "yuv420p", "options": {"crf": "10", "g": "10", "bf": "3", "b_strategy": "0"}}
MPEG4 = {"codec": "mpeg4", "pix_fmt": "yuv420p", "options": {"bf": "2", "qmax": "2", "g": "10"}}
FORMATS = {
    "h264.mp4": H264,
    "h264.mov": H264,
    "h264.mkv": H264,
    "h264.avi": H264,
    "h264.ts": H264,
    "h264.flv": H264,
    "bare.h264": H264,
    "mpeg4.avi": MPEG4,
    "mpeg2.mpg": MPEG4 | {"codec": "mpeg2video"},
    "open_gop.mp4": H264 | {"options": H264["options"] | {"x264-params": "open-gop=1"}},
    "open_gop.mkv": H264 | {"options": H264["options"] | {"x264-params": "open-gop=1"}},
    "h264.mpg": H264,
    "fragmented.mp4": H264 | {"layout": {"movflags": "frag_keyframe+empty_moov"}},
    "vp9.webm": {"codec": "libvpx-vp9", "pix_fmt": "yuv420p", "options": {"lossless": "1", "cpu-used": "8"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "moving.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "grey.mkv": {"pix_fmt": "gray"},
    "ten_bit.mkv": {"pix_fmt": "yuv420p10le"},
}


def numbered(count):
    """Pictures that spell their number in six black or white bars."""
    for number in range(count):
        bits = np.uint8(255 * (number >> np.arange(6) & 1))
        yield np.ascontiguousarray(np.broadcast_to(bits.repeat(16)[:, None], (48, 96, 3)))


def numbers(stimulus, times_ms):
    return [int((frame[24, 8::16, 1] > 128) @ 2 ** np.arange(6)) for frame in stimulus.frames_at(times_ms)]


def first_frame(path):
    return next(Stimulus(path).frames_at([0])).astype(int)


def quarters():
    """Four colours, so that every turn and flip differs."""
    colours = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]])
    return colours.repeat(16, 0).repeat(32, 1)


def same_picture(shown, wanted):
    return shown.shape == wanted.shape and np.abs(shown - wanted)[4::16, 4::16].max() < 40


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_shows_the_right_frame_at_each_time(tmp_path, write_video, name):
    path = write_video(tmp_path / name, numbered(40), 25, **FORMATS[name])
    stimulus = Stimulus(path)
    assert (stimulus.width_px, stimulus.height_px, stimulus.duration_ms, stimulus.fps) == (96, 48, 1600, 25)
    assert numbers(stimulus, np.arange(0, 1600, 20)) == list(np.arange(80) // 2)
    assert [numbers(Stimulus(path, start_ms=40 * frame), [0])[0] for frame in range(7, 23)] == list(range(7, 23))


@pytest.mark.parametrize("name", ["uneven.mp4", "uneven.mkv"])
@pytest.mark.parametrize("first_ms", [0, 5000])
def test_true_timestamps_from_any_start_time(tmp_path, write_video, name, first_ms):
    times_ms = [first_ms + time for time in (0, 40, 80, 400, 440)]
    stimulus = Stimulus(write_video(tmp_path / name, numbered(5), 25, times_ms=times_ms, **H264))
    assert numbers(stimulus, [0, 39, 40, 300, 399, 400, 470]) == [0, 0, 1, 2, 2, 3, 4]
    assert stimulus.duration_ms == pytest.approx(480, abs=1)


def test_start_and_end_choose_a_part(tmp_path, write_video):
    path = write_video(tmp_path / "a.mp4", numbered(40), 25, **H264)
    part = Stimulus(path, start_ms=500, end_ms=1100)
    assert part.duration_ms == 600
    assert numbers(part, [0, 20, 599]) == [12, 13, 27]
    assert Stimulus(path, end_ms=9000).duration_ms == 1600
    for start_ms, end_ms in (1600, None), (500, 500), (-1, None):
        with pytest.raises(ValueError, match="leave nothing"):
            Stimulus(path, start_ms, end_ms)


@pytest.mark.parametrize("claimed", [0, 7, 4000])
def test_a_wrong_frame_count_in_the_header_is_ignored(tmp_path, write_video, claimed):
    path = write_video(tmp_path / "a.avi", numbered(40), 25, **MPEG4)
    data = bytearray(path.read_bytes())
    for chunk, offset in (b"avih", 24), (b"strh", 40):
        assert struct.unpack_from("<I", data, data.index(chunk) + offset) == (40,)
        struct.pack_into("<I", data, data.index(chunk) + offset, claimed)
    path.write_bytes(data)
    assert Stimulus(path).duration_ms == 1600
    assert numbers(Stimulus(path), [1590]) == [39]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_flip_tags(tmp_path, write_video, turns, mirrored):
    def tag(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)  # anticlockwise, and then the flip

    path = write_video(tmp_path / "phone.mp4", [quarters()] * 3, tag=tag, **H264)
    wanted = np.rot90(quarters(), turns)[:, :: -1 if mirrored else 1]
    assert same_picture(first_frame(path), wanted)
    assert next(Stimulus(path).frames_at([0], (10, 20))).shape == (20, 10, 3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_exif_says(tmp_path, orientation):
    from PIL import Image, ImageOps

    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(quarters()).save(tmp_path / "photo.jpg", exif=exif, quality=95)
    with Image.open(tmp_path / "photo.jpg") as photo:
        assert same_picture(first_frame(tmp_path / "photo.jpg"), np.array(ImageOps.exif_transpose(photo)))


@pytest.mark.parametrize(("turns", "shape"), [(0, (32, 96, 3)), (1, (96, 32, 3))])
def test_pixels_are_made_square(tmp_path, write_video, turns, shape):
    def tag(stream):
        stream.cctx.sample_aspect_ratio = Fraction(3, 2)
        stream.set_display_rotation(90 * turns)

    assert first_frame(write_video(tmp_path / "wide.mp4", [quarters()] * 3, tag=tag, **H264)).shape == shape


@pytest.mark.parametrize(("width", "height"), [(101, 57), (33, 97), (1, 1)])
def test_odd_sizes_keep_every_pixel(tmp_path, write_video, width, height):
    picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    assert (first_frame(write_video(tmp_path / "odd.mkv", [picture] * 2)) == picture).all()


def flat(luma, blue, red, bits=8):
    planes = np.repeat([luma, blue, red], 32 * 32).reshape(3, 32, 32)
    frame = av.VideoFrame(32, 32, "yuv444p" if bits == 8 else "yuv444p10le")
    for plane, values in zip(frame.planes, planes.astype(np.uint8 if bits == 8 else "<u2"), strict=True):
        plane.update(values.tobytes())
    return frame


@pytest.mark.parametrize(
    ("tags", "coded", "wanted"),
    [
        ("range=tv:colormatrix=bt709", (63, 102, 240), (255, 0, 0)),
        ("range=tv:colormatrix=smpte170m", (81, 90, 240), (255, 0, 0)),
        ("range=tv", (30, 128, 128), (16, 16, 16)),
        ("fullrange=on", (30, 128, 128), (30, 30, 30)),
        ("range=tv:colormatrix=bt709", (250, 409, 960, 10), (255, 0, 0)),
        ("fullrange=on", (120, 512, 512, 10), (30, 30, 30)),
    ],
)
def test_colours_follow_the_matrix_and_range_tags(tmp_path, write_video, tags, coded, wanted):
    frames, options = (
        [flat(*coded) for _ in range(2)],
        {"qp": "0", "x264-params": tags.replace("range=tv", "fullrange=off")},
    )
    path = write_video(tmp_path / "a.mp4", frames, 25, "libx264", frames[0].format.name, options=options)
    assert first_frame(path)[16, 16] == pytest.approx(wanted, abs=3)


@pytest.mark.parametrize(("transfer", "grey", "white"), [("smpte2084", 0.38, 0.58), ("arib-std-b67", 0.38, 0.75)])
def test_hdr_footage_is_not_washed_out(tmp_path, write_video, transfer, grey, white):
    """ITU-R BT.2408 gives the signal levels of a grey card and of diffuse white."""
    frames = [flat(round(64 + 876 * level), 512, 512, 10) for level in (0, grey, white, 1)]
    options = {"qp": "0", "x264-params": f"transfer={transfer}:colorprim=bt2020:colormatrix=bt2020nc"}
    path = write_video(tmp_path / "hdr.mp4", frames, 10, "libx264", "yuv444p10le", options=options)
    shown = [int(frame[16, 16, 1]) for frame in Stimulus(path).frames_at([0, 100, 200, 300])]
    assert shown[0] == 0 and 90 < shown[1] < 125 and 205 < shown[2] < 245 and shown[3] == 255


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.bmp", "a.tiff", "a.webp", "frame %03d.png", "A.JPEG"])
def test_a_still_is_shown_for_its_duration(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(cv2.imencode(path.suffix, quarters()[..., ::-1])[1])
    stimulus = Stimulus(path, duration_ms=700)
    assert stimulus.is_still and stimulus.duration_ms == 700 and Stimulus(path).duration_ms == 3000
    assert Stimulus(path, 1000, end_ms=9000).duration_ms == Stimulus(path, 1000, duration_ms=8000).duration_ms == 8000
    assert all(same_picture(frame.astype(int), quarters()) for frame in stimulus.frames_at([0, 650]))


def test_sixteen_bit_grey_still(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.full((20, 30), 0x8080, np.uint16))
    assert first_frame(tmp_path / "a.png")[5, 5] == pytest.approx([128] * 3, abs=1)


def test_what_is_transparent_is_not_seen(tmp_path):
    picture = np.zeros((32, 64, 4), np.uint8)
    picture[:, :16] = 0, 0, 255, 0  # red, but wholly transparent
    picture[:, 32:] = 0, 0, 0, 255
    cv2.imwrite(str(tmp_path / "logo.png"), picture)
    assert first_frame(tmp_path / "logo.png")[16, [8, 24, 48]].tolist() == [[128] * 3, [128] * 3, [0] * 3]


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "mpeg4.avi", "vp9.webm", "h264.flv"])
@pytest.mark.parametrize("kept", [0.05, 0.6])
def test_a_truncated_file_is_refused(tmp_path, write_video, discs, name, kept):
    path = write_video(tmp_path / name, (discs(0, ground, (96, 48)) for ground in range(30)), **FORMATS[name])
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="truncated"):
        Stimulus(path)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_a_truncated_still_is_refused(tmp_path, discs, name):
    data = cv2.imencode(name[1:], discs())[1].tobytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(ValueError, match="truncated"):
        Stimulus(tmp_path / name)


def test_frames_come_in_any_order_within_a_memory_limit(tmp_path, write_video):
    stimulus = Stimulus(write_video(tmp_path / "a.mp4", numbered(40), **H264))
    frames, wanted = Frames(stimulus, held_bytes=5 * 96 * 48 * 3), list(stimulus.frames_at(np.arange(40) * 100))
    for tick in [30, 2, 39, 38, 0, 17, 2]:
        assert (frames.at(tick) == wanted[tick]).all()
        assert len(frames._held) <= 5


@pytest.mark.parametrize("second_starts_ms", [0, 500_000])
def test_joined_transport_streams_play_on(tmp_path, write_video, second_starts_ms):
    pictures = list(numbered(40))
    parts = [
        write_video(tmp_path / "part.ts", half, 25, times_ms=range(start_ms, start_ms + 800, 40), **H264).read_bytes()
        for half, start_ms in ((pictures[:20], 0), (pictures[20:], second_starts_ms))
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    stimulus = Stimulus(tmp_path / "joined.ts")
    assert stimulus.duration_ms == pytest.approx(1600, abs=1)
    assert numbers(stimulus, np.arange(20, 1600, 40)) == list(range(40))


def test_a_folder_run_takes_transport_streams(tmp_path, write_video):
    write_video(tmp_path / "news.ts", numbered(5), 25, **H264)
    assert observer.watch(tmp_path, perception="light", viewers=1).stimuli.stimulus.tolist() == ["news"]


def test_the_default_stream_beats_the_first(tmp_path):
    with av.open(tmp_path / "two.mkv", "w") as container:
        streams = [container.add_stream("ffv1", 10, width=width, height=48) for width in (32, 96)]
        for stream in streams:
            stream.disposition = av.stream.Disposition.default.value * (stream.cctx.width == 96)
        for stream in streams:
            for _ in range(3):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((48, stream.cctx.width, 3), np.uint8))))
            container.mux(stream.encode())
    assert Stimulus(tmp_path / "two.mkv").width_px == 96


@pytest.mark.parametrize("kind", ["webp", "avif", "png"])
def test_animated_pictures_play(tmp_path, kind):
    first, *rest = map(Image.fromarray, numbered(10))
    first.save(tmp_path / f"a.{kind}", save_all=True, append_images=rest, duration=40)
    stimulus = Stimulus(tmp_path / f"a.{kind}")
    assert stimulus.duration_ms == 400 and numbers(stimulus, np.arange(20, 400, 40)) == list(range(10))


@pytest.mark.parametrize("kind", ["webp", "avif", "png", "tif", "gif"])
def test_what_is_transparent_shows_the_backdrop(tmp_path, kind):
    Image.new("RGBA", (64, 48), (200, 30, 30, 0)).save(tmp_path / f"a.{kind}")
    assert (first_frame(tmp_path / f"a.{kind}") == 128).all()


def test_a_transparent_webm_shows_the_backdrop(tmp_path, write_video):
    clear = [av.VideoFrame.from_ndarray(np.full((48, 64, 4), (200, 30, 30, 0), np.uint8), "rgba") for _ in range(2)]
    assert abs(first_frame(write_video(tmp_path / "a.webm", clear, 10, "libvpx-vp9", "yuva420p")) - 128).max() < 3


@pytest.mark.parametrize("mode", ["RGB", "YCbCr"])
def test_a_tiff_that_holds_jpeg(tmp_path, mode):
    Image.fromarray(quarters()).convert(mode).save(tmp_path / "a.tif", compression="jpeg")
    assert same_picture(first_frame(tmp_path / "a.tif"), quarters())


def test_ycgco_colours(tmp_path, write_video):
    red, green, blue = np.moveaxis(16 + 219 / 255 * quarters(), 2, 0)  # as ITU-T H.273 defines the matrix
    planes = [green / 2 + (red + blue) / 4, 128 + green / 2 - (red + blue) / 4, 128 + (red - blue) / 2]
    frame = av.VideoFrame.from_ndarray(np.uint8(np.round(planes)), "yuv444p")
    options = {"qp": "0", "x264-params": "colormatrix=YCgCo"}
    path = write_video(tmp_path / "a.mp4", [frame], 10, "libx264", "yuv444p", options=options)
    assert abs(first_frame(path) - quarters()).max() <= 2

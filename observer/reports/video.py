"""H.264 video of a stimulus, in the one form that every browser and player takes."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, cast

import av
import cv2
import numpy as np
from av.filter import Graph
from av.video.reformatter import Colorspace, VideoReformatter

from observer.perception.video.container import opened, read_timeline
from observer.perception.video.stimulus import Stimulus
from observer.perception.video.tones import YCGCO

SOUND_HZ = 48_000


def size_within(stimulus: Stimulus, pixels: int) -> tuple[int, int]:
    """The stimulus's shape with at most about so many pixels, and the even sides that H.264 needs."""
    scale = min(1, math.sqrt(pixels / (stimulus.width_px * stimulus.height_px)))
    width, height = (2 * max(1, round(side * scale / 2)) for side in (stimulus.width_px, stimulus.height_px))
    return width, height


def frame_clock(stimulus: Stimulus, most_fps: float) -> tuple[Fraction, np.ndarray]:
    """A steady rate, a whole multiple or fraction of the clip's own so that no frame judders, and its times."""
    own = Fraction(25 if stimulus.is_still else stimulus.fps).limit_denominator(1001)
    rate = own * math.ceil(Fraction(23) / own)
    rate /= math.ceil(rate / (most_fps + 0.5))
    return rate, np.arange(max(1, math.ceil(stimulus.duration_ms * rate / 1000 - 0.01))) * float(1000 / rate)


def as_yuv(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)


def yuv_frames(stimulus: Stimulus, times_ms: Iterable[float], size_px: tuple[int, int]) -> Iterator[np.ndarray]:
    """The frames on show, ready to encode. Most need no turning, and going round RGB would treble their cost."""
    scaler = VideoReformatter()
    for frame in stimulus.shown_at(times_ms):
        if (
            frame.format.name == "yuv420p"
            and frame.colorspace != YCGCO
            and frame.side_data.get("DISPLAYMATRIX") is None
        ):
            ranges: dict[str, Any] = {"src_color_range": frame.color_range, "dst_color_range": "MPEG"}
            yield scaler.reformat(
                frame, *size_px, dst_colorspace=Colorspace.ITU601, interpolation="AREA", **ranges
            ).to_ndarray()
        else:
            yield as_yuv(stimulus.rgb(frame, size_px, scaler))


def write_mp4(
    path: Path,
    pictures: Iterable[np.ndarray],
    size_px: tuple[int, int],
    rate: Fraction,
    options: dict[str, str],
    sound_of: Stimulus | None = None,
) -> None:
    """Encode planar YUV pictures with x264's `options`, and add the sound of a stimulus if it has any."""
    sound = _sound(sound_of) if sound_of else iter(())
    heard = next(sound, None)
    with av.open(path, "w", format="mp4", options={"movflags": "+faststart"}) as container:
        # Frequent key frames make scrubbing quick. The matrix is the one that OpenCV converts with.
        settings = {"g": str(math.ceil(2 * rate)), "x264-params": "colormatrix=smpte170m", **options}
        video = container.add_stream("libx264", rate, settings, width=size_px[0], height=size_px[1], pix_fmt="yuv420p")
        audio = container.add_stream("aac", rate=SOUND_HZ, layout="stereo") if heard else None
        for index, picture in enumerate(pictures):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, format="yuv420p")))
            while audio and heard and (heard.time or 0) < (index + 1) / rate:
                container.mux(audio.encode(heard))
                heard = next(sound, None)
        container.mux(video.encode())
        if audio:
            container.mux(audio.encode())


def _sound(stimulus: Stimulus) -> Iterator[av.AudioFrame]:
    """Stereo on the stimulus's clock: trimmed as the picture is, with silence wherever the file has a gap."""
    with opened(stimulus.path) as (container, _):
        if not (streams := [stream for stream in container.streams.audio if stream.cctx]):
            return
        zero_s = (read_timeline(stimulus.path).first_ms + stimulus.start_ms) / 1000
        graph = Graph()
        graph.link_nodes(
            graph.add_abuffer(template=streams[0]),
            graph.add("asetpts", f"PTS-({zero_s:f})/TB"),
            graph.add("atrim", f"start=0:end={stimulus.duration_ms / 1000:f}"),
            graph.add("aresample", f"{SOUND_HZ}:async=1:first_pts=0"),
            graph.add("aformat", "sample_fmts=fltp:channel_layouts=stereo"),
            graph.add("abuffersink"),
        ).configure()
        for frame in container.decode(streams[0]):
            try:
                graph.push(frame)
                while True:
                    yield cast(av.AudioFrame, graph.pull())
            except av.BlockingIOError:
                continue
            except av.EOFError:
                return


def copy_if_playable(stimulus: Stimulus, path: Path) -> bool:
    """Copy the picture alone into an MP4, undecoded, if the whole file is watched and browsers play it as it is."""
    timeline = read_timeline(stimulus.path)
    with opened(stimulus.path) as (source, stream):
        playable = (
            source.format.name.startswith(("mov", "matroska"))
            and stream.cctx.name == "h264"
            and (first := next(source.decode(stream))).format.name == "yuv420p"
            and first.colorspace != YCGCO
            and not first.interlaced_frame
            and first.side_data.get("DISPLAYMATRIX") is None
            and (first.width, first.height) == (stimulus.width_px, stimulus.height_px)
            and (stimulus.start_ms, stimulus.duration_ms, timeline.first_ms) == (0, timeline.duration_ms, 0)
        )
    if not playable:
        return False
    with opened(stimulus.path) as (source, stream), av.open(path, "w", format="mp4") as target:
        copy = target.add_stream_from_template(stream)
        for packet in source.demux(stream):
            if packet.is_discard:  # trimmed away by an edit list, and not to be passed on
                return False
            if packet.size:
                packet.stream = copy
                target.mux(packet)
    return True

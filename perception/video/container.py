"""What a media file really holds, read from its packets and never from its header's claims."""

import errno
import heapq
import math
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer

from observer.perception.video.pictures import needs_pillow, pillow_frames

STAMP_SLACK_MS = 0.6  # containers round stamps to a millisecond
LONGEST_MS = 6 * 3_600_000
MOST_PIXELS = 8192 * 8192
# A broadcast stream's clock may restart or leap, as where two were joined. Players then go straight on.
RESTART_MS, LEAP_MS = 300.0, 10_000.0
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop WebM's transparency
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Timeline:
    first_ms: float  # the file's own stamp on its first frame
    duration_ms: float
    frames: int
    by_pillow: bool = False


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise ValueError(f"{path} is {width}x{height}; the limit is 8192x8192 pixels")


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file and its video stream. FFmpeg's errors, here or in the block, become one line."""
    if path.stat().st_size == 0 or not path.is_file():
        raise ValueError(f"{path} is {'empty' if path.is_file() else 'not a file'}")
    # A playlist must not reach the network.
    options = {"protocol_whitelist": "file"}
    try:
        with av.open(path, options=options) as container:
            streams = [s for s in container.streams.video if not s.disposition & s.disposition.attached_pic]
            if not streams or container.format.name == "tty":
                raise ValueError(f"{path} has no picture" + (": it is audio only" if container.streams.audio else ""))
            # An animated AVIF has a still cover before its frames.
            streams.sort(key=lambda s: (s.frames == 1, not s.disposition & s.disposition.default))
            if streams[0].cctx is None:
                raise ValueError(f"{path} uses a video codec that FFmpeg cannot decode")
            if streams[0].disposition & streams[0].disposition.dependent:  # one tile would pass for the picture
                raise ValueError(f"{path} is stored in tiles, as HEIC photographs are; save it as JPEG or PNG")
            check_size(path, streams[0].cctx.width, streams[0].cctx.height)
            yield container, streams[0]
    except av.FFmpegError as error:
        if error.errno in NO_ROOM:  # the block was writing, and the file is not at fault
            raise
        raise ValueError(f"{path} is damaged, truncated or not a video or image ({error.strerror})") from error


def _nominal_frame_ms(stream: av.VideoStream) -> float:
    return 1000 / float(stream.guessed_rate or 25)


class _Clock:
    """Turns a stream's stamps, in order, into a player's times. A frame with no stamp follows the one before."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self.stream, self.unit_ms = stream, 1000 * float(stream.time_base or 0)
        self.leaps = bool(av.format.Flags(container.format.flags) & av.format.Flags.ts_discont)
        self.offset_ms, self.next_ms = 0.0, math.nan

    def __call__(self, stamp: int | None, length: int | None) -> float:
        time_ms = np.nan_to_num(self.next_ms) if stamp is None else stamp * self.unit_ms + self.offset_ms
        if self.leaps and (time_ms < self.next_ms - RESTART_MS or time_ms > self.next_ms + LEAP_MS):
            self.offset_ms, time_ms = self.offset_ms + self.next_ms - time_ms, self.next_ms
        self.next_ms = time_ms + ((length or 0) * self.unit_ms or _nominal_frame_ms(self.stream))
        return time_ms


def read_timeline(path: Path) -> Timeline:
    with opened(path) as (container, stream):
        if needs_pillow(path, container):
            ends_ms = [end_ms for _, end_ms, _ in pillow_frames(path)]
            return Timeline(0, ends_ms[-1], len(ends_ms), by_pillow=True)
        clock, delay_ms = _Clock(container, stream), 0.0
        stamps: list[float] = []
        file_end_ms, latest_ms, last_length_ms, cut_off = 0.0, -np.inf, 0.0, False
        for packet in container.demux():
            if not packet.size or packet.is_discard:
                continue
            unit_ms = 1000 * float(packet.time_base or 0)
            file_end_ms = max(file_end_ms, ((packet.pts or 0) + (packet.duration or 0)) * unit_ms)
            cut_off = packet.is_corrupt
            if packet.stream is stream:
                # Packets come in the order of decoding, so it is those stamps that show a restart.
                decoded_ms = clock(packet.pts if packet.dts is None else packet.dts, packet.duration)
                delay_ms = delay_ms if packet.pts is None else packet.pts * unit_ms + clock.offset_ms - decoded_ms
                stamps.append(decoded_ms + delay_ms if packet.pts is None else packet.pts * unit_ms + clock.offset_ms)
                if stamps[-1] > latest_ms:
                    latest_ms, last_length_ms = stamps[-1], (packet.duration or 0) * unit_ms
                if stamps[-1] - stamps[0] > LONGEST_MS:
                    raise ValueError(f"{path} is longer than the limit of {LONGEST_MS // 3_600_000} hours")
        if container.format.name == "avi":  # its duration is only a frame count, but its byte count is reliable
            with path.open("rb") as file:
                cut_off |= path.stat().st_size < int.from_bytes(file.read(8)[4:], "little") < 0xFFFFFFFF
        elif container.duration and container.format.name.startswith(("mov", "matroska")):
            cut_off |= file_end_ms < container.duration / 1000 - max(500, container.duration / 50_000)
        if cut_off or not stamps:
            raise ValueError(f"{path} is truncated: the file ends after {len(stamps)} frames")
        if len(stamps) > 1 and (container.format.name == "avi" or not last_length_ms):
            last_length_ms = float(np.median(np.diff(np.sort(stamps))))
        return Timeline(min(stamps), round(latest_ms - min(stamps) + last_length_ms, 3), len(stamps))


def decoded(path: Path, timeline: Timeline, from_ms: float = 0) -> Generator[tuple[float, av.VideoFrame]]:
    """Frames in display order with their time since the first, starting at or before `from_ms`."""
    if timeline.by_pillow:
        yield from ((time_ms, frame) for time_ms, _, frame in pillow_frames(path))
        return
    # A seek goes by the order of decoding, so it may land on a frame that is shown later than was asked.
    for back_ms in (0, 1000, 30_000, math.inf):
        with closing(_frames(path, timeline.first_ms, from_ms - back_ms)) as frames:
            first = list(islice(frames, 1))
            if from_ms <= back_ms or (first and first[0][0] <= from_ms + STAMP_SLACK_MS):
                yield from chain(first, frames)
                return


def _frames(path: Path, first_ms: float, from_ms: float) -> Generator[tuple[float, av.VideoFrame]]:
    with opened(path) as (container, stream):
        decoder, clock = stream.cctx, _Clock(container, stream)
        if "1" in (stream.metadata.get("alpha_mode"), stream.metadata.get("ALPHA_MODE")):
            decoder = cast(
                av.VideoCodecContext, av.CodecContext.create(ALPHA_DECODERS.get(decoder.name, decoder.name), "r")
            )
        decoder.thread_type = "AUTO"
        # Only indexed formats can seek; the rest are decoded from their start.
        if from_ms > 0 and container.format.name.startswith(("mov", "matroska")):
            container.seek(int((first_ms + from_ms) / clock.unit_ms), stream=stream)
        # AVI stamps frames in coding order, so with B-frames the stamps must be put back in sequence.
        in_coding_order = container.format.name == "avi"
        waiting: list[int] = []
        for packet in container.demux(stream):
            if in_coding_order and packet.size and packet.pts is not None:
                heapq.heappush(waiting, packet.pts)
            for frame in decoder.decode(packet):
                if (stamp := heapq.heappop(waiting) if waiting else frame.pts) is None and math.isnan(clock.next_ms):
                    clock.next_ms = first_ms
                yield clock(stamp, frame.duration) - first_ms, frame

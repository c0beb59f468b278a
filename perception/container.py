"""What a media file really holds, read from its packets and never from its header's claims."""

import errno
import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

LONGEST_MS = 6 * 3_600_000
MOST_PIXELS = 8192 * 8192
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Timeline:
    first_ms: float  # the file's own stamp on its first frame
    duration_ms: float
    frames: int


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise ValueError(f"{path} is {width}x{height}; the limit is 8192x8192 pixels")


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file and its video stream. FFmpeg's errors, here or in the block, become one line."""
    if path.stat().st_size == 0 or not path.is_file():
        raise ValueError(f"{path} is {'empty' if path.is_file() else 'not a file'}")
    # A playlist must not reach the network, and a `%d` in a name is not a pattern.
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    try:
        with av.open(f"file:{path.resolve()}", options=options, metadata_errors="ignore") as container:
            streams = [s for s in container.streams.video if not s.disposition & s.disposition.attached_pic]
            if not streams or container.format.name == "tty":
                raise ValueError(f"{path} has no picture" + (": it is audio only" if container.streams.audio else ""))
            if streams[0].codec_context is None:
                raise ValueError(f"{path} uses a video codec that FFmpeg cannot decode")
            if streams[0].disposition & streams[0].disposition.dependent:  # one tile would pass for the picture
                raise ValueError(f"{path} is stored in tiles, as HEIC photographs are; save it as JPEG or PNG")
            check_size(path, streams[0].width, streams[0].height)
            yield container, streams[0]
    except av.FFmpegError as error:
        if error.errno in NO_ROOM:  # the block was writing, and the file is not at fault
            raise
        raise ValueError(f"{path} is damaged, truncated or not a video or image ({error.strerror})") from error


def _nominal_frame_ms(stream: av.VideoStream) -> float:
    return 1000 / float(stream.guessed_rate or 25)


def read_timeline(path: Path) -> Timeline:
    with opened(path) as (container, stream):
        stamps: list[float] = []
        file_end_ms, latest_ms, last_length_ms, cut_off = 0.0, -np.inf, 0.0, False
        for packet in container.demux():
            if not packet.size or packet.is_discard:
                continue
            unit_ms = 1000 * float(packet.time_base or 0)
            file_end_ms = max(file_end_ms, ((packet.pts or 0) + (packet.duration or 0)) * unit_ms)
            cut_off = packet.is_corrupt
            if packet.stream is stream:
                stamps.append(len(stamps) * _nominal_frame_ms(stream) if packet.pts is None else packet.pts * unit_ms)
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


def decoded(path: Path, first_ms: float, from_ms: float = 0) -> Iterator[tuple[float, av.VideoFrame]]:
    """Frames in display order with their time since the first, starting at or before `from_ms`."""
    with opened(path) as (container, stream):
        stream.thread_type = "AUTO"
        unit_ms = 1000 * float(stream.time_base or 0)
        # Only indexed formats seek exactly; the rest are decoded from their start.
        if from_ms > 0 and container.format.name.startswith(("mov", "matroska")):
            container.seek(int((first_ms + from_ms) / unit_ms), stream=stream)
        # AVI stamps frames in coding order, so with B-frames the stamps must be put back in sequence.
        in_coding_order = container.format.name == "avi"
        waiting: list[int] = []
        count = 0
        for packet in container.demux(stream):
            if in_coding_order and packet.size and packet.pts is not None:
                heapq.heappush(waiting, packet.pts)
            for frame in packet.decode():
                stamp = heapq.heappop(waiting) if waiting else frame.pts
                yield (count * _nominal_frame_ms(stream) if stamp is None else stamp * unit_ms - first_ms), frame
                count += 1

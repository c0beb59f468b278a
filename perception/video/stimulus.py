"""A video or still image, as a player would show it."""

import math
from collections.abc import Generator, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from observer.perception.video.container import LONGEST_MS, STAMP_SLACK_MS, check_size, decoded, opened, read_timeline
from observer.perception.video.tones import HLG, PQ, UNREAD_MATRICES, YCGCO, from_ycgco, on_backdrop, standard_range
from observer.support.files import sha256_of

STILL_MS = 3000.0


class Stimulus:
    """A video or image. Sizes are after rotation and with square pixels. Time 0 is `start_ms` into the file.

    `duration_ms` is how long a still is shown; it also cuts a video short.
    """

    def __init__(
        self, path: str | Path, start_ms: float = 0, end_ms: float | None = None, duration_ms: float | None = None
    ) -> None:
        self.path = Path(path)
        self._timeline = read_timeline(self.path)
        self.is_still = self._timeline.frames == 1
        self.fps = math.nan if self.is_still else 1000 * self._timeline.frames / self._timeline.duration_ms
        whole_ms = math.inf if self.is_still else self._timeline.duration_ms
        asked_ms = min(min(whole_ms, math.inf if end_ms is None else end_ms) - start_ms, duration_ms or math.inf)
        self.start_ms, self.duration_ms = float(start_ms), STILL_MS if asked_ms == math.inf else asked_ms
        if not (start_ms >= 0 and self.duration_ms > 0):
            length = "" if self.is_still else f", which lasts {whole_ms / 1000:g} s"
            raise ValueError(f"start and end leave nothing of {self.path}{length}")
        if self.duration_ms > LONGEST_MS:
            raise ValueError(f"duration_ms is over the limit of {LONGEST_MS // 3_600_000} hours")
        with opened(self.path) as (container, stream):
            if self.is_still and stream.cctx.name == "mjpeg":  # it would fill in a missing part unasked
                stream.cctx.options = {"err_detect": "explode"}
            frames = self.shown_at([-start_ms]) if self._timeline.by_pillow else container.decode(stream)
            if (first := next(frames, None)) is None:
                raise ValueError(f"{self.path} is damaged or truncated: no frame decodes")
            if matrix := UNREAD_MATRICES.get(first.colorspace):
                raise ValueError(f"{self.path} has {matrix} colours, which cannot be converted; export it as BT.709")
            self._transposed, self._step_x, self._step_y = _orientation(first)
            size = max(round(first.width * (stream.sample_aspect_ratio or 1)), 1), first.height
        check_size(self.path, *size)
        self.width_px, self.height_px = size[::-1] if self._transposed else size

    @cached_property
    def sha256(self) -> str:
        return sha256_of(self.path)

    def shown_at(self, times_ms: Iterable[float]) -> Iterator[av.VideoFrame]:
        """The frame on show at each of some rising times: the last whose stamp is not later."""
        frames, shown, coming = None, None, None
        for time_ms in times_ms:
            in_file_ms = 0 if self.is_still else self.start_ms + time_ms
            if frames is None:
                frames = decoded(self.path, self._timeline, in_file_ms)
                coming = next(frames, None)
            while coming and (shown is None or coming[0] <= in_file_ms + STAMP_SLACK_MS):
                shown, coming = coming[1], next(frames, None)
            if shown is None:
                raise ValueError(f"{self.path} is damaged or truncated: no frame decodes")
            yield shown

    def rgb(
        self, frame: av.VideoFrame, size_px: tuple[int, int] | None = None, scaler: VideoReformatter | None = None
    ) -> np.ndarray:
        """A decoded frame upright, as (height, width, 3) bytes. A `scaler` that is kept saves its set-up."""
        width, height = size_px or (self.width_px, self.height_px)
        if self._transposed:
            width, height = height, width
        method = "AREA" if width < frame.width else "BICUBIC"
        see_through = frame.format.has_palette or any(part.is_alpha for part in frame.format.components)
        layout = "rgba" if see_through else "rgb24"
        resized = partial((scaler or VideoReformatter()).reformat, width=width, height=height, interpolation=method)
        picture = (
            from_ycgco(frame, resized) if frame.colorspace == YCGCO else resized(frame, format=layout).to_ndarray()
        )
        if picture.shape[2] == 4:
            picture = on_backdrop(picture)
        if frame.color_trc in (PQ, HLG):
            picture = standard_range(picture, frame.color_trc)
        picture = picture.swapaxes(0, 1) if self._transposed else picture
        return np.ascontiguousarray(picture[:: self._step_y, :: self._step_x])

    def frames_at(self, times_ms: Iterable[float], size_px: tuple[int, int] | None = None) -> Generator[np.ndarray]:
        """RGB pictures on show at some rising times, at `size_px` (width, height) or full size."""
        scaler, last = VideoReformatter(), None
        for frame in self.shown_at(times_ms):
            if frame is not last:
                last, picture = frame, self.rgb(frame, size_px, scaler)
            yield picture


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to swap the axes, then the direction of x and of y. The tag maps (x, y) to (ax + cy, bx + dy)."""
    tag = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = np.frombuffer(bytes(tag), np.int32)[:5].tolist() if tag else (1, 0, 0, 0, 1)
    transposed = abs(b) > abs(a)
    x, y = (c, b) if transposed else (a, d)
    return transposed, -1 if x < 0 else 1, -1 if y < 0 else 1

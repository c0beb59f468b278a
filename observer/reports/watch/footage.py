"""The pixels that a report shows."""

import base64
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from observer.evaluation.audience import Audience
from observer.perception.cache.entries import Arrays, Entry
from observer.perception.video.stimulus import Stimulus
from observer.reports.overlay import with_heat
from observer.reports.video import copy_if_playable, frame_clock, size_within, write_mp4, yuv_frames
from observer.simulation.detections import WatchedClip
from observer.support.progress import progress

MOST_EMBEDDED_BYTES = 12_000_000
MOST_COPIED_BYTES_PER_S = 1_000_000
LONG_MS = 5 * 60_000
X264 = {"preset": "ultrafast", "crf": "27"}


def footage(clip: WatchedClip, path: Path) -> dict[str, str]:
    """A still or a short clip as base64, to go inside the page. Longer footage stays at `path`, beside the page."""
    stimulus = clip.stimulus
    if stimulus.is_still:
        return {"still": _jpeg(next(stimulus.frames_at([0], size_within(stimulus, 1280 * 720))))}
    light = stimulus.path.stat().st_size < MOST_COPIED_BYTES_PER_S * stimulus.duration_ms / 1000
    if not (light and copy_if_playable(stimulus, path)):
        _transcode(stimulus, path)
    if path.stat().st_size > MOST_EMBEDDED_BYTES:
        return {"file": path.name}
    encoded = base64.b64encode(path.read_bytes()).decode()
    path.unlink()
    return {"video": encoded}


def _transcode(stimulus: Stimulus, path: Path) -> None:
    """Decoding is most of a report's cost, so a short clip's result is kept in the cache for the next run."""
    if stimulus.duration_ms > LONG_MS:
        _encode(stimulus, path, size_within(stimulus, 640 * 360), 15)
        return
    size_px = size_within(stimulus, 854 * 480)

    def produce(*_: object) -> Iterator[Arrays]:
        _encode(stimulus, path, size_px, 30)
        yield {"mp4": np.fromfile(path, np.uint8)}

    identity = {"footage": stimulus.sha256, "span_ms": [stimulus.start_ms, stimulus.duration_ms], "size_px": size_px}
    path.write_bytes(Entry(identity | X264, f"{stimulus.path.name}: report footage", 1, produce).read(0)["mp4"].data)


def _encode(stimulus: Stimulus, path: Path, size_px: tuple[int, int], most_fps: int) -> None:
    rate, times_ms = frame_clock(stimulus, most_fps)

    def pictures() -> Iterator[np.ndarray]:
        with progress("Encoding the report's footage", len(times_ms)) as advance:
            for picture in yuv_frames(stimulus, times_ms, size_px):
                advance(1)
                yield picture

    write_mp4(path, pictures(), size_px, rate, X264)


def thumbnail(clip: WatchedClip, audience: Audience, frames: bool) -> str:
    """An early frame under the gaze of that moment, or a still under all of its gaze, as a data address."""
    stimulus = clip.stimulus
    width, height = size_within(stimulus, 320 * 180)
    time_ms = min(stimulus.duration_ms / 2, 1500)
    times_ms = np.linspace(0, stimulus.duration_ms, 20)[2:] if stimulus.is_still else [time_ms]
    blank = np.full((height, width, 3), 44, np.uint8)
    picture = next(stimulus.frames_at([time_ms], (width, height))) if frames else blank
    scale = np.divide((width, height), (clip.geometry.width_px, clip.geometry.height_px))
    gaze_px = audience.at(times_ms).reshape(-1, 2) * scale
    return _jpeg(with_heat(picture, gaze_px, clip.geometry.px_per_deg_x * scale[0], relative=True))


def _jpeg(picture: np.ndarray) -> str:
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 85])
    return "data:image/jpeg;base64," + base64.b64encode(encoded).decode()

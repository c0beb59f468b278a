"""The clip with the audience's gaze drawn over it, as an MP4."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.audience import Audience
from observer.reports.overlay import draw_caption, draw_dots, with_heat
from observer.reports.video import as_yuv, frame_clock, size_within, write_mp4
from observer.simulation.detections import WatchedClip
from observer.support.progress import progress

MOST_PIXELS = 1280 * 720
MOST_VIEWERS_IN_HEAT = 2000


def write_replay(path: str | Path, clip: WatchedClip, fixations: pd.DataFrame) -> Path:
    """Write the heat map and each viewer's gaze over the clip, with its sound. `fixations` may hold other clips too."""
    audience = Audience(fixations[fixations.stimulus == clip.name], clip.geometry.px_per_deg)
    size_px = size_within(clip.stimulus, MOST_PIXELS)
    rate, times_ms = frame_clock(clip.stimulus, 30)
    pictures = map(as_yuv, replay_frames(clip, audience, times_ms, size_px))
    write_mp4(Path(path), pictures, size_px, rate, {"preset": "superfast", "crf": "23"}, sound_of=clip.stimulus)
    return Path(path)


def replay_frames(
    clip: WatchedClip, audience: Audience, times_ms: np.ndarray, size_px: tuple[int, int]
) -> Iterator[np.ndarray]:
    """RGB pictures of the clip under the heat map, the gaze and a caption."""
    scale = np.divide(size_px, (clip.geometry.width_px, clip.geometry.height_px))
    caption = f"{audience.size:,} simulated viewer{'s' * (audience.size != 1)}, deaf to any sound"
    with progress("Drawing the replay", len(times_ms)) as advance:
        for time_ms, frame in zip(times_ms, clip.stimulus.frames_at(times_ms, size_px), strict=True):
            gaze_px = audience.at([time_ms])[:MOST_VIEWERS_IN_HEAT, 0] * scale
            picture = with_heat(frame, gaze_px, clip.geometry.px_per_deg_x * scale[0])
            draw_dots(picture, gaze_px)
            draw_caption(picture, caption)
            advance(1)
            yield picture

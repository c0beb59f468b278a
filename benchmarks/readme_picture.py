"""Makes the README's picture, docs/scene.webp: the default audience watching the built-in scene."""

from pathlib import Path

import numpy as np
from PIL import Image

import observer
from observer.evaluation.audience import Audience
from observer.reports.replay import replay_frames

PICTURE = Path(__file__).parents[1] / "docs" / "scene.webp"
SIZE_PX, FRAME_MS = (640, 360), 80


def main() -> None:
    watched = observer.watch()
    (clip,) = watched.clips
    audience = Audience(watched.fixations, clip.geometry.px_per_deg)
    times_ms = np.arange(400, clip.stimulus.duration_ms, FRAME_MS)
    first, *rest = map(Image.fromarray, replay_frames(clip, audience, times_ms, SIZE_PX))
    first.save(PICTURE, save_all=True, append_images=rest, duration=FRAME_MS, loop=0, quality=45)
    print(f"{PICTURE}: {PICTURE.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()

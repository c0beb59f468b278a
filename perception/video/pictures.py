"""The pictures that FFmpeg misreads, read by Pillow: animated WebP, transparent AVIF, and TIFF that holds JPEG."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

QUICK_FRAME_MS, SHOWN_FOR_MS = 10, 100  # browsers show a frame that asks for next to no time for a tenth of a second


def needs_pillow(path: Path, container: av.container.InputContainer) -> bool:
    brands = container.metadata.get("compatible_brands", "")
    if not (container.format.name.startswith(("webp", "tiff")) or "avif" in brands or "avis" in brands):
        return False
    from PIL import Image

    with suppress(OSError, Image.DecompressionBombError), Image.open(path, formats=["WEBP", "AVIF", "TIFF"]) as image:
        animated_webp = image.format == "WEBP" and getattr(image, "is_animated", False)
        clear_avif = image.format == "AVIF" and image.has_transparency_data
        return animated_webp or clear_avif or "jpeg" in image.info.get("compression", "")
    return False


def pillow_frames(path: Path) -> Iterator[tuple[float, float, av.VideoFrame]]:
    """Each frame's start and end in ms, and its pixels. Of a TIFF's pages, only the first is shown."""
    from PIL import Image, ImageOps, ImageSequence

    time_ms = 0.0
    try:
        with Image.open(path) as image:
            for page in [image] if image.format == "TIFF" else ImageSequence.Iterator(image):
                pixels = np.asarray(ImageOps.exif_transpose(page).convert("RGBA"))
                asked_ms = page.info.get("duration", 0)
                end_ms = time_ms + (asked_ms if asked_ms > QUICK_FRAME_MS else SHOWN_FOR_MS)
                yield time_ms, (time_ms := end_ms), av.VideoFrame.from_ndarray(pixels, format="rgba")
    except (OSError, SyntaxError, EOFError) as error:
        raise ValueError(f"{path} is damaged or truncated ({error})") from error

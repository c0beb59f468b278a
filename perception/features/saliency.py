"""Multi-scale saliency after Itti, Koch & Niebur (1998), kept apart by spatial frequency so that it can be gated."""

from typing import ClassVar

import cv2
import numpy as np

from observer.perception.flow import Motion, shrink

OPPONENTS = (
    np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [-0.5, -0.5, 1]], np.float32) / 255
)  # intensity, red-green, blue-yellow
OCTAVES = (48.0, 24.0, 12.0, 6.0)  # of pyramid levels 1 to 4, in cycles across the picture's mean side
STATIC_SHARE, MOTION_SHARE = 0.5, 0.25  # beside flicker, which predicts gaze in video best


class Saliency:
    """Layers of (bands, rows, columns). Any callable like this can take its place.

    Those named in `cycles` become evidence. `flicker` and `motion` also tell the read-out what is stirring.
    """

    cycles: ClassVar = {"saliency": OCTAVES}

    def __call__(self, rgb: np.ndarray, motion: Motion) -> dict[str, np.ndarray]:
        grid = motion.arriving.shape[:2]
        colours = cv2.transform(cv2.pyrDown(rgb).astype(np.float32), OPPONENTS)
        contrast = []
        for band in _bands(colours, len(OCTAVES)):
            energy = shrink(np.abs(band), grid)
            channels = energy[..., 0], energy[..., 1] + energy[..., 2], _orientation_contrast(band[..., 0], grid)
            contrast.append(sum(_stand_out(channel, 0.01) for channel in channels) / (3 * len(OCTAVES)))
        changes = [shrink(np.abs(band), grid) for band in _bands(cv2.pyrDown(motion.change), 2)]
        flicker = np.stack([_stand_out(change, 0.001) / 2 for change in changes])
        moving = _stand_out(own_speed(motion), 0.001)[None]
        saliency = STATIC_SHARE * np.stack(contrast)
        saliency[:2] += flicker
        saliency[2:3] += MOTION_SHARE * moving
        return {"saliency": saliency, "flicker": flicker, "motion": moving}


def own_speed(motion: Motion) -> np.ndarray:
    """Speed relative to the camera, in picture sides per tick. Flow is trusted only where the picture changed."""
    rows, columns = motion.arriving.shape[:2]
    relative = (
        (motion.arriving - motion.camera) * np.array([columns, rows], np.float32) / np.float32(np.sqrt(rows * columns))
    )
    change = shrink(np.abs(motion.change), (rows, columns))
    return np.hypot(relative[..., 0], relative[..., 1]) * change / (change + 0.01)


def _bands(picture: np.ndarray, count: int) -> list[np.ndarray]:
    """Centre minus surround at successive octaves."""
    bands = []
    for _ in range(count):
        surround = cv2.pyrDown(picture)
        bands.append(picture - cv2.pyrUp(surround, dstsize=picture.shape[1::-1]))
        picture = surround
    return bands


def _orientation_contrast(band: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """How far the local orientation departs from its surround's. Angles are doubled, since an edge has no sign."""
    dx, dy = cv2.Sobel(band, -1, 1, 0, scale=0.25), cv2.Sobel(band, -1, 0, 1, scale=0.25)
    length = cv2.magnitude(dx, dy) + 1e-6
    doubled = shrink(cv2.merge([(dx * dx - dy * dy) / length, 2 * dx * dy / length]), grid)
    apart = doubled - cv2.blur(doubled, (9, 9))
    return np.hypot(apart[..., 0], apart[..., 1])


def _stand_out(energy: np.ndarray, noise: float) -> np.ndarray:
    """Divisive normalisation: a lone peak stays high, and a picture full of them averages 1."""
    smooth = cv2.GaussianBlur(energy, (0, 0), 0.8)
    return smooth / (smooth.mean() + np.float32(noise))

"""A detector that needs no download: it boxes whatever stands out from its surround, and names nothing."""

import cv2
import numpy as np

from observer.perception.flow import shrink
from observer.perception.networks import Proposals

SCALES_PX = (1.5, 3.0, 6.0, 12.0)  # on a quarter-size keyframe
PEAKS_PER_SCALE = 8


class Blobs:
    """Peaks of colour contrast in a difference-of-Gaussians scale space, strongest first."""

    def __call__(self, rgb: np.ndarray, prompts: tuple[str, ...]) -> Proposals:
        rows, columns = rgb.shape[0] // 4, rgb.shape[1] // 4
        colours = cv2.cvtColor(shrink(rgb, (rows, columns)).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        found = []
        for scale in SCALES_PX:
            centre, surround = (cv2.GaussianBlur(colours, (0, 0), width) for width in (scale, 2 * scale))
            strength = np.linalg.norm(centre - surround, axis=-1)
            peak = strength == cv2.dilate(strength, np.ones((int(4 * scale) + 1,) * 2, np.uint8))
            y, x = np.nonzero(peak & (strength > 3))
            for index in np.argsort(-strength[y, x], kind="stable")[:PEAKS_PER_SCALE]:
                found.append((-strength[y[index], x[index]], x[index] + 0.5, y[index] + 0.5, 4 * scale, 4 * scale))
        boxes = np.array(sorted(found), np.float32).reshape(-1, 5)[:, 1:] / np.array([columns, rows] * 2, np.float32)
        return Proposals(boxes, np.zeros((len(boxes), 0), np.float32))

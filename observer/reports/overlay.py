"""Draws an audience's gaze over a picture."""

import cv2
import numpy as np

HEAT_SIGMA_DEG = 1.0
MOST_DOTS = 200
HEAT_STOPS = np.array(  # level, red, green, blue, opacity: the report's player uses the same
    [
        [0, 70, 20, 140, 0],
        [40, 110, 30, 150, 50],
        [110, 225, 60, 70, 95],
        [190, 255, 160, 20, 110],
        [255, 255, 245, 150, 110],
    ]
)
_HEAT = np.column_stack([np.interp(np.arange(256), HEAT_STOPS[:, 0], part) for part in HEAT_STOPS[:, 1:].T])
_KEPT = np.repeat(255 - _HEAT[:, 3:], 3, axis=1).round().astype(np.uint8)
_ADDED = (_HEAT[:, :3] * _HEAT[:, 3:] / 255).round().astype(np.uint8)
FULL_HEAT_SHARE = 0.3  # of the audience on one spot; the scale is fixed, so scattered gaze looks cool


def with_heat(picture: np.ndarray, gaze_px: np.ndarray, px_per_deg: float, relative: bool = False) -> np.ndarray:
    """The picture under a heat map of (n, 2) positions; `relative` scales it to its own peak."""
    height, width = picture.shape[:2]
    sigma_px = HEAT_SIGMA_DEG * px_per_deg
    cell_px = max(sigma_px / 4, 2)
    seen = gaze_px[np.isfinite(gaze_px).all(axis=1)].astype(np.float32)
    centres = (
        (np.arange(n := round(side / cell_px) + 1, dtype=np.float32) + 0.5) * side / n for side in (width, height)
    )
    across, down = (np.exp(-0.5 * ((at - seen[:, axis, None]) / sigma_px) ** 2) for axis, at in enumerate(centres))
    heat = down.T @ across
    full = max(heat.max(), 1e-9) if relative else max(FULL_HEAT_SHARE * len(gaze_px), 1.5)
    level = (255 * np.minimum(heat / full, 1)).astype(np.uint8)
    kept, added = (cv2.resize(table[level], (width, height)) for table in (_KEPT, _ADDED))
    return cv2.add(cv2.multiply(picture, kept, scale=1 / 255), added)


def draw_dots(picture: np.ndarray, gaze_px: np.ndarray) -> None:
    radius = max(picture.shape[1] / (220 if len(gaze_px) <= 64 else 360), 2)
    shown = gaze_px[:MOST_DOTS]
    for x, y in np.rint(shown[np.isfinite(shown).all(axis=1)] * 16).astype(int).tolist():
        for size, colour in ((radius * 1.3, (20, 26, 36)), (radius, (255, 255, 255))):
            cv2.circle(picture, (x, y), round(size * 16), colour, -1, cv2.LINE_AA, 4)


def draw_caption(picture: np.ndarray, text: str) -> None:
    """White on a dark strip at the bottom left."""
    height, width = picture.shape[:2]
    scale = min(width / 1900, height / 500)
    (text_width, text_height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    pad = text_height // 2 + 1
    picture[-text_height - 2 * pad :, : text_width + 2 * pad] //= 3
    cv2.putText(picture, text, (pad, height - pad), cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255), 1, cv2.LINE_AA)

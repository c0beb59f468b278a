"""Pictures that an ordinary screen cannot show as they are: high dynamic range, YCgCo, and transparency."""

from collections.abc import Callable

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

PQ, HLG = 16, 18  # transfer characteristics, as ITU-T H.273 numbers them
UNSPECIFIED, YCGCO = 2, 8  # colour matrices, likewise
UNREAD_MATRICES = {10: "constant-luminance", 11: "YDzDx", 12: "chroma-derived", 13: "chroma-derived", 14: "ICtCp"}
UNREAD_MATRICES |= {15: "IPT", 16: "YCgCo-R", 17: "YCgCo-R"}
YCGCO_TO_RGB = np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]], np.float32)
WHITE_NITS = 203.0  # diffuse white, after ITU-R BT.2408
KNEE = 0.6  # of white; brighter light is squeezed into what is left
WIDE_TO_709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32)
BACKDROP = 128


def _nits(signal: np.ndarray, transfer: int) -> np.ndarray:
    """The light that a signal stands for, by ITU-R BT.2100. HLG is shown as on a 1,000 nit display."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * scene**1.2


def standard_range(rgb: np.ndarray, transfer: int) -> np.ndarray:
    """Bytes of PQ or HLG with BT.2020 primaries, as bytes for an ordinary screen."""
    table = (_nits(np.arange(256) / 255, transfer) / WHITE_NITS).astype(np.float32)
    light = np.maximum(cv2.transform(cv2.LUT(rgb, table), WIDE_TO_709), 0)
    squeezed = np.minimum(light, KNEE) + (1 - KNEE) * np.tanh(np.maximum(light - KNEE, 0) / (1 - KNEE))
    return cv2.convertScaleAbs(cv2.pow(squeezed, 1 / 2.2), alpha=255)


def from_ycgco(frame: av.VideoFrame, resized: Callable[..., av.VideoFrame]) -> np.ndarray:
    """RGB bytes by ITU-T H.273. FFmpeg's scaler refuses this matrix, so it is not told of it."""
    frame.colorspace = UNSPECIFIED
    planes = resized(frame, format="yuv444p").to_ndarray().transpose(1, 2, 0).astype(np.float32)
    frame.colorspace = YCGCO
    full = frame.color_range == ColorRange.JPEG
    planes = (planes - (0 if full else 16, 128, 128)) * (1 if full else 255 / 219)
    return np.clip(planes @ YCGCO_TO_RGB.T + 0.5, 0, 255).astype(np.uint8)


def on_backdrop(rgba: np.ndarray) -> np.ndarray:
    """An RGBA picture over mid grey, against which both black and white figures show."""
    if rgba[..., 3].min() == 255:
        return rgba[..., :3]
    opacity = rgba[..., 3:] / np.float32(255)
    return (opacity * rgba[..., :3] + (1 - opacity) * BACKDROP + 0.5).astype(np.uint8)

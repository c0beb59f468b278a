"""Boxes as (centre x, centre y, width, height) in shares of the picture."""

import cv2
import numpy as np

from observer.perception.flow import sample


def box_means(values: np.ndarray, boxes: np.ndarray, share: float = 1.0) -> np.ndarray:
    """(boxes, channels) means of a (rows, columns, channels) map over the middle `share` of each box's sides."""
    if not len(boxes):
        return np.zeros((0, values.shape[2]), np.float32)
    rows, columns = values.shape[:2]
    cells = np.array([columns, rows], np.float32)
    half = np.maximum(boxes[:, 2:] * share * cells, 1) / 2
    low = np.clip(boxes[:, :2] * cells - half, 0, cells - 1)
    high = np.clip(boxes[:, :2] * cells + half, low + 1, cells)
    corners = np.stack([low, high, np.c_[low[:, 0], high[:, 1]], np.c_[high[:, 0], low[:, 1]]])
    corners = np.round(corners * 32) / 32  # OpenCV's sampler works in 32nds of a cell
    areas = (corners[1] - corners[0]).prod(1)
    sums = sample(cv2.integral(values, sdepth=cv2.CV_64F), (corners + 0.5) / (cells + 1)).reshape(4, len(boxes), -1)
    return ((sums[0] + sums[1] - sums[2] - sums[3]) / areas[:, None]).astype(np.float32)


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Shared area of every pair."""
    a, b = first[:, None], second[None]
    low = np.maximum(a[..., :2] - a[..., 2:] / 2, b[..., :2] - b[..., 2:] / 2)
    high = np.minimum(a[..., :2] + a[..., 2:] / 2, b[..., :2] + b[..., 2:] / 2)
    sides = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]


def areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of every pair."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-12)

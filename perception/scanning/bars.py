"""Where the picture lies in its frame. Plain bars and a surround that stands still are no part of it.

A box is (left, top, right, bottom) in pixels of the frame. Only frames already shown are used, so in a dark opening the
bars are not known yet.
"""

import cv2
import numpy as np

FLAT_LEVELS = 6  # of 255: what coding does to a plain bar
LEAST_SHARE = 0.15  # of the frame's area; anything smaller is a thing on a background
LEAST_BAR = 0.02  # of a side
RINGING_PX = 2  # an edge is blurred over this much


def whole(frame: np.ndarray) -> np.ndarray:
    return np.array([0, 0, *frame.shape[1::-1]])


def between_bars(grey: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The box between plain bars on opposite sides. The `known` box holds while its bars do, as through a dark shot."""
    (left, right), (top, bottom) = _span(grey.T), _span(grey)
    # With bars on all four sides, one pair hides how sharp the other's edges are.
    left, right = _span(grey[top:bottom].T) if top and not left else (left, right)
    top, bottom = _span(grey[:, left:right]) if left and not top else (top, bottom)
    found = np.array([left, top, right, bottom])
    if _area(found) < LEAST_SHARE * grey.size:
        found = whole(grey)
    if _area(known) < grey.size and _plain_share(grey, known) > 0.8:
        # An edge that cannot be seen now, or that has barely moved, stays where it was.
        return np.where((found == whole(grey)) | (abs(found - known) <= RINGING_PX), known, found)
    return found


def _span(grey: np.ndarray) -> tuple[int, int]:
    """The rows between two equal bars that end in straight edges. Subtitles or a logo may lie in one of the bars."""
    rows, shade = len(grey), np.median(grey[[0, -1], ::4])
    plain = (cv2.absdiff(grey[:, ::2], float(shade)) <= FLAT_LEVELS).mean(1)
    either = np.maximum(plain, plain[::-1])[: rows // 2]
    depth = int(np.argmin(either > 0.98))
    inside = slice(depth + RINGING_PX, depth + RINGING_PX + 3)
    if depth < LEAST_BAR * rows or max(plain[inside].max(), plain[::-1][inside].max()) > 0.6:
        return 0, rows
    depth += int(np.argmax(either[depth:] <= 0.6)) + 1
    return depth, rows - depth


def _plain_share(grey: np.ndarray, box: np.ndarray) -> float:
    outside = grey[::2, ::2][_outside(grey, box)[::2, ::2]]
    return float((abs(outside - np.median(outside[::7])) <= FLAT_LEVELS).mean())


def within_surround(grey: np.ndarray, before: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The box that changed from edge to edge, as in a cut or a pan, while all around it stood still.

    The `known` box holds until something outside it changes.
    """
    changed = cv2.absdiff(grey, before) > FLAT_LEVELS
    if _area(known) < grey.size and changed[_outside(grey, known)].mean() < 0.01:
        return known
    if changed.mean() > LEAST_SHARE / 2:
        across, down = (np.flatnonzero(changed.mean(axis) > 0.05) for axis in (0, 1))
        box = np.array([across[0], down[0], across[-1] + 1, down[-1] + 1])
        box += RINGING_PX * np.array([1, 1, -1, -1]) * (box != whole(grey))
        inside = changed[box[1] : box[3], box[0] : box[2]]
        if LEAST_SHARE < _area(box) / grey.size < 0.8 and changed[_outside(grey, box)].mean() < 0.02:
            edges = inside[:2], inside[-2:], inside[:, :2], inside[:, -2:]
            if min(edge.mean() for edge in edges) > 0.5:
                return box
    return whole(grey)


def _outside(grey: np.ndarray, box: np.ndarray) -> np.ndarray:
    mask, (left, top) = np.ones(grey.shape, bool), np.maximum(box[:2] - 2 * RINGING_PX, 0)
    mask[top : box[3] + 2 * RINGING_PX, left : box[2] + 2 * RINGING_PX] = False
    return mask


def _area(box: np.ndarray) -> int:
    return int((box[2] - box[0]) * (box[3] - box[1]))

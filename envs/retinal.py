"""The picture as it leaves a viewer's retina, for policies and agents that work on pixels."""

import numpy as np

from observer.perception.evidence import Evidence
from observer.perception.retina import foveate
from observer.perception.video.frames import HELD_BYTES, Frames


class RetinalFrames:
    """Nothing is decoded until a picture is asked for."""

    def __init__(self, evidence: Evidence) -> None:
        self.stimulus, self.size_deg = evidence.stimulus, evidence.geometry.size_deg
        self.gate = None if evidence.perception.route == "full" else evidence.perception.gate
        self.held_bytes = HELD_BYTES
        self._frames: dict[tuple[int, int], Frames] = {}

    def __call__(self, ticks: np.ndarray, gaze_deg: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
        """(viewers, height, width, 3) bytes, with the picture stretched to `size_px` (width, height)."""
        import cv2

        # The retina is round, so the blur comes first, on a picture whose degrees are square.
        px_per_deg = float((size_px / self.size_deg).max())
        width, height = (max(round(side * px_per_deg), 1) for side in self.size_deg)
        if size_px not in self._frames:
            self._frames[size_px] = Frames(self.stimulus, (width, height), self.held_bytes)
        seen = {}
        for viewer in np.argsort(ticks):  # the decoder runs forwards
            frame = self._frames[size_px].at(ticks[viewer])
            frame = foveate(frame, gaze_deg[viewer] * px_per_deg, px_per_deg) if self.gate else frame.copy()
            frame = self.gate.masked(frame, gaze_deg[viewer], self.size_deg) if self.gate else frame
            fits = (width, height) == size_px
            seen[viewer] = frame if fits else cv2.resize(frame, size_px, interpolation=cv2.INTER_AREA)
        return seen[0][None] if len(seen) == 1 else np.stack([seen[viewer] for viewer in range(len(seen))])

    def close(self) -> None:
        while self._frames:
            self._frames.popitem()[1].close()

"""When the networks run: at a cut, sooner the more the picture has changed, and never on a repeat."""

import numpy as np

from observer.perception.flow import Motion, cell_centres, sample, shrink
from observer.perception.geometry import TICK_MS

SHORTEST_MS = 500.0
HASTE = 3.0  # how many more keyframes a picture gets whose half is new
UNLIKE_LEVELS = 20  # of 255


def is_due(rgb: np.ndarray, motion: Motion, surprise: float, longest_ms: float, state: dict[str, np.ndarray]) -> bool:
    """`surprise`, from 0 to 1, is that of the newest thing. The last keyframe is carried along the flow, to compare."""
    now = shrink(rgb, motion.arriving.shape[:2]).astype(np.float32)
    cells = cell_centres(*now.shape[:2])
    if "keyed" in state and not motion.cut:
        # Places are carried and not colours, which would blur a little more at every tick.
        came_from = cells - motion.arriving
        origins = came_from + sample(state["travelled"], came_from)
        apart, (waited_ms, urge, stirred) = abs(sample(state["keyed"], origins) - now).max(-1), state["waiting"]
        new = (apart > UNLIKE_LEVELS) | (abs(origins - 0.5) > 0.5).any(-1)
        urge += TICK_MS / longest_ms * (1 + HASTE * min(2 * new.mean(), 1)) + (surprise > 0.5)
        waited_ms, stirred = waited_ms + TICK_MS, stirred or apart.max() > 2 or motion.arriving.any()
        if not (stirred and urge > 1 - 1e-6 and waited_ms >= min(SHORTEST_MS, longest_ms)):
            state.update(travelled=origins - cells, waiting=np.array([waited_ms, urge, stirred]))
            return False
    state.update(keyed=now, travelled=0 * cells, waiting=np.zeros(3))
    return True

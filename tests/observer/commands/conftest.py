import cv2
import numpy as np
import pytest

from observer.perception.flow import cell_centres
from observer.perception.networks import Network, Proposals


class Colours(Network):
    """A network whose features are the colours of a coarse grid of patches, each of which proposes itself."""

    def tokens(self, rgb):
        small = cv2.resize(rgb, (16, 9), interpolation=cv2.INTER_AREA) / np.float32(255)
        return np.dstack([small, small**2])

    def __call__(self, rgb, prompts):
        boxes = np.c_[cell_centres(9, 16).reshape(-1, 2), np.tile([1 / 16, 1 / 9], (144, 1))].astype(np.float32)
        return Proposals(boxes, np.zeros((144, len(prompts)), np.float32), self.tokens(rgb).reshape(144, -1))


@pytest.fixture
def colours():
    return {"_target_": Colours, "model": "colours", "revision": "0" * 40}

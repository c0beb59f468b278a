"""Annotated boxes as evidence, so that they reach a viewer only through the gate."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from observer.perception.cache.entries import Arrays, Entry
from observer.perception.evidence import EVIDENCE_VERSION, Evidence
from observer.perception.features.extractor import LAYER
from observer.perception.geometry import TICK_MS
from observer.perception.percept import Percept
from observer.perception.scanning.scanner import CELL_PX
from observer.perception.things import regions

FIRST_TRACK = 2**22  # clear of the detector's, so that an entity has its own gate noise


@dataclass(frozen=True)
class EntityPercept(Percept):
    entities: np.ndarray = field(kw_only=True)  # as `things`; a recognised one's label is its index in the annotation


class EntityEvidence(Evidence):
    """A clip's evidence with entities in place of its regions. Their contrast and crowding come from the frames.

    `boxes` is (ticks, entities, 4): centre and size in shares of the picture, and NaN while out of view.
    """

    def __init__(self, of: Evidence, boxes: np.ndarray) -> None:
        super().__init__(of.stimulus, of.geometry, of.perception)
        self.boxes, stimulus = np.ascontiguousarray(boxes, np.float32), of.stimulus
        made_by: list[Any] = [EVIDENCE_VERSION, hashlib.sha256(self.boxes.tobytes()).hexdigest(), boxes.shape]
        identity = {"file": stimulus.sha256, "start_ms": stimulus.start_ms, "made_by": made_by}
        self._measured = Entry(identity, f"{stimulus.path.name} (entities)", len(boxes), self._measure)

    def _measure(self, state: Arrays, first_tick: int) -> Iterator[Arrays]:
        times_ms = np.arange(first_tick, len(self.boxes)) * TICK_MS
        frames = self.stimulus.frames_at(times_ms, (self.grid[1] * CELL_PX, self.grid[0] * CELL_PX))
        for boxes, rgb in zip(self.boxes[first_tick:], frames, strict=True):
            found, shown = regions.empty(len(boxes)), np.flatnonzero((boxes[:, 2:] > 0).all(1))
            found["track"][shown], found["label"][shown], found["box"][shown] = FIRST_TRACK + shown, shown, boxes[shown]
            regions.measure(found, rgb)
            yield {"regions": regions.plain(found)}

    def _chunk(self, index: int) -> Arrays:
        own = {name: array for name, array in super()._chunk(index).items() if not name.startswith(LAYER)}
        return own | self._measured.read(index)

"""Who believes what to be where. It follows from the events and their witnesses alone, and holds no coordinates."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

NOWHERE = -1


@dataclass(frozen=True)
class Placing:
    """An object comes to be at a place, or is shown to be there. Names are those of entities."""

    start_ms: float
    end_ms: float
    object: str
    place: str
    witnesses: tuple[str, ...] = ()
    shown: bool = True  # false if the edit leaves it out


class FalseBelief(NamedTuple):
    character: str
    object: str
    believed_place: str
    true_place: str


@dataclass(frozen=True)
class Plot:
    entities: tuple[str, ...]
    placings: tuple[Placing, ...]  # in the story's order

    @cached_property
    def witnessed(self) -> np.ndarray:
        """An (entities, placings) mask of who saw what."""
        table = [[name in placing.witnesses for placing in self.placings] for name in self.entities]
        return np.array(table, bool)

    @cached_property
    def objects_and_places(self) -> np.ndarray:
        """(2, placings) indices into `entities`."""
        pairs = [(self.entities.index(one.object), self.entities.index(one.place)) for one in self.placings]
        return np.array(pairs, int).reshape(-1, 2).T

    def places(self, known: np.ndarray) -> np.ndarray:
        """(..., entities): where each is for someone who knows a (..., placings) mask of them, or NOWHERE."""
        places = np.full((*known.shape[:-1], len(self.entities)), NOWHERE)
        for index, (thing, place) in enumerate(self.objects_and_places.T):
            places[..., thing] = np.where(known[..., index], place, places[..., thing])
        return places

    def mistakes(self, known: np.ndarray, witnessed: np.ndarray) -> tuple[np.ndarray, ...]:
        """The false beliefs evident to minds that know (minds, placings) and (minds, entities, placings).

        Returns indices: the mind, then the fields of a FalseBelief.
        """
        true, believed = self.places(known), self.places(known[:, None] & witnessed)
        mind, character, thing = np.nonzero((believed != NOWHERE) & (believed != true[:, None]))
        return mind, character, thing, believed[mind, character, thing], true[mind, thing]

    def false_beliefs(self, time_ms: float, shown_only: bool = False) -> list[FalseBelief]:
        """The false beliefs held at a time. With `shown_only`, those that a viewer who missed nothing would know of."""
        known = np.array([[one.end_ms <= time_ms and (one.shown or not shown_only) for one in self.placings]], bool)
        rows = zip(*self.mistakes(known, self.witnessed[None])[1:], strict=True)
        return [FalseBelief(*(self.entities[index] for index in row)) for row in rows]

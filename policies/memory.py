"""A small memory of things that passed the gate, which can draw the eye back to one that it cannot now resolve."""

import math
from typing import Annotated, Literal

import numpy as np
from numba import njit

from observer.motor.draws import Viewers
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.policies.blobs import shares
from observer.policies.cues import Semantics, lifted
from observer.policies.history import History
from observer.support.schema import Setting, validated

Control = Literal["none", "everything", "most_recent", "random", "random_boxes"]
HELD = np.dtype(
    [
        ("track", "f4"),  # -1 in an empty slot
        ("label", "f4"),
        ("worth", "f4"),  # its share of looks when last recognised, where the whole background has 1
        ("box_deg", "f4", 4),  # where it was last seen
        ("seen_ms", "f8"),  # when it was last recognised
        ("rank", "f4"),  # the log priority that it had then
    ]
)
MOST_SLOTS = 512
LEAST_WORTH, FOVEATED_WORTH = 0.05, 0.25
GONE_AFTER_DECAYS = 5.0  # by when less than 1% of a trace is left


@validated
class Memory:
    """A cue. It holds the `capacity` things of greatest worth × exp(-staleness / `decay_ms`).

    Only a recognised thing enters. One that is still detected keeps its place up to date, but goes stale. A cut
    empties the memory, and a look that finds nothing removes that thing. The other `kind`s are controls:

    - `none` holds nothing, and `everything` all that has not faded;
    - `most_recent` holds one thing: the last recognised, and of those the nearest to gaze;
    - `random` ranks things by a draw in place of their worth;
    - `random_boxes` holds what `selective` does, but puts each box at a random place in the picture.
    """

    def __init__(
        self,
        kind: Annotated[Literal["selective"] | Control, Setting("the memory itself, or a control")] = "selective",
        capacity: Annotated[int, Setting("how many things it holds", 1, MOST_SLOTS)] = 4,
        decay_ms: Annotated[float, Setting("the time constant of staleness", 0, above=True)] = 4000.0,
    ) -> None:
        self.kind, self.decay_ms = kind, float(decay_ms)
        self.capacity = {"none": 0, "everything": MOST_SLOTS, "most_recent": 1}.get(kind, capacity)

    def reset(self, viewers: Viewers) -> None:
        self.viewers, self.held = viewers, np.zeros((len(viewers), self.capacity), HELD)
        self.held["track"] = -1

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> np.ndarray:
        if not self.capacity:
            return np.zeros(percept.grid, np.float32)
        boxes_deg, masses = self.recall(percept, eye)
        return lifted(shares(percept, boxes_deg[..., :2], np.hypot(boxes_deg[..., 2:] / 4, 0.5), masses))

    def recall(self, percept: Percept, eye: EyeState) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (viewers, k, 4) and masses (viewers, k) of what is held but not recognised. Also stores."""
        things = percept.things
        worths = things["interest"] + (things["score"] / Semantics.even_score) ** 2 + np.float32(LEAST_WORTH)
        worths[np.arange(things.shape[1]) == percept.foveated[:, None]] += FOVEATED_WORTH
        if self.kind == "random":
            ranks = np.log(self._draws("memory rank", eye, things["track"]))
        elif self.kind == "most_recent":
            ranks = -np.linalg.norm(things["box_deg"][..., :2] - eye.gaze_deg[:, None], axis=-1).astype(np.float32)
        else:
            ranks = np.log(worths)
        # For `most_recent`, a moment's staleness outweighs any distance.
        rank_decay_ms = 1e-3 if self.kind == "most_recent" else self.decay_ms
        lost = np.zeros((len(eye.rows), self.capacity, 6), np.float32)
        now = eye.rows, eye.time_ms, eye.since_cut_ms, eye.gaze_deg
        most = _update(self.held, *now, things, worths, ranks, self.decay_ms, rank_decay_ms, lost)
        boxes_deg, masses, tracks = lost[:, :most, :4], lost[:, :most, 4], lost[:, :most, 5]
        if self.kind == "random_boxes":
            draws = np.stack([self._draws(f"memory {axis}", eye, tracks) for axis in "xy"], -1)
            boxes_deg[..., :2] = percept.size_deg / 2 + (draws - 0.5) * np.maximum(
                percept.size_deg - boxes_deg[..., 2:], 0
            )
        return boxes_deg, masses

    def _draws(self, name: str, eye: EyeState, tracks: np.ndarray) -> np.ndarray:
        """One uniform number for each viewer and track, the same for the whole clip."""
        return self.viewers.lasting(name, eye.rows, tracks, np.zeros(len(eye.rows)))


@njit(cache=True)
def _update(
    held: np.ndarray,
    rows: np.ndarray,
    time_ms: np.ndarray,
    since_cut_ms: np.ndarray,
    gaze_deg: np.ndarray,
    things: np.ndarray,
    worths: np.ndarray,
    ranks: np.ndarray,
    decay_ms: float,
    rank_decay_ms: float,
    lost: np.ndarray,
) -> int:
    """Fill `lost` with (box, mass, track) rows, and return the most that any viewer has. Slots fill from the front."""
    capacity, most = held.shape[1], 0
    pool, priority = np.empty(capacity + things.shape[1], held.dtype), np.empty(capacity + things.shape[1])
    for v, row in enumerate(rows):
        own, count = held[row], 0
        for old in own:
            if old["track"] < 0:
                break
            age_ms, box, detected, recognised = time_ms[v] - old["seen_ms"], old["box_deg"], False, False
            for thing in things[v]:
                if thing["track"] == old["track"]:
                    detected, recognised = True, thing["recognised"] > 0
                    box[:] = thing["box_deg"]
                    break
            checked = abs(gaze_deg[v, 0] - box[0]) < box[2] / 2 and abs(gaze_deg[v, 1] - box[1]) < box[3] / 2
            if recognised or (checked and not detected) or age_ms > min(since_cut_ms[v], GONE_AFTER_DECAYS * decay_ms):
                continue
            lost[v, count, :4] = box
            lost[v, count, 4], lost[v, count, 5] = old["worth"] * math.exp(-age_ms / decay_ms), old["track"]
            pool[count], priority[count] = old, old["rank"] - age_ms / rank_decay_ms
            count += 1
        most = max(most, count)
        for slot, thing in enumerate(things[v]):
            if thing["recognised"] > 0:
                new = pool[count]
                new["track"], new["label"], new["worth"] = thing["track"], thing["label"], worths[v, slot]
                new["box_deg"][:] = thing["box_deg"]
                new["seen_ms"], new["rank"], priority[count] = time_ms[v], ranks[v, slot], ranks[v, slot]
                count += 1
        kept = np.argsort(-priority[:count], kind="mergesort")[:capacity] if count > capacity else np.arange(count)
        for slot, index in enumerate(kept):
            own[slot] = pool[index]
        for slot in range(len(kept), capacity):
            if own[slot]["track"] < 0:
                break
            own[slot]["track"] = -1
    return most


def memory_settings(kind: str = "selective", weight: float = 1.0, **arguments: float) -> dict[str, object]:
    """The changes that add a memory to a model: `model.changed(memory_settings("random", capacity=3))`."""
    cue = {"_target_": f"{__name__}.Memory", "kind": kind, **arguments}
    return {f"policy.cues.memory.{key}": value for key, value in cue.items()} | {"policy.weights.memory": weight}

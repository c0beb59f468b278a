"""The cues. Each turns a percept into log weights over the picture, and knows nothing of the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np

from observer.motor.returns import Trace
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.policies.blobs import blobs, shares
from observer.policies.history import History
from observer.support.schema import Setting, validated

Terms = dict[str, np.ndarray]
PANS = ("pan_x", "pan_y")
LEAD_S = 0.15  # a saccade is aimed where a moving thing will be


def lifted(values: np.ndarray, background: float = 1.0) -> np.ndarray:
    """The logarithm of one plus a map over its background, so that an empty cell is not ruled out."""
    total = (values + np.float32(background)).reshape(len(values), -1)
    return cv2.log(total, total).reshape(values.shape)  # four times as fast as NumPy's


@validated
@dataclass(frozen=True)
class Layers:
    """One term for each of some gated layers: bottom-up saliency, or a map made elsewhere."""

    names: Annotated[Sequence[str], Setting("of the layers")]
    background: Annotated[float, Setting("added to each before its logarithm", 0, above=True)] = 1.0

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms:
        if missing := [name for name in self.names if name not in percept.maps]:
            raise ValueError(f"the evidence has no layer {missing[0]!r}; it has {', '.join(percept.maps)}")
        return {name: lifted(percept.maps[name], self.background) for name in self.names}


@validated
@dataclass(frozen=True)
class Semantics:
    """Named regions, by how well they match the text prompts. Nothing in it was trained on gaze."""

    even_score: Annotated[float, Setting("draws as many looks as the whole background", 0, above=True)] = 0.05
    # On hevc33, motion at this speed carries on over 300 ms half as well as slow motion does.
    fleeting_deg_s: Annotated[float, Setting("faster things are aimed at where they were seen", 0, above=True)] = 20.0

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> np.ndarray:
        things = percept.things
        velocity = things["velocity_deg_s"]
        # The percept has already moved each thing on by about LEAD_S, so a negative lead takes that back.
        lead_s = LEAD_S * (2 / (1 + (velocity**2).sum(-1, keepdims=True) / self.fleeting_deg_s**2) - 1)
        spreads = np.sqrt((things["box_deg"][..., 2:] / 4) ** 2 + ((LEAD_S - lead_s) * velocity / 2) ** 2 + 0.25)
        masses = (things["score"] / self.even_score) ** 2 * (things["label"] >= 0)
        return lifted(shares(percept, things["box_deg"][..., :2] + lead_s * velocity, spreads, masses))


class Interest:
    """What the read-out learned from gaze: a weight and a spread for each recognised region, and a map of patches."""

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms:
        things = percept.things
        centres = things["focus_deg"] + LEAD_S * things["velocity_deg_s"]
        terms = {"regions": lifted(shares(percept, centres, things["spread_deg"], things["interest"]))}
        return terms | ({"patches": lifted(percept.maps["patches"])} if "patches" in percept.maps else {})


@dataclass(frozen=True)
class Returns:
    """One term for each kind of trace that earlier visits leave. Repeated visits add less and less."""

    traces: Mapping[str, Trace]

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms:
        places_deg, ages_ms = history.recall(eye)
        terms = {}
        for name, trace in self.traces.items():
            terms[name] = blobs(percept, places_deg, trace.width_deg, trace.heights(ages_ms), saturating=True)
        return terms


@dataclass(frozen=True)
class Visits:
    """A kernel density of where gaze has been, for a mixture."""

    trace: Trace

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> np.ndarray:
        places_deg, ages_ms = history.recall(eye)
        return lifted(blobs(percept, places_deg, self.trace.width_deg, 1000 * self.trace.heights(ages_ms)))


@validated
@dataclass(frozen=True)
class Centre:
    """The centre bias: a Gaussian, which in a pan moves towards the side where new things come in."""

    spread: Annotated[float, Setting("its SD, as a share of each side of the picture", 0, above=True)] = 0.25
    lead: Annotated[float, Setting("the most that `ahead` moves it at a strength of 1, in shares of the picture")] = 0.0

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms | np.ndarray:
        x, y = ((shares / self.spread).astype(np.float32) for shares in percept.cell_offsets)
        middle = (x**2 / -2)[..., None, :] + (y**2 / -2)[..., None]
        if not self.lead:
            return middle
        # A slope added to a Gaussian's logarithm moves its peak.
        across, down = ((-self.lead / self.spread * percept.features[pan][:, None]).astype("f4") for pan in PANS)
        return {"middle": middle, "ahead": (across * x)[..., None, :] + (down * y)[..., None]}

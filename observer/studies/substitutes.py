"""Sources of the dense maps that stand in for one another in the substitution study."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from observer.config.models import Model
from observer.evaluation.protocol.splits import shuffled
from observer.perception.geometry import TICK_MS
from observer.perception.grounding import Grounding
from observer.perception.maps import NetworkMaps
from observer.perception.networks import Proposals
from observer.perception.scanning.scanner import grid_of, tick_count
from observer.perception.things.regions import Appeal, choose
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip

LEAST_SPREAD = 0.015  # of the picture's sides

Detector = Callable[[np.ndarray, tuple[str, ...]], Proposals]
Lenders = Mapping[tuple[str, float], Clip]


def density(boxes: np.ndarray, scores: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """The density of some boxes, given in shares of the picture. As in the semantics cue, mass is score squared."""
    spreads = np.hypot(boxes[:, 2:] / 4, LEAST_SPREAD)
    across, down = (
        np.exp(-((((np.arange(cells) + 0.5) / cells - boxes[:, axis, None]) / spreads[:, axis, None]) ** 2) / 2)
        for axis, cells in enumerate(grid[::-1])
    )
    return (down.T * (scores**2 / spreads.prod(1))) @ across


class PromptedMaps(NetworkMaps):
    """Another detector's regions, under an extractor's prompts and its rule for duplicates."""

    def __init__(
        self, detector: Detector, prompts: Sequence[str], slots: int, least_score: float, every_ms: float, device: str
    ) -> None:
        super().__init__(self._draw, every_ms)
        self.detector, self.prompts, self.slots, self.least_score = detector, tuple(prompts), slots, least_score
        if isinstance(detector, Grounding):  # a generative model takes seconds a picture
            detector.device, detector.memo = device, True

    def _draw(self, rgb: np.ndarray) -> np.ndarray:
        found = self.detector(rgb, self.prompts)
        regions = choose(found, Appeal.none(found.boxes), self.slots, self.least_score)
        return density(regions["box"], regions["score"], grid_of(rgb.shape[1], rgb.shape[0]))


def prompted_maps(vlm: str | Detector, model: Model, every_ms: float) -> dict[str, Any]:
    """The settings of `PromptedMaps`. For a named model they are plain data, so later runs find its maps cached."""
    detector: Any = vlm
    if not callable(vlm):
        named = Grounding(str(vlm))
        named.family  # noqa: B018 (an unsuitable model fails before the long work)
        detector = {"_target_": Grounding, "model": named.model, "revision": named.revision}
    extractor = model.perception.extractor
    rule = {"prompts": extractor.prompts, "slots": extractor.slots, "least_score": extractor.least_score}
    run = {"every_ms": every_ms, "device": model.settings["device"]}
    return {"_target_": PromptedMaps, "detector": detector} | rule | run


@dataclass(frozen=True)
class Borrowed:
    """Maps taken from `model`'s evidence every `every_ms`: one of its layers, or else the density of its regions.

    `lenders` says which clip each stimulus reads it from.
    """

    model: Model = field(repr=False)
    lenders: Lenders = field(repr=False)
    every_ms: float
    layer: str | None = None

    def fingerprint(self, stimulus: Stimulus) -> Any:
        lender, perception = self.lenders[_key(stimulus)].stimulus, self.model.perception
        return [_key(lender), tick_count(lender), perception.identity, perception.extractor.fingerprint]

    def maps(self, stimulus: Stimulus, first_tick: int) -> Iterator[np.ndarray]:
        evidence, every = self.lenders[_key(stimulus)].evidence(self.model), max(round(self.every_ms / TICK_MS), 1)
        for tick in range(first_tick, tick_count(stimulus)):
            shown = tick // every * every % tick_count(evidence.stimulus)
            window = evidence.window(int(evidence.window_numbers(np.array(shown * TICK_MS))))
            things = window.things[shown - window.first_tick]
            if self.layer:
                yield window.layers[self.layer][shown - window.first_tick].sum(0)
            else:
                yield density(things["box_deg"] / np.tile(window.size_deg, 2), things["score"], window.grid)


def _key(stimulus: Stimulus) -> tuple[str, float]:
    return stimulus.sha256, stimulus.start_ms


def themselves(clips: Sequence[tuple[Clip, str]]) -> Lenders:
    return {_key(clip.stimulus): clip for clip, _ in clips}


def strangers(clips: Sequence[tuple[Clip, str]], seed: int) -> Lenders:
    """For each (clip, group), a clip of another scene group."""
    lenders, named = {}, {clip.name: (clip, group) for clip, group in clips}
    order = [named[name] for name in shuffled(named, seed)]
    for at, (clip, group) in enumerate(order):
        following = (order[(at + step) % len(order)] for step in range(1, len(order)))
        lenders[_key(clip.stimulus)] = next(other for other, its_group in following if its_group != group)
    return lenders

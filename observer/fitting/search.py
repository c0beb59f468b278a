"""A handful of gains, by CMA-ES on behaviour in the closed loop.

A generation is one audience: each candidate is a block of the same viewers with its own offsets to their traits, so
all candidates meet the same random numbers.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from observer.config.models import Model
from observer.evaluation.likeness import ClipScore, pool
from observer.evaluation.protocol.splits import shuffled
from observer.fitting.dataset import RecordedClip
from observer.fitting.journal import Journal
from observer.fitting.likelihood import weighted_policy
from observer.fitting.scoring import generate
from observer.motor.crisp import Crisp

CANDIDATES = 10
LARGEST_GAIN, SHARPENING = 1.5, 0.35  # as natural logarithms
STEP_SIZES = {"tempo": 0.1, "amplitude": 0.5, "interest": 0.7, "centre": 0.7, "saliency": 1.5, "semantics": 2.0}
GENERATION_S = 330.0  # of footage; each generation draws its own scene groups
# What one unit of each error costs, in bits of audience agreement.
PRICES = {
    "duration_error": 0.5,
    "amplitude_error": 0.7,
    "return_error": 2.0,
    "audience_dispersion_error": 0.5,
    "duration_ks": 1.0,
    "amplitude_ks": 1.0,
}


def distance(scores: Iterable[ClipScore]) -> float:
    """The loss: distance from human behaviour. A clip left without fixations costs 1, and a missing figure nothing."""
    pooled = pool(scores)
    return float(
        np.nansum(
            [
                pooled["clips_left_out"],
                -pooled["audience_bits"],
                *(price * pooled[name] for name, price in PRICES.items()),
            ]
        )
    )


def gain_names(model: Model) -> list[str]:
    """Each cue's weight, the leaning to long saccades, and the tempo."""
    policy = weighted_policy(model)
    motor = ["amplitude"] * policy.motor_prior + ["tempo"] * isinstance(model.motor.clock, Crisp)
    cues = [cue for cue, weight in policy.weights.items() if weight and not getattr(policy.cues[cue], "cited", False)]
    return cues + motor


def with_gains(model: Model, gains: dict[str, float]) -> dict[str, Any]:
    """The changes that give every viewer these offsets."""
    weights, motor = weighted_policy(model).weights, model.motor
    changes = {f"policy.weights.{cue}": weights[cue] * np.exp(gains[cue]) for cue in gains if cue in weights}
    if "amplitude" in gains:
        before = motor.prior.terms.get("long", {}).get("constant", 0)
        changes["motor.prior.terms.long.constant"] = before + gains["amplitude"]
    if "tempo" in gains:
        changes["motor.timing.tempo.constant"] = motor.timing.tempo.get("constant", 0) + gains["tempo"]
    return {key: round(float(value), 4) for key, value in changes.items()}


def sharpened(model: Model, fixed: Sequence[str]) -> dict[str, Any]:
    """The changes that weigh the picture more against the viewer's own history and habits."""
    cues = set(gain_names(model)) & set(weighted_policy(model).weights) - {"history", *fixed}
    return with_gains(model, dict.fromkeys(sorted(cues), SHARPENING))


def loss(dataset: Sequence[RecordedClip], model: Model, viewers: int, seed: int) -> float:
    return distance(generate(one, model, viewers, seed) for one in dataset)


def distances(
    dataset: Sequence[RecordedClip], model: Model, gains: dict[str, np.ndarray], viewers: int, seed: int
) -> list[float]:
    """Each candidate's loss. `gains` holds each gain's value for every candidate."""
    count = len(next(iter(gains.values())))
    offsets = {name: np.repeat(values, viewers) for name, values in gains.items()}
    scores: list[list[ClipScore]] = [[] for _ in range(count)]
    for recorded in dataset:
        paths = recorded.simulate(model, np.tile(np.arange(viewers), count), seed, **offsets)
        for candidate, own in enumerate(scores):
            own.append(recorded.reference.score(paths.take(candidate * viewers + np.arange(viewers))))
    return [distance(own) for own in scores]


def within_budget(dataset: Sequence[RecordedClip], seed: int, most_s: float) -> list[RecordedClip]:
    """Whole scene groups, drawn until they last this long."""
    kept: list[RecordedClip] = []
    for group in shuffled({recorded.group for recorded in dataset}, seed):
        if sum(recorded.clip.stimulus.duration_ms for recorded in kept) < 1000 * most_s:
            kept += [recorded for recorded in dataset if recorded.group == group]
    return kept


def search(
    dataset: Sequence[RecordedClip],
    model: Model,
    generations: int,
    viewers: int,
    seed: int,
    journal: Journal,
    advance: Callable[[float], None],
    fixed: Sequence[str] = (),
) -> dict[str, Any]:
    """The changes that the search arrives at. Its last few means are averaged, since each is noisy."""
    from cmaes import CMA

    if not any(one.humans.events for one in dataset):  # slow gaze says nothing of the motor model
        fixed = [*fixed, "tempo", "amplitude"]
    names = [name for name in gain_names(model) if name not in fixed]
    if not (names and generations):
        return {}
    scales = np.array([STEP_SIZES.get(name, 1.0) for name in names])
    size = max(len(names), 2)  # CMA-ES needs two dimensions
    bounds = np.tile([-LARGEST_GAIN, LARGEST_GAIN], (size, 1))
    optimiser, means = CMA(np.zeros(size), 0.25, bounds, seed=seed % 2**32, population_size=CANDIDATES), []
    for generation in range(generations):
        candidates = np.array([optimiser.ask() for _ in range(CANDIDATES)])
        gains = dict(zip(names, (candidates[:, : len(names)] * scales).T, strict=True))
        some = within_budget(dataset, seed + generation, GENERATION_S)
        losses = journal.once(partial(distances, some, model, gains, viewers, seed + generation))
        optimiser.tell(list(zip(candidates, losses, strict=True)))
        means.append(optimiser.mean[: len(names)] * scales)
        advance(1)
    return with_gains(model, dict(zip(names, np.mean(means[-max(generations // 3, 1) :], 0), strict=True)))

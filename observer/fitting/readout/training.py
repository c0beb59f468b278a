"""Gradient descent for the read-out, on the likelihood of where people looked.

Centre bias and saliency are in the density too, with each laboratory's own centring and sharpness, so that the read-out
need not imitate them. Their parameters are then dropped: `observer fit` sets those weights in the loop.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn.functional import grid_sample

from observer.config.commands import Train
from observer.fitting.descent import Descent
from observer.fitting.readout.components import Reduction
from observer.fitting.readout.examples import GRID, Example
from observer.motor.state import TYPICAL_PICTURE_DEG
from observer.perception.features.readout import SMEAR_TICKS, appraise, log_weight
from observer.perception.window import LEAST_SPREAD_DEG

BATCH = 16
Y, X = ((torch.arange(cells) + 0.5) / cells for cells in GRID)
Weights = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Recipe:
    members: int = Train.members  # networks trained apart and averaged: one alone depends on its seed
    steps: int = 350  # for each
    hidden: int = 24
    patch_hidden: int = 48
    dropout: float = 0.3
    solo: float = 0.5  # the share of examples that the regions or the patches must explain alone
    decay: float = 0.5
    rate: float = 0.01


def log_density(
    weights: Weights, batch: Sequence[Example], dropout: Callable = lambda values: values, tilt: torch.Tensor | int = 0
) -> torch.Tensor:
    """(examples, *GRID) log probabilities. A `tilt` of 1 leaves the regions alone, and one of -1 the patches."""
    features, boxes, patches, size_deg = _stacked([example.keyframe for example in batch])
    centres, velocities, activity, origins, maps, speed, pan, _, laboratory = _stacked(
        [example[1:] for example in batch]
    )
    draws, offset, spread, patch_draws = appraise(weights, dropout(features), boxes, dropout(patches))
    weight = log_weight(draws, activity.log1p(), weights["region.gains"]).exp() * (boxes[..., 2] > 0)
    cell_variance = 1 / (12 * torch.tensor(GRID[::-1]) ** 2)
    blur = (SMEAR_TICKS * velocities) ** 2 + (LEAST_SPREAD_DEG / size_deg[:, None]) ** 2 + cell_variance
    spread = (spread**2 + blur).sqrt()
    across, down = (
        (-(((axis - (centres + offset)[..., k, None]) / spread[..., k, None]) ** 2) / 2).clamp(min=-25).exp()
        for k, axis in enumerate((X, Y))
    )
    logits = ((down * (weight / (2 * math.pi * spread.prod(-1)))[..., None]).transpose(1, 2) @ across).log1p()
    if patch_draws is not None:
        carried = grid_sample(
            patch_draws.permute(0, 3, 1, 2), 2 * origins - 1, padding_mode="border", align_corners=False
        )
        dense = log_weight(carried.permute(0, 2, 3, 1), maps[..., 1:].log1p(), weights["patch.gains"]).exp().log1p()
        logits = (1 + tilt) * logits + (1 - tilt) * dense
    states = [(200 * speed).log1p(), (size_deg.prod(-1).sqrt() / TYPICAL_PICTURE_DEG).log2(), 1.0 * (speed == 0)]
    state = torch.stack(states, 1)[:, None, None]
    own = weights["other.by_laboratory"]
    own_pull, own_gain = (own - own.mean(0))[laboratory].T[..., None, None]
    pull = (weights["other.centre"] + (state @ weights["other.centre_by_state"] + own_pull)[..., None]).exp()
    gain = (state @ weights["other.gain_by_state"] + own_gain).exp()
    logits = logits * gain + maps[..., :2].log1p() @ weights["other.saliency"]
    middle = (0.5 - weights["other.lead"] / 10 * pan)[:, None, None]
    logits = logits - 8 * (pull[..., 0] * (X - middle[..., 0]) ** 2 + pull[..., 1] * (Y[:, None] - middle[..., 1]) ** 2)
    return logits.flatten(1).log_softmax(1).view_as(logits)


def bits(weights: Weights, batch: Sequence[Example], *noise: Any) -> torch.Tensor:
    """Each example's bits per look, over uniform. `noise` goes to `log_density`."""
    looks = torch.from_numpy(np.stack([example.looks for example in batch]))
    return (log_density(weights, batch, *noise) * looks).sum((1, 2)) / math.log(2) + math.log2(math.prod(GRID))


def _stacked(rows: Sequence[tuple]) -> list:
    return [None if column[0] is None else torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)]


def learn(
    examples: Sequence[Example], chances: np.ndarray, recipe: Recipe, seed: int, advance: Callable[[float], None]
) -> tuple[dict[str, np.ndarray], float]:
    """The read-out's weights on the networks' own features, and its bits over uniform on a sample of the examples."""
    rng = np.random.default_rng(seed)
    reduction = Reduction(examples, rng)
    reduced = reduction.applied(examples)
    members = [_member(reduced, chances, recipe, rng, advance) for _ in range(recipe.members)]
    weights = averaged(members, [1 / len(members)] * len(members))
    tensors = {name: torch.from_numpy(values) for name, values in weights.items()}
    some = rng.choice(len(reduced), (20, BATCH), p=chances / chances.sum())
    score = np.mean([bits(tensors, [reduced[index] for index in batch]).mean().item() for batch in some])
    kept = {name: values for name, values in weights.items() if not name.startswith("other.")}
    return reduction.folded(kept), float(score)


def averaged(members: Sequence[dict[str, np.ndarray]], shares: Sequence[float]) -> dict[str, np.ndarray]:
    """One wide network whose outputs are a weighted mean of the members'."""
    joined = {}
    for name in members[0]:
        parts = [member[name] for member in members]
        scaled = [np.float32(share) * part for share, part in zip(shares, parts, strict=True)]
        if name.endswith((".weight", ".bias")):
            joined[name] = np.concatenate(parts, -1)
        else:
            joined[name] = np.concatenate(scaled) if name.endswith(".out") else np.sum(scaled, 0)
    return joined


def _initial(examples: Sequence[Example], recipe: Recipe, rng: np.random.Generator) -> Weights:
    features, patches, hidden = examples[0].keyframe.features, examples[0].keyframe.patches, recipe.hidden
    shapes = {"region.weight": (features.shape[-1], hidden), "region.bias": (hidden,), "size.weight": (2, hidden)}
    shapes |= {"region.out": (hidden, 6), "region.out_bias": (6,), "region.gains": (3,)}
    shapes |= {"other.centre": (2,), "other.centre_by_state": (3,), "other.gain_by_state": (3,), "other.saliency": (2,)}
    shapes |= {"other.lead": (1,), "other.by_laboratory": (max(one.laboratory for one in examples) + 1, 2)}
    if patches is not None:
        wide = recipe.patch_hidden
        shapes |= {"under.weight": (patches.shape[-1], hidden), "under.bias": (hidden,), "patch.gains": (3,)}
        shapes |= {"patch.weight": (patches.shape[-1], wide), "patch.bias": (wide,)}
        shapes |= {"patch.out": (wide, 2), "patch.out_bias": (2,)}
    scales = {"weight": 0.6, "out": 0.06}
    return {
        name: torch.tensor(
            scales.get(name.split(".")[1], 0) * rng.standard_normal(shape) / math.sqrt(max(shape[0], 9))
        ).float()
        for name, shape in shapes.items()
    }


def _member(
    examples: Sequence[Example], chances: np.ndarray, recipe: Recipe, rng: np.random.Generator, advance: Callable
) -> dict[str, np.ndarray]:
    weights = {name: values.requires_grad_() for name, values in _initial(examples, recipe, rng).items()}
    few = {name for name in weights if name.startswith("other.") or name.endswith(".gains")}
    groups = [
        {"params": [weights[name] for name in weights if name not in few], "weight_decay": recipe.decay},
        {"params": [weights[name] for name in sorted(few)], "weight_decay": 0},
    ]
    cycle = partial(
        torch.optim.lr_scheduler.OneCycleLR,
        max_lr=[recipe.rate, 3 * recipe.rate],
        total_steps=recipe.steps,
        pct_start=0.1,
    )
    descent = Descent(groups, cycle, 3)

    def dropout(values: torch.Tensor | None) -> torch.Tensor | None:
        if values is None:
            return None
        kept = rng.random((len(values), *[1] * (values.ndim - 2), values.shape[-1])) > recipe.dropout
        return values * torch.from_numpy(kept / np.float32(1 - recipe.dropout))

    for chosen in rng.choice(len(examples), (recipe.steps, BATCH), p=chances / chances.sum()):
        # Behind the gate a viewer often has only one of the two.
        tilt = rng.choice([-1, 1], (BATCH, 1, 1)) * (rng.random((BATCH, 1, 1)) < recipe.solo)
        descent.step(-bits(weights, [examples[index] for index in chosen], dropout, torch.from_numpy(tilt)).mean())
        advance(1)
    return {name: values.detach().numpy() for name, values in weights.items()}

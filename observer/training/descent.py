"""Gradient descent for the read-out, on the likelihood of where people looked.

Centre bias and saliency are in the density too, so that the read-out need not imitate them. Their parameters are then
dropped: `observer fit` sets those weights in the loop.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import grid_sample

from observer.perception.readout import appraise, stirring
from observer.perception.window import LEAST_SPREAD_DEG
from observer.training.examples import GRID, Example, Keyframe

BATCH = 16
Y, X = ((torch.arange(cells) + 0.5) / cells for cells in GRID)


@dataclass(frozen=True)
class Recipe:
    steps: int = 600
    hidden: int = 24
    patch_hidden: int = 16
    region_components: int = 96
    patch_components: int = 48
    dropout: float = 0.2
    decay: float = 0.5
    rate: float = 0.01


class Components:
    """The features' leading principal components, half whitened. With few scenes, the rest only overfit."""

    def __init__(self, rows: np.ndarray, count: int) -> None:
        rows = rows.astype(np.float32)
        variances, axes = np.linalg.eigh(np.cov(rows.T))
        deviations = np.sqrt(np.maximum(variances[::-1][:count], 1e-6))
        self.mean, self.matrix = (
            rows.mean(0),
            (axes[:, ::-1][:, :count] / np.sqrt(deviations * deviations.mean())).astype("f4"),
        )

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean) @ self.matrix

    def folded(self, weight: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A layer on the components, as one on the features."""
        return self.matrix @ weight, bias - self.mean @ self.matrix @ weight


class Learner:
    def __init__(self, examples: Sequence[Example], recipe: Recipe, seed: int) -> None:
        self.recipe, self.rng = recipe, np.random.default_rng(seed)
        self._reduced: dict[int, Keyframe] = {}
        some = [examples[index].keyframe for index in self.rng.integers(len(examples), size=400)]
        rows = np.concatenate([self.rng.choice(one.features[one.boxes[:, 2] > 0], 50) for one in some])
        self.components = {"region": Components(rows, recipe.region_components)}
        shapes = {
            "region.weight": (self.components["region"].matrix.shape[1], recipe.hidden),
            "region.bias": (recipe.hidden,),
        }
        shapes |= {"size": (2, recipe.hidden), "region.out": (recipe.hidden, 5), "region.out_bias": (5,)}
        if some[0].patches is not None:
            rows = np.concatenate([self.rng.choice(np.vstack(one.patches), 50) for one in some])  # type: ignore[arg-type]
            self.components["patch"], width = (
                Components(rows, recipe.patch_components),
                recipe.hidden + recipe.patch_hidden,
            )
            shapes |= {"patch.weight": (self.components["patch"].matrix.shape[1], width), "patch.bias": (width,)}
            shapes |= {"patch.out": (recipe.patch_hidden,), "patch.out_bias": (1,)}
        self.weights = {name: self._initial(name, shape) for name, shape in shapes.items()}
        self.others = torch.zeros(13, requires_grad=True)

    def _initial(self, name: str, shape: tuple[int, ...]) -> torch.Tensor:
        scale = 0 if name.endswith("bias") else (0.06 if name.endswith("out") else 0.6) / math.sqrt(max(shape[0], 9))
        return torch.tensor(scale * self.rng.standard_normal(shape), dtype=torch.float32, requires_grad=True)

    def _keyframe(self, whole: Keyframe) -> Keyframe:
        if id(whole) not in self._reduced:
            patches = None if whole.patches is None else self.components["patch"](whole.patches)
            self._reduced[id(whole)] = whole._replace(
                features=self.components["region"](whole.features), patches=patches
            )
        return self._reduced[id(whole)]

    def bits(self, batch: Sequence[Example], dropout: float = 0.0) -> torch.Tensor:
        """Each example's mean over its looks of the log density, in bits over uniform."""
        keyframes = zip(*(self._keyframe(example.keyframe) for example in batch), strict=True)
        features, boxes, patches, size_deg = (
            None if part[0] is None else torch.from_numpy(np.stack(part)) for part in keyframes
        )
        centres, activity, origins, saliency, speed, looks = (
            torch.from_numpy(np.stack(part)) for part in list(zip(*batch, strict=True))[1:]
        )
        features, patches = (self._thinned(values, dropout) for values in (features, patches))
        weight, offset, spread, patch_weights = appraise(self.weights, features, boxes, patches)
        other = 3 * self.others
        weight = weight * stirring(other[:3], activity) * (boxes[..., 2] > 0)
        spread = (
            spread**2 + (LEAST_SPREAD_DEG / size_deg[:, None]) ** 2 + 1 / (12 * torch.tensor(GRID[::-1]) ** 2)
        ).sqrt()
        across, down = (
            (-(((axis - (centres + offset)[..., k, None]) / spread[..., k, None]) ** 2) / 2).clamp(min=-25).exp()
            for k, axis in enumerate((X, Y))
        )
        logits = ((down * (weight / (2 * math.pi * spread.prod(-1)))[..., None]).transpose(1, 2) @ across).log1p()
        if patch_weights is not None:
            carried = grid_sample(patch_weights[:, None], 2 * origins - 1, padding_mode="border", align_corners=False)
            logits = logits + carried[:, 0].log1p()
        states = [(200 * speed).log1p(), (size_deg.prod(-1).sqrt() / 22).log2(), 1.0 * (speed == 0)]
        state = torch.stack(states, 1)[:, None, None]
        pull = (other[3:5] + (state @ other[5:8])[..., None]).exp()
        logits = logits * (state @ other[8:11]).exp() + saliency.log1p() @ other[11:13]
        logits = logits - 8 * (pull[..., 0] * (X - 0.5) ** 2 + pull[..., 1] * (Y[:, None] - 0.5) ** 2)
        return (logits.flatten(1).log_softmax(1) * looks.flatten(1)).sum(1) / math.log(2) + math.log2(math.prod(GRID))

    def _thinned(self, values: torch.Tensor | None, dropout: float) -> torch.Tensor | None:
        if values is None or not dropout:
            return values
        kept = self.rng.random((len(values), *[1] * (values.ndim - 2), values.shape[-1])) > dropout
        return values * torch.from_numpy(kept) / (1 - dropout)

    def learn(self, examples: Sequence[Example], chances: np.ndarray, advance: Callable[[float], None]) -> None:
        recipe, everything = self.recipe, [*self.weights.values(), self.others]
        groups = [
            {"params": everything[:-1], "weight_decay": recipe.decay},
            {"params": [self.others], "weight_decay": 0},
        ]
        optimiser = torch.optim.AdamW(groups, lr=recipe.rate)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.rate, total_steps=recipe.steps, pct_start=0.1)
        for chosen in self.rng.choice(len(examples), (recipe.steps, BATCH), p=chances / chances.sum()):
            optimiser.zero_grad()
            (-self.bits([examples[index] for index in chosen], recipe.dropout).mean()).backward()
            torch.nn.utils.clip_grad_norm_(everything, 3)
            optimiser.step()
            schedule.step()
            advance(1)

    def export(self) -> dict[str, np.ndarray]:
        """The weights on the networks' own features."""
        arrays = {name: values.detach().numpy() for name, values in self.weights.items()}
        for part, components in self.components.items():
            arrays[f"{part}.weight"], arrays[f"{part}.bias"] = components.folded(
                arrays[f"{part}.weight"], arrays[f"{part}.bias"]
            )
        return {name: np.ascontiguousarray(values, np.float32) for name, values in arrays.items()} | {
            "stirring": 3 * self.others[:3].detach().numpy()
        }

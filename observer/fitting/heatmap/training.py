"""The published recipe: a three-part loss, AdamW with cosine decay, and an encoder that is frozen at first."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, mse_loss

from observer.config.commands import HeatmapRecipe
from observer.fitting.descent import Descent
from observer.fitting.heatmap.pictures import Part, Picture
from observer.perception.cache.storage import memoised
from observer.perception.cache.usage import keep_within_limit
from observer.perception.features.heatmap_weights import Record, packed
from observer.perception.features.unet import Decoder, Encoder, as_density, as_pixels, shapes_of
from observer.perception.networks import placement
from observer.support.progress import progress

LOSS_WEIGHTS = {"bce": 0.4, "mse": 0.3, "kl": 0.3}
WEIGHT_DECAY = 0.1
CALIBRATION_PICTURES = 32


def loss_parts(logits: Tensor, density: Tensor) -> dict[str, Tensor]:
    """BCE and MSE compare the sigmoid with the target at a peak of one; KL compares both as densities."""
    logits, density = logits.flatten(1), density.flatten(1)
    target, log_predicted = density / density.amax(1, keepdim=True), logsigmoid(logits).log_softmax(1)
    parts = {
        "bce": binary_cross_entropy_with_logits(logits, target),
        "mse": mse_loss(logits.sigmoid(), target),
        "kl": (density.xlogy(density) - density * log_predicted).sum(1).mean(),
    }
    return parts | {"loss": sum(LOSS_WEIGHTS[name] * part for name, part in parts.items())}


class Trainer:
    def __init__(self, recipe: HeatmapRecipe, train: Part, seed: int = 0, device: str = "auto") -> None:
        self.recipe, self.train, self.device = recipe, train, placement(device, "fp32")[0]
        self.rng, self.tuned = np.random.default_rng(seed), False
        torch.manual_seed(seed)
        self.encoder = Encoder(str(recipe.encoder), random=not recipe.pretrained).to(self.device)
        self.decoder = Decoder(shapes_of(self.encoder)).to(self.device)
        some = self._shuffled()[:CALIBRATION_PICTURES]
        if not recipe.pretrained:
            self.encoder.calibrate(as_pixels([picture.rgb for picture in some], self.device))
        self._frozen_digest = self.encoder.digest()
        self.decoder.calibrate(self._frozen_grids(some))

    def fit(self, validation: Part) -> pd.DataFrame:
        """Keep the epoch with the least validation loss. Returns each epoch's losses."""
        recipe, rows, least = self.recipe, [], math.inf
        rates = {self.decoder: recipe.learning_rate, self.encoder: recipe.encoder_learning_rate}
        groups = [
            {"params": module.parameters(), "lr": rate, "weight_decay": WEIGHT_DECAY} for module, rate in rates.items()
        ]
        steps = recipe.epochs * math.ceil(len(self.train.pictures) / recipe.batch)
        descent = Descent(groups, partial(torch.optim.lr_scheduler.CosineAnnealingLR, T_max=steps), 1.0)
        with progress("Training", steps) as advance:
            for epoch in range(1, recipe.epochs + 1):
                self.tuned, rate, seen = epoch > recipe.frozen_epochs, descent.schedule.get_last_lr()[0], []
                self.decoder.train()
                for batch in self._batches(self._shuffled()):
                    descent.step((parts := self._losses(batch))["loss"])
                    seen.append({name: part.item() for name, part in parts.items()} | {"pictures": len(batch)})
                    advance(1)
                checked = _mean(self._validate(validation.pictures))
                if not math.isfinite(checked["loss"]):
                    raise ValueError(
                        f"the loss ran away in epoch {epoch}; lower learning_rate or encoder_learning_rate"
                    )
                facts = {"epoch": epoch, "encoder": "tuned" if self.tuned else "frozen", "learning_rate": rate}
                rows += [facts | {"part": "train"} | _mean(seen), facts | {"part": "validation"} | checked]
                if checked["loss"] < least:
                    least, chosen, best = checked["loss"], epoch, [deepcopy(module.state_dict()) for module in rates]
        for module, state in zip(rates, best, strict=True):
            module.load_state_dict(state)
        self.tuned = chosen > recipe.frozen_epochs
        keep_within_limit()
        return pd.DataFrame(rows).assign(chosen=lambda table: table.epoch == chosen)

    @torch.no_grad()
    def densities(self, pictures: Sequence[Picture]) -> Iterator[np.ndarray]:
        self.decoder.eval()
        for batch in self._batches(pictures):
            yield from as_density(self._logits(batch))

    def weights(self, validation: Part) -> bytes:
        hashes = sorted({*self.train.hashes.values(), *validation.hashes.values()})
        centre = list(self.train.centre_bias())
        record = Record(self.encoder.name, self.encoder.digest(), self.decoder.shapes, hashes, centre)
        own = {"encoder": self.encoder} if self.tuned or not self.recipe.pretrained else {}
        return packed(record, {"decoder": self.decoder} | own)

    @torch.no_grad()
    def _validate(self, pictures: Sequence[Picture]) -> list[dict[str, float]]:
        self.decoder.eval()
        return [
            {name: part.item() for name, part in self._losses(batch).items()} | {"pictures": len(batch)}
            for batch in self._batches(pictures)
        ]

    def _losses(self, batch: Sequence[Picture]) -> dict[str, Tensor]:
        targets = np.stack([picture.blurred(self.recipe.blur_deg) for picture in batch])
        return loss_parts(self._logits(batch), torch.tensor(targets, dtype=torch.float32, device=self.device))

    def _logits(self, batch: Sequence[Picture]) -> Tensor:
        pixels = as_pixels([picture.rgb for picture in batch], self.device)
        return self.decoder(self.encoder(pixels) if self.tuned else self._frozen_grids(batch), pixels)

    def _frozen_grids(self, batch: Sequence[Picture]) -> list[Tensor]:
        """The frozen encoder sees each picture once, in this run or an earlier one."""

        @torch.no_grad()
        def encoded(rgb: np.ndarray) -> dict[str, np.ndarray]:
            made = self.encoder(as_pixels([rgb], self.device))
            return {str(k): grid[0].permute(1, 2, 0).half().cpu().numpy() for k, grid in enumerate(made)}

        held = [memoised(f"{self._frozen_digest} {self.decoder.shapes}", one.rgb, encoded) for one in batch]
        stacked = (np.stack([grids[str(k)] for grids in held]) for k in range(len(self.decoder.shapes)))
        return [torch.from_numpy(grid).to(self.device).float().permute(0, 3, 1, 2) for grid in stacked]

    def _shuffled(self) -> list[Picture]:
        return [self.train.pictures[at] for at in self.rng.permutation(len(self.train.pictures))]

    def _batches(self, pictures: Sequence[Picture]) -> list[Sequence[Picture]]:
        return [pictures[start : start + self.recipe.batch] for start in range(0, len(pictures), self.recipe.batch)]


def _mean(batches: list[dict[str, float]]) -> dict[str, float]:
    table = pd.DataFrame(batches)
    sizes = table.pop("pictures")
    return dict(zip(table, np.average(table, axis=0, weights=sizes).tolist(), strict=True))

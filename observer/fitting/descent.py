"""Gradient descent, for the read-out and for the heat-map network."""

from collections.abc import Callable, Sequence
from typing import Any

import torch


class Descent:
    """AdamW on some groups of parameters, with clipped gradients. `schedule` makes the rates' schedule from it."""

    def __init__(self, groups: Sequence[dict[str, Any]], schedule: Callable[[Any], Any], largest_norm: float) -> None:
        self.optimiser, self.largest_norm = torch.optim.AdamW(groups), largest_norm
        self.schedule = schedule(self.optimiser)

    def step(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        parameters = [parameter for group in self.optimiser.param_groups for parameter in group["params"]]
        torch.nn.utils.clip_grad_norm_(parameters, self.largest_norm)
        self.optimiser.step()
        self.schedule.step()

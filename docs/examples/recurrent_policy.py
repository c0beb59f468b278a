"""Fit a small recurrent policy to people's gaze, and score it beside the readable one.

python recurrent_policy.py [light]    on made-up gaze
python recurrent_policy.py default CORPUS    trains on all but the test split, and scores that
"""

import sys

import numpy as np
import torch
from toy_study import toy_corpus

import observer
from observer.config.models import Model
from observer.imitation import Demonstration, Inputs
from observer.motor.aiming import DRAWS, Aim
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.prior import COEFFICIENTS
from observer.motor.state import EyeState
from observer.perception.percept import Percept

RINGS = torch.linspace(-1, 3, 6)  # log amplitudes in degrees
Seen = dict[str, torch.Tensor]
MOVES, MEMORY, STEPS = 3, 32, 1500


def cell_features(seen: Seen) -> torch.Tensor:
    """(steps, cells, features): the readable density, the maps, and each cell's place from the gaze and centre."""
    rows, columns = seen["readable"].shape[1:]
    y, x = ((torch.arange(count) * 2 + 1) / count - 1 for count in (rows, columns))
    places = torch.cartesian_prod(y, x).flip(1)
    saccades_deg = (places - seen["gaze"][:, None]) * seen["size_deg"][:, None] / 2
    amplitude_deg = (saccades_deg.square().sum(-1, keepdim=True) + 0.05).sqrt()
    direction, last = saccades_deg / amplitude_deg, torch.nn.functional.normalize(seen["saccade"] * seen["size_deg"])
    rings = (amplitude_deg.log() - RINGS).square().neg().exp()
    maps = torch.cat([seen["readable"][:, None], seen["maps"]], 1).flatten(2).transpose(1, 2)
    centre = places.square().expand_as(direction)
    return torch.cat(
        [maps, amplitude_deg.log(), rings, direction[..., :1] ** 2, direction @ last[..., None], centre], -1
    )


class Network(torch.nn.Module):
    """A GRU chooses among a few kinds of move, and weighs the cells' features for each."""

    def __init__(self, seen: Seen) -> None:
        super().__init__()
        self.memory = torch.nn.GRU(seen["state"].shape[1] + 4, MEMORY, batch_first=True)
        self.head = torch.nn.Linear(MEMORY, MOVES * (1 + cell_features(seen).shape[-1]))
        with torch.no_grad():  # the moves start as the readable policy, from blunt to sharp
            self.head.weight *= 0.1
            self.head.bias.zero_().view(MOVES, -1)[:, 1] = torch.linspace(0.2, 1, MOVES)

    def forward(self, seen: Seen, sequences: int, memory: torch.Tensor | None = None) -> tuple[torch.Tensor, ...]:
        """Log probabilities (steps, cells) for this many sequences of equal length, and their memory."""
        state = torch.cat([seen["state"], seen["gaze"], seen["saccade"]], 1).unflatten(0, (sequences, -1))
        hidden, memory = self.memory(state, memory)
        out = self.head(hidden.flatten(0, 1)).unflatten(1, (MOVES, -1))
        moves = (out[..., 1:] @ cell_features(seen).transpose(1, 2)).log_softmax(-1)
        return (out[..., :1].log_softmax(1) + moves).logsumexp(1), memory


def tensors(observations: dict[str, np.ndarray]) -> Seen:
    return {name: torch.from_numpy(values) for name, values in observations.items()}


def trained(shown: list[Demonstration], steps: int) -> Network:
    torch.manual_seed(0)
    network = Network(tensors(shown[0].observations))
    optimiser = torch.optim.AdamW(network.parameters(), 0.005, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for index in np.random.default_rng(0).integers(len(shown), size=steps):
        seen, actions = tensors(shown[index].observations), torch.from_numpy(shown[index].actions)
        rows, columns = seen["readable"].shape[1:]
        x, y = ((actions + 1).clamp(max=1.9999) / 2 * torch.tensor([columns, rows])).long().T
        optimiser.zero_grad()
        torch.nn.functional.nll_loss(network(seen, 1)[0], y * columns + x).backward()
        optimiser.step()
        schedule.step()
    return network


class RecurrentPolicy:
    def __init__(self, network: Network, model: Model) -> None:
        self.network, self.inputs = network, Inputs(model)

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.inputs.reset(viewers, motor)
        self.viewers, self.memory = viewers, torch.zeros(1, len(viewers), MEMORY)

    @torch.no_grad()
    def aim(self, percept: Percept, eye: EyeState) -> Aim:
        seen = tensors(self.inputs(percept, eye))
        log_chances, self.memory[:, eye.rows] = self.network(seen, len(eye.rows), self.memory[:, eye.rows])
        no_prior = np.zeros((len(eye.rows), COEFFICIENTS), np.float32)
        return Aim(log_chances.view_as(seen["readable"]).numpy(), no_prior, eye)

    def act(self, percept: Percept, eye: EyeState) -> np.ndarray:
        return self.aim(percept, eye).sample(self.viewers.uniform("aim", eye.rows, eye.step, DRAWS))


readable = observer.load_model(perception=sys.argv[1] if sys.argv[1:] else "default")
corpus, taught, scored, steps = (
    (sys.argv[2], None, "test", STEPS) if sys.argv[2:] else (toy_corpus(), "train", "dev", 150)
)
network = trained(observer.demonstrations(corpus, taught, model=readable), steps)
viewers = {"readable": readable, "recurrent": readable.changed({"policy": RecurrentPolicy(network, readable)})}
scores = {name: observer.evaluate(corpus, split=scored, model=model).scores for name, model in viewers.items()}
for name, own in scores.items():
    print(f"The {name} policy", own.headline(), sep="\n")

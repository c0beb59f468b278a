"""People's gaze as (observation, action) sequences, from which a policy of your own can learn."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from observer.config.models import Model, load_model
from observer.envs.observations import Observation, Observations, actions_of, resampled
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol.splits import without_test
from observer.fitting.dataset import RecordedClip, dataset_of
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.simulation.teacher_forcing import choices

MOST_CELLS = 500_000_000  # of all steps' grids together, which take about 7 GB


@dataclass(frozen=True)
class Demonstration:
    """One person's viewing of one clip. Every array's first axis runs over their saccades."""

    stimulus: str
    group: str
    viewer: str
    observations: Observation  # as `Inputs` gives them
    actions: np.ndarray  # (steps, 2) where each saccade landed, from -1 to 1


class Inputs:
    """The environment's observation without its frame, and two more keys. A trained policy calls this too.

    `readable` is the log probability that the viewer's own policy, when it does not roam, gives each cell of the grid.
    `size_deg` is the picture's width and height.
    """

    def __init__(self, model: Model, grid: tuple[int, int] = Observations.grid, things: int | None = None) -> None:
        self.observations, self.policy = Observations(None, grid, things), model.policy()
        if not hasattr(self.policy, "aim"):
            raise ValueError("the viewer's policy has no `aim`, so it gives no density")

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.policy.reset(replace(viewers, offsets={**viewers.offsets, "roaming": -np.ones(len(viewers))}), motor)

    def __call__(self, percept: Percept, eye: EyeState) -> Observation:
        chances = resampled(self.policy.aim(percept, eye).probabilities(), self.observations.grid)  # type: ignore[attr-defined]
        readable = np.log(chances / chances.sum((1, 2), keepdims=True)).astype(np.float32)
        size_deg = np.tile(eye.size_deg.astype(np.float32), (len(eye.rows), 1))
        return self.observations(percept, eye) | {"readable": readable, "size_deg": size_deg}


def demonstrations(
    corpus: str | Path | Corpus,
    split: str | list[str] | None = None,
    *,
    grid: tuple[int, int] = Observations.grid,
    things: int | None = None,
    seed: int = 0,
    model: Model | None = None,
    **settings: Any,
) -> list[Demonstration]:
    """Hold the viewer's eye to each person's gaze, and note what it saw before each of their saccades.

    The list is a torch `Dataset` as it is. The test split is given only when it is named. `settings` are the viewer's.

    Example:
        first = observer.demonstrations("data/hevc33", "train")[0]
        first.observations["maps"].shape, first.actions.shape  # (steps, layers, 36, 64), (steps, 2)
    """
    model, whole = load_model(model, **settings), read_corpus(corpus)
    dataset = dataset_of(whole.select(split) if split else without_test(whole), model)
    if (steps := sum(len(one.humans) for one in dataset)) * grid[0] * grid[1] > MOST_CELLS:
        most = MOST_CELLS // (grid[0] * grid[1])
        raise ValueError(f"{steps:,} fixations are too many to hold; the limit is {most:,} at this grid")
    return [made for one in dataset for made in _of_clip(one, model, grid, things, seed)]


def _of_clip(
    recorded: RecordedClip, model: Model, grid: tuple[int, int], things: int | None, seed: int
) -> list[Demonstration]:
    humans, inputs = recorded.humans, Inputs(model.prompted(recorded.clip.prompts), grid, things)
    viewing, table = recorded.viewing(model, humans.n_trials, seed), {}
    inputs.reset(viewing.viewers, model.motor)
    for rows, at in choices(viewing, humans):
        for name, values in inputs(*viewing.perceive(rows)).items():
            if name not in table:
                table[name] = np.zeros((len(humans), *values.shape[1:]), values.dtype)
            table[name][at] = values
    actions = actions_of(humans.xy_deg, humans.size_deg).astype(np.float32)
    spans = map(slice, humans.bounds[:-1] + 1, humans.bounds[1:], strict=True)
    return [
        Demonstration(
            recorded.clip.name, recorded.group, str(viewer), {key: table[key][own] for key in table}, actions[own]
        )
        for viewer, own in zip(humans.viewers, spans, strict=True)
        if own.stop > own.start
    ]

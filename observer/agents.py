"""An agent that was trained in the environment, as a policy for `watch` and `evaluate`."""

from collections.abc import Callable

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from observer.envs.observations import Observation, Observations, actions_of, targets_of
from observer.motor.aiming import DRAWS, Aim
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.state import EyeState
from observer.perception.percept import Percept

Agent = Callable[[Observation], np.ndarray]  # from a batch of observations to (viewers, 2) actions


class AgentPolicy:
    """A trained agent as a policy. It has no density, so it is scored on generation alone.

    Args:
        agent: turns a dict of (viewers, ...) observations into (viewers, 2) actions from -1 to 1.
        space: the observation space that it was trained on. It is shown those keys, at those sizes.
    """

    def __init__(self, agent: Agent, space: spaces.Dict) -> None:
        if not isinstance(space, spaces.Dict):
            raise ValueError("space must be the environment's Dict space; flatten observations inside the agent")
        self.agent, self.space, self.observations = agent, space, Observations.like(space)

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.viewers, self.motor = viewers, motor

    def act(self, percept: Percept, eye: EyeState) -> np.ndarray:
        return targets_of(self.actions(percept, eye), eye.size_deg)

    def actions(self, percept: Percept, eye: EyeState) -> np.ndarray:
        made = self.observations(percept, eye)
        for key, box in self.space.items():
            # A frame is always made at the size asked for.
            if key not in made or (key != "frame" and made[key].shape[1:] != box.shape):
                raise ValueError(
                    f"the agent was trained on {key} of shape {box.shape}, which this model does not give; "
                    "use the perception, prompts and maps that it was trained with"
                )
        actions = np.asarray(self.agent({key: made[key] for key in self.space}), float)
        if actions.shape != (len(eye.rows), 2) or not np.isfinite(actions).all():
            raise ValueError(f"an agent must give finite actions of shape {(len(eye.rows), 2)}, not {actions.shape}")
        return actions


class GaussianAgentPolicy(AgentPolicy):
    """As `AgentPolicy`, but the action is the mean of a Gaussian that is cut at the picture's edges.

    `spread` is its SD in the actions' units: one number, or (x, y). As a density, it is scored on prediction too.
    """

    def __init__(self, agent: Agent, space: spaces.Dict, spread: ArrayLike) -> None:
        super().__init__(agent, space)
        self.spread = np.asarray(spread, float)
        if self.spread.shape not in ((), (2,)) or not (self.spread > 0).all():
            raise ValueError(f"spread must be one or two numbers above 0, not {spread!r}")

    def aim(self, percept: Percept, eye: EyeState) -> Aim:
        means, spreads = np.clip(self.actions(percept, eye), -1, 1), np.broadcast_to(self.spread, 2)
        x, y = (
            ((actions_of(centres, eye.size_deg[axis]) - means[:, axis, None]) / spreads[axis]) ** 2 / -2
            for axis, centres in enumerate(percept.cell_centres_deg())
        )
        flat = self.motor.prior.coefficients(percept.features | eye.features, 0 * eye.time_ms) * np.float32(0)
        return Aim((x[:, None] + y[:, :, None]).astype(np.float32), flat, eye)

    def act(self, percept: Percept, eye: EyeState) -> np.ndarray:
        return self.aim(percept, eye).sample(self.viewers.uniform("aim", eye.rows, eye.step, DRAWS))

"""`observer:Viewing-v0`, single and vector. One step is one foveation, and one episode is one viewer on one clip."""

from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from observer.envs.episodes import Episodes, Task
from observer.envs.observations import Observation
from observer.envs.viewing import Viewing

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 4}


class Queue:
    """Viewers wait their turn by number, and are those of `watch` with the same seed."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.seed: int | None = None
        self.stimulus: str | None = None

    def reset(self, seed: int | None, options: dict[str, Any] | None, rng: np.random.Generator) -> None:
        options, slots = options or {}, self.episodes.slots
        if unknown := set(options) - {"viewer", "stimulus"}:
            raise ValueError(f"reset's options are viewer and stimulus, not {min(unknown)!r}")
        first = options.get("viewer", 0)
        if not (isinstance(first, Integral) and int(first) >= 0):
            raise ValueError(f"viewer must be a whole number of at least 0, not {first!r}")
        if seed is not None or self.seed is None or "viewer" in options:
            self._next = int(first) + slots
        if seed is not None or self.seed is None:
            self.seed = int(rng.integers(2**63)) if seed is None else seed
        self.stimulus = options.get("stimulus")
        self.seat(slots)

    def seat(self, slots: np.ndarray) -> None:
        assert self.seed is not None
        self.episodes.begin(slots, self.seed, self._next[slots], self.stimulus)
        self._next[slots] += len(self.episodes.slots)


def _action_space() -> spaces.Box:
    return spaces.Box(-1, 1, (2,), np.float32)


def _render_mode(mode: str | None) -> str | None:
    if mode not in (None, *METADATA["render_modes"]):
        raise ValueError(f"render_mode must be rgb_array or None, not {mode!r}")
    return mode


class ViewingEnv(gymnasium.Env):
    metadata = METADATA

    def __init__(self, task: Task, render_mode: str | None = None) -> None:
        self.render_mode, self._episodes = _render_mode(render_mode), Episodes(task, 1)
        self.observation_space, self.action_space = self._episodes.observation_space, _action_space()
        self.observation_names = self._episodes.observation_names
        self._queue, self._done = Queue(self._episodes), True

    @property
    def viewing(self) -> Viewing:
        """The core of this episode, in which the viewer is row 0. It lets one of the project's policies play."""
        return self._episodes.viewings[self._episodes.stimuli[0]]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self._queue.reset(seed, options, self.np_random)
        self._done = False
        return _first(self._episodes.observe()), self._episodes.info(0)

    def step(self, action: np.ndarray) -> tuple[Observation, float, bool, bool, dict]:
        if self._done:
            raise ResetNeeded("no episode is under way: call reset()")
        rewards, done = self._episodes.step(self._episodes.slots, np.asarray(action, float)[None])
        self._done = bool(done[0])
        return _first(self._episodes.observe()), float(rewards[0]), self._done, False, self._episodes.info(0)

    def render(self) -> Any:
        return self._episodes.render(0) if self.render_mode else None

    def close(self) -> None:
        self._episodes.viewings.clear()


class ViewingVectorEnv(VectorEnv):
    """Sub-environment k seats viewers k, k + `num_envs`, and so on."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, task: Task, num_envs: int, render_mode: str | None = None) -> None:
        self.num_envs, self.render_mode, self._episodes = num_envs, _render_mode(render_mode), Episodes(task, num_envs)
        self.single_observation_space, self.single_action_space = self._episodes.observation_space, _action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names = self._episodes.observation_names
        self._queue, self._done = Queue(self._episodes), np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self._queue.reset(seed, options, self.np_random)
        self._done[:] = False
        return self._episodes.observe(), self._masked(self._episodes.info())

    def step(self, actions: np.ndarray) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, dict]:
        if self._queue.seed is None:
            raise ResetNeeded("no episode is under way: call reset()")
        rewards, done = self._episodes.step(np.flatnonzero(~self._done), np.asarray(actions, float))
        if self._done.any():
            self._queue.seat(np.flatnonzero(self._done))
        self._done = done.copy()
        return self._episodes.observe(), rewards, done, np.zeros_like(done), self._masked(self._episodes.info())

    def render(self) -> Any:
        return tuple(map(self._episodes.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.viewings.clear()

    def _masked(self, info: dict[str, Any]) -> dict[str, Any]:
        """Gymnasium pairs each key with a mask of the sub-environments that have it."""
        nested = {key: self._masked(value) if isinstance(value, dict) else value for key, value in info.items()}
        return nested | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


def _first(batch: Observation) -> Observation:
    return {key: values[0] for key, values in batch.items()}

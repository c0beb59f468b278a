"""`observer:Viewing-v0`, single and vector. One step is one foveation, and one episode is one viewer on one clip."""

from typing import Annotated, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from observer.envs.episodes import Episodes, Task
from observer.envs.observations import Observation
from observer.envs.viewing import Viewing
from observer.support.schema import Setting, checked

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 4}
Seed = Annotated[int | None, Setting(low=0)]


class Queue:
    """Each slot seats viewers by number, who are those of `watch` with the slot's seed."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes, count = episodes, len(episodes.slots)
        self.seeds: np.ndarray = np.full(count, None)
        self.stimuli: np.ndarray = np.full(count, None)
        self._next, self._stride = episodes.slots.copy(), np.full(count, count)

    def reset(self, slots: np.ndarray, seed: Any, options: dict[str, Any], rng: np.random.Generator) -> None:
        """One seed deals its audience out over the slots. A list of them gives each slot an audience of its own."""
        if unknown := set(options) - {"viewer", "stimulus"}:
            raise ValueError(f"reset's options are viewer and stimulus, not {min(unknown)!r}")
        first, count = checked("viewer", Annotated[int, Setting(low=0)], options.get("viewer", 0)), len(self.seeds)
        seeds = checked("seed", list[Seed], seed) if (apart := np.ndim(seed) > 0) else [seed] * count
        if len(seeds) != count:
            raise ValueError(f"a list of seeds needs one for each of the {count} sub-environments, not {len(seeds)}")
        drawn = int(rng.integers(2**63)) if None in seeds and None in self.seeds else None
        for slot in slots.tolist():
            if seeds[slot] is not None:
                self.seeds[slot], self._stride[slot] = seeds[slot], 1 if apart else count
            elif self.seeds[slot] is None:
                self.seeds[slot] = drawn
            elif "viewer" not in options:
                continue
            self._next[slot] = first + slot % self._stride[slot]
        self.stimuli[slots] = options.get("stimulus")
        self.seat(slots)

    def seat(self, slots: np.ndarray) -> None:
        for seed, stimulus in dict.fromkeys(zip(self.seeds[slots], self.stimuli[slots], strict=True)):
            own = slots[(self.seeds[slots] == seed) & (self.stimuli[slots] == stimulus)]
            self.episodes.begin(own, seed, self._next[own], stimulus)
        self._next[slots] += self._stride[slots]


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
        self._queue.reset(self._episodes.slots, seed, options or {}, self.np_random)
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
        self._episodes.close()


class ViewingVectorEnv(VectorEnv):
    """Sub-environment k seats viewers k, k + `num_envs`, and so on."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, task: Task, num_envs: int, render_mode: str | None = None, max_episode_steps: int | None = None
    ) -> None:
        self.num_envs, self.render_mode, self._episodes = num_envs, _render_mode(render_mode), Episodes(task, num_envs)
        self.single_observation_space, self.single_action_space = self._episodes.observation_space, _action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names = self._episodes.observation_names
        self._queue, self._done = Queue(self._episodes), np.zeros(num_envs, bool)
        self.max_episode_steps, self._steps = max_episode_steps, np.zeros(num_envs, int)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict]:
        """`seed` is one for all, or a list. `options["reset_mask"]` resets only some sub-environments."""
        super().reset(seed=None if np.ndim(seed) else seed)
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, of which at least one is true")
        self._queue.reset(np.flatnonzero(mask), seed, options, self.np_random)
        self._done[mask], self._steps[mask] = False, 0
        return self._episodes.observe(), self._masked(self._episodes.info(), mask)

    def step(self, actions: np.ndarray) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, dict]:
        if None in self._queue.seeds:
            raise ResetNeeded("no episode is under way: call reset()")
        rewards, ended = self._episodes.step(np.flatnonzero(~self._done), np.asarray(actions, float))
        if self._done.any():
            self._queue.seat(np.flatnonzero(self._done))
        self._steps = np.where(self._done, 0, self._steps + 1)
        truncated = (self._steps > 0) & (self._steps == self.max_episode_steps)
        self._done, everyone = ended | truncated, np.ones(self.num_envs, bool)
        return self._episodes.observe(), rewards, ended, truncated, self._masked(self._episodes.info(), everyone)

    def render(self) -> Any:
        return tuple(map(self._episodes.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.close()

    def _masked(self, info: dict[str, Any], mask: np.ndarray) -> dict[str, Any]:
        """Gymnasium pairs each key with a mask of the sub-environments that have it."""
        nested = {key: self._masked(value, mask) if isinstance(value, dict) else value for key, value in info.items()}
        return nested | {f"_{key}": mask.copy() for key in info}


def _first(batch: Observation) -> Observation:
    return {key: values[0] for key, values in batch.items()}

"""Some viewers, each part-way through a clip. Both Gymnasium environments are thin shells over this."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from observer.envs.observations import Observation, Observations, targets_of
from observer.envs.viewing import Viewing
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.perception.evidence import Evidence
from observer.perception.geometry import TICK_MS
from observer.perception.video.frames import HELD_BYTES

# From a stimulus's name, (n,) times in ms and (n, 2) places in degrees: what gaze there and then earns in a second.
Reward = Callable[[str, np.ndarray, np.ndarray], np.ndarray]
HELD_CLIPS = 64  # whose evidence stays in memory between episodes
HELD_WINDOWS = 32  # of one long clip, at about 35 MB each
FOVEATIONS = ("foveation", "current")  # the one that the last saccade ended, and the one under way
FOVEATION_KEYS = ("onset_ms", "duration_ms", "x_px", "y_px")


@dataclass(frozen=True)
class Task:
    """All that an environment is made from. `clips` gives each stimulus's evidence when it is first drawn."""

    clips: Mapping[str, Callable[[], Evidence]]
    motor: Motor
    observations: Observations
    reward: Reward | None = None
    extracted: Sequence[Evidence] = ()  # never read; while they are held, the cache keeps the clips


class Episodes:
    """The episodes under way, one in each slot. Slots on the same clip are rows of one `Viewing`, and move together."""

    def __init__(self, task: Task, slots: int) -> None:
        self.task, self.slots, self.names = task, np.arange(slots), sorted(task.clips)
        self.stimuli, self.viewers = np.empty(slots, object), np.zeros(slots, np.int64)
        self.viewings: dict[str, Viewing] = {}
        self._made = np.zeros((len(FOVEATIONS), len(FOVEATION_KEYS), slots))
        self.begin(self.slots, 0, self.slots, self.names[0])
        seen = self.viewings[self.names[0]].perceive(self.slots[:1])
        self.observation_space, self.observation_names = task.observations.space(*seen), Observations.names(*seen)

    def begin(self, slots: np.ndarray, seed: int, viewers: np.ndarray, stimulus: str | None = None) -> None:
        """Seat these viewers. The clip that each one draws follows from the seed and its number alone."""
        if stimulus is not None and stimulus not in self.task.clips:
            raise ValueError(f"no stimulus {stimulus!r}; there are {', '.join(self.names[:12])}")
        draws = Viewers.of(viewers, seed).uniform("clip", np.arange(len(slots)), 0 * slots)[:, 0]
        self.stimuli[slots] = stimulus or [self.names[int(draw * len(self.names))] for draw in draws]
        self.viewers[slots], self._made[..., slots] = viewers, 0
        self._groups = self._by_clip(self.slots)
        for name, rows in self._by_clip(slots).items():
            viewing, seated = self._viewing(name), Viewers.of(self.viewers[rows], seed, name)
            viewing.viewers.keys[rows], viewing.viewers.trait_keys[rows] = seated.keys, seated.trait_keys
            viewing.reset(rows)
            _note(self._made[1], viewing.eyes.foveation(rows), viewing.evidence.geometry.px_per_deg)

    def step(self, slots: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Move `slots`. `actions`, and the rewards and endings that come back, have a row for every slot."""
        if actions.shape != (len(self.slots), 2) or not np.isfinite(actions[slots]).all():
            raise ValueError(f"an action is two finite numbers, x and y from -1 to 1, not {actions.tolist()!r:.60}")
        rewards, done = np.zeros(len(self.slots)), np.zeros(len(self.slots), bool)
        for name, viewing, rows in self._batches(slots):
            chose_ms = viewing.time_ms[rows]
            ended = viewing.step(rows, targets_of(actions[rows], viewing.eyes.size_deg))[: len(rows)]
            current = viewing.eyes.foveation(rows)
            px_per_deg = viewing.evidence.geometry.px_per_deg
            _note(self._made[0], ended, px_per_deg)
            _note(self._made[1], current, px_per_deg)
            done[rows] = viewing.time_ms[rows] >= viewing.duration_ms
            if self.task.reward:
                owners, time_ms, places_deg, seconds = _moments(ended, current, chose_ms)
                rewards[rows] = np.bincount(owners, self.task.reward(name, time_ms, places_deg) * seconds, len(rows))
        return rewards, done

    def observe(self) -> Observation:
        made = [
            (rows, self.task.observations(*viewing.perceive(rows))) for _, viewing, rows in self._batches(self.slots)
        ]
        if len(made) == 1:
            return made[0][1]
        whole = {key: np.empty((len(self.slots), *part.shape[1:]), part.dtype) for key, part in made[0][1].items()}
        for rows, parts in made:
            for key, part in parts.items():
                whole[key][rows] = part
        return whole

    def info(self, slot: int | None = None) -> dict[str, Any]:
        """Arrays over all slots, or one slot's plain values."""
        parts: tuple[Any, ...] = self.stimuli, self.viewers, self._made
        stimulus, viewer, made = (part.copy() if slot is None else part[..., slot].tolist() for part in parts)
        records = {
            name: dict(zip(FOVEATION_KEYS, own, strict=True)) for name, own in zip(FOVEATIONS, made, strict=True)
        }
        return {"stimulus": stimulus, "viewer": viewer, **records}

    def render(self, slot: int) -> np.ndarray:
        """The picture at its own size as this viewer sees it, with a ring of 1° radius about the gaze."""
        import cv2

        viewing = self.viewings[self.stimuli[slot]]
        (percept, eye), geometry = viewing.perceive(self.slots[slot : slot + 1]), viewing.evidence.geometry
        assert percept.frames
        picture = percept.frames((geometry.width_px, geometry.height_px))[0]
        centre, radii = np.rint([eye.gaze_deg[0] * geometry.px_per_deg, geometry.px_per_deg]).astype(int).tolist()
        for thickness, colour in ((4, (20, 26, 36)), (2, (255, 255, 255))):
            cv2.ellipse(picture, centre, radii, 0, 0, 360, colour, thickness, cv2.LINE_AA)
        return picture

    def close(self) -> None:
        """Stop every decoder now. One that is left for the garbage collector would crash a forked child."""
        while self.viewings:
            self.viewings.popitem()[1].close()

    def _by_clip(self, slots: np.ndarray) -> dict[str, np.ndarray]:
        groups = defaultdict(list)
        for slot, name in zip(slots.tolist(), self.stimuli[slots], strict=True):
            groups[name].append(slot)
        return {name: np.array(rows) for name, rows in groups.items()}

    def _batches(self, slots: np.ndarray) -> Iterator[tuple[str, Viewing, np.ndarray]]:
        for name, rows in (self._groups if len(slots) == len(self.slots) else self._by_clip(slots)).items():
            viewing = self.viewings[name]
            for batch in [rows] if len(rows) == 1 else viewing.batches(np.bincount(rows) > 0):
                yield name, viewing, batch

    def _viewing(self, name: str) -> Viewing:
        if (viewing := self.viewings.pop(name, None)) is None:
            viewing = Viewing(self.task.clips[name](), self.task.motor, Viewers.of(len(self.slots)))
            viewing.retinal.held_bytes = HELD_BYTES / min(len(self.names), max(HELD_CLIPS, len(self.slots)))
            viewing.evidence.held_windows = min(len(self.slots) + 1, max(HELD_WINDOWS // len(self.names), 2))
        self.viewings[name] = viewing
        if (excess := len(self.viewings) - HELD_CLIPS) > 0:
            watched = set(self.stimuli)
            for idle in [held for held in self.viewings if held not in watched][:excess]:
                self.viewings.pop(idle).close()
        return viewing


@njit(cache=True)
def _note(table: np.ndarray, foveations: np.ndarray, px_per_deg: np.ndarray) -> None:
    """Write FOVEATION_KEYS in each foveation's own column."""
    for made in foveations:
        column, mean_deg = table[:, made["row"]], made["mean_deg"]
        column[0], column[1] = made["onset_ms"], made["duration_ms"]
        column[2], column[3] = mean_deg[0] * px_per_deg[0], mean_deg[1] * px_per_deg[1]


@njit(cache=True)
def _moments(
    ended: np.ndarray, current: np.ndarray, chose_ms: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A step's gaze, cut where ticks end: each piece's viewer, middle time, place and length. Saccades are left out.

    The first step also holds the time before the first choice, so that an episode's pieces cover all its foveations.
    """
    pieces = []
    for v in range(len(ended)):
        for made, from_ms in ((ended[v], chose_ms[v] * (ended[v]["step"] > 0)), (current[v], current[v]["onset_ms"])):
            start, end, until_ms = made["start_deg"], made["end_deg"], made["onset_ms"] + made["duration_ms"]
            while from_ms < until_ms:
                to_ms = min((from_ms // TICK_MS + 1) * TICK_MS, until_ms)
                share = ((from_ms + to_ms) / 2 - made["onset_ms"]) / made["duration_ms"]
                x, y = start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
                pieces.append((float(v), (from_ms + to_ms) / 2, x, y, (to_ms - from_ms) / 1000))
                from_ms = to_ms
    table = np.array(pieces).reshape(-1, 5)
    return table[:, 0].astype(np.int64), table[:, 1].copy(), table[:, 2:4].copy(), table[:, 4].copy()

"""Where `gymnasium.make` and `make_vec` arrive: a model, some clips and a reward are put together here."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from observer import checks
from observer.clips import Clip, clips_of, extract, viewable
from observer.envs.environments import METADATA, ViewingEnv, ViewingVectorEnv
from observer.envs.episodes import Reward, Task
from observer.envs.observations import Observations
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.measures.audience import MOMENT_MS, gaze_at, kernel_density, moments_ms
from observer.evaluation.protocol.splits import without_test
from observer.evaluation.scanpaths import Scanpaths
from observer.models import Model, load_model
from observer.screenings import screenings_of
from observer.watchlist import FILE_KEYS, file_clip, refuse_file_keys

MIXED_FRAME_PX = (320, 180)  # for clips of several sizes
MOST_ENVS, MOST_FRAME_PX, MOST_CELLS, MOST_THINGS = 10_000, 8192, 512, 1000
MOST_FRAME_BYTES = 2**28  # in one step; its space takes four times as much


class Agreement:
    """log2(1 + the people's density at the gaze, over a uniform one).

    It is never negative: saccades earn nothing, so a negative rate would make them pay.
    """

    def __init__(self, humans: Mapping[str, Scanpaths]) -> None:
        self._gaze = {name: (gaze_at(one, moments_ms(one.clip_ms)), one.size_deg) for name, one in humans.items()}

    def __call__(self, stimulus: str, time_ms: np.ndarray, gaze_deg: np.ndarray) -> np.ndarray:
        people, size_deg = self._gaze[stimulus]
        moments = np.minimum(time_ms // MOMENT_MS, len(people) - 1).astype(np.int64)
        density = kernel_density(people[moments], gaze_deg.reshape(-1, 1, 2), size_deg)[:, 0]
        return np.log2(1 + np.fmax(density, 0))  # NaN when nobody is fixating


def task_of(
    stimulus: str | Path | Sequence[str] | None = None,
    *,
    corpus: str | Path | Corpus | None = None,
    split: str | Sequence[str] | None = None,
    where: str | None = None,
    reward: Reward | None = None,
    frame: bool | tuple[int, int] = True,
    grid: tuple[int, int] = Observations.grid,
    things: int | None = None,
    model: Model | None = None,
    **settings: Any,
) -> Task:
    """`settings` are `watch`'s keys for one file, such as `px_per_deg`, and those of `load_model`."""
    file_keys = {key: settings.pop(key, None) for key in FILE_KEYS}
    if not isinstance(frame, bool):
        frame = _pair("frame", frame, MOST_FRAME_PX)
    grid = _pair("grid", grid, MOST_CELLS)
    things = None if things is None else checks.whole("things", things, 1, MOST_THINGS)
    if not (reward is None or callable(reward)):
        raise ValueError(f"reward must be a function of (stimulus, time_ms, gaze_deg), not {reward!r}")
    model = load_model(model, **settings)
    if corpus is None:
        if split is not None or where is not None:
            raise ValueError("split and where choose among a corpus's trials, so give corpus= too")
        if isinstance(stimulus, str | Path) and Path(stimulus).is_dir():
            raise ValueError(f"stimulus={stimulus} is a folder; give a corpus as corpus=")
        clips = [file_clip(stimulus, [], **file_keys)]
        extract(clips, model)
    else:
        refuse_file_keys(file_keys)
        whole = read_corpus(corpus)
        names: Any = stimulus
        chosen = (without_test(whole) if split is None and stimulus is None else whole).select(split, names, where)
        clips, reward = _rewarded(chosen, model, reward)
    if frame is True:
        sizes = {(clip.geometry.width_px, clip.geometry.height_px) for clip in clips}
        frame = sizes.pop() if len(sizes) == 1 else MIXED_FRAME_PX
    evidence = {clip.name: partial(clip.evidence, model) for clip in clips}
    return Task(evidence, model.motor, Observations(frame or None, grid, things), reward)


def _rewarded(corpus: Corpus, model: Model, reward: Reward | None) -> tuple[list[Clip], Reward]:
    if reward is None:
        screenings = screenings_of(corpus, model)
        return [one.clip for one in screenings], Agreement({one.clip.name: one.humans for one in screenings})
    clips = clips_of(viewable(corpus))
    extract(clips, model)
    return clips, reward


def _pair(key: str, value: Any, most: int) -> tuple[int, int]:
    if np.shape(value) != (2,):
        raise ValueError(f"{key} must be two whole numbers, not {value!r}")
    return checks.whole(key, value[0], 1, most), checks.whole(key, value[1], 1, most)


def single(render_mode: str | None = None, **keys: Any) -> ViewingEnv:
    return ViewingEnv(task_of(**keys), render_mode)


def vector(num_envs: int = 1, render_mode: str | None = None, **keys: Any) -> ViewingVectorEnv:
    checks.whole("num_envs", num_envs, 1, MOST_ENVS)
    task = task_of(**keys)
    if (size_px := task.observations.frame_px) and 3 * size_px[0] * size_px[1] * num_envs > MOST_FRAME_BYTES:
        frames = f"{num_envs:,} frames of {size_px[0]}x{size_px[1]}"
        raise ValueError(f"{frames} are over the limit of 256 MB a step; give frame=(width, height) or frame=False")
    return ViewingVectorEnv(task, num_envs, render_mode)


single.metadata = METADATA  # type: ignore[attr-defined]  # `make` reads it to offer the human and list render modes

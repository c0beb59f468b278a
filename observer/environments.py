"""Where `gymnasium.make` and `make_vec` arrive: a model, some clips and a reward are put together here."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from observer.config.commands import Extent
from observer.config.models import Model, load_model
from observer.envs.environments import METADATA, ViewingEnv, ViewingVectorEnv
from observer.envs.episodes import Reward, Task
from observer.envs.observations import Observations
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.measures.density import MOMENT_MS, gaze_at, kernel_density, moments_ms
from observer.evaluation.protocol.splits import without_test
from observer.evaluation.scanpaths import Scanpaths
from observer.fitting.dataset import dataset_of
from observer.simulation.clips import Clip, clips_of, extract, viewable
from observer.simulation.files import file_clip, refuse_extent
from observer.support.schema import Setting, checked

MIXED_FRAME_PX = (320, 180)  # for clips of several sizes
Pixels = Annotated[int, Setting("", 1, 8192)]
Cells = Annotated[int, Setting("", 1, 512)]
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
    """Check the arguments and extract the clips. `settings` are `watch`'s for one file, and the viewer's."""
    extent = Extent(**{key: settings.pop(key) for key in Extent.keys() if key in settings})
    frame = frame if isinstance(frame, bool) else checked("frame", tuple[Pixels, Pixels], frame)
    grid = checked("grid", tuple[Cells, Cells], grid)
    things = checked("things", Annotated[int | None, Setting("", 1, 1000)], things)
    if not (reward is None or callable(reward)):
        raise ValueError(f"reward must be a function of (stimulus, time_ms, gaze_deg), not {reward!r}")
    model = load_model(model, **settings)
    if corpus is None:
        if split is not None or where is not None:
            raise ValueError("split and where choose among a corpus's trials, so give corpus= too")
        if isinstance(stimulus, str | Path) and Path(stimulus).is_dir():
            raise ValueError(f"stimulus={stimulus} is a folder; give a corpus as corpus=")
        clips = [file_clip(stimulus, extent)]
    else:
        refuse_extent(extent)
        whole = read_corpus(corpus)
        names: Any = stimulus
        chosen = (without_test(whole) if split is None and stimulus is None else whole).select(split, names, where)
        clips, reward = _rewarded(chosen, model, reward)
    if len({len(model.prompted(clip.prompts).perception.extractor.prompts) for clip in clips}) > 1:
        raise ValueError("observations have a column for each prompt, so every clip must have as many; give prompts=")
    if frame is True:
        sizes = {(clip.geometry.width_px, clip.geometry.height_px) for clip in clips}
        frame = sizes.pop() if len(sizes) == 1 else MIXED_FRAME_PX
    evidence = {clip.name: partial(clip.evidence, model) for clip in clips}
    return Task(evidence, model.motor, Observations(frame or None, grid, things), reward, extract(clips, model))


def _rewarded(corpus: Corpus, model: Model, reward: Reward | None) -> tuple[list[Clip], Reward]:
    if reward is None:
        dataset = dataset_of(corpus, model)
        return [one.clip for one in dataset], Agreement({one.clip.name: one.humans for one in dataset})
    return clips_of(viewable(corpus)), reward


def single(render_mode: str | None = None, **keys: Any) -> ViewingEnv:
    return ViewingEnv(task_of(**keys), render_mode)


def vector(
    num_envs: int = 1, render_mode: str | None = None, max_episode_steps: int | None = None, **keys: Any
) -> ViewingVectorEnv:
    checked("num_envs", Annotated[int, Setting("", 1, 10_000)], num_envs)
    max_episode_steps = None if max_episode_steps == -1 else max_episode_steps  # Gymnasium's way to say no limit
    checked("max_episode_steps", Annotated[int | None, Setting(low=1)], max_episode_steps)
    task = task_of(**keys)
    if (size_px := task.observations.frame_px) and 3 * size_px[0] * size_px[1] * num_envs > MOST_FRAME_BYTES:
        frames = f"{num_envs:,} frames of {size_px[0]}x{size_px[1]}"
        raise ValueError(f"{frames} are over the limit of 256 MB a step; give frame=(width, height) or frame=False")
    return ViewingVectorEnv(task, num_envs, render_mode, max_episode_steps)


single.metadata = METADATA  # type: ignore[attr-defined]  # `make` reads it to offer the human and list render modes

"""Shows drawn films to an audience."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from observer.config.models import Model
from observer.envs.scenes.render import write_video
from observer.motor.trace import TRACED, draw_trace
from observer.perception.geometry import Geometry
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip, viewing_of
from observer.simulation.loop import simulate
from observer.studies.phenomena.stimuli import FPS, PX_PER_DEG, SIZE_PX, Film


@dataclass(frozen=True)
class Viewed:
    """An audience's FOVEATION records, by viewer and time."""

    foveations: np.ndarray

    def gaze_deg(self, times_ms: np.ndarray) -> np.ndarray:
        """(viewers, times, 2)."""
        viewers = np.split(self.foveations, np.flatnonzero(np.diff(self.foveations["row"])) + 1)
        return np.stack([draw_trace(times_ms, *(own[name] for name in TRACED)) for own in viewers])

    def saccades(self) -> tuple[np.ndarray, np.ndarray]:
        """The foveation before each saccade, and the one after."""
        joined = np.diff(self.foveations["row"]) == 0
        return self.foveations[:-1][joined], self.foveations[1:][joined]


@dataclass
class Laboratory:
    folder: Path  # for the films
    model: Model
    viewers: int
    seed: int
    quick: bool
    clips: dict[str, Clip] = field(default_factory=dict)

    def some(self, items: Any) -> Any:
        """All of a probe's variations or, in a rehearsal, the first."""
        return items[:1] if self.quick else items

    def show(self, name: str, film: Film, duration_ms: float, twin: str = "", **changes: Any) -> Viewed:
        """A film with a `twin` meets the same random numbers as that one. `changes` are to the viewer's settings."""
        if name not in self.clips:
            pictures = map(film, np.arange(round(duration_ms * FPS / 1000)) * 1000 / FPS)
            stimulus = Stimulus(write_video(self.folder / f"{name}.mp4", pictures, SIZE_PX, FPS))
            self.clips[name] = Clip(name, stimulus, Geometry(*SIZE_PX, PX_PER_DEG, PX_PER_DEG))
        model, clip = self.model.changed(changes), replace(self.clips[name], name=twin or name)
        return Viewed(simulate(viewing_of(clip, model, self.viewers, self.seed), model.policy()).foveations)

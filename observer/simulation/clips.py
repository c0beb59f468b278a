"""The clips that a command works on, from a file or a corpus, and their evidence."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.envs.viewing import Viewing
from observer.evaluation.corpus import Corpus
from observer.evaluation.likeness import scene_groups
from observer.motor.draws import Viewers
from observer.perception.evidence import Evidence
from observer.perception.geometry import Geometry
from observer.perception.video.stimulus import Stimulus
from observer.support.files import sha256_of
from observer.support.progress import progress
from observer.support.records import read_record

SHORT_BY_MS = 250.0  # a file may fall this far short of its row, by rounding or a dropped frame
SHAPE_TOLERANCE = 0.03


@dataclass(frozen=True)
class Clip:
    name: str
    stimulus: Stimulus
    geometry: Geometry
    prompts: tuple[str, ...] = ()  # from its corpus

    def evidence(self, model: Model) -> Evidence:
        return Evidence(self.stimulus, self.geometry, model.prompted(self.prompts).perception)

    def row(self) -> dict[str, Any]:
        """The clip's row of stimuli.csv."""
        geometry, stimulus = self.geometry, self.stimulus
        row: dict[str, Any] = {"stimulus": self.name, "file": str(stimulus.path.resolve())}
        row |= {"width_px": geometry.width_px, "height_px": geometry.height_px, "fps": round(stimulus.fps, 3)}
        row |= {"duration_ms": stimulus.duration_ms, "px_per_deg": float(np.sqrt(geometry.px_per_deg.prod()))}
        if geometry.px_per_deg_x != geometry.px_per_deg_y:
            row |= {"px_per_deg_x": geometry.px_per_deg_x, "px_per_deg_y": geometry.px_per_deg_y}
        if self.prompts:
            row["prompts"] = "; ".join(self.prompts) + ";" * ("," in self.prompts[0])
        return (
            row
            | {"group": self.name, "sha256": stimulus.sha256}
            | ({"start_ms": stimulus.start_ms} if stimulus.start_ms else {})
        )


def viewable(corpus: Corpus) -> Corpus:
    """The part of a corpus whose stimuli name a file."""
    files = corpus.stimuli.reindex(columns=["file"]).file
    if files.isna().all():
        raise ValueError(f"{corpus.root or 'the corpus'} names no stimulus files, so there is nothing to watch")
    return corpus.select(stimuli=corpus.stimuli.stimulus[files.notna()]) if files.isna().any() else corpus


def clips_of(corpus: Corpus) -> list[Clip]:
    """A corpus's clips. Gaze is in the pixels that stimuli.csv states, so a file may be a smaller copy."""
    clips, scales = [], corpus.px_per_deg()
    watched = read_record(corpus.root).get("stimulus_sha256", {}) if "sha256" not in corpus.stimuli else {}
    for row in corpus.stimuli.itertuples():
        start_ms = 0.0 if pd.isna(getattr(row, "start_ms", None)) else float(row.start_ms)
        stimulus = Stimulus(corpus.file(row.stimulus), start_ms, duration_ms=float(row.duration_ms))
        if pd.notna(digest := getattr(row, "sha256", watched.get(row.stimulus))) and digest != stimulus.sha256:
            raise ValueError(
                f"{stimulus.path} has changed since it was watched; restore it or, if it is a copy of the same "
                "footage, leave its cell in stimuli.csv's sha256 column empty"
            )
        if stimulus.duration_ms < row.duration_ms - SHORT_BY_MS:
            raise ValueError(
                f"{stimulus.path} lasts {stimulus.duration_ms:g} ms, but stimuli.csv says {row.duration_ms:g}"
            )
        if abs(stimulus.width_px * row.height_px / (stimulus.height_px * row.width_px) - 1) > SHAPE_TOLERANCE:
            sizes = f"{stimulus.width_px}x{stimulus.height_px}, but stimuli.csv says {row.width_px:g}x{row.height_px:g}"
            raise ValueError(f"{stimulus.path} is {sizes}")
        across, down = scales.loc[row.stimulus]
        geometry = Geometry(int(row.width_px), int(row.height_px), float(across), float(down))
        clips.append(Clip(row.stimulus, stimulus, geometry, _prompts(getattr(row, "prompts", None))))
    return clips


def _prompts(cell: Any) -> tuple[str, ...]:
    """Prompts are parted by semicolons or bars or, where there are none, by commas."""
    text = "" if pd.isna(cell) else str(cell).strip("[] ")
    parts = re.split("[;|]" if re.search("[;|]", text) else ",", text)
    return tuple(dict.fromkeys(filter(None, (part.strip().strip("'\"") for part in parts))))


def extract(clips: Sequence[Clip], model: Model) -> list[Evidence]:
    """Fill the cache for these clips, behind a progress bar. It keeps their evidence while the result is held."""
    return filled([clip.evidence(model) for clip in clips])


def filled(every: list[Evidence]) -> list[Evidence]:
    if missing_ticks := sum(map(Evidence.missing_ticks, every)):
        with progress("Extracting evidence", missing_ticks) as advance:
            for evidence in every:
                evidence.extract(advance)
    return every


def viewing_of(clip: Clip, model: Model, viewers: int | np.ndarray, seed: int) -> Viewing:
    return Viewing(clip.evidence(model), model.motor, Viewers.of(viewers, seed, clip.name))


def scene_hashes(corpus: Corpus, groups: Collection[str]) -> dict[str, set[str]]:
    """For some scene groups, the hashes of all their clips. A model that met one clip of a scene knows the others."""
    hashes: dict[str, set[str]] = {group: set() for group in groups}
    for name, group in scene_groups(corpus).items():
        if group in hashes and (file := corpus.file(name)).is_file():
            hashes[group].add(sha256_of(file))
    return hashes

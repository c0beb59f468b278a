"""A corpus as pictures of the network's size, each with the fixations that fell on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.event_rule import apply_event_rule
from observer.evaluation.measures.centre_bias import CentreBias, fit_centre_bias
from observer.evaluation.plausibility import check_gaze
from observer.evaluation.scanpaths import Scanpaths, scanpaths_of
from observer.perception.features.heatmap_weights import INPUT_PX, MAP_CELLS
from observer.perception.heatmap import EVERY_MS
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import clips_of
from observer.support.progress import progress

MOST_PICTURES = 20_000  # each takes 0.2 MB of memory and, in training, about 0.6 MB of cache
CELL_CENTRES = (np.arange(MAP_CELLS) + 0.5) / MAP_CELLS


@dataclass(frozen=True)
class Picture:
    stimulus: str
    sha256: str
    rgb: np.ndarray
    gaze: Scanpaths

    @property
    def xy_share(self) -> np.ndarray:
        return self.gaze.xy_deg / self.gaze.size_deg

    @property
    def cells(self) -> np.ndarray:
        """Each fixation's cell in the flattened map."""
        return np.minimum(self.xy_share * MAP_CELLS, MAP_CELLS - 1).astype(np.int64) @ [1, MAP_CELLS]

    def blurred(self, blur_deg: float, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Some fixations under a Gaussian that is round in degrees, as a density over the map's cells."""
        spreads = np.maximum(blur_deg / self.gaze.size_deg, 0.25 / MAP_CELLS)  # narrower ones fall between cells
        across, down = np.exp(-0.5 * ((CELL_CENTRES - self.xy_share[rows].T[..., None]) / spreads[:, None, None]) ** 2)
        heat = down.T @ across
        return heat / heat.sum()


class Part(NamedTuple):
    """One side of a split."""

    corpus: Corpus
    pictures: list[Picture]

    @property
    def hashes(self) -> dict[str, str]:
        return {picture.stimulus: picture.sha256 for picture in self.pictures}

    def centre_bias(self) -> CentreBias:
        return fit_centre_bias(picture.gaze for picture in self.pictures)


def stretches(stimulus: Stimulus) -> np.ndarray:
    """Edges in ms of the equal stretches that each get one picture. A still is one stretch."""
    count = 1 if stimulus.is_still else math.ceil(stimulus.duration_ms / EVERY_MS)
    return np.linspace(0, stimulus.duration_ms, count + 1)


def frames(stimulus: Stimulus) -> Iterator[np.ndarray]:
    """The frame in the middle of each stretch."""
    edges_ms = stretches(stimulus)
    return stimulus.frames_at((edges_ms[:-1] + edges_ms[1:]) / 2, (INPUT_PX, INPUT_PX))


def check_size(stimuli: list[Stimulus]) -> None:
    if (count := sum(len(stretches(stimulus)) - 1 for stimulus in stimuli)) > MOST_PICTURES:
        raise ValueError(f"these stimuli make {count:,} pictures, at two a second; the limit is {MOST_PICTURES:,}")


def part_of(corpus: Corpus, purpose: str) -> Part:
    """A corpus's fixated pictures. Each fixation goes to the stretch of video that holds its midpoint."""
    check_gaze(corpus)
    humans, clips, pictures = scanpaths_of(corpus), clips_of(corpus), []
    check_size([clip.stimulus for clip in clips])
    with progress(f"Reading pictures for {purpose}", len(clips)) as advance:
        for clip in sorted(clips, key=lambda clip: clip.name):
            gaze = apply_event_rule(humans[clip.name])
            stretch = np.searchsorted(stretches(clip.stimulus)[1:-1], gaze.onset_ms + gaze.duration_ms / 2, "right")
            rows = pd.Series(stretch).groupby(stretch).indices
            for number, rgb in enumerate(frames(clip.stimulus)):
                if number in rows:
                    pictures.append(Picture(clip.name, clip.stimulus.sha256, rgb, gaze.rows(rows[number])))
            advance(1)
    if not pictures:
        raise ValueError(f"no fixation falls on the stimuli for {purpose}")
    return Part(corpus, pictures)

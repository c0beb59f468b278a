"""Clips together with the people who watched them, prepared once for many fits and scores."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from observer.config.models import Model
from observer.envs.viewing import Viewing
from observer.evaluation.corpus import Corpus
from observer.evaluation.events import Detector, Tracker, detector_of, draw_trace, with_fixations
from observer.evaluation.likeness import Reference, Scanpaths, apply_event_rule, scanpaths_of, scene_groups
from observer.evaluation.plausibility import check_gaze
from observer.motor.draws import Viewers, purpose
from observer.motor.kinematics import Kinematics
from observer.motor.trace import TRACED
from observer.perception.evidence import Evidence
from observer.simulation.clips import Clip, clips_of, extract, viewable
from observer.simulation.loop import Gaze, simulate

KEPT_MS = 600_000  # of footage whose evidence stays in memory between runs; about 1.1 MB a second


@dataclass
class RecordedClip:
    clip: Clip
    group: str
    humans: Scanpaths  # after the event rule
    recorder: tuple[Tracker, Detector] | None  # if the humans' events came from samples
    keep_evidence: bool
    seen_by: Model | None = None  # whose perception to use in place of each model's own, for cross-fitting
    extracted: Evidence | None = None  # never read; while it is held, the cache keeps this clip
    _kept: tuple[tuple, Evidence] | None = None

    @cached_property
    def reference(self) -> Reference:
        return Reference(self.humans)

    def evidence(self, model: Model) -> Evidence:
        model = self.seen_by or model
        perception = model.perception
        key = perception.identity, perception.gate, perception.route
        if self._kept and self._kept[0] == key:
            return self._kept[1]
        evidence = self.clip.evidence(model)
        self._kept = (key, evidence) if self.keep_evidence else None
        return evidence

    def viewing(self, model: Model, ids: int | np.ndarray, seed: int = 0, **offsets: np.ndarray) -> Viewing:
        return Viewing(self.evidence(model), model.motor, Viewers.of(ids, seed, self.clip.name, **offsets))

    def simulate(self, model: Model, ids: int | np.ndarray, seed: int = 0, **offsets: np.ndarray) -> Scanpaths:
        """An audience's fixations, as the humans' tracker would have reported them."""
        gaze = simulate(self.viewing(model, ids, seed, **offsets), model.prompted(self.clip.prompts).policy())
        numbers = np.arange(ids) if isinstance(ids, int) else ids
        return (
            gaze.scanpaths() if self.recorder is None else self._recorded(gaze, numbers, seed, model.motor.kinematics)
        )

    def _recorded(self, gaze: Gaze, ids: np.ndarray, seed: int, kinematics: Kinematics) -> Scanpaths:
        assert self.recorder is not None
        tracker, detector = self.recorder
        parts, bounds = [], np.searchsorted(gaze.foveations["row"], np.arange(len(ids) + 1))
        for row, (first, end) in enumerate(pairwise(bounds)):
            made, rng = gaze.foveations[first:end], np.random.default_rng([seed, purpose(self.clip.name), ids[row]])
            recording = tracker.pick(rng)
            time_ms, lost = recording.clock(0, gaze.clip_ms, rng)
            drawn = draw_trace(time_ms, *(made[name] for name in TRACED), kinematics=kinematics)
            found = detector(
                time_ms, recording.degrade(drawn, lost, rng), recording.interval_ms, still=self.clip.stimulus.is_still
            )
            parts.append((np.full(len(found.onset_ms), row), found.onset_ms, found.duration_ms, found.xy_deg))
        trial, onset_ms, duration_ms, xy_deg = (np.concatenate(column) for column in zip(*parts, strict=True))
        windows_ms = np.tile([0, gaze.clip_ms], (len(ids), 1))
        return Scanpaths.from_arrays(trial, onset_ms, duration_ms, xy_deg, gaze.size_deg, gaze.clip_ms, windows_ms)


def dataset_of(corpus: Corpus, model: Model) -> list[RecordedClip]:
    """Every clip that has a file and at least one human saccade, by name, with its evidence extracted."""
    check_gaze(corpus := viewable(corpus))
    detector = detector_of(corpus)
    recorder = (Tracker.of(corpus), detector) if detector else None
    humans = {name: apply_event_rule(paths) for name, paths in scanpaths_of(with_fixations(corpus)).items()}
    names = [name for name, paths in humans.items() if (np.diff(paths.bounds) > 1).any()]
    if not names:
        raise ValueError(
            f"{corpus.root or 'the corpus'} has no viewer with two fixations on a stimulus that has a file"
        )
    clips, groups = sorted(clips_of(corpus.select(stimuli=names)), key=lambda clip: clip.name), scene_groups(corpus)
    held_ms = np.cumsum([100 if clip.stimulus.is_still else min(clip.stimulus.duration_ms, 60_000) for clip in clips])
    return [
        RecordedClip(clip, groups[clip.name], humans[clip.name], recorder, total_ms <= KEPT_MS, extracted=evidence)
        for clip, total_ms, evidence in zip(clips, held_ms, extract(clips, model), strict=True)
    ]

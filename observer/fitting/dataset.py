"""Clips together with the people who watched them, prepared once for many fits and scores."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from observer.config.models import Model
from observer.envs.viewing import Viewing
from observer.evaluation.corpus import Corpus
from observer.evaluation.events import Detector, Tracker, detector_of, draw_trace, with_fixations
from observer.evaluation.likeness import Reference, Scanpaths, apply_event_rule, scanpaths_of
from observer.evaluation.plausibility import check_gaze
from observer.fitting.laboratories import Laboratory, Offsets
from observer.motor.draws import Viewers, purpose
from observer.motor.kinematics import Kinematics
from observer.motor.trace import TRACED
from observer.perception.evidence import Evidence
from observer.perception.geometry import TICK_MS
from observer.simulation.clips import Clip, clips_of, filled, viewable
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
    laboratory: str = ""
    offsets: Offsets = field(default_factory=Offsets)  # shared with the laboratory's other clips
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
        count = ids if isinstance(ids, int) else len(ids)
        for trait in ("tempo", "centre"):
            offsets[trait] = offsets.get(trait, np.zeros(count)) + getattr(self.offsets, trait)
        return Viewing(self.evidence(model), model.motor, Viewers.of(ids, seed, self.clip.name, **offsets))

    def simulate(self, model: Model, ids: int | np.ndarray, seed: int = 0, **offsets: np.ndarray) -> Scanpaths:
        """An audience's fixations, as the humans' tracker would have reported them."""
        viewing = self.viewing(model, ids, seed, **offsets)
        gaze = simulate(viewing, model.prompted(self.clip.prompts).policy())
        if not self.humans.events:
            paths = _sampled(gaze)
        elif self.recorder:
            paths = self._recorded(gaze, np.arange(ids) if isinstance(ids, int) else ids, seed, model.motor.kinematics)
        else:
            paths = gaze.scanpaths()
        if not self.offsets.noise_deg:
            return paths
        errors_deg = self.offsets.noise_deg * viewing.viewers.normal("calibration", paths.trial, 0 * paths.trial, 2)
        return replace(paths, xy_deg=paths.xy_deg + errors_deg)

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


def _sampled(gaze: Gaze) -> Scanpaths:
    """Where gaze is in the middle of each tick, as a slow tracker would see it. Pursuit keeps its motion."""
    made = gaze.foveations
    first, end = (np.ceil((made["onset_ms"] + side * made["duration_ms"]) / TICK_MS - 0.5) for side in (0, 1))
    at = np.repeat(np.arange(len(made)), (end - first).astype(int))
    onset_ms = TICK_MS * (first[at] + np.arange(len(at)) - np.searchsorted(at, at))
    shares = (onset_ms + TICK_MS / 2 - made["onset_ms"][at]) / made["duration_ms"][at]
    xy_deg = made["start_deg"][at] + shares[:, None] * (made["end_deg"] - made["start_deg"])[at]
    columns = made["row"][at], onset_ms, np.full(len(at), TICK_MS), xy_deg
    return replace(Scanpaths.from_arrays(*columns, gaze.size_deg, gaze.clip_ms), events=False)


def dataset_of(corpus: Corpus, model: Model) -> list[RecordedClip]:
    """Every clip that has a file and at least one human saccade, by name, with its evidence extracted."""
    check_gaze(corpus := viewable(corpus))
    humans = {name: apply_event_rule(paths) for name, paths in scanpaths_of(with_fixations(corpus)).items()}
    return recorded_clips(Laboratory("", corpus, humans), model)


def recorded_clips(laboratory: Laboratory, model: Model, seen_by: dict[str, Model] | None = None) -> list[RecordedClip]:
    """As `dataset_of`. `seen_by` names, for some scene groups, the viewer whose perception stands in."""
    corpus, humans, groups = laboratory.corpus, laboratory.humans, laboratory.groups
    detector = detector_of(corpus) if laboratory.timed else None
    recorder = (Tracker.of(corpus), detector) if detector else None
    names = [name for name, paths in humans.items() if (np.diff(paths.bounds) > 1).any()]
    if not names:
        raise ValueError(
            f"{corpus.root or 'the corpus'} has no viewer with two fixations on a stimulus that has a file"
        )
    clips = sorted(clips_of(corpus.select(stimuli=names)), key=lambda clip: clip.name)
    held_ms = np.cumsum([100 if clip.stimulus.is_still else min(clip.stimulus.duration_ms, 60_000) for clip in clips])
    others = [(seen_by or {}).get(groups[clip.name]) for clip in clips]
    every = filled([clip.evidence(other or model) for clip, other in zip(clips, others, strict=True)])
    shared = laboratory.name, laboratory.offsets
    return [
        RecordedClip(
            clip, groups[clip.name], humans[clip.name], recorder, total_ms <= KEPT_MS, other, evidence, *shared
        )
        for clip, total_ms, other, evidence in zip(clips, held_ms, others, every, strict=True)
    ]

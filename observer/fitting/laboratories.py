"""Corpora as laboratories: what each can tell, and the offsets that keep its habits from being learned as content."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from observer.evaluation.corpus import Corpus, points_as_samples, trial_keys
from observer.evaluation.events import with_fixations
from observer.evaluation.likeness import Scanpaths, apply_event_rule, scanpaths_of, scene_groups
from observer.evaluation.measures.density import gaze_at, moments_ms
from observer.evaluation.plausibility import check_gaze
from observer.evaluation.protocol.splits import LeakError, divided, in_test, without_test
from observer.simulation.clips import viewable
from observer.support.files import sha256_of

LONGEST_INTERVAL_MS = 25.0  # between samples; slower gaze gives no true durations or saccades
TOGETHER_DEG = 2.0  # people this close at one moment are taken to look at the same thing
MOST_TRIALS, MOST_MOMENTS = 32, 600  # of one clip, in estimating a tracker's error


@dataclass
class Offsets:
    """How a laboratory departs from the others. They apply only while fitting, and the fitted viewer has none."""

    tempo: float = 0.0  # added to the log tempo
    centre: float = 0.0  # added to the log weight of the centre bias
    noise_deg: float = 0.0  # the SD of a viewing's calibration error, beyond the best laboratory's


@dataclass(frozen=True)
class Laboratory:
    name: str
    corpus: Corpus  # without its test clips
    humans: dict[str, Scanpaths]  # after the event rule; raw samples where the gaze is too slow for fixations
    points_only: bool = False  # nobody's path is known
    offsets: Offsets = field(default_factory=Offsets)

    @classmethod
    def of(cls, corpus: Corpus, name: str = "") -> Laboratory:
        corpus = viewable(corpus)
        if points_only := corpus.fixations is None and corpus.samples is None:
            corpus = points_as_samples(corpus)
        check_gaze(corpus)
        gaze = corpus if points_only or _is_slow(corpus) else with_fixations(corpus)
        humans = {stimulus: apply_event_rule(paths) for stimulus, paths in scanpaths_of(gaze).items()}
        return cls(name, corpus, humans, points_only)

    @property
    def timed(self) -> bool:
        """Whether its gaze has fixations and saccades. Otherwise it tells only where people look."""
        return all(paths.events for paths in self.humans.values())

    @cached_property
    def groups(self) -> dict[str, str]:
        return scene_groups(self.corpus)

    def only(self, stimuli: Sequence[str]) -> Laboratory:
        humans = {name: self.humans[name] for name in stimuli}
        return replace(self, corpus=self.corpus.select(stimuli=stimuli), humans=humans)


def _is_slow(corpus: Corpus) -> bool:
    if corpus.fixations is not None or corpus.samples is None:
        return False
    steps_ms = corpus.samples.groupby(trial_keys(corpus.samples), dropna=False).time_ms.diff().abs()
    return bool(steps_ms.median() > LONGEST_INTERVAL_MS)


def apart_from_test(corpora: Sequence[Corpus]) -> list[Corpus]:
    """Each corpus without the scene groups and files that any of them keeps for testing."""
    kept = [without_test(corpus) for corpus in corpora]
    if len(corpora) == 1:
        return kept
    tests = [divided(corpus, in_test(corpus)).held_out for corpus in corpora]
    for at, corpus in enumerate(kept):
        others = tests[:at] + tests[at + 1 :]
        groups = {group for test in others for group in scene_groups(test).values()}
        hashes = {digest for test in others for digest in _hashes(test).values()}
        own, own_groups = _hashes(corpus), scene_groups(corpus)
        groups |= {own_groups[name] for name, digest in own.items() if digest in hashes}
        if not (names := [name for name, group in own_groups.items() if group not in groups]):
            raise LeakError(f"every clip of {corpus.name or 'one corpus'} is in another corpus's test split")
        kept[at] = corpus.select(stimuli=names)
    return kept


def _hashes(corpus: Corpus) -> dict[str, str]:
    named = corpus.stimuli.reindex(columns=["stimulus", "file"]).dropna().stimulus
    return {name: sha256_of(file) for name in named if (file := corpus.file(name)).is_file()}


def laboratories_of(corpora: Sequence[Corpus]) -> list[Laboratory]:
    """One for each corpus, named after its folder, with its tracker's noise estimated."""
    names = [corpus.name or "corpus" for corpus in corpora]
    names = [name if names.count(name) == 1 else f"{name} {at + 1}" for at, name in enumerate(names)]
    made = list(map(Laboratory.of, corpora, names, strict=True))
    if len(followed := [one for one in made if not one.points_only]) > 1:
        variances = np.array([calibration_variance_deg2(list(one.humans.values())) for one in followed])
        least = np.fmin.reduce(variances)
        for one, variance in zip(followed, variances, strict=True):
            one.offsets.noise_deg = round(float(np.sqrt(np.nan_to_num(variance - least))), 3)
    return made


def calibration_variance_deg2(clips: Sequence[Scanpaths]) -> float:
    """The variance, along each axis, of the shift that a viewing keeps from those who look at the same things.

    It is the covariance between the shifts in the two halves of a viewing, so chance adds nothing to it.
    """
    products = []
    for paths in clips:
        gaze = gaze_at(paths, moments_ms(paths.clip_ms)[:MOST_MOMENTS])[:, :MOST_TRIALS]
        apart = gaze[:, :, None] - gaze[:, None]
        near = (np.linalg.norm(apart, axis=-1) < TOGETHER_DEG) & ~np.eye(gaze.shape[1], dtype=bool)
        first, second = (half.sum((0, 2)) for half in np.array_split(np.where(near[..., None], apart, 0), 2))
        counts = np.prod([half.sum((0, 2)) for half in np.array_split(near, 2)], 0)
        products += list((first * second).mean(1)[counts > 0] / counts[counts > 0])
    return max(float(np.mean(products)), 0) if products else np.nan

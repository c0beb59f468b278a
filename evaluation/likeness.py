"""How like people a simulated audience is. Fast enough to sit inside a fit; `compare` builds on the same figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from observer.evaluation.alignment import on_clock_of
from observer.evaluation.corpus import Corpus
from observer.evaluation.event_rule import apply_event_rule
from observer.evaluation.measures.centre_bias import STANDARD, CentreBias, fit_centre_bias
from observer.evaluation.measures.density import gaze_at, kernel_density, mixed, moments_ms
from observer.evaluation.measures.dispersion import audience_dispersion_deg, viewer_dispersion_deg
from observer.evaluation.measures.distances import circular_distances, distances, ordered
from observer.evaluation.measures.features import Features, features
from observer.evaluation.measures.information import bits_over_centre, bits_over_uniform
from observer.evaluation.plausibility import check_gaze
from observer.evaluation.scanpaths import Scanpaths, scanpaths_of

__all__ = [
    "CentreBias",
    "ClipScore",
    "Likeness",
    "Reference",
    "Scanpaths",
    "apply_event_rule",
    "bits_over_centre",
    "bits_over_uniform",
    "features",
    "fit_centre_bias",
    "likeness",
    "pool",
    "scanpaths_of",
]

SMALLEST_DEG = 0.1  # below any tracker's accuracy; keeps logarithms finite


def mean(values: Any) -> float:
    """The mean of the values that are not NaN, or NaN if there are none."""
    values = np.asarray(values, float)
    values = values[~np.isnan(values)]
    return float(values.sum() / len(values)) if len(values) else np.nan


def log2_deg(degrees: Any) -> np.ndarray:
    return np.log2(np.maximum(degrees, SMALLEST_DEG))


class Behaviour:
    """One audience on one clip, after the event rule, with what the measures need of it."""

    def __init__(self, paths: Scanpaths) -> None:
        self.paths = paths = apply_event_rule(paths)
        self.gaze = gaze_at(paths, moments_ms(paths.clip_ms))
        fixations = paths if paths.events else paths.rows(np.zeros(len(paths), bool))
        self.features: Features = features(fixations)
        self.log2_duration = ordered(np.log2(self.features.duration_ms))
        self.log2_amplitude = ordered(log2_deg(self.features.amplitude_in_deg))
        self.return_rate = mean(self.features.is_return)
        self.dispersion_deg = mean(viewer_dispersion_deg(fixations))
        self.audience_dispersion_deg = mean(audience_dispersion_deg(self.gaze))
        offered_ms = np.maximum(paths.window_ms[:, 1] - paths.window_ms[:, 0], 0).sum()
        self.time_covered = float(paths.duration_ms.sum() / offered_ms) if offered_ms else np.nan


@dataclass(frozen=True)
class ClipScore:
    """One audience's scores on one clip. Errors are absolute, and a figure that the clip cannot give is NaN."""

    audience_bits: float  # over the centre bias
    audience_bits_over_uniform: float
    duration_error: float  # Wasserstein distance, log2 units
    amplitude_error: float  # likewise
    return_error: float  # difference in rate
    dispersion_error: float  # log2 ratio, within a viewer
    audience_dispersion_error: float  # log2 ratio, across viewers at one moment
    time_covered: float  # share of the simulated trials' time spent in fixations
    human_time_covered: float
    simulated: Behaviour
    humans: Behaviour

    def figures(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, Behaviour)}


class Reference:
    """The humans of one clip, prepared once to score many simulated audiences.

    Args:
        humans: their fixations, as `scanpaths_of` gives them.
        centre: the centre bias that audience bits are counted over.
    """

    def __init__(self, humans: Scanpaths, centre: CentreBias = STANDARD) -> None:
        self.humans = Behaviour(humans)
        self._span_ms = humans.span_ms()
        self._looking = ~np.isnan(self.humans.gaze[..., 0])
        self.looks_share = self.humans.gaze[self._looking] / humans.size_deg
        self._centre = centre.over_uniform(self.looks_share)
        self.centre_bits_over_uniform = mean(np.log2(self._centre))

    def score(self, simulated: Scanpaths) -> ClipScore:
        """The event rule is applied here, within the time that the humans' windows span."""
        humans, (start_ms, end_ms) = self.humans, simulated.span_ms()
        if start_ms < self._span_ms[0] or end_ms > self._span_ms[1]:
            simulated = simulated.within(*self._span_ms)
        model = Behaviour(simulated)
        same_clock = simulated.clip_ms == humans.paths.clip_ms
        gaze = model.gaze if same_clock else gaze_at(model.paths, moments_ms(humans.paths.clip_ms))
        density = kernel_density(gaze, humans.gaze, humans.paths.size_deg)[self._looking]
        bits = mean(np.log2(mixed(density, self._centre))) if len(model.paths) else np.nan
        return ClipScore(
            audience_bits=bits - self.centre_bits_over_uniform,
            audience_bits_over_uniform=bits,
            duration_error=distances(model.log2_duration, humans.log2_duration).wasserstein,
            amplitude_error=distances(model.log2_amplitude, humans.log2_amplitude).wasserstein,
            return_error=abs(model.return_rate - humans.return_rate),
            dispersion_error=_log2_error(model.dispersion_deg, humans.dispersion_deg),
            audience_dispersion_error=_log2_error(model.audience_dispersion_deg, humans.audience_dispersion_deg),
            time_covered=model.time_covered,
            human_time_covered=humans.time_covered,
            simulated=model,
            humans=humans,
        )


def _log2_error(a_deg: float, b_deg: float) -> float:
    return float(abs(log2_deg(a_deg) - log2_deg(b_deg)))


def pool(scores: Iterable[ClipScore]) -> dict[str, float]:
    """Returns each figure's mean over clips, and the figures that take all clips' fixations together, by name.

    `scores` are results of `Reference.score`, one for each clip.
    """
    scores = list(scores)
    if not scores:
        raise ValueError("there is no clip to score")
    figures = [score.figures() for score in scores]
    pooled = {name: mean([clip[name] for clip in figures]) for name in figures[0]}
    scored = [score for score in scores if len(score.simulated.paths) and len(score.humans.paths)]
    model = joined([score.simulated.features for score in scored])
    humans = joined([score.humans.features for score in scored])

    def both(name: str) -> tuple[np.ndarray, np.ndarray]:
        return ordered(getattr(model, name)), ordered(getattr(humans, name))

    return pooled | {
        "duration_ks": distances(*both("duration_ms")).ks,
        "amplitude_ks": distances(*map(log2_deg, both("amplitude_in_deg"))).ks,
        "direction_distance_deg": circular_distances(*both("direction_rad")).wasserstein,
        "turn_distance_deg": circular_distances(*both("turn_rad")).wasserstein,
        "return_rate": mean(model.is_return),
        "human_return_rate": mean(humans.is_return),
        "clips": len(scored),
        "clips_left_out": len(scores) - len(scored),
    }


def joined(clips: Sequence[Features]) -> Features:
    return Features._make(np.concatenate([[], *(clip[k] for clip in clips)]) for k in range(len(Features._fields)))


def paired_clips(simulated: Corpus, humans: Corpus) -> dict[str, tuple[Scanpaths, Scanpaths]]:
    """The stimuli that both list, by name, in the humans' degrees and within the time that both sides span."""
    names = sorted(set(simulated.stimuli.stimulus) & set(humans.stimuli.stimulus))
    if not names:
        examples = (f"{min(side.stimuli.stimulus, default='none')!r}" for side in (simulated, humans))
        raise ValueError("the two sides share no stimulus: one has {}, the other {}".format(*examples))
    simulated, humans = on_clock_of(simulated.select(stimuli=names), humans), humans.select(stimuli=names)
    sides = scanpaths_of(simulated, humans), scanpaths_of(humans)
    pairs = {}
    for name in names:
        model, people = sides[0][name], sides[1][name]
        pairs[name] = model.within(*people.span_ms()), people.within(*model.span_ms())
    return pairs


class Likeness(NamedTuple):
    clips: pd.DataFrame  # stimulus, group, and the figures of `ClipScore`
    pooled: dict[str, float]


def likeness(simulated: Corpus, humans: Corpus, centre: CentreBias = STANDARD) -> Likeness:
    """Score a whole simulated audience against all the humans, on the stimuli and the time that both have.

    Audience bits are counted over `centre`. Returns a table with a row for each clip, and the figures of `pool`.
    """
    check_gaze(simulated)
    check_gaze(humans)
    pairs = paired_clips(simulated, humans)
    scores = {name: Reference(people, centre).score(model) for name, (model, people) in pairs.items()}
    groups = scene_groups(humans)
    rows = [{"stimulus": name, "group": groups[name], **score.figures()} for name, score in scores.items()]
    return Likeness(pd.DataFrame(rows), pool(scores.values()))


def scene_groups(corpus: Corpus) -> dict[str, str]:
    """Each stimulus's group; one with none is a group of its own."""
    table = corpus.stimuli
    return dict(zip(table.stimulus, table.get("group", table.stimulus).fillna(table.stimulus), strict=True))

"""One clip's figures for each halving of its viewers."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from observer.evaluation.comparison.distributions import Samples, distances_of, samples_of
from observer.evaluation.comparison.places import Grid, OtherScenes
from observer.evaluation.event_rule import apply_event_rule
from observer.evaluation.likeness import Behaviour, Reference, log2_deg, mean
from observer.evaluation.measures import recurrence
from observer.evaluation.measures.centre_bias import STANDARD
from observer.evaluation.measures.classifier import Trials
from observer.evaluation.measures.density import kernel_density, mixed
from observer.evaluation.measures.dispersion import viewer_dispersion_deg
from observer.evaluation.measures.multimatch import DIMENSIONS, multimatch
from observer.evaluation.measures.scanmatch import scanmatch
from observer.evaluation.protocol.splits import shuffled
from observer.evaluation.scanpaths import Scanpaths

# Each is scored against one half of the humans, but the last: the whole candidate against them all.
CANDIDATE, HUMANS, CENTRE, ALL_VIEWERS = ROLES = ("candidate", "humans", "centre_bias", "all_viewers")
MOST_PAIRS = 1024  # of scanpaths, for one halving of one clip
PAIR_NAMES = [*(f"multimatch_{name}" for name in DIMENSIONS), "scanmatch"]
BASELINE_FIXATION_MS, BASELINE_SHAPE, BASELINE_SACCADE_MS = 280.0, 4.0, 40.0


class Halving(NamedTuple):
    reference: np.ndarray  # trials of the humans
    scored: dict[str, np.ndarray]  # trials of each role's own side


class Scored(NamedTuple):
    figures: dict[str, float]
    samples: Samples
    reference_samples: Samples
    trials: Trials
    chances_to_return: int


class Clip:
    """Both sides have passed the event rule, every trial holds gaze, and both or neither have events."""

    def __init__(
        self, name: str, group: str, candidate: Scanpaths, humans: Scanpaths, others: OtherScenes | None,
        halvings: int, slice_ms: float, seed: int,
    ) -> None:  # fmt: skip
        self.name, self.group = name, group
        candidate = replace(candidate, clip_ms=humans.clip_ms)
        self.halvings = [_halving(candidate.viewers, humans.viewers, f"{seed}/{k}") for k in range(halvings)]
        self.halvings.append(Halving(np.arange(humans.n_trials), {ALL_VIEWERS: np.arange(candidate.n_trials)}))
        baseline = centre_audience(humans, np.random.default_rng([seed, zlib.crc32(name.encode())]))
        self.paths = {CANDIDATE: candidate, HUMANS: humans, CENTRE: baseline}
        self._grid = Grid(humans.size_deg, slice_ms, others, group) if others else None
        self._fitted = others.centre(group) if others else None
        self._by_path = self._scanpath_figures() if humans.events and others else {}

    def score(self, k: int) -> dict[str, Scored]:
        """Halving k, by role."""
        halving = self.halvings[k]
        reference = Reference(self.paths[HUMANS].take(halving.reference))
        people = reference.humans
        their_samples, their_trials = samples_of(people.features), _trial_features(people, people)
        fitted_bits = mean(np.log2(self._fitted.over_uniform(reference.looks_share))) if self._fitted else np.nan
        scores = {
            role: reference.score(self.paths[_side(role)].take(trials)) for role, trials in halving.scored.items()
        }
        gaze = {role: None if role == CENTRE else score.simulated.gaze for role, score in scores.items()}
        by_map, scored = self._grid.scores(people.gaze, gaze) if self._grid else {}, {}
        for role, score in scores.items():
            own, figures = score.simulated, score.figures()
            if role == CENTRE:  # its own density, which predicts better than a few draws from it
                figures |= {"audience_bits": 0.0, "audience_bits_over_uniform": reference.centre_bits_over_uniform}
            samples = samples_of(own.features)
            figures |= distances_of(samples, their_samples) | by_map.get(role, {}) | self._by_path.get((k, role), {})
            figures |= {
                "audience_bits_over_fitted_centre": figures["audience_bits_over_uniform"] - fitted_bits,
                "median_duration_ms": _median(2**own.log2_duration),
                "median_amplitude_deg": _median(2**own.log2_amplitude),
                "return_rate": own.return_rate,
                "dispersion_deg": own.dispersion_deg,
                "audience_dispersion_deg": own.audience_dispersion_deg,
            }
            trials = Trials(
                np.vstack([_trial_features(own, people), their_trials]),
                np.repeat([True, False], [own.paths.n_trials, people.paths.n_trials]),
                np.concatenate([own.paths.viewers, people.paths.viewers]),
            )
            chances = np.count_nonzero(~np.isnan(own.features.is_return))
            scored[role] = Scored(figures, samples, their_samples, trials, int(chances))
        return scored

    def _scanpath_figures(self) -> dict[tuple[int, str], dict[str, float]]:
        """For all halvings at once, since they share most of their pairs of paths."""
        humans, found = self.paths[HUMANS], {}
        their_rows = _rows(humans, humans)
        for side, paths in self.paths.items():
            uses = [
                (k, role) for k, halving in enumerate(self.halvings) for role in halving.scored if _side(role) == side
            ]
            if not uses:
                continue
            wanted = [
                _pairs(self.halvings[k].scored[role], self.halvings[k].reference, humans.n_trials) for k, role in uses
            ]
            codes, rows = np.unique(np.concatenate(wanted)), _rows(paths, humans)
            pairs = rows[codes // humans.n_trials].reshape(-1, 2), their_rows[codes % humans.n_trials].reshape(-1, 2)
            alike = np.column_stack([multimatch(paths, humans, *pairs), scanmatch(paths, humans, *pairs)])
            alike = alike.reshape(len(codes), -1, len(PAIR_NAMES))
            recurs = recurrence.recurrence(paths, rows.reshape(-1, 2)).reshape(paths.n_trials, rows.shape[1], -1)
            for (k, role), own in zip(uses, wanted, strict=True):
                columns = [*alike[np.searchsorted(codes, own)].T, *recurs[self.halvings[k].scored[role]].T]
                found[k, role] = dict(zip([*PAIR_NAMES, *recurrence.NAMES], map(mean, columns), strict=True))
        return found


def _side(role: str) -> str:
    return CANDIDATE if role == ALL_VIEWERS else role


def _halving(candidates: np.ndarray, humans: np.ndarray, seed: str) -> Halving:
    """Half of the people are the reference; the rest, and as many of the candidate, are scored against them.

    Viewers are ordered by name and seed alone, so a person falls on the same side in every clip that all saw.
    """
    rank = {name: k for k, name in enumerate(shuffled({*candidates, *humans}, seed))}
    people = sorted(set(humans), key=rank.__getitem__)
    is_reference = np.isin(humans, referees := people[: (len(people) + 1) // 2])
    rest = sorted(np.flatnonzero(~is_reference).tolist(), key=lambda trial: rank[humans[trial]])
    # Where both sides hold the same people, nobody is scored against themselves if that can be helped.
    same = np.isin(candidates, referees)
    own = sorted(range(len(candidates)), key=lambda trial: (same[trial], rank[candidates[trial]]))
    n = min(len(own), len(rest) or len(own))
    scored = {CANDIDATE: own[:n], HUMANS: rest[:n], CENTRE: rest[:n] or [0]}
    return Halving(np.flatnonzero(is_reference), {role: np.sort(trials) for role, trials in scored.items() if trials})


def centre_audience(like: Scanpaths, rng: np.random.Generator) -> Scanpaths:
    """Viewers who know nothing of the picture: independent places from the centre bias, and gamma durations."""
    start_ms, end_ms = like.span_ms()
    each = int(1.2 * (end_ms - start_ms) / (BASELINE_FIXATION_MS + BASELINE_SACCADE_MS)) + 10
    duration = rng.gamma(BASELINE_SHAPE, BASELINE_FIXATION_MS / BASELINE_SHAPE, (like.n_trials, each))
    onset = start_ms + np.cumsum(duration + BASELINE_SACCADE_MS, axis=1) - duration - BASELINE_SACCADE_MS
    paths = replace(
        like,
        trial=np.repeat(np.arange(like.n_trials), each),
        onset_ms=onset.ravel(),
        duration_ms=duration.ravel(),
        xy_deg=STANDARD.sample(rng, duration.size) * like.size_deg,
        dropped=None,
    )
    return apply_event_rule(paths)


def _rows(paths: Scanpaths, humans: Scanpaths) -> np.ndarray:
    """(trials, pieces, 2): the first and end row of each piece."""
    bounds = paths.pieces(*humans.span_ms())
    return np.stack([bounds[:, :-1], bounds[:, 1:]], axis=-1)


def _pairs(own: np.ndarray, reference: np.ndarray, n_humans: int) -> np.ndarray:
    """Every pair as one number or, past `MOST_PAIRS`, an even share of them."""
    if len(own) * len(reference) <= MOST_PAIRS:
        return (own[:, None] * n_humans + reference).ravel()
    k = np.arange(max(MOST_PAIRS, len(own), len(reference)))
    return own[k * len(own) // len(k)] * n_humans + reference[k % len(reference)]


def _median(ascending: np.ndarray) -> float:
    n = len(ascending)
    return float(ascending[(n - 1) // 2] + ascending[n // 2]) / 2 if n else np.nan


def _trial_features(own: Behaviour, people: Behaviour) -> np.ndarray:
    """(trials, features) for the classifier: how each trial moves, and how well it agrees with the reference."""
    paths, found = own.paths, own.features
    agreement = np.empty(own.gaze.shape[:2])
    for half in (0, 1):  # each trial meets only the other half of the reference, which never holds itself
        others, targets = people.gaze[:, 1 - half :: 2].copy(), own.gaze[:, half::2].copy()
        agreement[:, half::2] = kernel_density(others, targets, paths.size_deg)
    bits = np.where(np.isnan(agreement), np.nan, np.log2(mixed(agreement, np.ones(1))))
    off_centre = np.hypot(*(own.gaze / paths.size_deg - 0.5).transpose(2, 0, 1))
    moment_trial = np.tile(np.arange(paths.n_trials), len(bits))
    columns = [_by_trial(moment_trial, values.ravel(), paths.n_trials) for values in (bits, off_centre)]
    if paths.events:
        duration, amplitude = np.log2(found.duration_ms), log2_deg(found.amplitude_in_deg)
        angles = np.cos(2 * found.direction_rad), np.cos(4 * found.direction_rad), np.cos(found.turn_rad)
        moves = [duration, amplitude, duration**2, amplitude**2, *angles, np.cos(2 * found.turn_rad), found.is_return]
        means = [_by_trial(paths.trial, values, paths.n_trials) for values in moves]
        means[2:4] = (np.sqrt(np.maximum(means[k + 2] - means[k] ** 2, 0)) for k in (0, 1))
        columns += [*means, viewer_dispersion_deg(paths)]
    return np.column_stack(columns)


def _by_trial(trial: np.ndarray, values: np.ndarray, trials: int) -> np.ndarray:
    known = ~np.isnan(values)
    count = np.bincount(trial[known], minlength=trials)
    return np.bincount(trial[known], values[known], trials) / np.where(count > 0, count, np.nan)

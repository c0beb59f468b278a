"""The comparison itself: clips, then halvings of the viewers, then intervals over scene groups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from observer.evaluation.comparison.catalogue import EQUAL, HIGHER, MEASURES
from observer.evaluation.comparison.clip import ALL_VIEWERS, CANDIDATE, CENTRE, HUMANS, ROLES, Clip, Scored
from observer.evaluation.comparison.distributions import histograms, pooled_distances
from observer.evaluation.comparison.places import OtherScenes
from observer.evaluation.corpus import Corpus
from observer.evaluation.event_rule import apply_event_rule
from observer.evaluation.likeness import joined, mean, paired_clips, scene_groups
from observer.evaluation.measures.classifier import tell_apart_auc
from observer.evaluation.measures.features import features
from observer.evaluation.measures.multimatch import FEWEST_FIXATIONS
from observer.evaluation.protocol.bootstrap import (
    CONFIDENCE,
    FEWEST_GROUPS,
    interval,
    resampled_counts,
    resampled_means,
)
from observer.evaluation.scanpaths import Scanpaths, scanpaths_of

MOST_VIEWING_HOURS = 500  # of one stimulus on one side
UNRESOLVED, NOT_TOLD_APART = "unresolved", "no clear difference"
Pairs = Mapping[str, tuple[Scanpaths, Scanpaths]]  # the candidate and the humans, by clip


class Tables(NamedTuple):
    measures: pd.DataFrame  # one row a measure
    clips: pd.DataFrame  # one row a clip and role, worst clip first
    counts: pd.DataFrame  # one row a side: what was used and what was left out
    distributions: pd.DataFrame


def other_scenes(humans: Corpus) -> OtherScenes:
    """Other scenes' gaze. Pass the whole reference, so that a clip's figures are the same in any selection."""
    clips = {name: apply_event_rule(paths) for name, paths in scanpaths_of(humans).items()}
    return OtherScenes(clips, scene_groups(humans))


def compare_corpora(
    candidate: Corpus,
    humans: Corpus,
    others: OtherScenes,
    halvings: int = 8,
    slice_ms: float = 500,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Tables:
    """Every measure, on the clips that both have. `advance` is told each share of the work as it is done."""
    tables = compare_clips(
        paired_clips(candidate, humans), scene_groups(humans), others, halvings, slice_ms, seed, advance
    )
    tables.measures["clips_left_out"] = len(humans.stimuli) - tables.measures.clips
    return tables


def compare_clips(
    pairs: Pairs,
    groups: Mapping[str, str],
    others: OtherScenes | None = None,
    halvings: int = 8,
    slice_ms: float = 500,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Tables:
    """Without `others`, the slow measures of maps and of whole scanpaths are left out."""
    offered, (pairs, counts), clips = len(pairs), _usable(pairs), []
    for name, pair in pairs.items():
        clips.append(Clip(name, groups[name], *pair, others, halvings, slice_ms, seed))
        advance(0.2 / len(pairs))
    group = np.unique([clip.group for clip in clips], return_inverse=True)[1]
    resamples = resampled_counts(int(group.max()) + 1, seed)
    by_clip: dict[str, list[pd.DataFrame]] = defaultdict(list)
    overall: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    for k in range(halvings + 1):
        scored = []
        for clip in clips:
            scored.append(clip.score(k))
            advance(0.8 / len(clips) / (halvings + 1))
        for role in ROLES:
            if own := {index: roles[role] for index, roles in enumerate(scored) if role in roles}:
                table, figures = _pooled(own, group[list(own)], resamples)
                by_clip[role].append(table)
                for name, values in figures.items():
                    overall[role, name].append(values)
    per_clip = {role: pd.concat(tables).groupby(level=0).mean() for role, tables in by_clip.items()}
    by_halving = {key: np.array(values) for key, values in overall.items()}
    measures = pd.DataFrame([row for name in MEASURES if (row := _row(name, by_halving, per_clip, group))])
    measures.insert(len(measures.columns) - 2, "clips_left_out", offered - measures.clips)
    events = [clip.paths for clip in clips if clip.paths[HUMANS].events]
    shown = {role: joined([features(paths[role]) for paths in events]) for role in (CANDIDATE, HUMANS, CENTRE)}
    distributions = pd.concat([histograms(found).assign(side=role) for role, found in shown.items()], ignore_index=True)
    return Tables(measures, _clip_table(clips, per_clip), counts, distributions if events else distributions[:0])


def _usable(pairs: Pairs) -> tuple[Pairs, pd.DataFrame]:
    """The clips on which both sides have gaze after the event rule, and the count of all that has none."""
    counts: list[Counter[str]] = [Counter(), Counter()]
    usable = {}
    for name, pair in pairs.items():
        kept = []
        for count, paths in zip(counts, map(apply_event_rule, pair), strict=True):
            if paths.n_trials * pair[1].clip_ms > MOST_VIEWING_HOURS * 3_600_000:
                raise ValueError(
                    f"{name} has over {MOST_VIEWING_HOURS} hours of viewing on one side; use fewer viewers"
                )
            assert paths.dropped is not None
            lengths = np.diff(paths.bounds)
            count.update(rows_kept=len(paths), **paths.dropped._asdict(), trials=paths.n_trials)
            count.update(empty_trials=int((lengths == 0).sum()), clips_with_gaze=int(len(paths) > 0))
            count.update(trials_too_short_to_align=int(((lengths > 0) & (lengths < FEWEST_FIXATIONS)).sum()))
            kept.append(replace(paths, events=pair[0].events and pair[1].events).take(np.flatnonzero(lengths)))
        if len(kept[0]) and len(kept[1]):
            usable[name] = kept[0], kept[1]
    table = pd.DataFrame(counts)
    table.insert(0, "side", [CANDIDATE, HUMANS])
    if not usable:
        emptier = table.loc[table.rows_kept.idxmin()]
        raise ValueError(
            f"no clip has gaze on both sides: of the {emptier.side} rows, {emptier.rows_kept:,} are usable, "
            f"{emptier.off_picture:,} off the picture, {emptier.outside_window:,} outside the time window and "
            f"{emptier.too_short:,} too short (times must be milliseconds from the stimulus's onset)"
        )
    return usable, table


def _pooled(
    scored: dict[int, Scored], group: np.ndarray, resamples: np.ndarray
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """One role in one halving: its figures by clip, and each figure over all clips followed by its resamples."""
    clips = list(scored.values())
    table = pd.DataFrame([clip.figures for clip in clips], index=list(scored))
    table["tell_apart_auc"] = tell_apart_auc([clip.trials for clip in clips])
    counts = np.vstack([np.ones(resamples.shape[1]), resamples])
    weights = {"return_rate": np.array([clip.chances_to_return for clip in clips], float)}
    figures = {name: resampled_means(table[name], group, counts, weights.get(name, 1.0)) for name in table}
    sides = [clip.samples for clip in clips], [clip.reference_samples for clip in clips]
    return table, figures | pooled_distances(*sides, group, resamples)


def _mean_of_rows(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(known > 0, known, np.nan)


def _row(
    name: str, figures: dict[tuple[str, str], np.ndarray], per_clip: dict[str, pd.DataFrame], group: np.ndarray
) -> dict[str, Any] | None:
    """`figures` holds, for each role and measure, a row for each halving: the figure, then its resamples."""
    measure, by_halving = MEASURES[name], {role: figures.get((role, name), np.full((1, 1), np.nan)) for role in ROLES}
    values = {role: _mean_of_rows(found) for role, found in by_halving.items()}
    if np.isnan(values[CANDIDATE][0]) and np.isnan(values[ALL_VIEWERS][0]):
        return None
    used = per_clip[CANDIDATE].reindex(columns=[measure.by_clip or name]).dropna().index
    groups = len(set(group[used]))
    row: dict[str, Any] = {"measure": name, "label": measure.label, "family": measure.family, "better": measure.better}
    for role, found in values.items():
        low, high = np.clip(interval(found[0], found[1:], groups), measure.least, measure.most)
        row |= {role: found[0], f"{role}_low": low, f"{role}_high": high}
    gap = values[CANDIDATE] - values[HUMANS]
    margin = np.hypot(interval(0, gap[1:], groups)[1], _viewer_margin(by_halving[HUMANS][:, 0]))
    low, high = gap[0] - margin, gap[0] + margin
    row |= {"difference": gap[0], "difference_low": low, "difference_high": high, "clips": len(used), "groups": groups}
    return row | {"verdict": _verdict(measure.better, low, high, groups)}


def _viewer_margin(by_halving: np.ndarray) -> float:
    """How far a fresh sample of people would stray. Resampling scenes misses this, as the same people see them all.

    Halves of one audience vary half as much as independent samples do.
    """
    known = by_halving[np.isfinite(by_halving)]
    return (
        float(stdtrit(len(known) - 1, (1 + CONFIDENCE) / 2) * np.sqrt(2 * known.var(ddof=1)))
        if len(known) > 1
        else np.nan
    )


def _verdict(better: str, low: float, high: float, groups: int) -> str:
    if groups < FEWEST_GROUPS or np.isnan(low):
        return UNRESOLVED
    if low <= 1e-9 and high >= -1e-9:
        return NOT_TOLD_APART
    if better == EQUAL:
        return "above humans" if low > 0 else "below humans"
    return "more typical than humans" if (low > 0) == (better == HIGHER) else "worse than humans"


def _clip_table(clips: list[Clip], per_clip: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Worst first: by how far the candidate's audience bits fall short of the humans'."""
    bits = pd.DataFrame({role: table.audience_bits for role, table in per_clip.items()}).reindex(columns=ROLES)
    order = (bits[CANDIDATE] - bits[HUMANS].fillna(np.nan_to_num(mean(bits[HUMANS])))).sort_values(kind="stable").index
    # The classifier learns from all clips, so its score on one is not that clip's own.
    columns = [name for name in MEASURES if name in per_clip[CANDIDATE] and name != "tell_apart_auc"]
    figures = {role: table.reindex(columns=columns).to_dict("index") for role, table in per_clip.items()}
    rows = []
    for index in order:
        clip = clips[index]
        for halving in (clip.halvings[0], clip.halvings[-1]):
            for role, trials in halving.scored.items():
                sizes = {"trials": len(trials), "reference_trials": len(halving.reference)}
                rows.append(
                    {"stimulus": clip.name, "group": clip.group, "scored": role, **sizes, **figures[role][index]}
                )
    return pd.DataFrame(rows).dropna(axis=1, how="all")

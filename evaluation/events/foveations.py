"""What lies between saccades: foveations, each a fixation or a pursuit, and the blinks that cut them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from observer.evaluation.events.labels import BLINK, FIXATION, OTHER, PSO, PURSUIT, SACCADE


class Tuning(NamedTuple):
    """Fitted to the same recordings as the saccades' tuning."""

    lid_ms: float = 50.0  # steady gaze shorter than this, between a gap and fast movement, is still the blink
    pursuit_deg: float = 1.0  # a 400 ms foveation that travels this far is a pursuit, other things equal
    drift_power: float = 0.15  # drift goes further in a longer one
    context: float = 0.2  # the weight of how far the foveations around it travel
    context_ms: float = 3000.0


PART_MS = 40.0
LONGEST_LID_MS = 300.0
SHORTEST_CUT_MS = 15.0  # a foveation that the recording's start or end cut short


@njit(cache=True)
def _blink_edges(t: np.ndarray, moves: np.ndarray, gaps: np.ndarray, lid_ms: float) -> None:
    """A closing or opening lid looks like a saccade. Mark such movement on both sides of each gap."""
    for gap in np.flatnonzero(gaps):
        for way in (-1, 1):
            edge = gap + (way > 0)
            i, reached, since_ms = gap + way, gap, t[edge]
            while 0 <= i < len(moves) and not gaps[i] and abs(t[i] - t[edge]) < LONGEST_LID_MS:
                if moves[i]:
                    reached, since_ms = i, t[i + (way > 0)]
                elif abs(t[i + (way > 0)] - since_ms) > lid_ms:
                    break
                i += way
            moves[min(gap, reached) : max(gap, reached) + 1] = BLINK


@njit(cache=True)
def _travel_deg(values: np.ndarray, duration_ms: float) -> float:
    """How far the gaze ranges along one axis: the range of its means in short parts, less what noise gives."""
    n = len(values)
    parts = max(min(round(duration_ms / PART_MS), n // 4), 2)
    low, high, roughness = np.inf, -np.inf, 0.0
    for part in range(parts):
        mean = values[part * n // parts : (part + 1) * n // parts].mean()
        low, high = min(low, mean), max(high, mean)
    for i in range(1, n - 1):
        roughness += abs(values[i - 1] - 2 * values[i] + values[i + 1]) / (n - 2)
    # White noise has about half the SD of its mean second difference, and k normal draws span about 2 sqrt(ln k).
    by_chance = roughness * np.sqrt(parts / n * np.log(parts))
    return max(high - low - by_chance, 0.0) * parts / (parts - 1)


@njit(cache=True)
def _pursuits(found: np.ndarray, travel_deg: np.ndarray, tuning: Tuning) -> np.ndarray:
    """Drift and slow pursuit overlap in speed, but pursuits come in runs, so the neighbours have a say."""
    middle_ms, duration_ms = found[:, 0] + found[:, 1] / 2, found[:, 1]
    own = np.log((travel_deg + 0.05) / tuning.pursuit_deg) - tuning.drift_power * np.log(duration_ms / 400)
    total, weight = np.zeros(len(own)), np.full(len(own), 200.0)
    for way in (1, -1):
        running_total = running_weight = 0.0
        for i in np.arange(len(own))[::way][1:]:
            fade = np.exp(-abs(middle_ms[i] - middle_ms[i - way]) / tuning.context_ms)
            running_total = fade * (running_total + duration_ms[i - way] * min(max(own[i - way], -1.0), 1.0))
            running_weight = fade * (running_weight + duration_ms[i - way])
            total[i] += running_total
            weight[i] += running_weight
    return own + tuning.context * total / weight > 0


@njit(cache=True)
def foveations(
    t: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    moves: np.ndarray,
    gaps: np.ndarray,
    interval_ms: float,
    shortest_ms: float,
    tell_pursuit: bool,
    tuning: Tuning,
) -> tuple[np.ndarray, np.ndarray]:
    """Each valid sample's label, and rows of onset, duration, x, y, kind, first sample and last sample.

    `moves` and `gaps` are (n - 1,), for the intervals between samples. A post-saccadic oscillation counts towards
    the foveation's duration and not its position.
    """
    n = len(t)
    moves = moves.copy()
    _blink_edges(t, moves, gaps, tuning.lid_ms)
    labels = np.full(n, OTHER, np.int8)
    for i in range(1, n - 1):
        if moves[i - 1] and (moves[i] or moves[i - 1] == PSO):
            labels[i] = moves[i - 1]
    most = np.count_nonzero(np.diff(moves)) + 1
    found, steady_from, travel_deg = np.empty((most, 7)), np.empty(most, np.int64), np.empty(most)
    count = first = 0
    for last in range(n):
        if last < n - 1 and moves[last] != SACCADE and moves[last] != BLINK:
            continue
        duration_ms = t[last] - t[first] + (min(interval_ms, t[last + 1] - t[last]) if last < n - 1 else interval_ms)
        steady = first
        while steady < last and moves[steady] == PSO:
            steady += 1
        needed_ms = min(shortest_ms, SHORTEST_CUT_MS) if first == 0 or last == n - 1 else shortest_ms
        if last > steady and duration_ms >= needed_ms - 1e-6:
            # Offsets from one sample keep the mean of equal positions exact.
            mean_x = x[last] + (x[steady : last + 1] - x[last]).mean()
            mean_y = y[last] + (y[steady : last + 1] - y[last]).mean()
            found[count] = (t[first], duration_ms, mean_x, mean_y, float(FIXATION), float(first), float(last))
            across = _travel_deg(x[steady : last + 1], duration_ms)
            travel_deg[count] = np.hypot(across, _travel_deg(y[steady : last + 1], duration_ms))
            steady_from[count] = steady
            count += 1
        first = last + 1
    found = found[:count]
    if tell_pursuit:
        found[:, 4] = np.where(_pursuits(found, travel_deg[:count], tuning), PURSUIT, FIXATION)
    for k in range(count):
        labels[int(found[k, 5]) : steady_from[k]] = PSO
        labels[steady_from[k] : int(found[k, 6]) + 1] = int(found[k, 4])
    return labels, found

"""Saccades by a speed threshold that follows the recording's noise, on any clock.

Speeds belong to the intervals between samples, so a saccade that falls between two samples is found too.
Every function takes valid samples only: `t` (n,) in ms, `x` and `y` (n,) in degrees.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from observer.evaluation.events.labels import PSO, SACCADE


class Tuning(NamedTuple):
    """Fitted to the recordings of lund2013 that one coder alone labelled. A "noise" is the median speed."""

    window_ms: float = 13.0  # each side of an interval, to find saccades; widened on noisy recordings
    edge_share: float = 0.58  # of that window, to place their edges
    peak_noises: float = 5.0  # a saccade's peak speed, on top of the floor
    floor_deg_s: float = 10.0
    local_share: float = 0.85  # how far the noise of the moment replaces that of the recording
    smallest_deg: float = 0.2
    onset_noises: float = 6.0
    onset_share: float = 0.08  # of the peak speed
    offset_noises: float = 3.5
    offset_share: float = 0.02
    pso_ms: float = 60.0
    pso_noises: float = 3.2


NOISY_DEG_S = 6.0  # the window widens until the median speed is under this
NOISY_MARGIN = 2.6
FAST_CLOCK_MS = 6.0  # on a faster clock the samples at a saccade's two ends belong to it, as coders mark them
BLOCK_MS = 300.0  # long enough that saccades are a minority of it
WIDEST_WINDOW_MS = 40.0
FASTEST_PURSUIT_DEG_S = 45.0
LONGEST_SLOW_MS = 45.0  # movement no faster than pursuit is a saccade only if it is this brief
PSO_SHARE = 0.6  # movement just after a saccade is its oscillation if slower than this share of its peak


@njit(cache=True)
def despike(values: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """A median of three, which removes one-sample spikes and leaves steps and ramps as they are."""
    out = values.copy()
    for i in range(1, len(values) - 1):
        if joined[i - 1] and joined[i]:
            out[i] = max(min(values[i - 1], values[i + 1]), min(max(values[i - 1], values[i + 1]), values[i]))
    return out


@njit(cache=True)
def velocity(t: np.ndarray, x: np.ndarray, y: np.ndarray, joined: np.ndarray, window_ms: float) -> np.ndarray:
    """(2, n - 1) in deg/s: the mean position just after each interval less the mean just before. Zero in gaps."""
    n = len(t)
    sums = np.zeros((n + 1, 3))
    for i in range(n):
        sums[i + 1, 0], sums[i + 1, 1], sums[i + 1, 2] = sums[i, 0] + x[i], sums[i, 1] + y[i], sums[i, 2] + t[i] - t[0]
    out = np.zeros((2, n - 1))
    first = last = 0
    for i in range(n - 1):
        if not joined[i]:
            first = i + 1
            continue
        middle = (t[i] + t[i + 1]) / 2
        while first < i and t[first] < middle - window_ms:
            first += 1
        last = max(last, i + 1)
        while last < n - 1 and joined[last] and t[last + 1] <= middle + window_ms:
            last += 1
        before, after = 1 / (i + 1 - first), 1 / (last - i)
        span_ms = (sums[last + 1, 2] - sums[i + 1, 2]) * after - (sums[i + 1, 2] - sums[first, 2]) * before
        if span_ms > 1e-3:
            for axis in range(2):
                ahead, behind = sums[last + 1, axis] - sums[i + 1, axis], sums[i + 1, axis] - sums[first, axis]
                out[axis, i] = 1000 * (ahead * after - behind * before) / span_ms
    return out


@njit(cache=True)
def _middle(values: np.ndarray, count: int) -> float:
    """The median of the first few values, sorted in place: np.median would allocate for every block."""
    for i in range(1, count):
        value, j = values[i], i
        while j and values[j - 1] > value:
            values[j] = values[j - 1]
            j -= 1
        values[j] = value
    return (values[count // 2] + values[(count - 1) // 2]) / 2


@njit(cache=True)
def _remove_pursuit(v: np.ndarray, block: int) -> np.ndarray:
    """Take each block's median velocity out of `v` wherever that slows it. Returns each block's median speed."""
    n = v.shape[1]
    noise, few = np.zeros(max(n // block, 1)), np.empty(64)
    for b in range(len(noise)):
        start, stop = b * block, n if b == len(noise) - 1 else (b + 1) * block
        stride = (stop - start) // 24 + 1
        count = (stop - start - 1) // stride + 1
        few[:count] = v[0, start:stop:stride]
        vx = _middle(few, count)
        few[:count] = v[1, start:stop:stride]
        vy = _middle(few, count)
        for i in range(start, stop):
            if (v[0, i] - vx) ** 2 + (v[1, i] - vy) ** 2 < v[0, i] ** 2 + v[1, i] ** 2:
                v[0, i] -= vx
                v[1, i] -= vy
        for k in range(count):
            few[k] = np.sqrt(v[0, start + k * stride] ** 2 + v[1, start + k * stride] ** 2)
        noise[b] = _middle(few, count)
    return noise


@njit(cache=True)
def _shift_deg(t: np.ndarray, x: np.ndarray, y: np.ndarray, joined: np.ndarray, a: int, b: int, ms: float) -> float:
    """How far the gaze after sample `b` lies from the gaze before sample `a`. A burst of noise goes nowhere."""
    first, last = a, b
    while first > 0 and joined[first - 1] and t[a] - t[first - 1] < ms:
        first -= 1
    while last < len(t) - 1 and joined[last] and t[last + 1] - t[b] < ms:
        last += 1
    return np.hypot(x[b : last + 1].mean() - x[first : a + 1].mean(), y[b : last + 1].mean() - y[first : a + 1].mean())


@njit(cache=True)
def _edges(
    x: np.ndarray,
    y: np.ndarray,
    sharp: np.ndarray,
    way: np.ndarray,
    free: int,
    i: int,
    j: int,
    noise: float,
    tuning: Tuning,
) -> tuple[int, int]:
    """The first and last interval of the saccade that peaks between intervals `i` and `j`, heading along `way`."""
    ux, uy = way / np.hypot(way[0], way[1])
    forward = sharp[0, i:j] * ux + sharp[1, i:j] * uy
    a = b = top = i + int(np.argmax(forward))
    peak = forward.max()
    for step, slow in (
        (-1, tuning.onset_noises * noise + min(tuning.onset_share * peak, FASTEST_PURSUIT_DEG_S)),
        (1, tuning.offset_noises * noise + min(tuning.offset_share * peak, FASTEST_PURSUIT_DEG_S)),
    ):
        k, now = top, peak
        while free <= k + step < len(x) - 1:
            then = sharp[0, k + step] * ux + sharp[1, k + step] * uy
            levelled_off = now < min(FASTEST_PURSUIT_DEG_S, peak / 2) and then > 0.99 * now
            if then <= max(min(slow, peak / 2), 0.0) or levelled_off:
                break
            k, now = k + step, then
        a, b = min(a, k), max(b, k)
    # The window smears a saccade over samples in which the eye had not yet moved, or had already arrived.
    while b > a and (x[b + 1] - x[b]) * ux + (y[b + 1] - y[b]) * uy <= 0:
        b -= 1
    while a < b and (x[a + 1] - x[a]) * ux + (y[a + 1] - y[a]) * uy <= 0:
        a += 1
    return a, b


@njit(cache=True)
def adaptive_moves(
    t: np.ndarray, x: np.ndarray, y: np.ndarray, joined: np.ndarray, interval_ms: float, tuning: Tuning
) -> np.ndarray:
    """(n - 1,): SACCADE, PSO or 0 for each interval. `joined` (n - 1,) is false across gaps."""
    n = len(t) - 1
    x, y = despike(x, joined), despike(y, joined)
    block, window_ms = max(int(BLOCK_MS / interval_ms), 9), tuning.window_ms
    while True:
        whole = velocity(t, x, y, joined, window_ms)
        v = whole.copy()
        noises = _remove_pursuit(v, block)
        usual = np.median(noises)
        if usual <= NOISY_DEG_S or window_ms >= WIDEST_WINDOW_MS:
            break
        window_ms = min(1.4 * max(window_ms, interval_ms), WIDEST_WINDOW_MS)
    speed, sharp = np.sqrt(v[0] ** 2 + v[1] ** 2), velocity(t, x, y, joined, tuning.edge_share * window_ms)
    # A slow clock spreads a small saccade over a whole interval.
    floor = min(tuning.floor_deg_s, 1000 * tuning.smallest_deg / interval_ms)
    moves = np.zeros(n, np.int8)
    i, free, ended_ms, last_peak = 0, 0, -np.inf, 0.0
    while i < n:
        noise = usual + tuning.local_share * max(noises[min(i // block, len(noises) - 1)] - usual, 0.0)
        # Fine recordings need a wide margin for the eye's own drift; a tracker's noise has lighter tails.
        threshold = min(floor + tuning.peak_noises * noise, 2 * floor + NOISY_MARGIN * noise)
        if speed[i] <= threshold:
            i += 1
            continue
        peak = j = i
        while j < n and speed[j] > max(threshold, speed[peak] / 4) and v[0, j] * v[0, peak] + v[1, j] * v[1, peak] > 0:
            peak = j if speed[j] > speed[peak] else peak
            j += 1
        if t[i] - ended_ms < tuning.pso_ms - interval_ms and speed[peak] < PSO_SHARE * last_peak:
            moves[free:j] = PSO
            i = free = j
            continue
        a, b = _edges(x, y, sharp, v[:, peak], free, i, j, noise + floor / 8, tuning)
        gliding = speed[peak] < FASTEST_PURSUIT_DEG_S and t[b] - t[a] > LONGEST_SLOW_MS + window_ms
        if (
            gliding
            or _shift_deg(t, x, y, joined, a, b + 1, max(3 * window_ms, 2.5 * interval_ms)) < tuning.smallest_deg
        ):
            i = max(b + 1, j)
            continue
        a -= a > free and t[a] - t[a - 1] < FAST_CLOCK_MS
        b += b < n - 1 and t[b + 2] - t[b + 1] < FAST_CLOCK_MS
        moves[a : b + 1] = SACCADE
        free, ended_ms, last_peak = b + 1, t[b + 1], speed[peak]
        # An oscillation is measured against the pursuit, if any, that the saccade lands in.
        later = min(np.searchsorted(t, ended_ms + tuning.pso_ms), n - 1)
        after = whole[:, later] - v[:, later]
        after *= np.hypot(after[0], after[1]) < FASTEST_PURSUIT_DEG_S
        for k in range(b + 1, n):
            if not joined[k] or t[k + 1] - ended_ms >= tuning.pso_ms:
                break
            if t[k] - ended_ms > window_ms / 2 and speed[k] >= PSO_SHARE * last_peak:
                break
            if np.hypot(sharp[0, k] - after[0], sharp[1, k] - after[1]) > floor + tuning.pso_noises * noise:
                moves[free : k + 1] = PSO
                free = k + 1
        # The rest of this saccade's smeared speed must not start another.
        i = max(free, peak + 1)
        while i < n and threshold < speed[i] <= speed[i - 1]:
            i += 1
    return moves


def ivt_moves(t: np.ndarray, x: np.ndarray, y: np.ndarray, joined: np.ndarray, threshold_deg_s: float) -> np.ndarray:
    """I-VT: every interval faster than a fixed threshold is a saccade. Speed is taken over 10 ms on each side."""
    return np.where(np.hypot(*velocity(t, x, y, joined, 10.0)) > threshold_deg_s, SACCADE, 0).astype(np.int8)

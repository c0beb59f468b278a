"""Random draws that belong to viewers: each is a hash of a viewer's key, a purpose and a count.

Nothing is consumed, so a draw is the same whatever the audience's size, batching or other settings.
"""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numba import njit

# Viewers' traits advance by the roots of these, which spread evenly and do not move together.
STRIDES = {"tempo": 13, "amplitude": 2, "interest": 3, "centre": 11}
ODD = np.uint64(0x9E3779B97F4A7C15)


@cache
def purpose(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())


@njit(cache=True)
def mix(key: np.uint64, number: int) -> np.uint64:
    """A new key from a key and a whole number, by the SplitMix64 finaliser (Steele et al. 2014)."""
    bits = np.uint64(key) + (np.uint64(number) + np.uint64(1)) * ODD
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@njit(cache=True)
def uniform(key: np.uint64, number: int) -> float:
    """A uniform number strictly between 0 and 1."""
    return (float(mix(key, number) >> np.uint64(12)) + 0.5) / 2.0**52


@njit(cache=True)
def normal(key: np.uint64, number: int) -> float:
    return math.sqrt(-2 * math.log(uniform(key, 2 * number))) * math.cos(2 * math.pi * uniform(key, 2 * number + 1))


@njit(cache=True)
def erlang(key: np.uint64, steps: int) -> float:
    """The sum of `steps` exponential waits, scaled to a mean of 1."""
    product = 1.0
    for step in range(steps):
        product *= uniform(key, step)
    return -math.log(product) / steps


@njit(cache=True)
def _table(keys: np.ndarray, reason: int, steps: np.ndarray, columns: int, gaussian: bool) -> np.ndarray:
    table = np.empty((len(keys), columns))
    for row in range(len(keys)):
        key = mix(mix(keys[row], reason), steps[row])
        for column in range(columns):
            table[row, column] = normal(key, column) if gaussian else uniform(key, column)
    return table


@njit(cache=True)
def _keys(base: np.uint64, ids: np.ndarray) -> np.ndarray:
    keys = np.empty(len(ids), np.uint64)
    for row in range(len(ids)):
        keys[row] = mix(base, ids[row])
    return keys


@njit(cache=True)
def _lasting(keys: np.ndarray, reason: int, tracks: np.ndarray, periods: np.ndarray) -> np.ndarray:
    table = np.empty(tracks.shape, np.float32)
    for row in range(len(keys)):
        viewer = mix(keys[row], reason)
        for column in range(tracks.shape[1]):
            key = mix(viewer, int(tracks[row, column]))
            table[row, column] = uniform(key, 1 + int(periods[row] + uniform(key, 0)))
    return table


@dataclass(frozen=True)
class Viewers:
    """An audience's random numbers. A viewer's draws depend on its own seed and number, never on the other viewers.

    In the methods, `rows` are positions in the audience, and `steps` count each one's saccades.

    Example:
        Viewers.of(32, seed=0).uniform("my purpose", eye.rows, eye.step, 2)  # (viewers, 2), from 0 to 1
    """

    keys: np.ndarray  # from seed, stimulus and viewer
    trait_keys: np.ndarray  # from seed and viewer alone
    # Per-viewer additions to named traits, so that one batch can hold many candidate settings.
    offsets: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, ids: int | np.ndarray, seed: int = 0, stimulus: str = "", **offsets: np.ndarray) -> Viewers:
        """`ids` is the viewers' numbers, or how many there are."""
        numbers = np.arange(ids) if isinstance(ids, int) else np.asarray(ids, np.int64)
        keys = _keys(np.uint64(purpose(f"{seed} on {stimulus}")), numbers)
        return cls(keys, np.uint64(purpose(f"{seed}")) + numbers.astype(np.uint64), offsets)

    def __len__(self) -> int:
        return len(self.keys)

    def uniform(self, name: str, rows: np.ndarray, steps: np.ndarray, columns: int = 1) -> np.ndarray:
        return _table(self.keys[rows], purpose(name), np.ascontiguousarray(steps, np.int64), columns, False)

    def normal(self, name: str, rows: np.ndarray, steps: np.ndarray, columns: int = 1) -> np.ndarray:
        return _table(self.keys[rows], purpose(name), np.ascontiguousarray(steps, np.int64), columns, True)

    def lasting(self, name: str, rows: np.ndarray, tracks: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """A uniform draw per viewer and track (rows, tracks) that holds for one period, from a phase of its own."""
        return _lasting(self.keys[rows], purpose(name), np.ascontiguousarray(tracks, np.float32), periods)

    def trait(self, name: str, spread: float) -> np.ndarray:
        """Each viewer's lasting departure from the population's mean: normal with SD `spread`.

        Successive viewers step evenly through the quantiles, so even a small audience is a fair sample.
        """
        stride = np.uint64(int(math.sqrt(STRIDES.get(name, purpose(name) % 1000 + 0.5)) % 1 * 2**64) | 1)
        quantiles = ((self.trait_keys * stride >> np.uint64(12)) + 0.5) / 2.0**52
        draws = 4.91 * (quantiles**0.14 - (1 - quantiles) ** 0.14)  # Tukey's lambda form of the normal quantile
        return spread * draws + self.offsets.get(name, 0.0)

"""Gaze with no power law anywhere in it, to show what slope and exponent such gaze gives."""

import numpy as np

from observer.evaluation.events import draw_trace
from observer.evaluation.sphere import step_lengths_deg

FIXATIONS = 20_000
MOST_SAMPLES = 800_000


def null_amplitudes(rng: np.random.Generator, count: int = FIXATIONS) -> np.ndarray:
    """Saccade amplitudes: gamma, shape 2, mean 4°."""
    return rng.gamma(2, 2.0, count)


def null_sample_steps(rng: np.random.Generator, rate_hz: float = 120, noise_deg: float = 0.1) -> np.ndarray:
    """Steps between samples of gamma fixations (shape 4, mean 280 ms) and minimum-jerk saccades in any direction.

    `noise_deg` is the SD of white noise on each axis.
    """
    count = int(min(FIXATIONS, MOST_SAMPLES / (0.314 * rate_hz)))
    amplitude, heading = null_amplitudes(rng, count), rng.uniform(0, 2 * np.pi, count)
    places = np.cumsum(amplitude[:, None] * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
    duration_ms = rng.gamma(4, 70.0, count)
    onset_ms = np.cumsum(np.append(0, duration_ms[:-1] + 23 + 2.7 * amplitude[1:]))
    xy_deg = draw_trace(np.arange(0, onset_ms[-1], 1000 / rate_hz), onset_ms, duration_ms, places, places)
    return step_lengths_deg(xy_deg + rng.normal(0, noise_deg, xy_deg.shape), sphere=False)

"""The motor model with nothing to look at."""

import numpy as np

from observer.motor.aiming import DRAWS, Aim
from observer.motor.draws import Viewers
from observer.motor.eyes import Eyes, Motor
from observer.motor.prior import flatness


def free_run(
    motor: Motor, viewers: Viewers, duration_ms: float = 10_000, size_deg: tuple[float, float] = (30, 17)
) -> np.ndarray:
    """Let eyes that only their saccade prior guides look at a blank picture of `size_deg` (width, height).

    Returns a record for each foveation, by viewer and time: `row` (the viewer), `step`, `onset_ms`, `duration_ms`, and
    `mean_deg`, `start_deg` and `end_deg` as (x, y) from the top left.

    Example:
        free_run(Motor(), Viewers.of(32, seed=0), duration_ms=10_000)["duration_ms"].mean()
    """
    eyes, rows = Eyes(motor, viewers, np.array(size_deg), duration_ms), np.arange(len(viewers))
    longer = viewers.trait("amplitude", motor.prior.spread)
    made = []
    eyes.open(rows)
    while len(rows):
        eyes.foveate(rows)
        state = eyes.state(rows)
        blank = {name: np.zeros(len(rows)) for rule in motor.prior.terms.values() for name in rule}
        priority = np.zeros((len(rows), 36, 64), np.float32)
        features = blank | state.features | {"flat": flatness(priority)}
        aim = Aim(priority, motor.prior.coefficients(features, longer[rows]), state)
        made.append(eyes.saccade(rows, aim.sample(viewers.uniform("aim", rows, state.step, DRAWS))))
        rows = rows[eyes.read("time_ms")[rows] < duration_ms]
    return np.sort(np.concatenate(made), order=["row", "step"])

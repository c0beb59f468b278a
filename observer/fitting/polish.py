"""Numbers that matter in only a few clips, one at a time, by behaviour in the closed loop.

A change that a clip does not feel leaves its gaze exactly as it was. So an effect in three pans stands out, where among
the joint steps of CMA-ES it would drown in the noise of all other clips.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from observer.config.models import Model
from observer.config.tree import leaves

ADDED = {
    "policy.strengths.centre.ahead": 0.8,
    "motor.pursuit.grip.scene_speed": -0.5,
    "motor.pursuit.grip.interest": 0.5,
    "policy.strengths.history.inhibition": -0.2,
    "policy.modulation.centre.scene_speed": -0.3,
    "policy.modulation.centre.edited": 0.4,
    "policy.modulation.interest.edited": 0.3,
    "policy.modulation.interest.appeal": 0.2,
    "policy.modulation.movers.appeal": -0.7,
}
MULTIPLIED = {
    "policy.weights.movers": 3.0,
    "policy.weights.centre": 0.7,
    "policy.strengths.interest.patches": 1.3,
    "policy.roaming.share": 0.7,
    "policy.roaming.factor": 0.7,
    "policy.roaming.spell_ms": 0.5,
}
STEPS = ADDED | MULTIPLIED  # the size of a first step, in the direction that is tried first
MOST_STEPS = 3
LEAST_GAIN = 0.002  # of the loss; less is noise


def polished_keys(model: Model, fixed: Sequence[str]) -> list[str]:
    """Those of STEPS that the viewer has, and that belong to nothing switched off or fixed."""
    settings = leaves(model.settings)
    off = {*fixed, *(cue for cue, weight in model.settings["policy"]["weights"].items() if not weight)}
    off |= set() if 0 < settings.get("policy.roaming.share", 0) < 1 else {"roaming"}
    off |= set() if settings["policy.state_dependent"] else {"modulation"}
    return [key for key in STEPS if key in settings and not off & {key, *key.split(".")[1:3]}]


def polish(model: Model, key: str, least: float, loss: Callable[[Model], float]) -> tuple[dict[str, Any], float]:
    """Step one number for as long as the loss falls from `least`. Returns the change, if any, and the new loss."""
    start, best = leaves(model.settings)[key], {}
    for direction in (1, -1):
        for count in direction * np.arange(1, MOST_STEPS + 1):
            value = start + count * ADDED[key] if key in ADDED else start * MULTIPLIED[key] ** count
            trial = {key: round(float(min(value, 0.9) if key.endswith((".share", ".factor")) else value), 4)}
            if (own := loss(model.changed(trial))) > least - LEAST_GAIN:
                break
            best, least = trial, own
        if best:
            break
    return best, least

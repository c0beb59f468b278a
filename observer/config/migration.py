"""Parameter files of release 0.1, which left out some numbers that its viewer had built in."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from observer.config.tree import leaves

BUILT_IN = {
    "policy.roaming.share": 0.2,
    "policy.roaming.factor": 0.2,
    "policy.roaming.spell_ms": 1000,
    "policy.strengths.centre.middle": 1,
    "policy.strengths.centre.ahead": 1.8,
}
LATER_CUES = ("movers", "onsets", "reading")


def is_from_0_1(fitted_for: Any) -> bool:
    return isinstance(fitted_for, dict) and bool(fitted_for) and "readout_sha256" not in fitted_for


def migrated(path: Path, values: dict[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The file's values with the built-in ones. A warning names the cues that it cannot speak for."""
    own = leaves(settings)
    if cues := [cue for cue in LATER_CUES if own.get(key := f"policy.weights.{cue}") and key not in values]:
        message = f"{path} was fitted before the cues {', '.join(cues)}, which get the shipped numbers; fit again"
        warnings.warn(message, stacklevel=2)
    return {key: value for key, value in BUILT_IN.items() if key in own} | values

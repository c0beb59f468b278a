"""The measures that a comparison reports, and how to read each."""

import math
from typing import NamedTuple

from observer.evaluation.event_rule import LOOK_BACK_MS, RETURN_DEG
from observer.evaluation.measures.multimatch import DIMENSIONS

HIGHER, LOWER, EQUAL = "higher", "lower", "equal"
PLACE, PATH, BEHAVIOUR, POOLED, PER_CLIP = (
    "Place and time",
    "Scanpaths",
    "Behaviour",
    "Distributions, all clips pooled",
    "Distributions, mean of the clips' distances",
)


class Measure(NamedTuple):
    label: str
    family: str
    better: str  # EQUAL: a property of one audience, best at the humans' own value
    least: float = 0
    most: float = math.inf
    by_clip: str | None = None  # for a pooled distance, the measure that says which clips it draws on


class Quantity(NamedTuple):
    label: str
    unit: str
    circular: bool = False


QUANTITIES = {
    "duration": Quantity("Duration", "log2"),
    "amplitude": Quantity("Amplitude", "log2"),
    "joint": Quantity("Duration with next amplitude", "log2"),
    "direction": Quantity("Direction", "°", circular=True),
    "turn": Quantity("Turning angle", "°", circular=True),
}


def distance_names(quantity: str, pooled: bool) -> list[str]:
    """In the order of `Distances`. Those that `likeness` also gives keep its names."""
    if QUANTITIES[quantity].circular:
        ends = ["distance_deg", "kuiper"] if pooled else ["error_deg", "clip_kuiper"]
    else:
        ends = ["wasserstein", "ks", "energy"] if pooled else ["error", "clip_ks", "clip_energy"]
    return [f"{quantity}_{end}" for end in ends]


def _distances(pooled: bool) -> dict[str, Measure]:
    found = {}
    for quantity, (label, unit, circular) in QUANTITIES.items():
        by_clip = distance_names(quantity, pooled=False)[0]
        kinds = [(f"Wasserstein ({unit})", math.inf), ("Kuiper" if circular else "KS", 1), ("energy", math.inf)]
        for name, (kind, most) in zip(distance_names(quantity, pooled), kinds, strict=False):
            found[name] = Measure(f"{label}, {kind}", POOLED if pooled else PER_CLIP, LOWER, 0, most, by_clip)
    return found


MEASURES = {
    "audience_bits": Measure("Audience bits over the standard centre bias", PLACE, HIGHER, -math.inf),
    "audience_bits_over_fitted_centre": Measure(
        "Audience bits over other scenes' centre bias", PLACE, HIGHER, -math.inf
    ),
    "audience_bits_over_uniform": Measure("Audience bits over uniform", PLACE, HIGHER, -math.inf),
    "nss": Measure("NSS", PLACE, HIGHER, -math.inf),
    "auc": Measure("AUC", PLACE, HIGHER, most=1),
    "sauc": Measure("Shuffled AUC", PLACE, HIGHER, most=1),
    "cc": Measure("CC", PLACE, HIGHER, -1, 1),
    "sim": Measure("SIM", PLACE, HIGHER, most=1),
    "kl": Measure("KL (nats)", PLACE, LOWER),
    **{f"multimatch_{name}": Measure(f"MultiMatch {name}", PATH, HIGHER, most=1) for name in DIMENSIONS},
    "scanmatch": Measure("ScanMatch", PATH, HIGHER, most=1),
    "tell_apart_auc": Measure("Classifier telling the two apart, AUC", PATH, LOWER, most=1),
    "median_duration_ms": Measure("Median duration (ms)", BEHAVIOUR, EQUAL),
    "median_amplitude_deg": Measure("Median amplitude (°)", BEHAVIOUR, EQUAL),
    "return_rate": Measure(f"Return rate ({RETURN_DEG:g}°, {LOOK_BACK_MS / 1000:g} s)", BEHAVIOUR, EQUAL, most=1),
    "dispersion_deg": Measure("Dispersion within a viewer (°)", BEHAVIOUR, EQUAL),
    "audience_dispersion_deg": Measure("Dispersion across the audience (°)", BEHAVIOUR, EQUAL),
    "time_covered": Measure("Share of time with gaze on the picture", BEHAVIOUR, EQUAL),
    "recurrence": Measure("Recurrence (%)", BEHAVIOUR, EQUAL, most=100),
    "determinism": Measure("Determinism (%)", BEHAVIOUR, EQUAL, most=100),
    "laminarity": Measure("Laminarity (%)", BEHAVIOUR, EQUAL, most=100),
    "centre_of_recurrence_mass": Measure("Centre of recurrence mass (%)", BEHAVIOUR, EQUAL, most=100),
    **_distances(pooled=True),
    **_distances(pooled=False),
    "return_error": Measure("Return rate, absolute difference", PER_CLIP, LOWER, most=1),
    "dispersion_error": Measure("Dispersion within a viewer, log2 ratio", PER_CLIP, LOWER),
    "audience_dispersion_error": Measure("Dispersion across the audience, log2 ratio", PER_CLIP, LOWER),
}

HEADLINES = (
    "audience_bits",
    "audience_bits_over_uniform",
    "nss",
    "sauc",
    "multimatch_position",
    "scanmatch",
    "tell_apart_auc",
    "duration_ks",
    "amplitude_ks",
    "joint_energy",
    "direction_distance_deg",
    "turn_distance_deg",
    "return_rate",
    "dispersion_deg",
    "audience_dispersion_deg",
)

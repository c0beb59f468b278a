"""The scores that a study's plan may name, for one viewer on one clip."""

from typing import Any

import numpy as np

from observer.config.models import Model
from observer.evaluation.likeness import Behaviour, ClipScore, log2_deg
from observer.evaluation.measures.distances import distances, projections, sliced
from observer.fitting import scoring
from observer.fitting.dataset import RecordedClip

BITS = ["bits_over_uniform", "bits_over_centre"]
OUTCOMES = (
    *("prediction_bits", "prediction_bits_over_centre", "audience_bits", "duration_error", "amplitude_error"),
    *("joint_error", "return_error", "dispersion_error", "audience_dispersion_error"),
)


def measured(
    recorded: RecordedClip, model: Model, viewers: int, seed: int, histories: int
) -> tuple[dict[str, Any], dict[str, list]]:
    """The clip's row, and each person's mean bits, as plain data. With no `viewers`, only prediction is scored."""
    fixations, names = scoring.predict(recorded, model, seed, histories), {"stimulus": recorded.clip.name}
    over_uniform, over_centre = fixations[BITS].mean()
    row: dict[str, Any] = names | {"group": recorded.group, "fixations": len(fixations)}
    row |= dict.fromkeys(OUTCOMES, np.nan)
    row |= {"prediction_bits": over_uniform, "prediction_bits_over_centre": over_centre}
    if viewers:
        made = scoring.generate(recorded, model, viewers, seed)
        row |= {name: float(value) for name, value in made.figures().items() if name in OUTCOMES}
        row |= {"joint_error": joint_error(made), "return_rate": made.simulated.return_rate}
        row |= {"human_return_rate": made.humans.return_rate}
    trials = fixations.groupby(["stimulus", "group", "viewer"], as_index=False).bits_over_uniform.mean()
    return row, trials.rename(columns={"bits_over_uniform": "prediction_bits"}).to_dict("list")


def joint_error(made: ClipScore) -> float:
    """The sliced Wasserstein distance between (duration, next amplitude) pairs, in log2 units."""

    def along(side: Behaviour) -> np.ndarray:
        pairs = np.column_stack([np.log2(side.features.duration_ms), log2_deg(side.features.amplitude_out_deg)])
        return np.sort(projections(pairs))

    return float(sliced(np.array([*map(distances, along(made.simulated), along(made.humans), strict=True)]))[0])

"""The two scores of a viewer, kept apart: predicting people's next fixation, and behaving like them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.evaluation.comparison.run import Tables, compare_clips
from observer.evaluation.likeness import ClipScore, bits_over_centre, bits_over_uniform, features, pool
from observer.evaluation.scanpaths import Scanpaths
from observer.fitting.dataset import RecordedClip
from observer.simulation.tables import viewer_names
from observer.simulation.teacher_forcing import choices, landing_features
from observer.support.progress import progress

HISTORIES = 3
DIFFICULTY_EDGES = np.linspace(0, 1, 11)


class Scores(NamedTuple):
    clips: pd.DataFrame  # stimulus, group, then prediction_bits_* and the figures of `ClipScore`
    fixations: pd.DataFrame  # each human fixation that was predicted; empty for a policy with no density
    prediction: dict[str, float]
    generation: dict[str, float]
    simulated: list[ClipScore]

    def against_halves(self, seed: int) -> Tables:
        """The simulated audience and half of the humans against the other half, exactly as `compare` does it."""
        pairs = {}
        for name, made in zip(self.clips.stimulus, self.simulated, strict=True):
            own = made.simulated.paths
            pairs[name] = replace(own, viewers=np.array(viewer_names(own.viewers), str)), made.humans.paths
        return compare_clips(pairs, dict(zip(self.clips.stimulus, self.clips.group, strict=True)), seed=seed)

    def headline(self) -> str:
        told, made = self.prediction, self.generation
        over_uniform, over_centre = told["bits_over_uniform"], told["bits_over_centre"]
        prediction = f"{over_uniform:.2f} bits per fixation over uniform, {over_centre:.2f} over centre bias"
        return (
            f"Prediction: {prediction if told['fixations'] else 'none, as this policy gives no density'}.\n"
            f"Generation: {made['audience_bits']:.2f} audience bits over centre bias; KS {made['duration_ks']:.3f} for "
            f"duration and {made['amplitude_ks']:.3f} for amplitude; return rate {made['return_rate']:.2f} "
            f"(humans {made['human_return_rate']:.2f})."
        )


def _histories(model: Model, count: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each history's share of the density, and its offsets to the viewer's traits.

    A few draws would often miss roaming altogether, so one history always roams and counts for its true share.
    """
    policy = model.settings["policy"]
    roaming = policy.get("roaming") if isinstance(policy, dict) else None
    if not (roaming and roaming.get("share")):
        return np.full(count, 1 / count), {}
    attentive, share = max(count - 1, 1), min(roaming["share"], 1)
    shares = np.r_[np.full(attentive, (1 - share) / attentive), share]
    return shares, {"roaming": np.r_[-np.ones(attentive), 1.0]}


def predict(recorded: RecordedClip, model: Model, seed: int = 0, histories: int = HISTORIES) -> pd.DataFrame:
    """Bits for each human fixation but a trial's first. The density is the mean over some seeded gate histories."""
    shares, offsets = _histories(model, histories)
    humans, policy = recorded.humans, model.prompted(recorded.clip.prompts).policy()
    density = np.zeros(len(humans))
    if hasattr(policy, "aim") and humans.events:
        # A person's histories follow from their name, so that scoring a subset changes nothing.
        own = np.array([int.from_bytes(str(name).encode()[-6:]) for name in humans.viewers], np.int64)
        ids = (own * len(shares) + np.arange(len(shares))[:, None]).ravel()
        viewing = recorded.viewing(model, ids, seed, **{key: each.repeat(len(own)) for key, each in offsets.items()})
        policy.reset(viewing.viewers, model.motor)
        for rows, at in choices(viewing, humans):
            aim = policy.aim(*viewing.perceive(rows))
            landing = aim.landing_density(humans.xy_deg[at], model.motor.kinematics)
            np.add.at(density, at, shares[rows // len(own)] * landing)
    scored, area_deg2 = np.flatnonzero(density), humans.size_deg.prod()
    x_px, y_px = (humans.xy_deg[scored] * recorded.clip.geometry.px_per_deg).T
    return pd.DataFrame(
        {
            "stimulus": recorded.clip.name,
            "group": recorded.group,
            "viewer": humans.viewers[humans.trial[scored]],
            "onset_ms": humans.onset_ms[scored],
            "x_px": x_px.round(2),
            "y_px": y_px.round(2),
            "bits_over_uniform": bits_over_uniform(density[scored], area_deg2),
            "bits_over_centre": bits_over_centre(density[scored], area_deg2, humans.xy_deg[scored] / humans.size_deg),
        }
    )


def generate(recorded: RecordedClip, model: Model, viewers: int = 32, seed: int = 0) -> ClipScore:
    return recorded.reference.score(recorded.simulate(model, viewers, seed))


def score(
    dataset: Sequence[RecordedClip],
    models: Model | Sequence[Model],
    viewers: int = 32,
    seed: int = 0,
    histories: int = HISTORIES,
) -> Scores:
    """Both scores, of one model or of one for each recorded."""
    predicted, simulated = [], []
    with progress("Scoring", len(dataset)) as advance:
        for index, recorded in enumerate(dataset):
            model = models if isinstance(models, Model) else models[index]
            predicted.append(predict(recorded, model, seed, histories))
            simulated.append(generate(recorded, model, viewers, seed))
            advance(1)
    bits = ["bits_over_uniform", "bits_over_centre"]
    rows = [
        {
            "stimulus": one.clip.name,
            "group": one.group,
            **table[bits].mean().add_prefix("prediction_"),
            **made.figures(),
        }
        for one, table, made in zip(dataset, predicted, simulated, strict=True)
    ]
    fixations = pd.concat(predicted, ignore_index=True)
    prediction = {
        **fixations[bits].mean(),
        **fixations[bits].median().add_prefix("median_"),
        "fixations": len(fixations),
    }
    return Scores(pd.DataFrame(rows), fixations, prediction, pool(simulated), simulated)


def duration_by_difficulty(
    dataset: Sequence[RecordedClip], model: Model, simulated: Sequence[ClipScore]
) -> pd.DataFrame:
    """Fixation durations in bins of the difficulty that the fovea met on landing, for the model and the humans."""

    def durations(recorded: RecordedClip, paths: Scanpaths, who: str) -> pd.DataFrame:
        difficulty = landing_features(recorded.viewing(model, paths.n_trials), paths).get("difficulty", np.empty(0))
        middles = (DIFFICULTY_EDGES[1:] + DIFFICULTY_EDGES[:-1]) / 2
        binned = middles[np.digitize(difficulty, DIFFICULTY_EDGES[1:-1])].round(2)
        return pd.DataFrame({"who": who, "difficulty": binned, "duration_ms": features(paths).duration_ms})

    parts = [durations(one, one.humans, "humans") for one in dataset]
    parts += [durations(one, made.simulated.paths, "model") for one, made in zip(dataset, simulated, strict=True)]
    grouped = pd.concat(parts).dropna().groupby(["who", "difficulty"]).duration_ms
    return grouped.agg(fixations="size", median_ms="median", mean_ms="mean").reset_index()

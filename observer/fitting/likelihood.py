"""Weights and the saccade prior, by gradient on the likelihood of people's next fixations.

The normalising sum runs over the chosen cell and negative samples, corrected for how they were drawn. That keeps
the estimate consistent (Ma & Collins 2018) at a fiftieth of the cost of the whole grid. Programmes are mixed in
exactly, by their mass on the chosen cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize

from observer.config.models import Model
from observer.config.tree import leaves
from observer.fitting.dataset import RecordedClip
from observer.motor.aiming import cell_blur_deg
from observer.motor.draws import Viewers
from observer.motor.prior import KNOTS, TERMS, basis, headings
from observer.motor.programmes import cell_masses
from observer.policies.fusion import Mixture, at_cells
from observer.policies.weighted import WeightedPolicy
from observer.simulation.teacher_forcing import choices

NEGATIVES = 47
MOST_CHOICES = 40_000
LEAST_WEIGHT = 0.01  # a weight of exactly 0 means that the cue is off, and it would never come back
AMPLITUDE, SHARE, FACTOR = "motor.prior.amplitude", "policy.roaming.share", "policy.roaming.factor"


@dataclass(frozen=True)
class Choices:
    """n human choices. In each (n, cells) tensor the chosen cell comes first."""

    terms: dict[tuple[str, str], torch.Tensor]  # by cue and term; in a mixture, each cue's log density
    programmes: dict[tuple[str, str], torch.Tensor]  # (n, 2): all their odds, and those on the chosen cell
    prior_basis: torch.Tensor
    log_drawn: torch.Tensor  # the probability with which each cell is drawn as a negative sample
    features: dict[str, torch.Tensor]
    groups: np.ndarray

    def take(self, kept: np.ndarray) -> Choices:
        terms, programmes = ({key: own[key][kept] for key in own} for own in (self.terms, self.programmes))
        features = {name: values[kept] for name, values in self.features.items()}
        return Choices(terms, programmes, self.prior_basis[kept], self.log_drawn[kept], features, self.groups[kept])


def weighted_policy(model: Model) -> WeightedPolicy:
    if not isinstance(policy := model.policy(), WeightedPolicy) or not isinstance(model.settings["policy"], dict):
        raise ValueError("only a policy of weighted cues can be fitted; plug your code in as a cue")
    return policy


def collect(dataset: Sequence[RecordedClip], model: Model, seed: int) -> Choices:
    rng, parts = np.random.default_rng(seed), []
    kept_share = MOST_CHOICES / sum(len(recorded.humans) for recorded in dataset)
    for recorded in dataset:
        humans, policy = recorded.humans, weighted_policy(own_model := model.prompted(recorded.clip.prompts))
        viewing = recorded.viewing(model, humans.n_trials, seed)
        policy.reset(_always(viewing.viewers, -1), model.motor)
        if roamer := weighted_policy(own_model) if policy.roaming.share and policy.motor_prior else None:
            roamer.reset(_always(viewing.viewers, 1), model.motor)
        for rows, at in choices(viewing, humans):
            percept, eye = viewing.perceive(rows)
            made = policy.deliberate(percept, eye)
            cells, log_drawn = _sampled_cells(made.aim.map_probabilities(), percept.cells(humans.xy_deg[at]), rng)
            x_deg, y_deg = percept.cell_centres_deg()
            saccades_deg = np.stack([x_deg[cells % len(x_deg)], y_deg[cells // len(x_deg)]], -1) - eye.gaze_deg[:, None]
            part: dict[Any, np.ndarray] = {
                "basis": basis(saccades_deg, headings(eye), cell_blur_deg(percept.size_deg / percept.grid[::-1])),
                "drawn": log_drawn,
                "group": np.full(len(rows), recorded.group),
            }
            if isinstance(made.fused, Mixture):
                part |= {(cue, ""): np.log(at_cells(density, cells)) for cue, density in made.fused.densities.items()}
            else:
                part |= {(cue, name): at_cells(own[name], cells) for cue, own in made.terms.items() for name in own}
            allowed = made.aim.programmes["odds"] > 0
            for key, offered in made.programmes.items():
                own = offered.copy()
                own["odds"] *= allowed[:, : own.shape[1]]
                allowed = allowed[:, own.shape[1] :]
                masses = at_cells(cell_masses(own, percept.grid, eye.size_deg), cells[:, :1])
                part[*key, "programmes"] = np.c_[own["odds"].sum(1), masses]
            part |= {(name,): values for name, values in made.features.items()}
            part["flat if roaming",] = (roamer.deliberate(percept, eye) if roamer else made).features["flat"]
            part["own centre",] = np.full(len(rows), recorded.offsets.centre)
            part["prompted",] = np.full(len(rows), policy.weights.get("semantics", 0) * (own_model is not model))
            kept = rng.random(len(rows)) < kept_share
            parts.append({key: values[kept] for key, values in part.items()})
    joined = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    groups = joined.pop("group")
    tensors = {key: torch.from_numpy(values.astype(np.float32)) for key, values in joined.items()}
    prior_basis, log_drawn = tensors.pop("basis"), tensors.pop("drawn")
    terms = {key: values for key, values in tensors.items() if len(key) == 2}
    programmes = {key[:2]: values for key, values in tensors.items() if len(key) == 3}
    features = {key[0]: values for key, values in tensors.items() if len(key) == 1}
    return Choices(terms, programmes, prior_basis, log_drawn, features, groups)


def _sampled_cells(chances: np.ndarray, chosen: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The chosen cells with negative samples after them, and the log probability of drawing each as one."""
    # They come from a flattened copy of the current density, which covers wherever the fit may go.
    drawn = chances.reshape(len(chosen), -1).astype(np.float32) ** np.float32(0.7)
    totals = np.cumsum(drawn, axis=1)
    shares = (np.arange(NEGATIVES) + rng.random((len(chosen), NEGATIVES))) / NEGATIVES
    negatives = [np.searchsorted(total, share * total[-1]) for total, share in zip(totals, shares, strict=True)]
    cells = np.c_[chosen, np.minimum(negatives, drawn.shape[1] - 1)]
    return cells, np.log(at_cells(drawn, cells) / totals[:, -1:])


def _always(viewers: Viewers, roaming: float) -> Viewers:
    return replace(viewers, offsets={**viewers.offsets, "roaming": np.full(len(viewers), roaming)})


def free_parameters(model: Model, data: Choices) -> dict[str, float]:
    """The parameters to fit, by dotted key. A cue's first strength is fixed, since its weight already scales it.

    So is the weight of a cue that is `cited`: free viewing seldom holds the event whose published figure set it.
    """
    policy, free, every = weighted_policy(model), {}, [*data.terms, *data.programmes]
    for cue in dict.fromkeys(cue for cue, _ in every):
        if not getattr(policy.cues[cue], "cited", False):
            free[f"policy.weights.{cue}"] = policy.weights[cue]
        free |= leaves(policy.modulation[cue], f"policy.modulation.{cue}.")
        for name in [name for owner, name in every if owner == cue][1:]:
            free[f"policy.strengths.{cue}.{name}"] = policy.strengths.get(cue, {}).get(name, 1.0)
    if 0 < policy.roaming.share < 1 and policy.fusion == "product":
        free |= {SHARE: policy.roaming.share, FACTOR: policy.roaming.factor}
    if policy.motor_prior:
        free |= {f"{AMPLITUDE}.{knot}": value for knot, value in enumerate(model.motor.prior.amplitude)}
        for term, rule in model.motor.prior.terms.items():
            free |= leaves(rule, f"motor.prior.terms.{term}.")
    return free


def log_likelihood(values: dict[str, Any], data: Choices, policy: WeightedPolicy) -> torch.Tensor:
    """Of each choice among its negative samples, in nats. Roaming is not observed, so both cases are summed."""
    attentive = _given(values, data, policy, roams=False)
    if not policy.roaming.share:
        return attentive
    share = torch.as_tensor(values.get(SHARE, min(policy.roaming.share, 0.999)))
    return torch.logaddexp(attentive + (1 - share).log(), _given(values, data, policy, roams=True) + share.log())


def _given(values: dict[str, Any], data: Choices, policy: WeightedPolicy, roams: bool) -> torch.Tensor:
    features, roaming = data.features, roams * data.features["settled"]
    features = features | {"roaming": roaming, "flat": features["flat if roaming" if roams else "flat"]}

    def rule(prefix: str) -> torch.Tensor:
        own = (value * features[key.removeprefix(prefix)] for key, value in values.items() if key.startswith(prefix))
        return sum(own, torch.zeros(len(data.groups)))

    def weight(cue: str) -> torch.Tensor:
        own = values.get(f"policy.weights.{cue}", policy.weights[cue])
        if cue == "semantics":  # a clip with prompts of its own has `prompted_weight`
            own = own * (features["prompted"] == 0) + features["prompted"]
        if cue == "centre":
            own = own * features["own centre"].exp()
        return (own * rule(f"policy.modulation.{cue}.").exp())[:, None]

    def strength(cue: str, name: str) -> Any:
        return values.get(f"policy.strengths.{cue}.{name}", policy.strengths.get(cue, {}).get(name, 1.0))

    parts, loosened = [], (values.get(FACTOR, policy.roaming.factor) ** roaming)[:, None]
    for (cue, name), term in data.terms.items():
        gain = weight(cue) * loosened
        parts.append(gain.log() + term if policy.fusion == "mixture" else gain * strength(cue, name) * term)
    mixed, rest = policy.fusion == "mixture" and parts, -data.log_drawn
    priority = torch.stack(parts).logsumexp(0) if mixed else sum(parts, 0 * rest)
    if policy.motor_prior:
        knots = [values[f"{AMPLITUDE}.{knot}"] * data.features["constant"] for knot in range(KNOTS)]
        coefficients = torch.stack([*knots, *(rule(f"motor.prior.terms.{term}.") for term in TERMS)], 1)
        rest = rest + (coefficients[:, None] @ data.prior_basis.transpose(1, 2))[:, 0]
    among_samples = (priority + rest).log_softmax(1)[:, 0]
    if not data.programmes:
        return among_samples
    weighted = [weight(cue) * strength(cue, name) * own for (cue, name), own in data.programmes.items()]
    odds, chosen = torch.stack(weighted).sum(0).T
    # Among the samples, a probability on the whole grid counts as that over the cell's expected number of draws.
    aimed = (chosen + 1e-30).log() - data.log_drawn[:, 0] - np.log(NEGATIVES + 1)
    return torch.logaddexp(among_samples, aimed) - odds.log1p()


def maximise(
    start: dict[str, float],
    data: Choices,
    policy: WeightedPolicy,
    ridge: float,
    steps: int = 120,
    fixed: Sequence[str] = (),
) -> dict[str, float]:
    """Maximise the likelihood. `ridge` pulls modulations to 0; a faint pull to the start holds undetermined values."""
    if not start:
        return {}
    keys, first = list(start), torch.tensor(list(start.values()), dtype=torch.float32)
    shrunk = torch.tensor([key.startswith("policy.modulation.") for key in keys])
    # The likelihood is flatter along these, so larger steps in them save the optimiser many rounds.
    scales = torch.tensor([1.0 if key.startswith(("policy.weights.", "policy.roaming.")) else 3.0 for key in keys])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        values = scaled * scales
        total = -log_likelihood(dict(zip(keys, values, strict=True)), data, policy).double().mean()
        total = total + ridge * (values[shrunk] ** 2).sum() + 0.5 * ((values - first) ** 2).sum() / len(data.groups)
        return total.item(), torch.autograd.grad(total, scaled)[0].double().numpy()

    least = LEAST_WEIGHT / (10 if policy.fusion == "mixture" else 1)
    bounds: list[tuple[float, float]] = [
        (least, 100) if key.startswith("policy.weights.") else (-1, 1) if own else (-30, 30)
        for key, own in zip(keys, shrunk, strict=True)
    ]
    odds = {f"policy.strengths.{cue}.{name}" for cue, name in data.programmes}
    for index, key in enumerate(keys):
        if key in odds:
            bounds[index] = (LEAST_WEIGHT / 30, 30)
        if key in (SHARE, FACTOR):
            bounds[index] = (0.02, 0.5 if key == SHARE else 0.9)  # roaming is the exception, and is weaker
        # `flat` tells the prior how strong the weights are, which one setting of them cannot teach.
        if key.endswith(".flat") or (key.startswith("policy.") and set(key.split(".")[1:3]) & set(fixed)):
            bounds[index] = ((first / scales)[index].item(),) * 2
    options = {"maxiter": steps, "maxcor": 40, "ftol": 2e-7}
    found = minimize(loss, (first / scales).numpy(), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return dict(zip(keys, (found.x * scales.numpy()).tolist(), strict=True))


def as_changes(values: dict[str, float], fusion: str) -> dict[str, Any]:
    changes: dict[str, Any] = {key: round(value, 4) for key, value in values.items() if not key.startswith(AMPLITUDE)}
    if knots := [value for key, value in values.items() if key.startswith(AMPLITUDE)]:
        changes[AMPLITUDE] = [round(value - max(knots), 4) for value in knots]
    if fusion == "mixture":
        weights = {key: value for key, value in values.items() if key.startswith("policy.weights.")}
        changes |= {key: round(value / sum(weights.values()), 4) for key, value in weights.items()}
    return changes

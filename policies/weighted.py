"""The viewer's policy: named cues under explicit weights, times the saccade prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from observer.motor.aiming import DRAWS, Aim
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.state import EyeState, Rule, Rules
from observer.perception.percept import Percept
from observer.policies.cues import Layers, Terms
from observer.policies.fusion import FUSIONS, Mixture, Product, Strengths
from observer.policies.history import History
from observer.policies.protocol import Choice, Cue


@dataclass(frozen=True)
class Deliberation:
    """Everything that went into one batch of choices."""

    terms: dict[str, Terms]
    features: dict[str, np.ndarray]
    fused: Product | Mixture
    aim: Aim


class WeightedPolicy:
    """A cue's weight is `weights[cue]` × exp(`modulation[cue]` on the state) × the viewer's own factor.

    `strengths` weigh a cue's terms against each other, and `spread` is the SD of the viewers' log factors. A weight
    with no cue of its name reads the map of that name. Each of `states` is a callable `(percept, eye) -> features`
    that adds to what modulation can use; like a cue, it may have `reset(viewers)`. `roaming` scales every weight by
    `factor` for a `share` of the time, in spells of `spell_ms`, once the viewer has settled into a shot. It is also
    a state feature.
    """

    def __init__(
        self,
        cues: Mapping[str, Cue],
        weights: Mapping[str, float],
        strengths: Strengths | None = None,
        modulation: Mapping[str, Rule] | None = None,
        spread: Mapping[str, float] | None = None,
        states: Mapping[str, Any] | None = None,
        fusion: str = "product",
        state_dependent: bool = True,
        motor_prior: bool = True,
        anchored: bool = True,
        wiped_by_cuts: bool = True,
        roaming: Mapping[str, float] | None = None,
    ) -> None:
        if fusion not in FUSIONS:
            raise ValueError(f"policy.fusion must be one of {', '.join(FUSIONS)}, not {fusion!r}")
        if unweighted := set(cues) - set(weights):
            raise ValueError(f"the cue {min(unweighted)!r} has no weight; add +policy.weights.{min(unweighted)}=1")
        self.roaming = {"share": 0.0, "factor": 1.0, "spell_ms": 1000.0, **(roaming or {})}
        self.cues = {name: cues[name] if name in cues else Layers([name]) for name in weights}
        self.weights, self.strengths, self.spread, self.states = weights, strengths or {}, spread or {}, states or {}
        self.modulation = {cue: (modulation or {}).get(cue, {}) if state_dependent else {} for cue in weights}
        self.fusion, self.motor_prior, self.anchored, self.wiped_by_cuts = fusion, motor_prior, anchored, wiped_by_cuts

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.viewers, self.prior, self._rules = viewers, motor.prior, Rules(self.modulation)
        self.history = History(len(viewers), self.anchored, self.wiped_by_cuts)
        own = {
            cue: weight * np.exp(viewers.trait(cue, self.spread.get(cue, 0))) for cue, weight in self.weights.items()
        }
        self._own_weights = np.array(list(own.values())).reshape(-1, len(viewers)).T
        self._longer = viewers.trait("amplitude", motor.prior.spread)
        self._roaming = viewers.trait("roaming", 0)  # an offset of 1 always roams, and one of -1 never
        for part in (*self.cues.values(), *self.states.values()):
            if hasattr(part, "reset"):
                part.reset(viewers)

    def deliberate(self, percept: Percept, eye: EyeState) -> Deliberation:
        self.history.record(percept, eye)
        features = percept.features | eye.features
        for state in self.states.values():
            features = features | state(percept, eye)
        features["roaming"] = self._roams(eye) * features["settled"]
        weights = self._own_weights[eye.rows] * np.exp(self._rules(features))
        weights *= (self.roaming["factor"] ** features["roaming"])[:, None]
        terms = {cue: self._terms(cue, percept, eye) for cue, weight in self.weights.items() if weight}
        by_cue = dict(zip(self.weights, np.ascontiguousarray(weights.T), strict=True))
        fused = FUSIONS[self.fusion](terms, by_cue, self.strengths, (len(eye.rows), *percept.grid))
        coefficients = self.prior.coefficients(features, self._longer[eye.rows]) * np.float32(self.motor_prior)
        return Deliberation(terms, features, fused, Aim(fused.guidance, coefficients, eye))

    def aim(self, percept: Percept, eye: EyeState) -> Aim:
        return self.deliberate(percept, eye).aim

    def act(self, percept: Percept, eye: EyeState) -> Choice:
        made = self.deliberate(percept, eye)
        targets_deg = made.aim.sample(self.viewers.uniform("aim", eye.rows, eye.step, DRAWS))
        return Choice(targets_deg, made.fused.contributions(percept.cells(targets_deg)))

    def _roams(self, eye: EyeState) -> np.ndarray | bool:
        if not self.roaming["share"]:
            return False
        spells = eye.time_ms / max(self.roaming["spell_ms"], 1)
        luck = self.viewers.lasting("roaming", eye.rows, np.zeros((len(eye.rows), 1)), spells)
        return luck[:, 0] - self._roaming[eye.rows] < self.roaming["share"]

    def _terms(self, cue: str, percept: Percept, eye: EyeState) -> Terms:
        made = self.cues[cue](percept, eye, self.history)
        terms = {}
        for name, values in made.items() if isinstance(made, dict) else [(cue, made)]:
            shape = (len(eye.rows) if np.ndim(values) == 3 else 1, *percept.grid)
            try:
                whole = values if np.shape(values) == shape else np.broadcast_to(values, shape).copy()
            except ValueError:
                wanted = (len(eye.rows), *percept.grid)
                raise ValueError(
                    f"the cue {cue!r} gave shape {np.shape(values)}, which does not fit {wanted}"
                ) from None
            terms[name] = np.ascontiguousarray(whole, np.float32)
        return terms

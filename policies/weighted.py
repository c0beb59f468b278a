"""The viewer's policy: named cues under explicit weights, times the saccade prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from observer.motor.aiming import DRAWS, Aim
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.prior import flatness
from observer.motor.programmes import PROGRAMME, drop_ruled_out
from observer.motor.state import LARGEST, EyeState, Rule, Rules
from observer.perception.percept import Percept
from observer.policies.cues import Layers, Terms
from observer.policies.fusion import FUSIONS, Mixture, Product
from observer.policies.history import History
from observer.policies.protocol import Choice, Cue
from observer.support.schema import Setting, checked, unknown_key, validated

IN_BARS = np.float32(-30)  # the log weight of what lies outside the picture


@dataclass(frozen=True)
class Deliberation:
    """Everything that went into one batch of choices."""

    terms: dict[str, Terms]  # the maps
    programmes: dict[tuple[str, str], np.ndarray]  # by cue and term, before their weights
    features: dict[str, np.ndarray]
    fused: Product | Mixture
    aim: Aim


@validated
@dataclass(frozen=True)
class Roaming:
    """Spells in which every weight is scaled down, once the viewer has settled into a shot."""

    share: Annotated[float, Setting("of the time", 0, LARGEST, fitted=True)] = 0.0
    factor: Annotated[float, Setting("on every weight", 0, LARGEST, fitted=True)] = 1.0
    spell_ms: Annotated[float, Setting("how long a spell lasts", 0, LARGEST, fitted=True)] = 1000.0


Weights = Mapping[str, Annotated[float, Setting("", 0, LARGEST)]]
Spreads = Mapping[str, Annotated[float, Setting("", 0, 5)]]
ByCue = Mapping[str, Rule] | None


@validated
class WeightedPolicy:
    """A cue's weight is `weights[cue]` × exp(`modulation[cue]` on the state) × the viewer's own factor.

    It multiplies the cue's log weights or, where the cue gives PROGRAMME records, their odds. A weight with no cue of
    its name reads the map of that name. Each of `states` is a callable `(percept, eye) -> features` that adds to what
    modulation can use; like a cue, it may have `reset(viewers)`.
    """

    def __init__(
        self,
        cues: Mapping[str, Cue],
        weights: Annotated[Weights, Setting("of each cue; 0 switches it off", fitted=True)],
        strengths: Annotated[ByCue, Setting("of a cue's terms against each other", fitted=True)] = None,
        modulation: Annotated[ByCue, Setting("a rule for each cue's log weight", fitted=True, rule=True)] = None,
        spread: Annotated[Spreads | None, Setting("the SD of the viewers' own log factors", fitted=True)] = None,
        states: Mapping[str, Any] | None = None,
        fusion: Annotated[Literal["product", "mixture"], Setting("how the cues are put together")] = "product",
        state_dependent: Annotated[bool, Setting("false leaves out the modulation")] = True,
        motor_prior: Annotated[bool, Setting("false leaves out the saccade prior")] = True,
        anchored: Annotated[bool, Setting("remembered places move with their things")] = True,
        wiped_by_cuts: Annotated[bool, Setting("a cut wipes the history")] = True,
        roaming: Annotated[Roaming | None, Setting("spells of weak weights", fitted=True)] = None,
    ) -> None:
        if unweighted := set(cues) - set(weights):
            raise ValueError(f"the cue {min(unweighted)!r} has no weight; add +policy.weights.{min(unweighted)}=1")
        for part, by_cue in {"strengths": strengths, "modulation": modulation, "spread": spread}.items():
            if misspelt := set(by_cue or ()) - set(weights):
                raise unknown_key(f"policy.{part}.{min(misspelt)}", [f"policy.{part}.{cue}" for cue in weights])
        self.roaming: Roaming = checked("roaming", Roaming, roaming or {})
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
        by_cue = dict(zip(self.weights, np.ascontiguousarray(weights.T), strict=True))
        loosened = self.roaming.factor ** features["roaming"]
        terms, programmes = self._terms(percept, eye)
        map_weights = {cue: weight * loosened for cue, weight in by_cue.items()}
        fused = FUSIONS[self.fusion](terms, map_weights, self.strengths, (len(eye.rows), *percept.grid))
        if (weighted := self._weighted(programmes, by_cue)) is not None:
            drop_ruled_out(weighted, fused.priority, eye.size_deg, loosened if self.fusion == "product" else 1.0)
        if percept.picture[:, 2:].min() < 1:  # after that, since subtitles may lie in the bars
            across, down = (IN_BARS * (abs(offsets) > 0.5) for offsets in percept.cell_offsets)
            fused.priority += across[:, None] + down[..., None]
        features["flat"] = flatness(fused.priority, eye.filled) if self.motor_prior else 0 * eye.time_ms
        coefficients = self.prior.coefficients(features, self._longer[eye.rows]) * np.float32(self.motor_prior)
        aim = Aim(fused.priority, coefficients, eye, weighted)
        return Deliberation(terms, programmes, features, fused, aim)

    def aim(self, percept: Percept, eye: EyeState) -> Aim:
        return self.deliberate(percept, eye).aim

    def act(self, percept: Percept, eye: EyeState) -> Choice:
        made = self.deliberate(percept, eye)
        targets_deg, chosen = made.aim.choose(self.viewers.uniform("aim", eye.rows, eye.step, DRAWS))
        contributions = made.fused.contributions(percept.cells(targets_deg))
        if len(aimed := np.flatnonzero(chosen >= 0)):
            owners = [cue for (cue, _), own in made.programmes.items() for _ in range(own.shape[1])]
            spreads_deg = made.aim.programmes["spread_deg"][aimed, chosen[aimed]]
            credit = made.fused.sole_contribution(2 * np.pi * np.e * spreads_deg.prod(1) / eye.size_deg.prod())
            winners = np.array(owners)[chosen[aimed]]
            for cue, values in contributions.items():
                values[aimed] = credit * (winners == cue) if cue in owners else 0
        return Choice(targets_deg, contributions)

    def _roams(self, eye: EyeState) -> np.ndarray | bool:
        if not self.roaming.share:
            return False
        spells = eye.time_ms / max(self.roaming.spell_ms, 1)
        draws = self.viewers.lasting("roaming", eye.rows, np.zeros((len(eye.rows), 1)), spells)
        return draws[:, 0] - self._roaming[eye.rows] < self.roaming.share

    def _terms(self, percept: Percept, eye: EyeState) -> tuple[dict[str, Terms], dict[tuple[str, str], np.ndarray]]:
        """What the cues that are on give: their maps, and their programmes."""
        terms: dict[str, Terms] = {}
        programmes = {}
        for cue in (cue for cue, weight in self.weights.items() if weight):
            made = self.cues[cue](percept, eye, self.history)
            for name, values in made.items() if isinstance(made, dict) else [(cue, made)]:
                if getattr(values, "dtype", None) == PROGRAMME:
                    programmes[cue, name] = values
                else:
                    terms.setdefault(cue, {})[name] = _as_maps(cue, values, (len(eye.rows), *percept.grid))
        return terms, programmes

    def _weighted(
        self, programmes: dict[tuple[str, str], np.ndarray], weights: dict[str, np.ndarray]
    ) -> np.ndarray | None:
        if not programmes:
            return None
        # Joined as numbers: NumPy would otherwise compare the fields of every piece.
        parts = [own[..., None].view(np.float32).copy() for own in programmes.values()]
        for (cue, name), part in zip(programmes, parts, strict=True):
            part[..., 0] *= weights[cue][:, None] * max(self.strengths.get(cue, {}).get(name, 1.0), 0)
        return np.concatenate(parts, 1).view(PROGRAMME)[..., 0]


def _as_maps(cue: str, values: np.ndarray, wanted: tuple[int, ...]) -> np.ndarray:
    """A map for each viewer, or one for all."""
    shape = wanted if np.ndim(values) == 3 else (1, *wanted[1:])
    try:
        whole = values if np.shape(values) == shape else np.broadcast_to(values, shape).copy()
    except ValueError:
        raise ValueError(f"the cue {cue!r} gave shape {np.shape(values)}, which does not fit {wanted}") from None
    return np.ascontiguousarray(whole, np.float32)

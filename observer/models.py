"""A viewer's whole specification: its settings, checked, and the parts built from them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from observer import checks
from observer.motor.eyes import Motor
from observer.parameters import read_parameters
from observer.perception.evidence import ROUTES, Perception
from observer.perception.gate import Gate
from observer.perception.maps import MapFiles
from observer.policies.protocol import Policy
from observer.settings import MODEL_KEYS, build, composed, leaves, sources, unknown_key, updated

GROUPS = ("perception", "motor", "policy", "preset")
NUMERIC = (
    "motor.",
    "gate.",
    "policy.weights.",
    "policy.spread.",
    "policy.roaming.",
    "policy.strengths.",
    "policy.modulation.",
)
SIGNED = ("motor.prior.amplitude", "motor.prior.terms.", "motor.timing.tempo.", "motor.pursuit.grip.", *NUMERIC[-2:])
LARGEST = 1e4
LOGARITHMS, LARGEST_LOGARITHM = ("motor.timing.slowing", "motor.timing.spread", "policy.spread."), 5
REMOVABLE = ("perception.detector", "perception.encoder", "perception.readout")


def _check(key: str, value: Any) -> None:
    """A setting must be of the same kind as the shipped viewer's, and within bounds."""
    usual: Any = composed()
    for name in key.split("."):
        usual = usual.get(name) if isinstance(usual, Mapping) else None
    if isinstance(usual, bool):
        checks.flag(key, value)
    elif isinstance(usual, Mapping):
        if isinstance(value, str | int | float | list) or (value is None and key not in REMOVABLE):
            raise ValueError(f"{key} is a group of settings, written {key}.KEY=VALUE; it cannot be {value!r}")
    elif key.startswith(NUMERIC) and not key.endswith("_target_") and value != {}:
        most = LARGEST_LOGARITHM if key.startswith(LOGARITHMS) else LARGEST
        for each in value if isinstance(usual, list) and isinstance(value, list | tuple) else [value]:
            checks.number(key, each, -most if key.startswith(SIGNED) else 0, most)
    elif isinstance(usual, int | float) or (isinstance(value, int | float) and not isinstance(value, bool)):
        checks.number(key, value, 0 if key.startswith(("perception.", "prompted_weight")) else -math.inf)


def _check_cue_names(policy: Any) -> None:
    """A misspelt cue would be ignored."""
    if isinstance(policy, Mapping):
        for part in ("strengths", "modulation", "spread"):
            if unknown := set(policy.get(part, ())) - set(policy["weights"]):
                known = [f"policy.{part}.{cue}" for cue in policy["weights"]]
                raise ValueError(unknown_key(f"policy.{part}.{min(unknown)}", known))


@dataclass(frozen=True)
class Model:
    """`settings` is plain data, as in `conf/model.yaml`, except for any objects that were passed from Python."""

    settings: dict[str, Any]

    def __post_init__(self) -> None:
        checks.one_of("percept", self.settings["percept"], ROUTES)
        policy, checked = self.settings["policy"], dict(self.settings)
        if isinstance(policy, Mapping) and policy.get("_target_") != composed()["policy"]["_target_"]:
            del checked["policy"]  # the user's own, whose keys mean what they like
        for key, value in leaves(checked).items():
            _check(key, value)
        _check_cue_names(checked.get("policy"))
        self.motor, self.perception, self.policy()  # a bad setting fails now, not after extraction

    def changed(self, changes: Mapping[str, Any]) -> "Model":
        """A copy with some dotted keys set, such as `{"policy.weights.centre": 0}`."""
        return Model(updated(self.settings, changes))

    @cached_property
    def motor(self) -> Motor:
        return build(self.settings["motor"], "motor")

    @cached_property
    def perception(self) -> Perception:
        settings = self.settings
        made_by = {
            "extractor": settings["perception"] | {"prompts": settings["prompts"] or settings["perception"]["prompts"]}
        }
        made_by |= {f"maps.{name}": source for name, source in settings["maps"].items()}
        extractor = build(made_by["extractor"] | {"device": settings["device"]}, "perception")
        maps = {
            name: MapFiles(str(source)) if isinstance(source, str | Path | int) else build(source, f"maps.{name}")
            for name, source in settings["maps"].items()
        }
        identity = {part: [spec, sources(spec)] for part, spec in made_by.items()}
        return Perception(
            extractor, identity, maps, build(settings["gate"] | {"_target_": Gate}, "gate"), settings["percept"]
        )

    def policy(self) -> Policy:
        """A policy holds its viewers' memories, so each run builds its own."""
        return build(self.settings["policy"], "policy")

    @property
    def trained_on(self) -> set[str]:
        """Hashes of the stimuli behind the fitted parameters, the read-out and any learned map."""
        learned = [self.perception.extractor.readout, *self.perception.maps.values()]
        return set(self.settings["trained_on"]).union(*(getattr(part, "trained_on", ()) for part in learned))


def resolved(settings: dict[str, Any], explicit: Collection[str]) -> Model:
    """Apply the parameter file and the user's prompts, beneath the keys that were set `explicit`ly."""
    changes = read_parameters(settings["params"], settings) if settings["params"] else {}
    if prompts := settings["prompts"]:
        prompts = [prompts] if not isinstance(prompts, list | tuple) else list(prompts)
        settings = settings | {"prompts": [str(prompt) for prompt in prompts]}
        if not settings["perception"]["prompts"]:
            raise ValueError("prompts need a vision-language model, and this perception has none")
        if isinstance(settings["policy"], dict) and "semantics" in settings["policy"].get("weights", {}):
            changes["policy.weights.semantics"] = settings["prompted_weight"]
    kept = {
        key: value for key, value in changes.items() if not any(f"{key}.".startswith(f"{own}.") for own in explicit)
    }
    return Model(updated(settings, kept))


def load_model(model: Model | None = None, **settings: Any) -> Model:
    """The shipped viewer, or `model`, with some settings changed.

    A group takes a name (`preset="joy"`), a dict of changes (`policy={"weights": {"centre": 0}}`) or, for `policy`,
    an object. Dotted keys work too: `**{"policy.weights.centre": 0}`.
    """
    groups = {key: value for key, value in settings.items() if key in GROUPS and isinstance(value, str)}
    changes = leaves({key: value for key, value in settings.items() if key not in groups})
    if unknown := [key for key in changes if key.split(".")[0] not in MODEL_KEYS]:
        raise ValueError(unknown_key(unknown[0], [*MODEL_KEYS, *leaves(composed())]))
    if model is None:
        return resolved(updated(composed(tuple(sorted(groups.items()))), changes), changes)
    if groups or {"params", "prompts"} & set(changes):
        raise ValueError(f"give {', '.join(settings)} to load_model, not beside a model that is already made")
    return model.changed(changes) if changes else model

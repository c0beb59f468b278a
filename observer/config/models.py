"""A viewer's whole specification: its settings, checked, and the parts built from them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from observer.config.commands import Viewer
from observer.config.composition import GROUPS, MODEL_KEYS, shipped
from observer.config.parameters import read_parameters
from observer.config.parts import build, refuse_plain_value, sources
from observer.config.tree import leaves, updated
from observer.motor.eyes import Motor
from observer.perception.evidence import Perception
from observer.perception.gate import Gate
from observer.perception.maps import MapFiles
from observer.policies.protocol import Policy
from observer.support.schema import checked, unknown_key

SEARCH_KEYFRAME_MS = 1000  # at most, with the user's prompts: only the detector can find what they name
SEARCH_SHARE = 1 / 3  # of a prompt's best score; what scores less only resembles the thing


@dataclass(frozen=True)
class Model:
    """A viewer, as `load_model` makes it. Pass it to any command as `model=`.

    `settings` is plain data, as `observer watch --cfg job` prints it, except for objects that were passed from Python.
    """

    settings: dict[str, Any]

    def __post_init__(self) -> None:
        if unknown := [key for key in self.settings if key not in MODEL_KEYS]:
            raise unknown_key(unknown[0], [*MODEL_KEYS, *leaves(shipped())])
        Viewer(**{key: self.settings[key] for key in Viewer.keys()})
        for part in MODEL_KEYS[:4]:
            refuse_plain_value(part, self.settings[part])
        self.motor, self.perception, self.policy()  # a bad setting fails now, not after extraction
        if isinstance(policy := self.settings["policy"], Mapping) and "cues" in policy:
            cues = {*policy["cues"], *self.perception.extractor.cycles, *self.settings["maps"]}
            if misspelt := set(policy.get("weights", ())) - cues:
                raise unknown_key(f"policy.weights.{min(misspelt)}", [f"policy.weights.{cue}" for cue in cues])

    def __reduce__(self) -> tuple[type, tuple]:
        return Model, (self.settings,)  # another process builds its own parts

    def changed(self, changes: Mapping[str, Any]) -> Model:
        """A copy with some dotted keys set, such as `{"policy.weights.centre": 0}`."""
        return Model(updated(self.settings, changes))

    def prompted(self, prompts: tuple[str, ...]) -> Model:
        """This viewer on a clip that has its own prompts. The viewer's own come first, and a weight of 0 stays."""
        if not prompts or self.settings["prompts"]:
            return self
        if prompts not in self._prompted:
            off = isinstance(policy := self.settings["policy"], dict) and not policy.get("weights", {}).get("semantics")
            changes = _for_prompts(settings := self.settings | {"prompts": list(prompts)})
            changes |= {"policy.weights.semantics": 0} if off and "policy.weights.semantics" in changes else {}
            self._prompted[prompts] = Model(updated(settings, changes))
        return self._prompted[prompts]

    @cached_property
    def _prompted(self) -> dict[tuple[str, ...], Model]:
        return {}

    @cached_property
    def motor(self) -> Motor:
        return build(self.settings["motor"], "motor")

    @cached_property
    def perception(self) -> Perception:
        settings = self.settings
        extraction = settings["perception"] | {"prompts": settings["prompts"] or settings["perception"]["prompts"]}
        made_by = {"extractor": extraction} | {f"maps.{name}": source for name, source in settings["maps"].items()}
        maps = {
            name: MapFiles(str(source)) if isinstance(source, str | Path | int) else build(source, f"maps.{name}")
            for name, source in settings["maps"].items()
        }
        return Perception(
            build(extraction | {"device": settings["device"]}, "perception"),
            {part: [spec, sources(spec)] for part, spec in made_by.items()},
            maps,
            build(settings["gate"] | {"_target_": Gate}, "gate"),
            settings["percept"],
        )

    def policy(self) -> Policy:
        """A new policy. It holds its viewers' memories, so each run builds its own."""
        return build(self.settings["policy"], "policy")

    @property
    def trained_on(self) -> set[str]:
        """Hashes of the stimuli behind the viewer's numbers, its read-out and any learned map."""
        learned = [self.perception.extractor.readout, *self.perception.maps.values()]
        return set(self.settings["trained_on"]).union(*(getattr(part, "trained_on", ()) for part in learned))


def resolved(settings: dict[str, Any], explicit: Collection[str]) -> Model:
    """Apply the parameter file and the user's prompts, beneath the keys that were set `explicit`ly."""
    changes = read_parameters(settings["params"], settings) if settings["params"] else {}
    if prompts := checked("prompts", Viewer.__annotations__["prompts"], settings["prompts"]):
        settings = settings | {"prompts": [prompts] if isinstance(prompts, str) else list(prompts)}
        changes |= _for_prompts(settings)
    kept = {
        key: value for key, value in changes.items() if not any(f"{key}.".startswith(f"{own}.") for own in explicit)
    }
    return Model(updated(settings, kept))


def _for_prompts(settings: dict[str, Any]) -> dict[str, Any]:
    """The changes that make a viewer look for something."""
    if not settings["perception"]["prompts"]:
        raise ValueError("prompts need a vision-language model, and this perception has none")
    keyframe_ms = min(settings["perception"]["keyframe_ms"], SEARCH_KEYFRAME_MS)
    changes = {"perception.keyframe_ms": keyframe_ms, "perception.least_share": SEARCH_SHARE}
    if isinstance(settings["policy"], dict) and "semantics" in settings["policy"].get("weights", {}):
        changes["policy.weights.semantics"] = settings["prompted_weight"]
    return changes


def load_model(model: Model | None = None, **settings: Any) -> Model:
    """The shipped viewer, or `model`, with some settings changed.

    Args:
        model: a viewer to start from, in place of the shipped one.
        settings: a group takes a name (`preset="joy"`), a dict of changes (`policy={"weights": {"centre": 0}}`) or,
            for `policy`, an object. Dotted keys work too: `**{"policy.weights.centre": 0}`.
    """
    groups = {key: value for key, value in settings.items() if key in GROUPS and isinstance(value, str)}
    changes = leaves({key: value for key, value in settings.items() if key not in groups})
    if model is None:
        return resolved(updated(shipped(*sorted(map("=".join, groups.items()))), changes), changes)
    if groups or {"params", "prompts"} & set(changes):
        raise ValueError(f"give {', '.join(settings)} to load_model, not beside a model that is already made")
    return model.changed(changes) if changes else model

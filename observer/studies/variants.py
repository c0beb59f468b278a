"""Viewers with one thing added or taken away. Each function takes a model and returns another."""

from collections.abc import Collection, Mapping
from typing import Any

from observer.config.composition import shipped
from observer.config.models import Model
from observer.policies.memory import memory_settings
from observer.policies.story import story_settings

JOY = "preset=joy"
BLIND_CUES = ("history", "centre")
MEMORY_WEIGHT = 0.2  # where its fit starts


def same(model: Model) -> Model:
    return model


def changed(changes: Mapping[str, Any], model: Model) -> Model:
    return model.changed(changes)


def active_cues(model: Model) -> list[str]:
    return [cue for cue, weight in model.settings["policy"]["weights"].items() if weight]


def without_cue(cue: str, model: Model) -> Model:
    """The model with a cue's weight at 0, and without the rules that steer the target by that cue's foveal feature."""

    def cleared(rules: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
        return {name: {key: value for key, value in rule.items() if key != cue} for name, rule in rules.items()}

    changes = {f"policy.weights.{cue}": 0, "policy.modulation": cleared(model.settings["policy"]["modulation"])}
    if prior := model.settings["motor"].get("prior"):
        changes["motor.prior.terms"] = cleared(prior["terms"])
    return model.changed(changes)


def only_cues(cues: Collection[str], model: Model) -> Model:
    for cue in model.settings["policy"]["weights"]:
        model = model if cue in cues else without_cue(cue, model)
    return model


def fixed_weights(model: Model) -> Model:
    return model.changed({"policy.state_dependent": False})


def with_story(model: Model, shuffled: bool = False) -> Model:
    return model.changed(story_settings(active_cues(model), shuffled))


def with_memory(model: Model, kind: str = "selective", **arguments: float) -> Model:
    return model.changed(memory_settings(kind, MEMORY_WEIGHT, **arguments))


def joy(model: Model) -> Model:
    """The whole JOY-like reference, on this model's evidence."""
    reference = shipped(JOY)
    parts = {key: reference[key] for key in ("motor", "policy", "percept")}
    return Model(
        model.settings | parts | {"trained_on": sorted({*model.settings["trained_on"], *reference["trained_on"]})}
    )


def independent(model: Model) -> Model:
    """This model's priority map with JOY's motor model: independent durations, and no saccade prior or pursuit."""
    return model.changed({"motor": shipped(JOY)["motor"], "policy.motor_prior": False})


def _uncoupled(model: Model) -> Model:
    timing = model.settings["motor"]["timing"]
    kept = {key: timing[key] for key in ("_target_", "noise", "skew", "spread")}
    pace = {"tempo": {"constant": timing["tempo"].get("constant", 0)}, "jolted_by_cuts": False, "interrupted": False}
    return model.changed({"motor.timing": kept | pace})


def _undirected(model: Model) -> Model:
    terms = model.settings["motor"]["prior"]["terms"]
    return model.changed({"motor.prior.terms": {name: terms[name] for name in ("long", "extreme") if name in terms}})


def _undelayed(model: Model) -> Model:
    delay = model.settings["motor"]["return_delay"]
    return model.changed({f"motor.return_delay.{key}": 0 for key in delay if key.endswith("_ms")})


WITHOUT_MOTOR_PART = {
    "crisp": lambda model: model.changed({"motor.clock": shipped(JOY)["motor"]["clock"]}),
    "pace coupling": _uncoupled,
    "saccade prior": lambda model: model.changed({"policy.motor_prior": False}),
    "direction terms": _undirected,
    "return delay": _undelayed,
    "pursuit": lambda model: model.changed({"motor.pursuit.gain": 0}),
}

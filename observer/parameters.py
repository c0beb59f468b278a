"""Parameter files: fitted numbers, and the hashes of the stimuli behind them. Nothing in one is ever run."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from observer.outputs import FORMAT_VERSION
from observer.settings import leaves

FITTED = ("motor.", "policy.weights.", "policy.strengths.", "policy.modulation.", "policy.spread.")
RULES = ("motor.timing.tempo.", "motor.prior.terms.", "motor.pursuit.grip.", "policy.modulation.")


def structure(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What gives the numbers their meaning."""
    policy = settings["policy"] if isinstance(settings["policy"], Mapping) else {}
    return {
        "fusion": policy.get("fusion"),
        "clock": settings["motor"]["clock"]["_target_"].rpartition(".")[2],
        "readout": bool(settings["perception"]["readout"]),
    }


def read_parameters(path: str | Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A file's values by dotted key, if they suit a model with these settings."""
    path = Path(str(path)).expanduser()
    path = path / "params.yaml" if path.is_dir() else path
    try:
        text = path.read_bytes()
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):  # they can loop, or multiply
            raise ValueError(f"{path} uses YAML aliases; write each number out")
        held = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(held, dict):
        raise ValueError(f"{path} is not a parameter file")
    if (version := held.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}, and this release reads {FORMAT_VERSION}")
    fitted_for, own = held.pop("fitted_for", {}), structure(settings)
    if not isinstance(fitted_for, dict) or own | fitted_for != own:
        raise ValueError(
            f"{path} was fitted for {fitted_for}, not {own}; give the preset and perception that it was fitted with"
        )
    values = {key: _numbers(value) for key, value in leaves(held).items() if value != {} and key != "trained_on"}
    for key, value in values.items():
        if value is None or not key.startswith(FITTED) or "_target_" in key:
            raise ValueError(f"{path} may hold only the numbers of motor and policy, and {key} is not one")
    hashes = held.get("trained_on", [])
    if not (isinstance(hashes, list) and all(isinstance(digest, str) for digest in hashes)):
        raise ValueError(f"{path}: trained_on must be a list of hashes")
    if fitted_for:
        values = _unused_terms(values, settings) | values
    # The numbers that the file leaves alone still come from the clips that they were fitted to.
    whole = _fitted(settings).keys() <= values.keys()
    return values | {"trained_on": sorted({*hashes, *(() if whole else settings["trained_on"])})}


def _unused_terms(values: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, float]:
    """A rule's terms are fitted together, so one that a fit did not use is 0, whatever the shipped viewer has."""
    given = tuple(rules for rules in RULES if any(key.startswith(rules) for key in values))
    return {key: 0.0 for key in _fitted(settings) if key.startswith(given)}


def _numbers(value: Any) -> Any:
    """A number or a list of them, or else None. YAML 1.1 takes `1e-3` for text."""
    with suppress(TypeError, ValueError):
        return (
            [float(item) for item in value]
            if isinstance(value, list)
            else value
            if isinstance(value, int)
            else float(value)
        )
    return None


def _fitted(settings: Mapping[str, Any]) -> dict[str, Any]:
    flat = leaves(settings)
    return {key: flat[key] for key in flat if key.startswith(FITTED) and not isinstance(flat[key], str | bool | dict)}


def write_parameters(path: Path, settings: Mapping[str, Any]) -> None:
    tree: dict[str, Any] = {"format_version": FORMAT_VERSION, "fitted_for": structure(settings)}
    for key, value in _fitted(settings).items():
        *branches, last = key.split(".")
        node = tree
        for branch in branches:
            node = node.setdefault(branch, {})
        node[last] = np.asarray(value).tolist()
    text = yaml.safe_dump(tree, sort_keys=False, default_flow_style=None, width=116)
    path.write_text(text + yaml.safe_dump({"trained_on": sorted(settings["trained_on"])}), encoding="utf-8")

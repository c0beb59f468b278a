"""Parameter files: fitted numbers, and the hashes of the stimuli behind them. Nothing in one is ever run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from observer.outputs import FORMAT_VERSION
from observer.settings import leaves

FITTED = ("motor.", "policy.weights.", "policy.strengths.", "policy.modulation.", "policy.spread.")


def structure(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What gives the numbers their meaning."""
    policy = settings["policy"] if isinstance(settings["policy"], Mapping) else {}
    return {"fusion": policy.get("fusion"), "clock": settings["motor"]["clock"]["_target_"].rpartition(".")[2]}


def read_parameters(path: str | Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A file's values by dotted key, if they suit a model with these settings."""
    path = Path(path).expanduser()
    path = path / "params.yaml" if path.is_dir() else path
    try:
        held = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(held, dict):
        raise ValueError(f"{path} is not a parameter file")
    if (version := held.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}, and this release reads {FORMAT_VERSION}")
    if (fitted_for := held.pop("fitted_for", structure(settings))) != structure(settings):
        raise ValueError(
            f"{path} was fitted for {fitted_for}, not {structure(settings)}; give the preset it was fitted with"
        )
    values = {key: value for key, value in leaves(held).items() if value != {}}
    for key, value in values.items():
        items = value if isinstance(value, list) else [value]
        if key != "trained_on" and not (
            key.startswith(FITTED) and all(isinstance(item, int | float) for item in items)
        ):
            raise ValueError(f"{path} may hold only the numbers of motor and policy, not {key}={value!r}")
    return values


def write_parameters(path: Path, settings: Mapping[str, Any]) -> None:
    tree: dict[str, Any] = {"format_version": FORMAT_VERSION, "fitted_for": structure(settings)}
    for key, value in leaves(settings).items():
        if key.startswith(FITTED) and not isinstance(value, str | bool | dict):
            *branches, last = key.split(".")
            node = tree
            for branch in branches:
                node = node.setdefault(branch, {})
            node[last] = value
    text = yaml.safe_dump(tree, sort_keys=False, default_flow_style=None, width=116)
    path.write_text(text + yaml.safe_dump({"trained_on": sorted(settings["trained_on"])}), encoding="utf-8")

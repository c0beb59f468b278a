"""Parameter files: fitted numbers, and the hashes of the stimuli behind them. Nothing in one is ever run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from observer.config.migration import is_from_0_1, migrated
from observer.config.parts import annotation_at, build
from observer.config.tree import leaves, updated
from observer.perception.features.readout import SHIPPED
from observer.support.files import sha256_of
from observer.support.records import FORMAT_VERSION, plain, read_record
from observer.support.schema import Setting, setting_of
from observer.support.yaml_files import read_yaml, write_yaml

PARAMETER_FILE = "params.yaml"


def structure(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The kind of viewer that a set of fitted numbers belongs to."""
    policy = settings["policy"] if isinstance(settings["policy"], Mapping) else {}
    readout = build(settings["perception"]["readout"], "perception.readout")
    return {
        "fusion": policy.get("fusion"),
        "clock": settings["motor"]["clock"]["_target_"].rpartition(".")[2],
        "readout": bool(readout),
        "readout_sha256": getattr(readout, "fingerprint", None),
    }


def parameters_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What a parameter file holds, by dotted key: the motor model's numbers, and the fitted ones of the policy."""
    numbers = {key: value for key, value in leaves(settings).items() if _is_numeric(value)}
    return {key: value for key, value in numbers.items() if _is_parameter(settings, key)}


def write_parameters(path: Path, settings: Mapping[str, Any]) -> None:
    head = {"format_version": FORMAT_VERSION, "fitted_for": structure(settings)}
    write_yaml(path, plain(updated(head, parameters_of(settings)) | {"trained_on": sorted(settings["trained_on"])}))


def read_parameters(path: str | Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A file's values by dotted key, if they suit a model with these settings."""
    path = Path(str(path)).expanduser()
    path = path / PARAMETER_FILE if path.is_dir() else path
    try:
        held = read_yaml(path, aliases=False)
    except ValueError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(held, dict):
        raise ValueError(f"{path} is not a parameter file")
    if (version := held.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}, and this release reads {FORMAT_VERSION}")
    fitted_for, hashes = held.pop("fitted_for", {}), held.pop("trained_on", [])
    readout = _suited(path, fitted_for, settings)
    if not (isinstance(hashes, list) and all(isinstance(digest, str) for digest in hashes)):
        raise ValueError(f"{path}: trained_on must be a list of hashes")
    values = {key: value for key, value in leaves(held).items() if value != {}}
    for key, value in values.items():
        if not (_is_numeric(value) and _is_parameter(settings, key)) or "_target_" in key:
            raise ValueError(f"{path} may hold only the numbers of motor and policy, and {key} is not one")
    if fitted_for:
        # A rule's terms are fitted together, so one that a fit did not use is 0, whatever the shipped viewer has.
        rules = [setting for key in values if (setting := _setting_at(settings, key)).rule]
        values = {key: 0.0 for key in parameters_of(settings) if _setting_at(settings, key) in rules} | values
    values = migrated(path, values, settings) if is_from_0_1(fitted_for) else values
    # No file holds every number, and the others still owe their values to the clips that they were chosen on.
    return values | readout | {"trained_on": sorted({*hashes, *settings["trained_on"]})}


def _suited(path: Path, fitted_for: Any, settings: Mapping[str, Any]) -> dict[str, str]:
    """The change, if any, that gives a viewer the read-out of the file's fit. Another kind of viewer is refused."""
    own, stated = structure(settings), dict(fitted_for) if isinstance(fitted_for, dict) else {"": fitted_for}
    wanted, held = stated.pop("readout_sha256", None), own.pop("readout_sha256")
    if own | stated != own:
        raise ValueError(f"{path} was fitted for {stated}, not {own}; give the preset and perception of its fit")
    if held and is_from_0_1(fitted_for):  # it named the read-out only in the run.json beside the file
        beside = read_record(path.parent) if path.name == PARAMETER_FILE else {}
        wanted = beside.get("models", {}).get("readout")
    if not (wanted and held) or wanted == held:
        return {}
    file, chosen = path.with_name(SHIPPED.name), settings["perception"]["readout"].get("path")
    if not chosen and file.is_file() and sha256_of(file) == wanted:
        return {"perception.readout.path": str(file.resolve())}
    raise ValueError(
        f"{path} was fitted with another read-out ({str(wanted)[:12]}, not {held[:12]}); "
        f"keep its {SHIPPED.name} beside it, give that as perception.readout.path, or fit again"
    )


def _setting_at(settings: Mapping[str, Any], key: str) -> Setting:
    return setting_of(annotation_at(settings, key)) or Setting()


def _is_parameter(settings: Mapping[str, Any], key: str) -> bool:
    return key.startswith("motor.") or _setting_at(settings, key).fitted


def _is_numeric(value: Any) -> bool:
    value = value.tolist() if hasattr(value, "tolist") else value
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, int | float) and not isinstance(item, bool) for item in items)

"""From overrides to settings. The schema says which values are text, and Hydra's grammar reads the rest."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from observer.cli.arguments import Override, items, unquoted
from observer.config.commands import Settings, Simulates
from observer.config.composition import composed, groups_in
from observer.config.tree import leaves, updated
from observer.support.schema import kinds, unknown_key

PATH_KEYS = ("video", "image", "file", "path", "input", "corpus")


class Configured(NamedTuple):
    """One job's settings, as plain data."""

    values: dict[str, Any]  # the command's own, and the viewer's
    typed: set[str]  # the dotted keys that the user set, which win over a parameter file
    hydra: dict[str, Any]


def configured(schema: type[Settings], overrides: Sequence[Override], folder: str | None = None) -> Configured:
    """Compose the chosen groups, then set each value. `folder` holds groups of the user's own."""
    viewer = issubclass(schema, Simulates)
    groups = groups_in(folder) if viewer or folder else ()
    choices = [one for one in overrides if _is_choice(one, groups)]
    values = vars(schema()) | composed(tuple(map(str, choices)), viewer, folder)
    hydra, typed = values.pop("hydra"), [one for one in overrides if one not in choices]
    for one in typed:
        known = leaves(values)
        if "+" not in one.prefix and not any(f"{key}.".startswith(f"{one.key}.") for key in known):
            if one.key in PATH_KEYS:
                raise ValueError(f"paths take no key: observer {schema.command} {schema.paths}")
            raise unknown_key(one.key, known)
        if one.prefix == "~":
            values = _without(values, one.key.split("."))
        else:
            values = updated(values, leaves({one.key: value_of(one, _kinds_at(schema, values, one.key))}))
    if missing := [key for key, value in leaves(values).items() if key.endswith("_target_") and value == "???"]:
        raise ValueError(f"name your own code with {missing[0]}=module.Name")
    return Configured(interpolated(values), {one.key for one in typed}, hydra)


def value_of(override: Override, allowed: set[Any]) -> Any:
    """An override's value. Names, prompts and paths stay as typed: `1.10` is no number and `${...}` no variable."""
    text = override.text
    numeric = allowed & {int, float, bool} and re.fullmatch(r"-?\d+(\.\d+)?|true|false|\[.*\]", text, re.I)
    nested = allowed & {Any, Mapping} and re.fullmatch(r"\{.*:.*\}", text)
    if allowed & {str, Path} and not (numeric or nested or text == "null"):
        bracketed = text.startswith("[") and text.endswith("]")
        if list in allowed and float not in allowed and (bracketed or len(items(text)) > 1):
            return [_escaped(unquoted(item)) for item in items(text[1:-1] if bracketed else text)]
        return _escaped(unquoted(text))
    if list in allowed and len(items(text)) > 1:
        text = f"[{text}]"
    try:
        parsed = OverridesParser.create().parse_override(f"key={text}")
    except HydraException:
        if text.startswith(("[", "{")):
            raise ValueError(f"cannot read {override}: check its brackets and quotes") from None
        return _escaped(text)
    if parsed.is_sweep_override():
        raise ValueError(f"{override} gives several values: add -m to sweep over them")
    return parsed.value()


def interpolated(values: dict[str, Any]) -> dict[str, Any]:
    """With each `${...}` replaced, as Hydra does it."""
    try:
        resolved = OmegaConf.to_container(OmegaConf.create(values), resolve=True) if "${" in repr(values) else values
    except OmegaConfBaseException as error:
        raise ValueError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    return cast(dict[str, Any], resolved)


def _is_choice(override: Override, groups: Sequence[str]) -> bool:
    if override.key == "hydra.mode":
        raise ValueError("use -m to sweep")
    is_group = override.key.partition("@")[0] in groups and not override.text.startswith("{")
    return is_group or override.key.startswith(("hydra.", "hydra/"))


def _kinds_at(schema: type[Settings], values: dict[str, Any], key: str) -> set[Any]:
    if own := schema.keys().get(key.partition(".")[0]):
        return kinds(own.annotation)
    from observer.config.parts import annotation_at

    return kinds(annotation_at(values, key))


def _escaped(text: str) -> str:
    """OmegaConf's way to keep `${` as it is."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _without(tree: dict[str, Any], path: list[str]) -> dict[str, Any]:
    rest = {name: value for name, value in tree.items() if name != path[0]}
    return tree | {path[0]: _without(tree[path[0]], path[1:])} if path[1:] else rest

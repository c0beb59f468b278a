"""Hydra's overrides and errors, in the terms that a user typed."""

import re
from importlib.resources import files
from typing import Any, cast

import yaml
from hydra.errors import OverrideParseException
from omegaconf import DictConfig, OmegaConf

from observer.cli import how_to_install
from observer.commands import COMMANDS
from observer.settings import MODEL_KEYS, composed, leaves, no_such_choice, unknown_key

PLAIN_VALUE = re.compile(r"[\w.,:/+\-*@$%?|\\]*", re.ASCII)
LIST_KEYS = ("prompts", "split", "by", "conditions", "fixed", "slope_range_deg")


def quoted(override: str, sweeping: bool = False) -> str:
    """Quote a value that Hydra's grammar would refuse, such as `out=my run #2` or `where=group=a`.

    In a sweep, commas still part one job's value from the next's: `prompts=a dog,a cat` is two jobs. Otherwise they
    part the items of a key that takes a list.
    """
    key, _, value = override.partition("=")
    if key in LIST_KEYS and not sweeping and "," in value and value[0] not in "[{'\"$":
        return f"{key}=[{','.join(_quoted(part.strip()) for part in value.split(',') if part.strip())}]"
    if (
        PLAIN_VALUE.fullmatch(value)
        or value[0] in "[{'\""
        or re.match(r"(\$\{|(range|choice|glob|sort|shuffle|interval)\()", value)
    ):
        return override
    parts = [part.strip() for part in value.split(",")] if sweeping and key != "out" else [value]
    return f"{key}=" + ",".join(_quoted(part) for part in parts)


def _quoted(value: str) -> str:
    if value and "," not in value and PLAIN_VALUE.fullmatch(value):
        return value
    return "'" + re.sub(r"(\\*)('|$)", lambda found: found[1] * 2 + ("\\'" if found[2] else ""), value) + "'"


def arguments_of(config: DictConfig, overrides: list[str]) -> dict[str, Any]:
    """A command's keys as plain arguments, with those that describe a viewer gathered into `model`."""
    keys = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    if "policy" in keys and "motor" in keys:
        from observer.models import GROUPS, resolved

        explicit = {override.partition("=")[0].lstrip("+~") for override in overrides} - set(GROUPS)
        keys["model"] = resolved({key: keys.pop(key) for key in MODEL_KEYS}, explicit)
    return keys


def explain(error: Exception, command: str) -> str:
    text = str(error)
    if found := re.search(r"Could not override '([^']+)'", text):
        if found[1] in ("video", "image", "file", "path", "input", "corpus"):
            return f"paths take no key: observer {command} {COMMANDS[command].paths}"
        known = yaml.safe_load(files("observer.conf").joinpath(f"{command}.yaml").read_text(encoding="utf-8"))
        return unknown_key(found[1], [*leaves(known), *(leaves(composed()) if "model" in known["defaults"] else ())])
    if re.search(r"Could not find 'hydra/launcher/(joblib|submitit_(local|slurm))'", text):
        return f"this launcher is not installed: {how_to_install('sweep')}"
    if found := re.search(r"Ambiguous value for argument '(.+?)=(.*)'", text):
        return "{0}={1} gives several values: add -m to sweep over them, or write {0}=[{1}] for a list".format(
            *found.groups()
        )
    if isinstance(error, OverrideParseException):
        text = f"cannot read {error.override}: {text}"
    return no_such_choice(text) or text.split("Config search path")[0].split("See https://")[0].split("full_key:")[0]

"""Hydra's overrides and errors, in the terms that a user typed."""

import difflib
import re
from importlib.resources import files
from typing import Any, cast

import yaml
from omegaconf import DictConfig, OmegaConf

PLAIN_VALUE = re.compile(r"[\w.,:/+\-*@$%?|\\]*", re.ASCII)


def quoted(override: str) -> str:
    """Quote a value that Hydra's grammar would refuse, such as `out=my run #2` or `where=group=a`."""
    key, _, value = override.partition("=")
    if PLAIN_VALUE.fullmatch(value) or value[0] in "[{'\"" or re.match(r"(\$\{|(range|choice|glob|sort)\()", value):
        return override
    escaped = re.sub(r"(\\*)('|$)", lambda found: found[1] * 2 + ("\\'" if found[2] else ""), value)
    return f"{key}='{escaped}'"


def take_model(config: DictConfig, overrides: list[str]) -> dict[str, Any]:
    """A command's keys as plain arguments."""
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))


def explain(error: Exception, command: str) -> str:
    text = str(error)
    if found := re.search(r"Could not override '([^']+)'", text):
        known = yaml.safe_load(files("observer.conf").joinpath(f"{command}.yaml").read_text(encoding="utf-8"))
        close = difflib.get_close_matches(found[1], known, n=1)
        return f"unknown key {found[1]!r}" + (f"; did you mean {close[0]!r}?" if close else "")
    return text.split("Config search path")[0].split("See https://")[0]

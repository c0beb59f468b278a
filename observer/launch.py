"""Run a command's function under Hydra, once or as a sweep."""

import inspect
import os
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import hydra
from hydra._internal.hydra import Hydra
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from observer.commands import COMMANDS, load
from observer.outputs import fresh_folder
from observer.overrides import arguments_of, explain, quoted

SWEEP_FLAGS = ("-m", "--multirun")


def call(name: str, paths: list[str], config: DictConfig, overrides: list[str], out: Path, **extra: Any) -> Any:
    function = load(COMMANDS[name].function)
    keys = arguments_of(config, overrides) | extra
    if "out" in keys:
        keys["out"] = out
    try:
        inspect.signature(function).bind(*paths, **keys)
    except TypeError as error:
        given = f"it was given {', '.join(map(repr, paths)) or 'no path'}"
        cause = error if "keyword" in str(error) else given
        raise ValueError(f"usage: observer {name} {COMMANDS[name].paths} [key=value...] ({cause})") from None
    return function(*paths, **keys)


def out_of(config: DictConfig, default_out: Path) -> Path:
    return default_out if config.get("out") is None else Path(str(config.out)).expanduser()


def launch(name: str, paths: list[str], overrides: list[str], flags: list[str]) -> None:
    sweeping = any(flag in SWEEP_FLAGS for flag in flags)
    overrides = [quoted(override, sweeping) for override in overrides]
    stems = map(_stem, paths[: name != "import"])  # a recording's file may be named after a person
    wanted = Path("runs") / re.sub(r"[^\w.-]+", "_", "-".join([name, *stems])).rstrip("_")
    named = name in ("cache", "withdraw") or any(re.match(r"out=(?!null$)", override) for override in overrides)
    with nullcontext(wanted) if named else fresh_folder(wanted) as default_out:
        _run(name, paths, overrides, flags, sweeping, default_out)


def _run(
    name: str, paths: list[str], overrides: list[str], flags: list[str], sweeping: bool, default_out: Path
) -> None:
    if sweeping:
        from observer.sweep import sweep

        sweep(name, paths, overrides, [flag for flag in flags if flag not in SWEEP_FLAGS], default_out)
        return

    def task(config: DictConfig) -> None:
        if any(override.startswith("hydra/launcher=") for override in overrides):
            raise ValueError("a launcher is used only with -m")
        print(call(name, paths, config, overrides, out_of(config, default_out)).summary())

    run_hydra(name, task, [*flags, *overrides])


def run_hydra(name: str, task: Callable[[DictConfig], None], arguments: list[str]) -> None:
    """Hydra prints its own account of any error that it sees, so errors are carried past it."""
    if any(argument.lstrip("+").startswith("hydra.mode=") for argument in arguments):
        raise ValueError("use -m to sweep")
    failures: list[Exception] = []

    def guarded(config: DictConfig) -> None:
        try:
            task(config)
        except Exception as error:
            failures.append(error)

    with (
        patch.object(sys, "argv", ["observer", *arguments]),
        patch.dict(os.environ, HYDRA_FULL_ERROR="1"),
        patch.object(Hydra, "get_mode", return_value=None),  # it would compose every setting once more to find out
    ):
        try:
            hydra.main("pkg://observer.conf", name, version_base="1.3")(guarded)()
            if failures:
                raise failures[0]
        except (HydraException, OmegaConfBaseException) as error:
            raise ValueError(explain(error, name)) from error


def _stem(path: str) -> str:
    return Path(path).absolute().stem[:60]

"""A simulated person watching video. Every command is also a function here, such as `observer.watch`."""

from importlib import import_module
from typing import Any

from observer.commands import COMMANDS, load
from observer.registration import register

__version__ = "0.1.0"
LAZY = {"load_model": "models", "check_cue": "checker", "check_policy": "checker", "read_corpus": "evaluation.corpus"}
__all__ = [*LAZY, *(command.function for command in COMMANDS.values())]

register()


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name in LAZY:
        return getattr(import_module(f"observer.{LAZY[name]}"), name)
    if name in __all__:
        return load(name)
    raise AttributeError(f"module 'observer' has no attribute {name!r}")

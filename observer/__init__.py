"""A simulated person watching video. Every command is also a function here, such as `observer.watch`."""

from importlib import import_module
from typing import Any

from observer.commands import COMMANDS, load

__version__ = "0.1.0"
__all__ = ["load_model", *(command.function for command in COMMANDS.values())]


def __getattr__(name: str) -> Any:
    if name == "load_model":
        return import_module("observer.models").load_model
    if name in __all__:
        return load(name)
    raise AttributeError(f"module 'observer' has no attribute {name!r}")

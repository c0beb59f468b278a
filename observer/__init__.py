"""A simulated person watching video. Every command is also a function here, such as `observer.watch`."""

import os
import sys
from importlib import import_module
from typing import Any

from observer.config.commands import COMMANDS

__version__ = "0.2.0"
# Each is imported only when it is asked for, since most pull in seconds of libraries.
MODULES = {schema.function: f"commands.{schema.function}" for schema in COMMANDS.values()} | {
    "load_model": "config.models",
    "check_cue": "checker",
    "check_policy": "checker",
    "demonstrations": "imitation",
    "read_corpus": "evaluation.corpus",
}
__all__ = list(MODULES)


def register_environment() -> None:
    """Make `Viewing-v0` known to Gymnasium. Importing this package does it, except on the command line."""
    import gymnasium

    if "Viewing-v0" not in gymnasium.registry:
        gymnasium.register(
            "Viewing-v0", "observer.environments:single", vector_entry_point="observer.environments:vector"
        )


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module 'observer' has no attribute {name!r}")
    return getattr(import_module(f"observer.{MODULES[name]}"), name)


# Gymnasium takes longer to import than `observer --help` does to run.
_program = sys.orig_argv[-len(sys.argv)] if sys.argv[:1] == ["-m"] else "".join(sys.argv[:1])
if os.path.basename(_program) not in ("observer", "observer.exe"):  # noqa: PTH119
    register_environment()

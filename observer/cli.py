"""`observer COMMAND [PATH...] [key=value...]`: a shell that hands paths and Hydra's keys to one function."""

import atexit
import gc
import os
import re
import sys
from importlib.resources import files
from pathlib import Path

from observer import __version__
from observer.commands import COMMANDS

OVERRIDE = re.compile(r"(\+{0,2}[A-Za-z_][\w.@/]*=|~[A-Za-z_][\w./]*(=|$))")
FLAGS_WITH_VALUE = {"--config-dir", "-cd", "--cfg", "-c", "--package", "-p"}
FLAGS = {*FLAGS_WITH_VALUE, "-m", "--multirun", "--resolve", "--info", "-i"}
NUMBER_LIKE_PATH = re.compile(r"^(out|params)=([\d_.eE+-]+)$")  # Hydra would read out=1.10 as 1.1
EXTRAS = {"sklearn": "analysis", "gudhi": "analysis", "h5py": "analysis"}


def _config_text(name: str) -> list[str]:
    """A config file's defaults list, and its commented keys."""
    return files("observer.conf").joinpath(f"{name}.yaml").read_text(encoding="utf-8").split("\n\n", 1)


def usage(name: str | None = None) -> str:
    if name:
        command = COMMANDS[name]
        defaults, keys = _config_text(name)
        keys += f"\n{_config_text('model')[1]}" if "model" in defaults else ""
        return f"observer {name} {command.paths} [key=value...]\n{command.does}\n\n{keys}"
    rows = [f"  {name + ' ' + command.paths:32} {command.does}" for name, command in COMMANDS.items()]
    tail = "`observer COMMAND --help` lists its keys; `--cfg job` shows every setting; `-m key=a,b` sweeps."
    return "\n".join(["usage: observer COMMAND [PATH...] [key=value...]", "", *rows, "", tail])


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Paths, overrides and Hydra's flags. A file that exists is a path, even one named `run=1.mp4`."""
    paths: list[str] = []
    overrides: list[str] = []
    flags: list[str] = []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        if argument.partition("=")[0] in FLAGS or previous in FLAGS_WITH_VALUE:
            flags.append(argument)
        elif os.path.exists(argument):  # noqa: PTH110 (never raises)
            paths.append(argument)
        elif argument.startswith("-"):
            key = argument.lstrip("-").partition("=")[0].replace("-", "_")
            raise ValueError(
                f"there is no option {argument}; settings are written {key or 'key'}=VALUE, without dashes"
            )
        elif OVERRIDE.match(argument):
            overrides.append(NUMBER_LIKE_PATH.sub(r"\1='\2'", argument))
        else:
            paths.append(os.path.expanduser(argument))  # noqa: PTH111 (keeps the text as it was typed)
    return paths, overrides, flags


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    if isinstance(error, ModuleNotFoundError) and (extra := EXTRAS.get((error.name or "").split(".")[0])):
        return f'this needs {error.name}: in the project\'s folder, run pip install ".[{extra}]"'
    if isinstance(error, MemoryError):
        return "there is not enough memory; try fewer viewers or a shorter clip"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {Path(error.filename)}" if error.filename else error.strerror
    return " ".join(str(error).split()) or type(error).__name__


def main(argv: list[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("-h", "--help", "help", "--version"):
        print(__version__ if name == "--version" else usage())
        return 0
    if name not in COMMANDS:
        print(f"observer: no command {name!r}; choose from {', '.join(COMMANDS)}", file=sys.stderr)
        return 2
    if {"-h", "--help"} & set(arguments):
        print(usage(name))
        return 0
    if argv is None:
        # The libraries make a million lasting objects. Searching them for cycles took a quarter of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    from observer.launch import launch

    try:
        launch(name, *split_arguments(arguments))
    except KeyboardInterrupt:
        print("observer: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError, ModuleNotFoundError, MemoryError) as error:
        if os.environ.get("OBSERVER_TRACEBACK"):
            raise
        print(f"observer: {describe(error)}", file=sys.stderr)
        return 1
    return 0

"""`observer COMMAND [PATH...] [key=value...]`: a shell that hands paths and Hydra's keys to one function."""

import atexit
import gc
import os
import re
import signal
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
            key = argument[2:].partition("=")[0].replace("-", "_") if argument.startswith("--") else ""
            raise ValueError(
                f"there is no option {argument}; settings are written {key or 'key'}=VALUE, without dashes"
            )
        elif argument.startswith("="):
            raise ValueError(f"settings are written {previous or 'key'}=VALUE, with no space beside the =")
        elif OVERRIDE.match(argument):
            overrides.append(NUMBER_LIKE_PATH.sub(r"\1='\2'", argument))
        elif previous.startswith("prompts=") and not re.search(r"[./\\]", argument):
            words = f"{previous.removeprefix('prompts=')} {argument}"
            raise ValueError(f'a value with spaces needs quotes, as in prompts="{words}"')
        else:
            paths.append(os.path.expanduser(argument))  # noqa: PTH111 (keeps the text as it was typed)
    return paths, overrides, flags


def how_to_install(extra: str) -> str:
    return f'run {sys.executable} -m pip install "artificial-observer[{extra}]"'


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    if isinstance(error, ModuleNotFoundError) and (extra := EXTRAS.get((error.name or "").split(".")[0])):
        return f"this needs {error.name}: {how_to_install(extra)}"
    if isinstance(error, MemoryError):
        return "there is not enough memory; try fewer viewers or a shorter clip"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {Path(error.filename)}" if error.filename else error.strerror
    return " ".join(str(error).split()) or type(error).__name__


def _own_the_process() -> None:
    # The libraries make a million lasting objects. Searching them for cycles took a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # `kill` and a cluster's time limit then clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def main(argv: list[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("-h", "--help", "help", "--version"):
        print(__version__ if name == "--version" else usage(next((one for one in arguments if one in COMMANDS), None)))
        return 0
    if name not in COMMANDS:
        advice = f"choose from {', '.join(COMMANDS)}"
        advice = "to simulate an audience on it, put `watch` first" if os.path.isfile(name) else advice  # noqa: PTH113
        print(f"observer: no command {name!r}; {advice}", file=sys.stderr)
        return 2
    if {"-h", "--help"} & set(arguments):
        print(usage(name))
        return 0
    if argv is None:
        _own_the_process()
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

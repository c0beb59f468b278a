"""The process: help, exit codes and one-line errors."""

import atexit
import gc
import os
import signal
import sys

from observer import __version__
from observer.cli.errors import describe
from observer.config.commands import COMMANDS, Simulates, Viewer
from observer.support.schema import setting_of

PARTS_HELP = """
Groups: preset=default|joy, perception=default|light. `--cfg job` shows every setting, such as the weights
policy.weights.saliency, .semantics, .interest, .history and .centre, and gate.steepness.
A trained heat-map network as a cue: +cue=heatmap maps.heatmap.path=FOLDER"""


def usage(name: str | None = None) -> str:
    """The list of commands, or one command's settings."""
    if name is None:
        rows = [f"  {name + ' ' + schema.paths:32} {schema.__doc__}" for name, schema in COMMANDS.items()]
        tail = "`observer COMMAND --help` lists its keys; `--cfg job` shows every setting; `-m key=a,b` sweeps."
        return "\n".join(["usage: observer COMMAND [PATH...] [key=value...]", "", *rows, "", tail])
    schema, simulates = COMMANDS[name], issubclass(COMMANDS[name], Simulates)
    lines = [f"observer {name} {schema.paths} [key=value...]", str(schema.__doc__), ""]
    for key, (annotation, default) in (schema.keys() | (Viewer.keys() if simulates else {})).items():
        shown = "null" if default in (None, (), {}) else str(default).lower()
        typed = f"{key}.{'|'.join(default)}=" if isinstance(default, dict) and default else f"{key}={shown}"
        lines.append(f"  {typed:30} {getattr(setting_of(annotation), 'help', '')}")
    return "\n".join(lines + [PARTS_HELP] * simulates)


def main(argv: list[str] | None = None) -> int:
    """Run a command line, given without the word `observer`, and return its exit code."""
    if argv is None:
        _own_the_process()
    try:
        code = _run(*((sys.argv[1:] if argv is None else argv) or ["--help"]))
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants; Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        print("observer: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError, ModuleNotFoundError, MemoryError) as error:
        if os.environ.get("OBSERVER_TRACEBACK"):
            raise
        print(f"observer: {describe(error)}", file=sys.stderr)
        return 1


def _run(name: str, *arguments: str) -> int:
    if name in ("-h", "--help", "help", "--version"):
        print(__version__ if name == "--version" else usage(next((one for one in arguments if one in COMMANDS), None)))
    elif name not in COMMANDS:
        advice = f"choose from {', '.join(COMMANDS)}"
        advice = "to simulate an audience on it, put `watch` first" if os.path.isfile(name) else advice  # noqa: PTH113
        print(f"observer: no command {name!r}; {advice}", file=sys.stderr)
        return 2
    elif {"-h", "--help"} & set(arguments):
        print(usage(name))
    else:
        from observer.cli.launch import launch

        launch(COMMANDS[name], arguments)
    return 0


def _skip_last_search() -> None:
    if "torch" not in sys.modules:  # its compiled parts would print a page of warnings about leaks
        gc.freeze()


def _own_the_process() -> None:
    # The libraries make a million lasting objects. Searching them for cycles took a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_search)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it would read every installed package's metadata
    # `kill` and a cluster's time limit then clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a name may have letters that it lacks

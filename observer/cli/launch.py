"""Run a command line: once, as a sweep, or only to show its settings."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from omegaconf import OmegaConf

from observer.cli.arguments import parse
from observer.cli.jobs import call
from observer.cli.overrides import configured
from observer.cli.sweep import expanded, sweep
from observer.config.commands import Settings
from observer.results.folder import fresh_folder
from observer.support.schema import one_of


def launch(schema: type[Settings], words: Sequence[str]) -> None:
    paths, overrides, flags = parse(words)
    if "sweep" in flags:
        jobs = expanded(schema, overrides, flags.get("folder"))
        first = jobs[0].configured
    elif any(one.key == "hydra/launcher" for one in overrides) and "show" not in flags:
        raise ValueError("a launcher is used only with -m")
    else:
        first = configured(schema, overrides, flags.get("folder"))
    if "show" in flags:
        parts = {"job": first.values, "hydra": {"hydra": first.hydra}, "all": {"hydra": first.hydra} | first.values}
        shown = OmegaConf.create(parts[one_of("--cfg", flags["show"], parts)])
        part = OmegaConf.select(shown, flags["part"]) if "part" in flags else shown
        print(OmegaConf.to_yaml(part) if OmegaConf.is_config(part) else part)
        return
    # A recording's file may be named after a person.
    stems = [] if "paths" in schema.unrecorded else [Path(path).absolute().stem[:60] for path in paths[:1]]
    wanted = Path("runs") / re.sub(r"[^\w.-]+", "_", "-".join([schema.command, *stems])).rstrip("_")
    given = first.values.get("out")
    if "sweep" in flags and given == getattr(schema, "out", None):  # a default such as fetch's is for one job
        given = None
    with fresh_folder(wanted) if given is None and "out" in schema.keys() else nullcontext(given) as out:
        if "sweep" in flags:
            sweep(schema, paths, jobs, out and Path(out).expanduser())
        else:
            print(call(schema, paths, first, **{"out": out} if out else {}).summary())

"""`-m`: a command run over every combination of some values, ending in one table; or one corpus spread by clip."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from observer.cli import describe
from observer.evaluation.tables import write_table
from observer.launch import call, out_of, run_hydra
from observer.launchers import Failure, launched
from observer.outputs import check_out, result_folder, write_json
from observer.overrides import explain
from observer.settings import leaves, named_files

MOST_JOBS = 10_000
OK, UNFINISHED = "ok", "not finished"


@dataclass(frozen=True)
class Job:
    number: int
    overrides: list[str]
    swept: dict[str, str]
    config: dict[str, Any]


def sweep(name: str, paths: list[str], overrides: list[str], flags: list[str], default_out: Path) -> None:
    try:
        parsed = OverridesParser.create().parse_overrides(overrides)
    except HydraException as error:
        raise ValueError(explain(error, name)) from error
    varied = [line for line, one in zip(overrides, parsed, strict=True) if one.is_sweep_override()]
    if refused := [line for line in varied if line.startswith(("out=", "overwrite=", "hydra.", "hydra/"))]:
        raise ValueError(f"{refused[0].partition('=')[0]} belongs to the whole sweep, and takes one value")

    def task(config: DictConfig) -> None:
        jobs, out = _jobs(name, [line for line in overrides if not line.lstrip("+~").startswith("hydra")]), None
        if "out" in config:
            given = any(line.lstrip("+").startswith("out=") for line in overrides)
            out = out_of(config, default_out) if given else default_out
        if name == "watch" and not jobs[0].swept and out:
            print(call(name, paths, config, overrides, out, mapper=partial(_by_clip, out)).summary())
            return
        from observer.reports.sweep import summary  # workers import this module, and need no Matplotlib

        table = _swept(name, paths, jobs, out, config) if out else _unrecorded(name, paths, jobs)
        print(summary(table, list(jobs[0].swept), out))
        if len(failed := table[table.status != OK]):
            raise ValueError(
                f"{len(failed)} of {len(table)} jobs failed; job {failed.job.iloc[0]}: {failed.status.iloc[0]}"
            )

    steady = [line for line in overrides if line not in varied]
    run_hydra(name, task, [*flags, *steady])


def _jobs(name: str, overrides: list[str]) -> list[Job]:
    """All are composed here, so that a misspelt key or group stops the sweep before it starts."""
    loader, sweeper = GlobalHydra.instance().config_loader(), HydraConfig.get().sweeper
    if not sweeper._target_.endswith("BasicSweeper"):
        raise ValueError("only Hydra's basic sweeper is supported; `observer fit` searches for the best values")
    lines = [*(f"{key}={values}" for key, values in (sweeper.params or {}).items()), *overrides]
    parsed = OverridesParser.create(loader).parse_overrides(lines)
    varied, count = [one for one in parsed if one.is_sweep_override()], 1
    for one in varied:
        if not one.is_discrete_sweep():
            raise ValueError(f"{one.input_line} is not a list of values: use a,b,c or range(start,stop,step)")
        count *= sum(1 for _ in zip(one.sweep_iterator(), range(MOST_JOBS + 1), strict=False))
    if not 1 <= count <= MOST_JOBS:
        raise ValueError(f"a sweep takes from 1 to {MOST_JOBS:,} jobs, and this has {'more' if count else 'none'}")
    keys, jobs = {one.get_key_element() for one in varied}, []
    for number, own in enumerate(BasicSweeper.split_arguments(parsed, None)[0]):
        config = loader.load_configuration(name, own, RunMode.RUN)
        plain: Any = OmegaConf.to_container(config)
        del plain["hydra"]
        swept = {key.lstrip("+"): value for key, value in (line.split("=", 1) for line in own) if key in keys}
        jobs.append(Job(number, own, swept, plain))
    return jobs


def _by_clip(out: Path, function: Callable, items: Sequence) -> list:
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".partial", f".{out.resolve().name}.", out.resolve().parent) as folder:
        results = launched(Path(folder), function, items)
    if failure := next((result for result in results if isinstance(result, Failure)), None):
        raise failure.error
    return results


def _run(name: str, paths: list[str], folder: Path, job: Job) -> None:
    """The outcome goes in a file, where it outlives a crash or an interruption of the launcher."""
    if (outcome := folder / f".{job.number}.json").exists():
        return
    config = OmegaConf.create(job.config | ({"report": False} if job.config.get("report", True) is None else {}))
    try:
        made = {"status": OK, "summary": call(name, paths, config, job.overrides, folder / str(job.number)).summary()}
    except Exception as error:
        made = {"status": describe(error)}
    write_json(partial_file := outcome.with_suffix(".partial"), made)
    partial_file.replace(outcome)


def _swept(name: str, paths: list[str], jobs: list[Job], out: Path, config: DictConfig) -> pd.DataFrame:
    from observer.reports.sweep import write_sweep_report

    overwrite = config.get("overwrite", False)
    check_out(out, overwrite, *(file for job in jobs for file in named_files(job.config)))
    run: dict[str, Any] = {"paths": paths, "jobs": [job.overrides for job in jobs]}
    with result_folder(out, overwrite, f"{name} -m", run) as folder:
        table, interrupted = _outcomes(name, paths, jobs, folder)
        if not (table.status == OK).any() and interrupted:
            raise KeyboardInterrupt
        if not (table.status == OK).any():
            raise ValueError(f"every job failed; job 0: {table.status[0]}")
        table["summary"] = table.summary.str.replace(str(folder), str(out), regex=False)
        run["finished"] = not interrupted
        write_table(table, folder / "sweep.csv")
        write_sweep_report(folder, name, table, list(jobs[0].swept))
    if interrupted:
        print(f"{(table.status == OK).sum()} of {len(table)} jobs had finished, and are in {out}")
        raise KeyboardInterrupt
    return table


def _unrecorded(name: str, paths: list[str], jobs: list[Job]) -> pd.DataFrame:
    """For a command that writes no results. A record of `withdraw` would keep the very names that it removes."""
    with TemporaryDirectory(prefix=".", dir=Path.cwd()) as folder:
        table, interrupted = _outcomes(name, paths, jobs, Path(folder))
    if interrupted:
        raise KeyboardInterrupt
    return table


def _outcomes(name: str, paths: list[str], jobs: list[Job], folder: Path) -> tuple[pd.DataFrame, bool]:
    """Run the jobs. Returns a row for each, and whether the user interrupted them."""
    results, rows = [], []
    with suppress(KeyboardInterrupt):
        results = launched(folder, partial(_run, name, paths, folder), jobs)
    for job in jobs:
        row = {"job": job.number, **job.swept, "status": UNFINISHED, "summary": ""}
        if (outcome := folder / f".{job.number}.json").exists():
            row |= json.loads(outcome.read_text(encoding="utf-8"))
            outcome.unlink()
        elif results:
            row["status"] = describe(results[job.number].error)
        rows.append(row | _figures(folder / str(job.number) / "metrics.json"))
    for left in folder.glob(".*.partial"):
        shutil.rmtree(left, ignore_errors=True)
    table = pd.DataFrame(rows)
    table["summary"] = table.pop("summary")
    return table, not results


def _figures(path: Path) -> dict[str, float]:
    """A job's numbers by dotted name. Of a comparison's many, those of the candidate."""
    found = leaves(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}
    found = {key.removesuffix(".candidate"): found[key] for key in found if key.endswith(".candidate")} or found
    return {key: value for key, value in found.items() if isinstance(value, int | float)}

"""`-m`: a command run over every combination of some values, ending in one table; or one corpus spread by clip."""

import json
import math
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd

from observer.cli.arguments import Override, items
from observer.cli.errors import describe
from observer.cli.jobs import call
from observer.cli.launchers import launched
from observer.cli.overrides import Configured, configured
from observer.commands.wrapper import inputs_of
from observer.config.commands import Settings, Writes
from observer.config.composition import sweep_values
from observer.config.tree import leaves
from observer.evaluation.tables import write_table
from observer.results.folder import fresh_folder, result_folder
from observer.results.provenance import text_without_folders, without_folders
from observer.results.staging import staging_for

MOST_JOBS = 10_000
OK, UNFINISHED = "ok", "not finished"


class Job(NamedTuple):
    number: int
    overrides: list[Override]
    swept: dict[str, str]
    configured: Configured


def expanded(schema: type[Settings], overrides: list[Override], folder: str | None) -> list[Job]:
    """Every combination of the values. All are composed here, so that a misspelt key stops the sweep at once."""
    steady = [one for one in overrides if len(_values(one)) == 1]
    sweeper = configured(schema, steady, folder).hydra["sweeper"]
    if not sweeper["_target_"].endswith("BasicSweeper"):
        raise ValueError("only Hydra's basic sweeper is supported; `observer fit` searches for the best values")
    listed = {key: str(text) for key, text in (sweeper["params"] or {}).items()}
    stored = [Override("+" * key.count("+"), key.lstrip("+"), text) for key, text in listed.items()]
    axes = {one.key: [one._replace(text=text) for text in _values(one)] for one in (*stored, *overrides)}
    varied = [key for key, axis in axes.items() if len(axis) != 1]
    if refused := [key for key in varied if key in Writes.keys() or key.startswith("hydra")]:
        raise ValueError(f"{refused[0]} belongs to the whole sweep, and takes one value")
    if not 1 <= (count := math.prod(map(len, axes.values()))) <= MOST_JOBS:
        raise ValueError(f"a sweep takes from 1 to {MOST_JOBS:,} jobs, and this has {'more' if count else 'none'}")
    labels = {key: _labels([one.text for one in axes[key]]) for key in varied}
    return [
        Job(number, list(own), {one.key: labels[one.key][one.text] for one in own if one.key in varied}, made)
        for number, own in enumerate(product(*axes.values()))
        for made in [configured(schema, own, folder)]
    ]


def sweep(schema: type[Settings], paths: list[str], jobs: list[Job], out: Path | None) -> None:
    first = jobs[0].configured
    if schema.command == "watch" and not jobs[0].swept and out:
        print(call(schema, paths, first, out=out, mapper=partial(_by_clip, first.hydra, out)).summary())
        return
    from observer.reports.sweep import summary  # workers import this module, and need no Matplotlib

    if out is None:  # a record of `withdraw` would keep the very names that it removes
        with TemporaryDirectory(prefix=".", dir=Path.cwd()) as folder:
            table = _outcomes(schema, paths, jobs, Path(folder))
    else:
        table, out = _recorded(schema, paths, jobs, out)
    print(summary(table, list(jobs[0].swept), out))
    if (table.status == UNFINISHED).any():
        raise KeyboardInterrupt
    if len(failed := table[table.status != OK]):
        raise ValueError(
            f"{len(failed)} of {len(table)} jobs failed; job {failed.job.iloc[0]}: {failed.status.iloc[0]}"
        )


def _values(override: Override) -> list[str]:
    if re.fullmatch(r"(range|choice|glob|sort|shuffle|interval)\(.*\)", override.text):
        return list(islice(sweep_values(override.key, override.text), MOST_JOBS + 1))
    return [override.text] if override.key == "out" and " " in override.text else items(override.text) or [""]


def _labels(texts: list[str]) -> dict[str, str]:
    """Swept values for the table. Paths lose the folders that they share."""
    paths = [os.path.abspath(text) for text in texts if without_folders(text) != text]  # noqa: PTH100
    common = os.path.commonpath([Path(path).parent for path in paths]) if paths else ""
    return {text: os.path.relpath(text, common) if without_folders(text) != text else text for text in texts}


def _by_clip(hydra: dict[str, Any], out: Path, function: Callable, shares: Sequence) -> list:
    with staging_for(out.resolve()) as logs:
        results = dict(launched(hydra, logs, function, shares))
    if failure := next((result for result in results.values() if isinstance(result, Exception)), None):
        raise failure
    return [results[number] for number in sorted(results)]


def _recorded(schema: type[Settings], paths: list[str], jobs: list[Job], out: Path) -> tuple[pd.DataFrame, Path]:
    """Run the jobs and write the sweep's folder. Returns the table, and where the folder went."""
    from observer.reports.sweep import write_sweep_report

    inputs = {path for job in jobs for path in inputs_of(schema, paths, job.configured.values)}
    overwrite = Writes(overwrite=jobs[0].configured.values["overwrite"]).overwrite
    with result_folder(out, f"{schema.command} -m", overwrite, inputs) as folder:
        table = _outcomes(schema, paths, jobs, folder.staging)
        if not (table.status == OK).any():
            if (table.status == UNFINISHED).any():
                raise KeyboardInterrupt
            raise ValueError(f"every job failed; job 0: {table.status[0]}")
        private = [*inputs, folder.staging / "0", out]
        table[["status", "summary"]] = table[["status", "summary"]].map(text_without_folders, paths=private)
        write_table(table, folder.staging / "sweep.csv")
        write_sweep_report(folder.staging, schema.command, table, list(jobs[0].swept))
        record = {
            "paths": [] if "paths" in schema.unrecorded else [Path(path) for path in paths],
            "jobs": [[_shown(one, job) for one in job.overrides if one.key not in schema.unrecorded] for job in jobs],
            "finished": not (table.status == UNFINISHED).any(),
        }
        # A sweep that is not whole never takes the place of an earlier one.
        beside = (table.status != OK).any() and folder.replaceable()
        with (
            fresh_folder(out.resolve().with_name(f"{out.resolve().name}-incomplete"))
            if beside
            else nullcontext() as other
        ):
            folder.commit(record, other)
    if other:
        print(f"Not every job succeeded, so the earlier results in {out} are kept.")
    return table, other or out


def _shown(override: Override, job: Job) -> str:
    return str(override._replace(text=job.swept.get(override.key) or without_folders(override.text)))


def _run(schema: type[Settings], paths: list[str], folder: Path, job: Job) -> str:
    keys: dict[str, Any] = {"report": False} if job.configured.values.get("report", True) is None else {}
    if issubclass(schema, Writes):  # after a crash, a job that had finished may run again
        keys |= {"out": folder / str(job.number), "overwrite": True}
    return call(schema, paths, job.configured, **keys).summary()


def _outcomes(schema: type[Settings], paths: list[str], jobs: list[Job], folder: Path) -> pd.DataFrame:
    """Run the jobs, each into the subfolder of its number. Returns a row for each, even after Ctrl-C."""
    rows = [{"job": job.number, **job.swept, "status": UNFINISHED, "summary": ""} for job in jobs]
    with suppress(KeyboardInterrupt):
        for number, made in launched(
            jobs[0].configured.hydra, folder / "logs", partial(_run, schema, paths, folder), jobs
        ):
            if isinstance(made, Exception):
                rows[number]["status"] = describe(made)
            else:
                rows[number] |= {"status": OK, "summary": made} | _figures(folder / str(number) / "metrics.json")
    for left in [*folder.glob(".*"), *(folder / str(row["job"]) for row in rows if row["status"] != OK)]:
        shutil.rmtree(left, ignore_errors=True) if left.is_dir() else left.unlink(missing_ok=True)
    table = pd.DataFrame(rows)
    table["summary"] = table.pop("summary")
    return table


def _figures(path: Path) -> dict[str, float]:
    """The numbers in a job's metrics.json, by dotted name. From a comparison, only the candidate's."""
    found = leaves(json.loads(path.read_bytes())) if path.exists() else {}
    found = {key.removesuffix(".candidate"): found[key] for key in found if key.endswith(".candidate")} or found
    return {key: value for key, value in found.items() if isinstance(value, int | float)}

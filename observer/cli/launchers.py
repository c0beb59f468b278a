"""The launcher that Hydra's `hydra/launcher` group configures, as a parallel `map` that outlives a job's death.

Hydra's own launchers give up at the first job that dies, so joblib and submitit are called with their settings here.
"""

import os
import shutil
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from observer.cli.overrides import interpolated
from observer.support.progress import progress

KILLED = ChildProcessError("the job's process died, as it would on running out of memory or time")
Outcomes = Iterator[tuple[int, Any]]


@dataclass(frozen=True)
class _Task:
    function: Callable[[Any], Any]
    folder: Path
    parent: int

    def __call__(self, number: int, item: Any) -> tuple[int, Any]:
        os.chdir(self.folder)  # a worker may be left over from earlier work
        if os.getpid() != self.parent:
            os.environ["TERM"] = "dumb"  # several progress bars would garble one terminal
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # and so would their tracebacks after Ctrl-C
        try:
            return number, self.function(item)
        except Exception as error:
            return number, error

    def checkpoint(self, *arguments: Any) -> Any:
        """Lets submitit queue a job again when Slurm pre-empts it."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, *arguments)


def launched(hydra: dict[str, Any], logs: Path, function: Callable[[Any], Any], items: Sequence[Any]) -> Outcomes:
    """Yield each item's number with its result or exception, as it ends. Every job must be able to write to `logs`."""
    settings, task = dict(hydra["launcher"]), _Task(function, Path.cwd(), os.getpid())
    kind, numbered = settings.pop("_target_").rpartition(".")[2], dict(enumerate(items))
    if kind == "BasicLauncher":
        outcomes: Outcomes = map(task, numbered, items, strict=True)
    elif kind == "JoblibLauncher":
        outcomes = _joblib(interpolated(settings), task, numbered)
    elif kind in ("LocalLauncher", "SlurmLauncher"):
        own = {"submitit_folder": str(logs / "%j"), "name": "observer"}
        own = {key: value for key, value in own.items() if "${hydra." in settings.get(key, "")}
        settings = interpolated({key: value for key, value in settings.items() if key not in own}) | own
        outcomes = _submitit(kind.removesuffix("Launcher").lower(), settings, hydra["sweeper"], task, numbered)
    else:
        raise ValueError(f"hydra/launcher must be basic, joblib, submitit_local or submitit_slurm, not a {kind}")
    with progress(f"{len(items)} jobs", len(items)) as advance:
        for outcome in outcomes:
            advance(1)
            yield outcome


def _joblib(settings: dict[str, Any], task: _Task, waiting: dict[int, Any]) -> Outcomes:
    from joblib import Parallel, delayed, effective_n_jobs

    used = {key: settings[key] for key in ("n_jobs", "verbose", "timeout", "temp_folder")}
    while waiting:
        try:
            calls = [delayed(task)(*job) for job in waiting.items()]
            for number, made in Parallel(**used, batch_size=1, return_as="generator_unordered")(calls):
                del waiting[number]
                yield number, made
        except BrokenProcessPool:  # joblib cannot say which job died, so those that were running go again, alone
            if len(waiting) == 1:
                yield waiting.popitem()[0], KILLED
            for number in list(waiting)[: effective_n_jobs(used["n_jobs"])]:
                yield from _joblib(settings, task, {number: waiting.pop(number)})


def _submitit(cluster: str, settings: dict, sweeper: dict, task: _Task, numbered: dict[int, Any]) -> Outcomes:
    import submitit
    from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf

    if cluster == "slurm" and not shutil.which("srun"):
        raise ValueError("there is no srun on this machine; run on a Slurm cluster, or use submitit_local")
    settings = {key if hasattr(BaseQueueConf, key) else f"{cluster}_{key}": value for key, value in settings.items()}
    retries = {key: settings.pop(key) for key in ["slurm_max_num_timeout"] if key in settings}
    executor = submitit.AutoExecutor(settings.pop("submitit_folder"), cluster, **retries)
    executor.update_parameters(**settings)
    # The local executor would start every job at once.
    at_once = sweeper.get("max_batch_size") or (os.cpu_count() if cluster == "local" else None) or len(numbered)
    for first in range(0, len(numbered), at_once):
        numbers = list(numbered)[first : first + at_once]
        try:
            jobs = dict(zip(executor.map_array(task, numbers, map(numbered.get, numbers)), numbers, strict=True))
        except RuntimeError as error:
            raise ValueError(f"Slurm refused the jobs: {error}") from error
        try:
            for job in submitit.helpers.as_completed(list(jobs), poll_frequency=0.5):
                number = jobs.pop(job)
                yield (number, KILLED) if job.exception() else job.result()
        finally:  # after Ctrl-C they would write into a folder that is gone
            for job in jobs:
                job.cancel(check=False)

"""The Hydra launcher that the user chose, as a parallel `map` that outlives the death of a job."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.types import HydraContext
from omegaconf import DictConfig, flag_override

from observer.progress import progress


@dataclass(frozen=True)
class Failure:
    error: BaseException


KILLED = Failure(ChildProcessError("the job's process died, as it would on running out of memory or time"))


@dataclass(frozen=True)
class _Task:
    """What a job runs. It leaves marks, which are all that a launcher shows of a job before every one has ended."""

    function: Callable[[Any], Any]
    items: Sequence[Any]
    marks: Path
    folder: Path
    parent: int

    def __call__(self, config: DictConfig) -> Any:
        os.chdir(self.folder)  # a worker may be left over from earlier work
        if os.getpid() != self.parent:
            os.environ["TERM"] = "dumb"  # several progress bars would garble one terminal
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # and so would their tracebacks after Ctrl-C
        (mark := self.marks / f"{config.item}.started").touch()
        try:
            return self.function(self.items[config.item])
        except Exception as error:
            return Failure(error)
        finally:
            mark.replace(mark.with_suffix(".ended"))


def launched(folder: Path, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """Each item's result or `Failure`. Every job must be able to write to `folder`, where launchers keep their logs.

    Call it from within a Hydra run. After a crash, `function` may be called on an item again.
    """
    master: Any = deepcopy(HydraConfig.instance().cfg)
    target = master.hydra.launcher._target_
    # submitit's local launcher would start every job at once.
    at_once = master.hydra.sweeper.get("max_batch_size") or (os.cpu_count() if "LocalLauncher" in target else None)
    with flag_override(master.hydra, "readonly", False):
        # Jobs get their work from `items`, so what the launcher composes for each of them can be next to empty.
        master.hydra.job.config_name, master.hydra.sweep.dir = "command", "."
        master.hydra.overrides.hydra += ["hydra.sweep.dir=.", "hydra.sweep.subdir=."]
        if "submitit" in target and "${" in master.hydra.launcher._get_node("submitit_folder")._value():
            master.hydra.launcher.submitit_folder = str(folder / "logs" / "%j").replace("${", r"\${")
    context = HydraContext(GlobalHydra.instance().config_loader(), Callbacks(master))
    with TemporaryDirectory(prefix=".", dir=folder) as name, _counting(marks := Path(name), len(items)):
        task = _Task(function, items, marks, Path.cwd(), os.getpid())
        launcher = Plugins.instance().instantiate_launcher(context, task, master)

        def run(numbers: list[int]) -> dict[int, Any]:
            try:
                with _waiting_for_all() if "submitit" in target else nullcontext():
                    returns = launcher.launch([[f"+item={number}"] for number in numbers], numbers[0])
                return {number: made.return_value for number, made in zip(numbers, returns, strict=True)}
            except Exception:  # joblib drops every job when one dies, and cannot say which did
                if not (suspects := [number for number in numbers if (marks / f"{number}.started").exists()]):
                    raise
            alone = [{suspects[0]: KILLED}] if len(suspects) == 1 else [run([number]) for number in suspects]
            rest = [number for number in numbers if number not in suspects]
            return {number: made for part in (*alone, run(rest) if rest else {}) for number, made in part.items()}

        numbers, size = list(range(len(items))), at_once or len(items)
        batches = [run(numbers[first : first + size]) for first in numbers[::size]]
        return [batch[number] for batch in batches for number in sorted(batch)]


@contextmanager
def _waiting_for_all() -> Iterator[None]:
    """submitit's launcher stops waiting at the first job that dies, while the others are still at work."""
    from submitit import Job

    results = Job.results

    def tolerant(job: Any) -> list:
        try:
            return results(job)
        except Exception:
            return [JobReturn(status=JobStatus.COMPLETED, _return_value=KILLED)]

    with patch.object(Job, "results", tolerant):
        yield


@contextmanager
def _counting(marks: Path, total: int) -> Iterator[None]:
    stop = threading.Event()

    def count(advance: Callable[[float], None]) -> None:
        shown = 0
        while not stop.wait(0.5):
            advance(-shown + (shown := len(list(marks.glob("*.ended")))))

    with progress(f"{total} jobs", total) as advance:
        (thread := threading.Thread(target=count, args=[advance])).start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

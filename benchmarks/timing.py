"""The stopwatch that the benchmarks share."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Its CPU-seconds and its result."""
    started_s = time.process_time()
    result = work()
    return time.process_time() - started_s, result


def cpu_s(work: Callable[[], object], repeats: int = 1) -> float:
    return sum(timed(work)[0] for _ in range(repeats)) / repeats


def warm_cpu_s(work: Callable[[], object]) -> float:
    """Of a second call, so that compiling and caching are left out."""
    work()
    return cpu_s(work)

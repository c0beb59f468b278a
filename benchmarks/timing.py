"""The stopwatch that the benchmarks share."""

import time
from collections.abc import Callable


def cpu_s(work: Callable[[], object], repeats: int = 1) -> float:
    started_s = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - started_s) / repeats

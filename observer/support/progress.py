"""A progress bar on standard error, shown only in a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by an amount. Bars may nest."""
    if not (sys.stderr.isatty() or "IPython" in sys.modules):  # rich is slow to import
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    if not _running:
        console = Console(stderr=True)
        _running.append(Progress(console=console, transient=True, disable=not console.is_interactive))
        if console.is_interactive:
            _running[0].start()
    bars = _running[0]
    task = bars.add_task(escape(description), total=total)
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            _running.pop().live.stop()


_running: list = []  # rich allows one live display at a time

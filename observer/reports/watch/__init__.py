"""The report of `observer watch`."""

from observer.reports.watch.pages import write_watch_report

__all__ = ["write_watch_report"]

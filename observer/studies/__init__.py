"""The studies. Each module named in `observer.commands.study` has a `run` that returns `Findings`."""

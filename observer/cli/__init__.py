"""`observer COMMAND [PATH...] [key=value...]`: a shell that hands paths and settings to one function."""

from observer.cli.program import main

__all__ = ["main"]

"""Errors as one line each."""

import sys

EXTRAS = {"gudhi": "analysis", "h5py": "analysis", "joblib": "sweep", "submitit": "sweep"}


def describe(error: BaseException) -> str:
    """One line that names the cause."""
    if isinstance(error, ModuleNotFoundError) and (extra := EXTRAS.get((error.name or "").split(".")[0])):
        return (
            f'this needs the {extra} extra: in the project\'s folder, run {sys.executable} -m pip install ".[{extra}]"'
        )
    if isinstance(error, MemoryError):
        return "there is not enough memory; try fewer viewers or a shorter clip"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return " ".join(str(error).split()) or type(error).__name__

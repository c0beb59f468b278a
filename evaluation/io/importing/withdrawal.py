"""Taking one viewer out of a corpus folder, and keeping them out of later imports."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from observer.evaluation.delimited import candidate_headers, column_key, head_lines
from observer.evaluation.io.importing.keys import is_sealed, listed
from observer.evaluation.io.importing.sources import Source
from observer.evaluation.tables import read_table, write_table
from observer.evaluation.validation import identity
from observer.support.records import write_json


def viewer_tables(folder: Path) -> list[Path]:
    """Every table in the folder that has a viewer column: a corpus may hold more than the format names."""
    paths = sorted(path for pattern in ("*.csv", "*.csv.gz") for path in folder.glob(pattern))
    return [
        path
        for path in paths
        if any("viewer" in map(column_key, sheet.names) for sheet in candidate_headers(path, head_lines(path)[:20]))
    ]


def pseudonym_of(name: str, viewers: set[str], key: pd.DataFrame) -> str:
    """The viewer whom a name from the key, or a pseudonym, stands for."""
    by_key = {
        viewer for viewer, real in key[["viewer", "name"]].dropna().to_numpy() if identity(real) == identity(name)
    }
    found = (by_key | {viewer for viewer in viewers if identity(viewer) == identity(name)}) & viewers
    if len(found) > 1:
        other = min(by_key)
        raise ValueError(f"{name!r} is one viewer's pseudonym and the name of {other}: give key=none and the pseudonym")
    if not found:
        hint = "" if len(key) else "; to withdraw by name, give the key as key=FILE"
        raise ValueError(f"no viewer {name!r} in this corpus{hint}")
    return found.pop()


def stage_without(viewer: str, tables: dict[Path, pd.DataFrame], folder: Path, staging: Path) -> list[Path]:
    """Write the folder's changed files into `staging`, and return the stimulus files that go with the viewer."""
    seen, own = set(), set()
    for path, table in tables.items():
        leaving = table.viewer == viewer
        write_table(table[~leaving], staging / path.name)
        if "stimulus" in table:
            seen |= set(table.stimulus[~leaving].unique())
            own |= set(table.stimulus[leaving].unique())
    stimuli = read_table(folder / "stimuli.csv", ["stimulus"])
    # A scene video or screen recording is the viewer's data too. Import names it after the pseudonym.
    named = re.compile(rf"(?<![a-z]){re.escape(viewer)}(?!\d)")
    private = stimuli.stimulus.isin(list(filter(named.search, own - seen)))
    if private.any():
        write_table(stimuli[~private], staging / "stimuli.csv")
    if (record := folder / "import.json").exists():
        kept = {}
        for name, about in json.loads(record.read_bytes()).items():
            if viewer in (viewers := about.get("viewers", [])):
                # The counts and first position are of the whole file, which held this viewer's gaze.
                about = {"format": about["format"], "viewers": [other for other in viewers if other != viewer]}
            if viewers != [viewer]:
                kept[name.replace(viewer, "withdrawn") if viewer in viewers else name] = about
        write_json(staging / record.name, kept)
    files = [folder / file for file in stimuli.reindex(columns=["file"]).file[private].dropna()]
    return [file for file in files if file.parent.resolve() == folder.resolve() / "stimuli"]


def without_withdrawn(
    sources: list[Source], key: pd.DataFrame, others: Sequence[pd.DataFrame], seals: Collection[str]
) -> tuple[list[Source], int]:
    """The sources without the people who have withdrawn, and how many those were.

    A person is known by their name in `key` or among `seals`, or by their file in any key. `others` are the keys of
    neighbouring corpora, where a name alone may be somebody else's.
    """
    names = {name for source in sources for name in source.viewers}
    living = {identity(name) for name in key.name.dropna()}
    if len(unsealed := key[key.name.isna() & key.withdrawn.isna()]) and (
        new := {identity(one) for one in names} - living
    ):
        raise ValueError(
            f"{unsealed.viewer.iloc[0]} withdrew, and the key cannot tell whether that was {min(new)!r}: take their "
            "exports away, then write `yes` in a column named withdrawn in their row of the key"
        )
    seals = [*seals, *listed(key.withdrawn)]
    gone = {name for name in names if identity(name) not in living and is_sealed(name, seals)}
    for table in (key, *others):
        withdrawn = table.withdrawn.notna()
        theirs, kept = (set(listed(table.sha256[rows])) for rows in (withdrawn, ~withdrawn))
        for source in (source for source in sources if theirs and source.sha256 in theirs):
            alone = len(source.viewers) == 1 and source.sha256 not in kept
            gone |= {name for name in source.viewers if alone or is_sealed(name, listed(table.withdrawn))}
    left = [
        replace(
            source,
            trials=[trial for trial in source.trials if trial.viewer not in gone],
            about=source.about | {"first_valid_xy": None} if gone & set(source.viewers) else source.about,
        )
        for source in sources
        if set(source.viewers) - gone
    ]
    if not left:
        raise ValueError("everybody in these files has withdrawn")
    return left, len(gone)

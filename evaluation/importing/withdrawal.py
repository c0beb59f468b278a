"""Taking one viewer out of a corpus folder."""

import json
import re
from pathlib import Path

import pandas as pd

from observer.evaluation.delimited import candidate_headers, column_key, head_lines
from observer.evaluation.tables import read_table, write_table
from observer.evaluation.validation import identity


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
    write_table(stimuli[~private], staging / "stimuli.csv")
    if (record := folder / "import.json").exists():
        kept = {}
        for name, about in json.loads(record.read_bytes()).items():
            if viewer in (viewers := about.get("viewers", [])):
                # The counts and first position are of the whole file, which held this viewer's gaze.
                about = {"format": about["format"], "viewers": [other for other in viewers if other != viewer]}
            if viewers != [viewer]:
                kept[name.replace(viewer, "withdrawn") if viewer in viewers else name] = about
        (staging / record.name).write_text(json.dumps(kept, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    files = [folder / file for file in stimuli.reindex(columns=["file"]).file[private].dropna()]
    return [file for file in files if file.parent.resolve() == folder.resolve() / "stimuli"]

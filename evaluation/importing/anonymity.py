"""Viewers' names taken out of an import's trials, stimuli, conditions and file names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath

import pandas as pd

from observer.evaluation.importing.names import PERSONAL, extended, without
from observer.evaluation.importing.setup import bare_name
from observer.evaluation.importing.sources import Source
from observer.evaluation.readers.description import squeezed
from observer.evaluation.validation import identity

PUBLIC_CODE = re.compile(r"diem\d+s\d+\w?|sub-[A-Za-z]{0,4}\d+")  # their publishers' own pseudonyms
NAME_KEPT = "import.json holds the file's name; if that names a person, set pattern=<viewer>"


def pseudonymise(sources: list[Source], key: pd.DataFrame, asked: Collection[str]) -> pd.DataFrame:
    """Change the sources in place, and return `key` with any new viewers added.

    Conditions that sound personal are dropped, unless they are among those `asked` for.
    """
    trials = [trial for source in sources for trial in source.trials]
    key = extended(key, dict.fromkeys(str(trial.viewer) for trial in trials))
    pseudonyms = {identity(name): viewer for viewer, name in key[["viewer", "name"]].dropna().to_numpy()}
    audiences = defaultdict(set)
    for trial in trials:
        audiences[trial.stimulus].add(identity(str(trial.viewer)))
    # Where files of one kind differ only in name, the name is what tells one person from another.
    by_name = [source for source in sources if source.by_file_name]
    one_study = len({source.recording.format.removesuffix("_fixations") for source in sources}) == 1
    hide_whole = one_study and len({trial.viewer for source in by_name for trial in source.trials}) > 1
    for source in sources:
        viewers = {str(trial.viewer): pseudonyms[identity(str(trial.viewer))] for trial in source.trials}
        aliases = [alias for alias in source.recording.aliases if alias not in viewers]
        for trial in source.trials:
            names, trial.viewer = [str(trial.viewer), *aliases], viewers[str(trial.viewer)]
            if trial.stimulus and len(audiences[trial.stimulus]) == 1:  # a scene video or screen recording
                names = names[1:] if source.by_file_name and trial.file else names
                trial.stimulus = without(bare_name(trial.stimulus), names, trial.viewer)
            trial.facts = {
                name: without(value, names, trial.viewer)
                for name, value in trial.facts.items()
                if squeezed(name) in asked or not PERSONAL.search(name)
            }
        _hide_in_record(source, viewers, aliases, hide_whole)
    seen: Counter[str] = Counter()
    for source in sources:
        seen[source.label] += 1
        source.label += f" ({seen[source.label]})" * (seen[source.label] > 1)
    return key


def _hide_in_record(source: Source, viewers: dict[str, str], aliases: list[str], hide_whole: bool) -> None:
    first = next(iter(viewers.values()), "viewer")
    if "/" in source.label:
        source.label = f"{first}/{PurePosixPath(source.label).name}"
    elif hide_whole and (source.by_file_name or not viewers):
        source.label = first + source.recording.path.suffix
    known = {} if source.by_file_name else viewers
    for name, pseudonym in (dict.fromkeys(aliases, first) | known).items():
        if source.by_pattern and name in known:  # however short, it is known to be there
            source.label = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", pseudonym, source.label, count=1)
        if not PUBLIC_CODE.fullmatch(name):
            source.label = without(source.label, [name], pseudonym, parts=True)
    if lacking := source.about.get("stimuli_without_file"):
        source.about["stimuli_without_file"] = [without(name, [*viewers, *aliases], first) for name in lacking]
    if source.by_file_name and not hide_whole and "/" not in source.label:
        source.recording.notes.append(NAME_KEPT)

"""Viewers' names, and the names of their files, taken out of an import."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import pandas as pd

from observer.evaluation.io.importing.keys import BETWEEN, extended, listed
from observer.evaluation.io.importing.setup import bare_name
from observer.evaluation.io.importing.sources import EXPORT, Source
from observer.evaluation.io.readers.description import squeezed
from observer.evaluation.validation import identity

PERSONAL = re.compile(
    r"particip|subj|respondent|session|viewer|observer|patient|person|user|experimenter|operator|initials|mail|phone"
    r"|birth|address|surname|(^|_)(dob|date|pp|pid|sub|edf)($|_)|^id$|^((first|last|full|data_?file)_?)?name$|data_?file"
)


def pseudonymised(
    sources: list[Source], key: pd.DataFrame, asked: Collection[str]
) -> tuple[list[Source], pd.DataFrame]:
    """The sources under neutral names, and `key` with any new viewers and files.

    Conditions that sound personal are dropped, unless they are among those `asked` for.
    """
    ordered = sorted(sources, key=lambda source: not source.trials)
    key = extended(key, dict.fromkeys(viewer for source in ordered for viewer in source.viewers))
    pseudonyms = {identity(name): viewer for viewer, name in key[["viewer", "name"]].dropna().to_numpy()}
    audiences = defaultdict(set)
    for trial in (trial for source in sources for trial in source.trials):
        audiences[trial.stimulus].add(identity(str(trial.viewer)))
    labels = {path: label for label, _, path in (item.partition("=") for item in listed(key.files))}
    last = max(map(int, re.findall(r"\d+", " ".join(labels.values()))), default=0)
    cells: dict[str, dict[str, list[str]]] = {"files": defaultdict(list), "sha256": defaultdict(list)}
    hidden = []
    for source in sources:
        if (path := str(source.recording.path.absolute())) not in labels:
            suffix = EXPORT.fullmatch(path)
            labels[path] = f"file{(last := last + 1):03d}" + (
                f".{suffix[1]}{suffix[2] or ''}".lower() if suffix else ""
            )
        viewers = {name: pseudonyms[identity(name)] for name in source.viewers}
        for viewer in viewers.values():
            cells["files"][viewer].append(f"{labels[path]}={path}")
            cells["sha256"][viewer].append(source.sha256)
        private = {name for name in (trial.stimulus for trial in source.trials) if len(audiences[name]) == 1}
        hidden.append(replace(_without_names(source, viewers, private, asked), label=labels[path]))
    for column, added in cells.items():
        items = (dict.fromkeys(listed([cell]) + added[viewer]) for viewer, cell in key[["viewer", column]].to_numpy())
        key[column] = [BETWEEN.join(own) or None for own in items]
    return hidden, key


def _without_names(source: Source, viewers: dict[str, str], private: set, asked: Collection[str]) -> Source:
    """`private` names the stimuli that only one person saw, which may be a scene video or a screen recording."""
    aliases, trials = [alias for alias in source.recording.aliases if alias not in viewers], []
    for trial in source.trials:
        viewer, names, stimulus = viewers[str(trial.viewer)], [str(trial.viewer), *aliases], trial.stimulus
        if stimulus and stimulus in private:
            if trial.file and trial.file.parent.resolve() in source.recording.path.resolve().parents:
                stimulus = re.sub(f"^{re.escape(trial.file.parent.name)}(?=_.)", viewer, stimulus)
            # A viewer's name that came from the file's name may be that of the clip.
            stimulus = without(bare_name(stimulus), names[source.by_file_name and bool(trial.file) :], viewer)
        facts = {
            name: without(value, [*names, source.recording.path.name], viewer)
            for name, value in trial.facts.items()
            if squeezed(name) in asked or not PERSONAL.search(name)
        }
        trials.append(replace(trial, viewer=viewer, stimulus=stimulus, facts=facts))
    about = dict(source.about)
    if lacking := about.get("stimuli_without_file"):
        about["stimuli_without_file"] = [without(name, [*viewers, *aliases], min(viewers.values())) for name in lacking]
    return replace(source, about=about, trials=trials)


def without(text: str, names: Iterable[str], pseudonym: str) -> str:
    """`text` with a viewer's names replaced, however their words are joined.

    A name of one or two letters or of a few digits says nothing of a person and is found everywhere, so it stays.
    """
    patterns = []
    for name in names:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name))
        if len("".join(words)) > (4 if name.isdecimal() else 2):
            patterns.append(r"[\W_]*".join(words))
    if not patterns:
        return text
    either = "|".join(sorted(patterns, key=len, reverse=True))
    # A change of case or from letter to digit is a boundary too, as in AnnClip1 and ann2.
    edge = r"(?:(?<![^\W_])|(?![^\W_])|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d))"
    return re.sub(f"{edge}(?i:{either}){edge}", lambda _: pseudonym, unicodedata.normalize("NFC", text))

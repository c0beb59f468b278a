"""The files of an import: read, split into trials, and tied to a viewer and a stimulus file."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from observer.evaluation.io.importing.setup import Setup, Stimuli, bare_name, files_under
from observer.evaluation.io.importing.trials import Trial, split_trials
from observer.evaluation.io.readers import Recording, UnknownFormatError, Wishes, read_recording
from observer.evaluation.io.readers.recording import mean_of_eyes
from observer.support.files import sha256_of

MOST_FILES = 50_000
EXPORT = re.compile(r".*\.(asc|csv|tsv|txt|xls|dat)(\.gz)?", re.I)
KIND_OF_EXPORT = re.compile(r"([ _-](all[ _-](gaze|data)|fixations?([ _-]data)?|samples|events))?\.\w+(\.gz)?$", re.I)
BIDS_EYE = re.compile(r"_recording-eye\d")


@dataclass
class Source:
    recording: Recording
    label: str  # its name, with as much of its path as tells it from the others
    about: dict[str, Any]
    trials: list[Trial] = field(default_factory=list)
    by_file_name: bool = False  # nothing but the file's name says who the viewer is
    owner: str = ""  # whom the file is taken to be of, if it has no trials
    missing: list[str] = field(default_factory=list)

    @property
    def viewers(self) -> list[str]:
        return list(dict.fromkeys(str(trial.viewer) for trial in self.trials)) or [self.owner]

    @cached_property
    def sha256(self) -> str:
        return sha256_of(self.recording.path)


def export_files(paths: list[Path], out: Path | None = None) -> dict[Path, bool]:
    """Each file once, and whether it was asked for by name. Folders may hold other things, even the corpus `out`."""
    files: dict[Path, tuple[Path, bool]] = {}
    for path in paths:
        for file in files_under(path, out):
            beside_bids = file.suffix == ".json" and len(paths) > 1
            if (file == path and not beside_bids) or EXPORT.fullmatch(file.name):
                files.setdefault(file.resolve(), (file, file == path))
    if not files:
        raise ValueError(f"no exports (.asc, .csv, .tsv, .txt, .xls) in {', '.join(map(str, paths))}")
    if len(files) > MOST_FILES:
        raise ValueError(f"{len(files):,} files are past the limit of {MOST_FILES:,} an import")
    return dict(files.values())


def read_sources(
    files: dict[Path, bool], wishes: Wishes, setup: Setup, stimuli: Stimuli, advance: Callable[[float], None]
) -> tuple[list[Source], list[str]]:
    """The sources, and the reason why each other file in a folder was passed over."""
    counts = Counter(file.name for file in files)
    root = Path(os.path.commonpath([file.absolute().parent for file in files]))
    sources, passed = [], []
    for group in _eyes_together(files):
        read = []
        for file in group:
            try:
                found = read_recording(file, wishes)
            except UnknownFormatError as error:
                if files[file]:
                    raise
                passed.append(str(error))
            else:
                label = file.name if counts[file.name] == 1 else file.absolute().relative_to(root).as_posix()
                read.append(Source(found, unicodedata.normalize("NFC", label), found.describe()))
            advance(1)
        if read:
            _merge_eyes(read)
            _split(read[0], setup, stimuli)
        for source in read:
            source.owner = read[0].viewers[0]
            source.recording.rows, source.recording.messages = source.recording.rows.iloc[:0].copy(), []
        sources += read
    if not sources:
        raise ValueError(passed[0])
    _match_files(sources, stimuli)
    return sources, passed


def _eyes_together(files: dict[Path, bool]) -> Iterator[list[Path]]:
    groups: dict[Path, list[Path]] = {}
    for file in files:
        groups.setdefault(file.with_name(BIDS_EYE.sub("", file.name)), []).append(file)
    yield from groups.values()


def _merge_eyes(eyes: list[Source]) -> None:
    """Merge the files of one recording's two eyes, which BIDS keeps apart."""
    rows = eyes[0].recording.rows
    if len(eyes) > 1:
        if not all(rows.time_ms.equals(eye.recording.rows.time_ms) for eye in eyes):
            raise ValueError(f"{eyes[0].recording.path} and the other eye's file differ in their times; import one")
        rows[["x", "y"]] = mean_of_eyes([eye.recording.rows[["x", "y"]].to_numpy() for eye in eyes], False)


def _split(source: Source, setup: Setup, stimuli: Stimuli) -> None:
    found, fields = source.recording, {}
    if setup.pattern:
        if not (match := setup.pattern.search(unicodedata.normalize("NFC", found.path.absolute().as_posix()))):
            raise ValueError(f"{found.path} does not match pattern=")
        fields = match.groupdict()
    viewer, stimulus = fields.pop("viewer", None), fields.pop("stimulus", None)
    found.aliases, viewer = (*found.aliases, viewer or ""), setup.viewer or viewer
    source.trials = list(split_trials(found, setup, stimuli, setup.stimulus or stimulus or found.stimulus))
    if setup.onset and not source.trials:
        found.notes.append("a file has no message that matches onset=, and is left out")
    stem = KIND_OF_EXPORT.sub("", source.label)
    if not any(trial.stimulus for trial in source.trials) and (named := list(stimuli.as_word.finditer(stem))):
        longest = max(named, key=lambda word: len(word[0]))
        stem = (stem[: longest.start()] + stem[longest.end() :]).strip(" _-./") or stem
        for trial in source.trials:
            trial.stimulus = longest[0]
    found.aliases = (*found.aliases, *{trial.viewer for trial in source.trials if trial.viewer}, found.viewer or "")
    source.owner = viewer or found.viewer or stem
    for trial in source.trials:
        source.by_file_name |= not (viewer or trial.viewer or found.viewer)
        trial.viewer, trial.facts = viewer or trial.viewer or found.viewer or stem, trial.facts | fields


def _match_files(sources: list[Source], stimuli: Stimuli) -> None:
    """Give each trial its file, and leave out what lies between stimuli or has no file when others do."""
    for source in sources:
        if any(trial.stimulus for trial in source.trials):
            source.trials = [trial for trial in source.trials if trial.stimulus]
    trials = [trial for source in sources for trial in source.trials]
    files = {name: stimuli.find(name) for name in {trial.stimulus for trial in trials} if name}
    only = stimuli.files[0] if len(stimuli.files) == 1 and not files else None
    for trial in trials:
        trial.file = files.get(trial.stimulus or "", only)
    if not any(trial.file for trial in trials):
        return
    for source in sources:
        if lacking := {bare_name(trial.stimulus or "unnamed") for trial in source.trials if not trial.file}:
            source.about["stimuli_without_file"] = sorted(lacking)
        for trial in source.trials:
            if trial.file:
                trial.stimulus = stimuli.name(trial.file)
                trial.cut(stimuli.probe(trial.file).duration_ms)
        source.trials = [trial for trial in source.trials if trial.file and len(trial.time_ms)]

"""What the user says of the experiment, and the stimulus files."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from observer.evaluation.delimited import column_key
from observer.evaluation.io.readers.description import squeezed
from observer.evaluation.io.readers.layout import MEDIA_SUFFIX

ORIGINS = ("top-left", "bottom-left", "centre", "centre-up")
PLACEMENTS = ("fit", "native", "stretch", "picture")


@dataclass(frozen=True)
class Setup:
    """The user's settings for an import. Where one is None, the files decide."""

    pattern: re.Pattern[str] | None = None
    viewer: str | None = None
    stimulus: str | None = None
    onset: re.Pattern[str] | None = None
    offset: re.Pattern[str] | None = None
    clock: str | None = None
    delay_ms: float = 0.0
    unit: str | None = None
    origin: str | None = None
    placement: str | tuple[float, ...] | None = None
    screen_px: tuple[float, ...] | None = None
    screen_cm: tuple[float, ...] | None = None
    distance_cm: float | None = None
    px_per_deg: float | None = None
    zero_is_lost: bool = True


def template(key: str, text: str, start: str, end: str) -> re.Pattern[str]:
    """`<name>` or `{name}` takes a field, `*` skips text, and the rest is literal."""
    pieces = re.split(r"[<{](\w+)[>}]", unicodedata.normalize("NFC", text))
    fields = [column_key(name) for name in pieces[1::2]]
    if len(set(fields)) < len(fields) or not all(map(str.isidentifier, fields)) or len(fields) + text.count("*") > 8:
        raise ValueError(f"{key} must have at most 8 fields and stars, each field with a name of its own, not {text!r}")
    literals = [re.escape(piece).replace(r"\*", ".*?") for piece in pieces[::2]]
    letter = "[^/]" if key == "pattern" else "."
    body = "".join(f"{literal}(?P<{name}>{letter}+?)" for literal, name in zip(literals, fields, strict=False))
    return re.compile(
        start + body + literals[-1] + (end if pieces[-1] or not fields or key == "pattern" else "$"), re.I
    )


def file_pattern(text: str) -> re.Pattern[str]:
    """Matches the end of a path, with or without its extension."""
    return template("pattern", text, "(?:^|/)", r"(?:\.[A-Za-z]\w{1,3})?(?:\.gz)?$")


def message_pattern(key: str, text: str) -> re.Pattern[str]:
    return template(key, text, r"(?<![^\W_])", r"(?![^\W_])")


class Picture(NamedTuple):
    width_px: int
    height_px: int
    fps: float  # NaN for a still
    duration_ms: float  # infinite for a still


def files_under(path: Path, passed_over: Path | None = None) -> list[Path]:
    if not path.exists():
        raise FileNotFoundError(f"no such file or folder: {path}")
    if not path.is_dir():
        return [path]
    hidden = re.compile(r"(^|/)(\.|__MACOSX)")
    files = (one for one in path.rglob("*") if one.is_file() and not hidden.search(one.relative_to(path).as_posix()))
    return sorted(one for one in files if not (passed_over and one.resolve().is_relative_to(passed_over.resolve())))


def is_media(path: Path) -> bool:
    return bool(re.fullmatch(MEDIA_SUFFIX, path.suffix, re.I))


def bare_name(text: str) -> str:
    """A stimulus's name without its folder and extension."""
    text = unicodedata.normalize("NFC", text).strip(" \"'")
    return re.sub(MEDIA_SUFFIX + "$", "", re.split(r"[\\/]", text)[-1], flags=re.I) or text


class Stimuli:
    """Stimulus files, found by the names that exports give them."""

    def __init__(self, files: Iterable[Path], probe: Callable[[Path], Picture]) -> None:
        self.files, self.probe = list(files), cache(probe)
        self.by_key: dict[str, list[Path]] = defaultdict(list)
        for file in self.files:
            self.by_key[squeezed(file.stem)].append(file)
        self.stems = Counter(file.stem.casefold() for file in self.files)
        names = sorted({bare_name(file.name) for file in self.files}, key=len, reverse=True)
        every = "|".join(map(re.escape, names)) or "(?!)"
        # Names such as 1 or A are found in any text, so they count only with their extension.
        wordy = "|".join(re.escape(name) for name in names if len(name) > 2 and not name.isdecimal()) or "(?!)"
        self.with_suffix = re.compile(rf"(?<![^\s\\/:=\"'])({every}){MEDIA_SUFFIX}", re.I)
        self.as_word = re.compile(rf"(?<![^\W_])({wordy})(?![^\W_])", re.I)

    def find(self, text: str) -> Path | None:
        """The file of this name. The extension, letter case and punctuation count only to break a tie."""
        found = self.by_key.get(squeezed(bare_name(text)), [])
        parts = re.split(r"[\\/]", text)
        for fits in (
            lambda file: bare_name(file.name).casefold() == bare_name(text).casefold(),
            lambda file: file.name.casefold() == parts[-1].casefold(),
            lambda file: list(file.parts[-2:]) == parts[-2:],
        ):
            found = [file for file in found if fits(file)] or found
        if len(found) > 1:
            raise ValueError(f"the stimulus {text!r} could be {found[0]} or {found[1]}; keep one in the folder")
        if found and re.findall(r"\d+", found[0].stem) != re.findall(r"\d+", bare_name(text)):
            return None  # clip1_2 is not clip12
        return found[0] if found else None

    def name(self, file: Path) -> str:
        name = bare_name(file.name)
        return name if self.stems[file.stem.casefold()] == 1 else f"{file.parent.name}_{name}_{file.suffix[1:]}"

    def mentioned(self, text: str) -> str | None:
        """The stimulus that a message speaks of, even one whose file is not here."""
        if known := self.with_suffix.search(text):
            return known[0]
        if other := re.search(rf"([^\\/:=\"]+{MEDIA_SUFFIX})", text[:500], re.I):
            return re.sub(r"(?i)^\s*(?:(?:\w*_)?(?:start|onset|play|show|load|end|stop)\w*\s+)*", "", other[1])
        word = self.as_word.search(text)
        return word[0] if word else None

"""The words of a command line, as paths, overrides and flags."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

OVERRIDE = re.compile(r"(\+{0,2}|~)([A-Za-z_][\w.@/]*)=(.*)|(~)([A-Za-z_][\w./]*)()", re.S)
FLAGS = {"-m": "sweep", "--multirun": "sweep", "--resolve": "resolve"}
FLAGS_WITH_VALUE = {"--config-dir": "folder", "-cd": "folder", "--cfg": "show", "-c": "show"}
FLAGS_WITH_VALUE |= {"--package": "part", "-p": "part"}
# An item of a list: in quotes, in brackets, or bare. An apostrophe inside a bare item is only an apostrophe.
ITEM = re.compile(
    r"""\s*('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?:\[[^\]]*\]|\{(?:[^{}]|\{[^{}]*\})*\}|[^,])*?)\s*(?:,|\Z)""", re.S
)


class Override(NamedTuple):
    """`key=value` as it was typed. As in Hydra, the prefix `+` adds a key and `~` removes one."""

    prefix: str
    key: str
    text: str

    def __str__(self) -> str:
        return f"{self.prefix}{self.key}" + f"={self.text}" * bool(self.text or self.prefix != "~")


class Arguments(NamedTuple):
    paths: list[str]
    overrides: list[Override]
    flags: dict[str, str]  # by the names in FLAGS and FLAGS_WITH_VALUE


def parse(words: Sequence[str]) -> Arguments:
    """Sort the words into paths, overrides and flags. A file that exists is a path, even one named `run=1.mp4`."""
    found = Arguments([], [], {})
    for previous, word in zip(["", *words], words, strict=False):
        flag, _, value = word.partition("=")
        if previous in FLAGS_WITH_VALUE:
            found.flags[FLAGS_WITH_VALUE[previous]] = word
        elif flag in FLAGS | FLAGS_WITH_VALUE:
            found.flags[(FLAGS | FLAGS_WITH_VALUE)[flag]] = value
        elif os.path.exists(word):  # noqa: PTH110 (never raises)
            found.paths.append(word)
        elif word.startswith("-"):
            key = flag[2:].replace("-", "_") if word.startswith("--") else ""
            raise ValueError(f"there is no option {word}; settings are written {key or 'key'}=VALUE, without dashes")
        elif word.startswith("="):
            raise ValueError(f"settings are written {previous or 'key'}=VALUE, with no space beside the =")
        elif override := OVERRIDE.fullmatch(word):
            found.overrides.append(Override(*(part for part in override.groups() if part is not None)))
        elif previous.startswith("prompts=") and not re.search(r"[./\\]", word):
            raise ValueError(f'a value with spaces needs quotes, as in prompts="{previous[8:]} {word}"')
        else:
            found.paths.append(os.path.expanduser(word))  # noqa: PTH111 (keeps the text as it was typed)
    return found


def items(text: str) -> list[str]:
    """The parts of a value between its commas. Commas inside quotes or brackets do not count."""
    return [item for item in ITEM.findall(text) if item]


def unquoted(text: str) -> str:
    """Text without the quotes that Hydra's users put round it."""
    if quoted := re.fullmatch(r"""(['"])((?:\\\1|(?!\1).)*)\1""", text, re.S):
        return quoted[2].replace("\\" + quoted[1], quoted[1])
    return text

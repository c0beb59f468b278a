"""A viewer's parts, built from the settings that name them by `_target_`. A class's arguments are its schema."""

import inspect
import re
import sys
import uuid
from collections.abc import Mapping
from importlib import import_module
from numbers import Number
from pathlib import Path
from typing import Any

from observer import register_environment
from observer.config.commands import Viewer
from observer.config.tree import leaves
from observer.support.files import sha256_of
from observer.support.schema import SettingError, annotations_of, kinds, setting_of, unknown_key


def located(target: Any) -> Any:
    """The class or function with a dotted name. The current folder is searched last, for the user's own."""
    if not isinstance(target, str):
        return target
    module, _, name = target.rpartition(".")
    if not _ours(target):
        register_environment()  # their code may load an agent that was trained in it
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import _target_={target}: {error}") from error


def build(spec: Any, key: str) -> Any:
    """Call each `_target_`, innermost first. Hydra's own `instantiate` takes longer than a whole simulation."""
    if isinstance(spec, type) and re.fullmatch(r"policy(\.cues\.[^.]+)?", key):
        raise ValueError(f"{key} must be an instance, {spec.__name__}(), and not the class")
    if not isinstance(spec, Mapping):
        return spec
    arguments = {name: build(value, f"{key}.{name}") for name, value in spec.items() if name != "_target_"}
    if "_target_" not in spec:
        return arguments
    target = located(spec["_target_"])
    for name, value in arguments.items() if _ours(target) else ():
        if name not in (hints := annotations_of(target)):
            raise unknown_key(f"{key}.{name}", [f"{key}.{known}" for known in hints])
        if not (setting_of(hints[name]) or kinds(hints[name]) & {type(value), int, float, str}):
            refuse_plain_value(f"{key}.{name}", value)
    try:
        inspect.signature(target).bind(**arguments)
    except TypeError as error:
        raise ValueError(f"{key}: {target.__name__} {error}") from None
    try:
        return target(**arguments)
    except SettingError as error:
        raise ValueError(f"{key}.{error}") from None


def refuse_plain_value(key: str, part: Any) -> None:
    if isinstance(part, str | Number | None):
        raise ValueError(f"{key} is a group of settings, written {key}.KEY=VALUE; it cannot be {part!r}")


def annotation_at(settings: Mapping[str, Any], key: str) -> Any:
    """The annotation of the innermost argument that a viewer's dotted key lies in. None for the user's own code."""
    names, node = key.split("."), settings
    annotation = Viewer.__annotations__.get(names[0])
    for name in names:
        if target := node.get("_target_"):
            annotation = annotations_of(located(target)).get(name) if _ours(target) else None
        node = child if isinstance(child := node.get(name), Mapping) else {}
    return annotation


def named_files(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a viewer's settings that may name a file to be read."""
    texts = {key: value for key, value in leaves(settings).items() if isinstance(value, str | Path)}
    return {key: value for key, value in texts.items() if Path in kinds(annotation_at(settings, key))}


def sources(spec: Mapping[str, Any] | Any) -> list[str]:
    """Hashes of the user's own code in a spec, so that editing an extractor does not leave stale evidence."""
    hashes = []
    for key, value in leaves({"": spec}).items():
        named = key.endswith("_target_")
        code = located(value) if named else value
        if isinstance(code, Number | str | list | tuple | dict | Path | None) or (named and _ours(code)):
            continue
        file = named and getattr(sys.modules.get(code.__module__), "__file__", None)
        hashes.append(sha256_of(Path(file)) if file else _token(code))
    return hashes


def _ours(target: Any) -> bool:
    return (target if isinstance(target, str) else target.__module__).startswith("observer.")


def _token(thing: Any) -> str:
    """A cache key that only this object has, since its state cannot be hashed. Holding it keeps its `id` taken."""
    return _tokens.setdefault(id(thing), (thing, uuid.uuid4().hex))[1]


_tokens: dict[int, tuple[Any, str]] = {}

"""Settings as nested plain data: composed by Hydra, changed by dotted key, and built into objects."""

import difflib
import hashlib
import inspect
import math
import re
import sys
import uuid
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from numbers import Number
from pathlib import Path
from typing import Any

from observer import checks

MODEL_KEYS = (
    *("perception", "motor", "policy", "percept", "gate", "maps"),
    *("prompts", "prompted_weight", "device", "params", "trained_on"),
)
# Where a user may add keys: elsewhere an unknown key is a slip of the keyboard.
OPEN = ("maps.", "policy.cues.", "policy.states.", "policy.modulation.", "policy.strengths.", "policy.spread.")
OPEN_RULES = ("motor.prior.terms.", "motor.timing.tempo.", "motor.pursuit.grip.")
FILE_KEY = re.compile(r"params|weights|aois|labels|maps\.[^.]+|.+\.path")


@cache
def composed(groups: tuple[tuple[str, str], ...] = ()) -> dict[str, Any]:
    """`conf/model.yaml` with a choice from some groups. Treat the result as read-only."""
    # Hydra's public compose() needs its one global instance, which the caller's own Hydra app may be holding.
    from hydra._internal.config_loader_impl import ConfigLoaderImpl
    from hydra._internal.utils import create_config_search_path
    from hydra.errors import HydraException
    from hydra.types import RunMode
    from omegaconf import OmegaConf

    loader = ConfigLoaderImpl(create_config_search_path("pkg://observer.conf"))
    try:
        config = loader.load_configuration("model", [f"{group}={name}" for group, name in groups], RunMode.RUN, False)
    except HydraException as error:
        raise ValueError(no_such_choice(str(error)) or str(error).split("Config search path")[0]) from error
    return {
        key: OmegaConf.to_container(config[key]) if OmegaConf.is_config(config[key]) else config[key]
        for key in MODEL_KEYS
    }


def leaves(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """By dotted key. An empty mapping is a leaf."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        branch = isinstance(value, Mapping) and len(value) > 0
        flat |= leaves(value, f"{prefix}{key}.") if branch else {f"{prefix}{key}": value}
    return flat


def named_files(settings: Mapping[str, Any]) -> list[Any]:
    """The values of those settings that name a file to be read."""
    return [value for key, value in leaves(settings).items() if FILE_KEY.fullmatch(key)]


def unknown_key(key: str, known: Iterable[str]) -> str:
    known = sorted(known, key=lambda name: not name.startswith("policy.weights."))
    close = [name for name in known if name.endswith(f".{key}")] or difflib.get_close_matches(key, known, n=1)
    return f"unknown key {key!r}" + (f"; did you mean {close[0]!r}?" if close else "")


def no_such_choice(hydra_error: str) -> str | None:
    found = re.search(r"Could not find '(.+)/(.+?)'\s+Available options in '.+?':(.*?)Config search", hydra_error, re.S)
    return f"{found[1]} must be one of {', '.join(found[3].split())}, not {found[2]!r}" if found else None


def updated(tree: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with some dotted keys replaced. A new weight is allowed for a cue or map that is there."""
    result = dict(tree)
    for key, value in sorted(changes.items(), key=lambda change: change[0].startswith("policy.weights.")):
        *path, last = key.split(".")
        named = key.startswith("policy.weights.") and any(
            f".{last}." in f"{other}." for other in changes if other != key
        )
        may_add, node = named or key.startswith(OPEN + OPEN_RULES), result
        for depth, name in enumerate([*path, last]):
            if not isinstance(node, dict) or not (name in node or may_add):
                raise ValueError(unknown_key(key, leaves(tree)))
            if depth < len(path):
                node[name] = dict(child) if isinstance(child := node.get(name, {}), Mapping) else child
                node = node[name]
        node[last] = value
    return result


def located(target: Any) -> Any:
    """The class or function with a dotted name. The current folder is searched last, for the user's own."""
    if not isinstance(target, str):
        return target
    module, _, name = target.rpartition(".")
    if not module.startswith("observer.") and str(Path.cwd()) not in sys.path:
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
    try:
        (signature := inspect.signature(target)).bind(**arguments)
    except TypeError as error:
        raise ValueError(f"{key}: {target.__name__} {error}") from None
    for name, parameter in signature.parameters.items() if _ours(target) else ():
        if name in arguments and parameter.annotation in (int, float):
            checks.number(f"{key}.{name}", arguments[name], -math.inf)
            if parameter.annotation is int:
                checks.whole(f"{key}.{name}", arguments[name])
    try:
        return target(**arguments)
    except TypeError as error:
        if not _ours(target):
            raise  # the user's own code, whose traceback they need
        raise ValueError(f"{key} has a setting of the wrong kind ({error})") from error


def sources(spec: Mapping[str, Any] | Any) -> list[str]:
    """Hashes of the user's own code in a spec, so that editing an extractor does not leave stale evidence."""
    hashes = []
    for key, value in leaves({"": spec}).items():
        named = key.endswith("_target_")
        code = located(value) if named else value
        if isinstance(code, Number | str | list | tuple | dict | Path | None) or (named and _ours(code)):
            continue
        file = named and getattr(sys.modules.get(code.__module__), "__file__", None)
        hashes.append(hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else _token(code))
    return hashes


def _ours(code: Any) -> bool:
    return code.__module__.split(".")[0] == "observer"


def _token(thing: Any) -> str:
    """A live object's state cannot be seen, so its evidence serves it alone. Holding it keeps its `id` taken."""
    return _tokens.setdefault(id(thing), (thing, uuid.uuid4().hex))[1]


_tokens: dict[int, tuple[Any, str]] = {}

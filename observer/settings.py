"""Settings as nested plain data: composed by Hydra, changed by dotted key, and built into objects."""

import difflib
import hashlib
import inspect
import sys
import uuid
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

MODEL_KEYS = (
    *("perception", "motor", "policy", "percept", "gate", "maps"),
    *("prompts", "prompted_weight", "device", "params", "trained_on"),
)
# Where a user may add keys: elsewhere an unknown key is a slip of the keyboard.
OPEN = ("maps.", "policy.cues.", "policy.states.", "policy.modulation.", "policy.strengths.", "policy.spread.")
OPEN_RULES = ("motor.prior.terms.", "motor.timing.tempo.")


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
        raise ValueError(" ".join(str(error).split("Config search path")[0].split())) from error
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


def unknown_key(key: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(key, list(known), n=1)
    return f"unknown key {key!r}" + (f"; did you mean {close[0]!r}?" if close else "")


def updated(tree: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with some dotted keys replaced. A new weight is allowed for a cue or map that is there."""
    result = dict(tree)
    for key, value in sorted(changes.items(), key=lambda change: change[0].startswith("policy.weights.")):
        *path, last = key.split(".")
        named = key.startswith("policy.weights.") and any(
            f".{last}." in f"{other}." for other in changes if other != key
        )
        may_add, node = named or key.startswith(OPEN + OPEN_RULES), result
        for name in [*path, last]:
            if not isinstance(node, dict) or not (name in node or may_add):
                raise ValueError(unknown_key(key, leaves(tree)))
            if name is not last:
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
    if not isinstance(spec, Mapping):
        return spec
    arguments = {name: build(value, f"{key}.{name}") for name, value in spec.items() if name != "_target_"}
    if "_target_" not in spec:
        return arguments
    target = located(spec["_target_"])
    try:
        inspect.signature(target).bind(**arguments)
    except TypeError as error:
        raise ValueError(f"{key}: {target.__name__} {error}") from None
    return target(**arguments)


def sources(spec: Mapping[str, Any] | Any) -> list[str]:
    """Hashes of the user's own code in a spec, so that editing an extractor does not leave stale evidence."""
    hashes = []
    for key, value in leaves({"": spec}).items():
        code = located(value) if key.endswith("_target_") else type(value)
        if code.__module__.split(".")[0] not in ("observer", "builtins", "pathlib"):
            file = getattr(sys.modules[code.__module__], "__file__", None)
            hashes.append(hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else _THIS_PROCESS)
            hashes += [] if key.endswith("_target_") else [_THIS_PROCESS]  # an object's state cannot be seen
    return hashes


_THIS_PROCESS = uuid.uuid4().hex

"""Settings as nested plain data, read and changed by dotted key."""

from collections.abc import Mapping
from typing import Any


def leaves(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Every value by its dotted key. An empty mapping counts as a value."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        branch = isinstance(value, Mapping) and len(value) > 0
        flat |= leaves(value, f"{prefix}{key}.") if branch else {f"{prefix}{key}": value}
    return flat


def updated(tree: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with some dotted keys set. Branches that do not change are shared with the original."""
    result = dict(tree)
    for key, value in changes.items():
        (*path, last), node = key.split("."), result
        for name in path:
            node[name] = dict(child) if isinstance(child := node.get(name), Mapping) else {}
            node = node[name]
        node[last] = value
    return result

"""One job: a command's function, called with settings from the command line."""

import inspect
from typing import Any

import observer
from observer.cli.overrides import Configured
from observer.config.commands import Settings, Simulates
from observer.config.composition import MODEL_KEYS


def call(schema: type[Settings], paths: list[str], configured: Configured, **keys: Any) -> Any:
    """Returns the command's result. `keys` take the place of configured ones."""
    function, defaults, values = getattr(observer, schema.function), vars(schema()), dict(configured.values)
    try:
        inspect.signature(function).bind(*paths)
    except TypeError:
        given = ", ".join(map(repr, paths)) or "no path"
        raise ValueError(f"usage: observer {schema.command} {schema.paths} [key=value...] (given {given})") from None
    if issubclass(schema, Simulates):
        from observer.config.models import resolved

        keys["model"] = resolved({key: values.pop(key) for key in MODEL_KEYS}, configured.typed)
    return function(*paths, **{key: value for key, value in values.items() if value != defaults.get(key, ...)} | keys)

"""What every command shares: its settings are checked, its viewer is loaded, and its result folder is written."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

from observer.config.commands import Settings, Simulates, Writes
from observer.evaluation.corpus import files_of, label_of
from observer.perception.cache.usage import settle
from observer.results.folder import result_folder
from observer.support.schema import kinds, setting_of, unknown_key


@dataclass(frozen=True)
class Result[Schema: Settings]:
    """What a command returns."""

    settings: Schema

    @property
    def out(self) -> Path | None:
        """The folder that was written, if one was asked for."""
        return getattr(self.settings, "out", None)

    def summary(self) -> str:
        """The lines that the command line prints."""
        raise NotImplementedError

    def write(self, folder: Path) -> Mapping[str, Any]:
        """Write the result's files, and return what run.json should say besides the paths and settings."""
        raise NotImplementedError

    def see(self, *names: str) -> list[str]:
        """A line for the summary that points to those of some files that were written."""
        paths = [str(self.out / name) for name in names if (self.out / name).exists()] if self.out else []
        return [f"See {', '.join(paths)}"] if paths else []


def command[Made: Result](schema: type[Settings]) -> Callable[[Callable[..., Made]], Callable[..., Made]]:
    """Turn `body(settings, [model,] *paths)` into the public function, which takes the paths and then each setting."""
    simulates = issubclass(schema, Simulates)

    def decorate(body: Callable[..., Made]) -> Callable[..., Made]:
        own = inspect.Signature(list(inspect.signature(body).parameters.values())[1 + simulates :])

        @wraps(body)
        def run(*paths: Any, **keys: Any) -> Made:
            if schema.positional and len(paths) == len(own.parameters) + 1:
                *paths, keys[schema.positional] = paths  # type: ignore[assignment]
            bound = own.bind(*paths, **{name: keys.pop(name) for name in own.parameters if name in keys})
            viewer = {name: keys.pop(name) for name in list(keys) if simulates and name not in schema.keys()}
            settings, models = schema(**keys), [_model(schema, viewer)] if simulates else []

            def work() -> Made:
                result = body(settings, *models, *bound.args, **bound.kwargs)
                settle()
                return result

            if not isinstance(settings, Writes) or settings.out is None:
                return work()
            settings.out = out = settings.folder_for(*bound.args)
            config = vars(settings) | (models[0].settings if models else {})
            inputs = inputs_of(schema, bound.args, config)
            with result_folder(out, schema.command, settings.overwrite, inputs, schema.merged) as folder:
                result = work()
                folder.commit(record_of(schema, bound.args, config) | dict(result.write(folder.staging)))
            return result

        _document(run, own, schema)
        return run

    return decorate


def inputs_of(schema: type[Settings], paths: Iterable[Any], config: Mapping[str, Any]) -> Iterator[Path]:
    """Every file and folder that a run reads, so that its results replace none of them."""
    named = [config.get(name) for name, key in schema.keys().items() if Path in kinds(key.annotation) and name != "out"]
    if issubclass(schema, Simulates):
        from observer.config.parts import named_files

        named += named_files(config).values()
    for source in (*paths, *named):
        yield from files_of(source)


def record_of(schema: type[Settings], paths: Iterable[Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """The paths and settings for run.json."""
    kept = {name: value for name, value in config.items() if name not in ("out", "overwrite", *schema.unrecorded)}
    kept |= {name: "a table" for name, value in kept.items() if hasattr(value, "columns")}
    kept |= {name: label_of(value) or "a run" for name, value in kept.items() if hasattr(value, "corpus")}
    named = (
        []
        if "paths" in schema.unrecorded
        else [None if hasattr(path, "columns") else label_of(path) for path in paths if path is not None]
    )
    return {"paths": named, **({"seed": kept["seed"]} if "seed" in kept else {}), "config": kept}


def _model(schema: type[Settings], keys: dict[str, Any]) -> Any:
    from observer.config.composition import GROUPS, MODEL_KEYS, shipped
    from observer.config.models import load_model
    from observer.config.tree import leaves

    if unknown := [key for key in keys if key.split(".")[0] not in ("model", *GROUPS, *MODEL_KEYS)]:
        raise unknown_key(unknown[0], [*schema.keys(), *leaves(shipped())])
    return load_model(**keys)


def _document(function: Any, own: inspect.Signature, schema: type[Settings]) -> None:
    """Show each setting in the function's signature and docstring, for `help()` and editors."""
    keyword, lines = inspect.Parameter.KEYWORD_ONLY, [inspect.cleandoc(function.__doc__), "", "Settings:"]
    parameters = list(own.parameters.values())
    for name, key in schema.keys().items():
        parameters.append(inspect.Parameter(name, keyword, default=key.default, annotation=key.annotation.__origin__))
        lines.append(f"    {name}: {getattr(setting_of(key.annotation), 'help', '')}")
    if issubclass(schema, Simulates):
        parameters += [
            inspect.Parameter("model", keyword, default=None),
            inspect.Parameter("viewer_settings", inspect.Parameter.VAR_KEYWORD),
        ]
        lines.append("    model, and any other: the viewer, as `load_model` takes it")
    function.__signature__, function.__doc__ = inspect.Signature(parameters), "\n".join(lines)

"""The terms of the settings' schema, and its checks, which pydantic makes.

A setting is an annotated attribute or parameter, such as `viewers: Annotated[int, Setting("how many", 1, 100)]`.
Pydantic is imported at the first check, so that `--help` does not wait for it.
"""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

# Our words for pydantic's kinds of error.
ALLOWED = {
    "bool": "true or false",
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    **dict.fromkeys(("dict", "dataclass"), "a mapping (a group of settings)"),
    **dict.fromkeys(("list", "tuple", "sequence"), "a list"),
}


class Setting(NamedTuple):
    """A setting's help and, for a number, its bounds. A number with no `low` may be any finite one."""

    help: str = ""
    low: float = -math.inf
    high: float = math.inf
    above: bool = False  # `low` itself is not allowed
    fitted: bool = False  # `observer fit` moves it
    rule: bool = False  # it holds the coefficients of linear rules, which are fitted together

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import Field
        from pydantic_core import core_schema

        if source in (bool, bool | None):
            return handler.generate_schema(Annotated[source, Field(strict=True)])
        if source not in (int, float, int | None, float | None):
            return handler(source)
        whole = int in kinds(source)
        bounds: dict[str, Any] = {"gt" if self.above else "ge": self.low, "le": self.high}
        limits = Field(strict=True, **{name: end for name, end in bounds.items() if math.isfinite(end)})
        number = Annotated[source, limits] if whole else Annotated[source, limits, Field(allow_inf_nan=False)]
        return core_schema.custom_error_schema(
            handler.generate_schema(number), "bounds", custom_error_message=self._allowed(whole)
        )

    def _allowed(self, whole: bool) -> str:
        if whole and self.high < math.inf:
            return f"a whole number from {self.low:,} to {self.high:,}"
        ends = [f"{'above' if self.above else 'of at least'} {self.low:g}"] * (self.low > -math.inf)
        ends += [f"at most {self.high:g}"] * (self.high < math.inf)
        return f"a {'whole ' * whole}number {' and '.join(ends)}" if ends else "a finite number"


class SettingError(ValueError):
    """A bad value. The message starts with the setting's key, to which an enclosing group can add its own."""


def checked(key: str, annotation: Any, value: Any) -> Any:
    """`value` as the annotated type, or else a `SettingError` that says what is allowed and what was given."""
    from pydantic import ValidationError

    try:
        return _adapter(annotation).validate_python((value := _builtin(value),))[0]
    except ValidationError as error:
        raise _explained(key, value, error.errors()) from None


def one_of(key: str, value: Any, allowed: Iterable[Any]) -> Any:
    """Check a value against choices that are known only at run time."""
    return checked(key, Literal[tuple(allowed)], value)  # type: ignore[misc]


@cache
def annotations_of(target: Callable) -> dict[str, Any]:
    """The annotation of each argument of a class or function."""
    hints = get_type_hints(target.__init__ if isinstance(target, type) else target, include_extras=True)  # type: ignore[misc]
    return {name: hint for name, hint in hints.items() if name != "return"}


def setting_of(annotation: Any) -> Setting | None:
    """The outermost description in an annotation."""
    return next((one for one in getattr(annotation, "__metadata__", ())[::-1] if isinstance(one, Setting)), None)


def kinds(annotation: Any) -> set[Any]:
    """The plain types in an annotation, with `list` for any sequence and `str` for a choice of words."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return set(map(type, parts))
    if origin is Callable:
        return {Callable}
    if origin is Annotated:
        return kinds(parts[0])
    own = {list} if hasattr(origin, "index") else {annotation} if origin is None else set()
    return own.union(*map(kinds, parts[1:] if origin in (Mapping, dict) else parts))


def validated[Class: type](cls: Class) -> Class:
    """Make a class check each argument that is annotated as a `Setting`."""
    construct = cls.__init__  # type: ignore[misc]

    @wraps(construct)
    def check_and_construct(self: Any, *values: Any, **keys: Any) -> None:
        hints = annotations_of(cls)
        for name, value in (dict(zip(hints, values, strict=False)) | keys).items():
            if setting_of(hints.get(name)):
                checked(name, hints[name], value)
        construct(self, *values, **keys)

    cls.__init__ = check_and_construct  # type: ignore[misc]
    return cls


def unknown_key(key: str, known: Iterable[str]) -> ValueError:
    """The error for a misspelt key, with the likeliest intended one."""
    from difflib import get_close_matches

    known = sorted(known, key=lambda name: not name.startswith("policy.weights."))
    close = [name for name in known if name.endswith(f".{key}")] or get_close_matches(key, known, n=1)
    return ValueError(f"unknown key {key!r}" + (f"; did you mean {close[0]!r}?" if close else ""))


@cache
def _adapter(annotation: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", coerce_numbers_to_str=True)
    # A dataclass takes this configuration only from an enclosing type.
    return TypeAdapter(tuple[annotation], config=config)  # type: ignore[valid-type]


def _builtin(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own."""
    if isinstance(value, Mapping):
        return {key: _builtin(item) for key, item in value.items()}
    return value.tolist() if hasattr(value, "tolist") else sorted(value) if isinstance(value, set) else value


def _explained(key: str, value: Any, errors: list[Any]) -> ValueError:
    """The deepest of pydantic's errors. A union gives one for each of its members, and those are joined."""

    def place(error: Any) -> list[str]:
        inside = value
        path: list[str] = []
        for step in error["loc"][1:]:
            if isinstance(inside, Mapping) and (step in inside or error["type"] == "missing"):
                inside, path = inside.get(step), [*path, str(step)]
            elif isinstance(inside, list | tuple) and isinstance(step, int):
                inside, path = inside[step] if step < len(inside) else None, [*path, str(step + 1)]
        return path

    errors.sort(key=lambda error: error["type"] == "missing")  # a misspelt key is also a missing one
    path = max(map(place, errors), key=len)
    errors, name = [error for error in errors if place(error) == path], ".".join(filter(None, [key, *path]))
    kind, context = errors[0]["type"], errors[0].get("ctx", {})
    if kind == "value_error":
        return context["error"]
    if kind in ("missing", "unexpected_keyword_argument"):
        owner, _, last = name.rpartition(".")
        return SettingError(f"{owner} lacks {last}" if kind == "missing" else f"{owner} has an unknown key {last!r}")
    allowed = dict.fromkeys(filter(None, map(_allowed, errors)))
    return SettingError(f"{name} must be {' or '.join(allowed)}, not {reprlib.repr(errors[0]['input'])}")


def _allowed(error: Any) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "literal_error":
        return "one of " + context["expected"].replace("'", "").replace(" or ", ", ")
    if kind == "too_long":
        return f"a list of {context['max_length']}"
    if kind == "is_instance_of":
        return {"Sequence": "a list"}.get(context["class"], "")
    return error["msg"] if kind == "bounds" else ALLOWED.get(kind.partition("_")[0], "")

"""Checks of a command's arguments, with errors that name the key, what is allowed and what was given."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def number(key: str, value: Any, low: float = 0, high: float = math.inf, *, above: bool = False) -> float:
    """A finite number from `low` (exclusive if `above`) to `high`."""
    real = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (real and (value > low if above else value >= low) and value <= high):
        bounds = [f"{'above' if above else 'of at least'} {low:g}"] * (low > -math.inf)
        bounds += [f"at most {high:g}"] * (high < math.inf)
        raise ValueError(f"{key} must be a {f'number {_both(bounds)}' if bounds else 'finite number'}, not {value!r}")
    return float(value)


def _both(bounds: list[str]) -> str:
    return " and ".join(bounds)


def whole(key: str, value: Any, low: int = 0, high: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low:,}" if high == 2**63 - 1 else f"from {low:,} to {high:,}"
        raise ValueError(f"{key} must be a whole number {span}, not {value!r}")
    return int(value)


def one_of(key: str, value: Any, allowed: Collection[Any]) -> Any:
    if value not in list(allowed):
        raise ValueError(f"{key} must be one of {', '.join(map(str, allowed))}, not {value!r}")
    return value


def flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{key} must be true or false, not {value!r}")
    return value

"""`observer cache`: show or clear the evidence cache."""

from dataclasses import dataclass

from observer import checks
from observer.perception.cache import Held, cache_folder, contents, limit_bytes, prune

SHOWN = 15


@dataclass(frozen=True)
class CacheState:
    held: list[Held]
    removed: list[Held]

    def summary(self) -> str:
        largest = sorted(self.held, key=lambda entry: -entry.size_bytes)[:SHOWN]
        lines = [f"{entry.size_bytes / 1e6:10,.1f} MB  {entry.name}" for entry in largest]
        if len(self.held) > SHOWN:
            lines.append(f"{'':15}and {len(self.held) - SHOWN} more")
        if self.removed:
            lines.append(f"Removed {_megabytes(self.removed)}.")
        lines.append(f"{_megabytes(self.held)} of {limit_bytes() / 1e9:g} GB used, in {cache_folder()}")
        return "\n".join(lines)


def cache(action: str = "show") -> CacheState:
    removed = prune(0) if checks.one_of("the action", action, ("show", "clear")) == "clear" else []
    return CacheState(contents(), removed)


def _megabytes(entries: list[Held]) -> str:
    return f"{sum(entry.size_bytes for entry in entries) / 1e6:,.1f} MB"

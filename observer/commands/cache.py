"""`observer cache`: show or clear the evidence cache."""

from dataclasses import dataclass

from observer.commands.wrapper import Result, command
from observer.config.commands import Cache
from observer.perception.cache.usage import Stored, cache_folder, contents, limit_bytes, prune
from observer.support.schema import one_of

SHOWN = 15


@dataclass(frozen=True)
class CacheState(Result[Cache]):
    held: list[Stored]
    removed: list[Stored]

    def summary(self) -> str:
        largest = sorted(self.held, key=lambda entry: -entry.size_bytes)[:SHOWN]
        lines = [f"{entry.size_bytes / 1e6:10,.1f} MB  {entry.name}" for entry in largest]
        if len(self.held) > SHOWN:
            lines.append(f"{'':15}and {len(self.held) - SHOWN} more")
        if self.removed:
            lines.append(f"Removed {_megabytes(self.removed)}.")
        lines.append(f"{_megabytes(self.held)} of {limit_bytes() / 1e9:g} GB used, in {cache_folder()}")
        return "\n".join(lines)


@command(Cache)
def cache(settings: Cache, action: str = "show") -> CacheState:
    """List what the evidence cache holds or, with the action "clear", empty it."""
    removed = prune(0) if one_of("the action", action, ("show", "clear")) == "clear" else []
    return CacheState(settings, contents(), removed)


def _megabytes(entries: list[Stored]) -> str:
    return f"{sum(entry.size_bytes for entry in entries) / 1e6:,.1f} MB"

"""Named arrays in one safetensors file: written whole or not at all, and checked when read."""

import hashlib
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from observer.perception.cache.usage import cache_folder, tally
from observer.support.files import written_whole

CHECKSUM = "crc32"


def _checksum(arrays: Mapping[str, np.ndarray]) -> int:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(array.data, zlib.crc32(f"{name} {array.shape} {array.dtype}".encode(), total))
    return total


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with written_whole(path) as partial:
        size_bytes = partial.write_bytes(save(packed | {CHECKSUM: np.array([_checksum(packed)])}))
    tally(size_bytes)


def read_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """The arrays in a file, or None if it is missing or damaged."""
    try:
        arrays = load(path.read_bytes())
        return arrays if arrays.pop(CHECKSUM)[0] == _checksum(arrays) else None
    except FileNotFoundError, SafetensorError, KeyError:
        return None


def memoised(
    network: str, rgb: np.ndarray, run: Callable[[np.ndarray], dict[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """A frozen network's output for a picture. Training comes back to every picture, so this is kept in the cache."""
    key = hashlib.sha256(network.encode() + rgb.tobytes()).hexdigest()[:32]
    if (arrays := read_arrays(path := cache_folder() / "features" / f"{key}.safetensors")) is None:
        write_arrays(path, arrays := run(rgb))
    return arrays

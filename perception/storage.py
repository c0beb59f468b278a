"""Named arrays in one safetensors file: written whole or not at all, and checked when read."""

import uuid
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

CHECKSUM = "crc32"


def _checksum(arrays: Mapping[str, np.ndarray]) -> int:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(array.data, zlib.crc32(f"{name} {array.shape} {array.dtype}".encode(), total))
    return total


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.write_bytes(save(packed | {CHECKSUM: np.array([_checksum(packed)])}))
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path.parent)) from error
    finally:
        partial.unlink(missing_ok=True)


def read_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """None if the file is missing or damaged."""
    try:
        arrays = load(path.read_bytes())
        return arrays if arrays.pop(CHECKSUM)[0] == _checksum(arrays) else None
    except (FileNotFoundError, SafetensorError, KeyError):
        return None

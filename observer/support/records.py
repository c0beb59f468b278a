"""`run.json`, the record of how a folder was made, and JSON in general."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
RUN_FILE = "run.json"


def read_record(folder: Path | None) -> dict[str, Any]:
    """A folder's `run.json`, or an empty mapping if it has none."""
    if folder is None or not (path := folder / RUN_FILE).is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is not a JSON object: {error}") from None


def write_json(path: Path, data: Any) -> None:
    """Strict JSON: NaN and infinity become null, and NumPy values and paths become plain ones."""
    path.write_text(json.dumps(plain(data), indent=2, ensure_ascii=False, default=repr) + "\n", encoding="utf-8")


def plain(value: Any) -> Any:
    """A value with its mappings, arrays and paths as the dicts, lists and text that JSON and YAML can hold."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value

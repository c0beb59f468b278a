"""YAML files that people type or pass on: plans, stories and parameters."""

import re
from pathlib import Path
from typing import Any

import yaml


class _NoRepeats:
    """PyYAML would silently keep the last of two values."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = [str(key.value) for key, _ in node.value]
        if len(set(keys)) < len(keys):
            raise ValueError(f"a key is given twice in the block that starts on line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)  # type: ignore[misc]


class _Values(_NoRepeats, yaml.SafeLoader):
    pass


class _Texts(_NoRepeats, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    pass


# YAML 1.1 takes 1e-3 for text.
_Values.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789")


def read_yaml(path: str | Path, as_text: bool = False, aliases: bool = True) -> Any:
    """With `as_text` every value is text, so that a name may be `no` or `007`. The caller names the file in errors."""
    content = Path(path).expanduser().read_bytes()
    try:
        if not aliases and any(isinstance(token, yaml.AliasToken) for token in yaml.scan(content)):
            raise ValueError("it uses aliases, which can loop or multiply; write each value out")
        return yaml.load(content, _Texts if as_text else _Values)
    except yaml.MarkedYAMLError as error:
        raise ValueError(f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from None


def write_yaml(path: Path, data: Any) -> None:
    """Keys keep their order, and the innermost lists and mappings go on one line."""
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=None, width=116, allow_unicode=True)
    path.write_text(text, encoding="utf-8")

"""An earlier study's run.json, read as data. It gives numbers and names of files, and never chooses code."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from observer.models import Model, load_model
from observer.outputs import FORMAT_VERSION, RUN_FILE
from observer.settings import MODEL_KEYS, leaves, updated

CODE_KEYS = ("entry",)
UNCHANGED = "a study is run again as it was, so {} cannot be changed; start a new one by name"
INPUTS = {"stimulus_sha256": "stimuli", "gaze_sha256": "gaze data", "models": "networks or libraries"}


@dataclass(frozen=True)
class Earlier:
    path: Path
    record: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Earlier":
        path = path / RUN_FILE if path.is_dir() else path
        try:
            record = json.loads(path.read_bytes())
        except ValueError:
            record = None
        shape = {"study": str, "paths": list, "config": dict}
        if not isinstance(record, dict) or not all(isinstance(record.get(key), kind) for key, kind in shape.items()):
            raise ValueError(f"{path} is not the run.json of a study; the study's name comes before the corpus")
        if (version := record.get("format_version")) != FORMAT_VERSION:
            raise ValueError(f"{path} has format version {version}, and this release reads {FORMAT_VERSION}")
        if missing := [key for key in (*MODEL_KEYS, "quick", "seed") if key not in record["config"]]:
            raise ValueError(f"{path} lacks the setting {missing[0]}")
        return cls(path, record)

    @property
    def name(self) -> str:
        return self.record["study"]

    @property
    def corpus(self) -> str | None:
        return next((path for path in self.record["paths"] if isinstance(path, str)), None)

    def keys(self, given: dict[str, Any]) -> dict[str, Any]:
        """The study's own keys. Any that names code must be `given` again, and nothing else may be."""
        keys = {key: value for key, value in self.record["config"].items() if key not in MODEL_KEYS}
        for key, value in given.items():
            if not (key in CODE_KEYS and key in keys) and (key, value) not in (("quick", False), ("seed", 0)):
                raise ValueError(UNCHANGED.format(key))
        for key in set(CODE_KEYS) & set(keys):
            if key not in given:
                raise ValueError(f"{self.path} names the code {keys[key]}; if you trust it, give {key} again")
            keys[key] = given[key]
        return keys | ({"plan": self.record["plan"]} if "plan" in self.record else {})

    def model(self, given: Model) -> Model:
        """The recorded viewer. Each of its parts must ship in that place, or be `given` again."""
        settings, shipped = {key: self.record["config"][key] for key in MODEL_KEYS}, leaves(load_model().settings)
        recorded = leaves(settings)
        again = {key: value for key, value in leaves(given.settings).items() if value != shipped.get(key, ...)}
        for key, value in again.items():
            if key not in recorded or (isinstance(value, str | int | float | list | None) and value != recorded[key]):
                raise ValueError(UNCHANGED.format(key))
        for key, target in sorted(_parts(settings) - _shipped_parts()):
            if key not in again:
                raise ValueError(f"{self.path} names the code {target}; if you trust it, give {key} again")
        try:
            return Model(updated(settings, again))
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{self.path} does not describe a viewer ({error})") from error

    def differences(self, record: dict[str, Any]) -> list[str]:
        changed = [what for key, what in INPUTS.items() if self.record.get(key) != record.get(key)]
        return [f"The {what} differ from those recorded in {self.path}." for what in changed]


def _parts(settings: dict[str, Any], prefix: str = "") -> set[tuple[str, str]]:
    return {(key, str(value)) for key, value in leaves(settings, prefix).items() if key.endswith("_target_")}


def _shipped_parts() -> set[tuple[str, str]]:
    parts = set()
    for group in ("motor", "policy", "perception"):
        for file in files("observer.conf").joinpath(group).iterdir():
            if file.name.endswith(".yaml"):
                parts |= _parts(yaml.safe_load(file.read_bytes()), f"{group}.")
    return {(key, target) for key, target in parts if target.startswith("observer.")}

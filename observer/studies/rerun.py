"""An earlier study's run.json, read as data. It gives numbers and names of files, and never chooses code."""

import hashlib
import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from observer.config.commands import Study
from observer.config.composition import MODEL_KEYS, shipped
from observer.config.models import Model
from observer.config.parts import named_files
from observer.config.tree import leaves, updated
from observer.perception.cache.usage import cache_folder
from observer.results.provenance import without_folders
from observer.support.files import written_whole
from observer.support.records import FORMAT_VERSION, RUN_FILE, plain, write_json
from observer.support.schema import kinds
from observer.support.yaml_files import read_yaml

CODE_KEYS = ("entry",)
UNCHANGED = "a study is run again as it was, so {} cannot be changed; start a new one by name"
INPUTS = {"stimulus_sha256": "stimuli", "gaze_sha256": "gaze data", "models": "networks or libraries"}
# Where the parts that release 0.1 recorded are now.
MOVED = {
    f"observer.perception.{name}.": f"observer.perception.features.{name}."
    for name in ("extractor", "saliency", "readout", "blobs")
}


def remember_paths(corpus: Path | None, config: dict[str, Any]) -> str:
    """run.json names no folders, so a study's whole paths stay in this machine's cache. Returns the key to them."""
    named = {key: value for key, value in leaves(config).items() if isinstance(value, str | Path)}
    paths = {key: Path(value).expanduser().resolve() for key, value in named.items() if _is_local(key, value, config)}
    key = hashlib.sha256(
        json.dumps(record := plain({"corpus": corpus and corpus.resolve(), "config": paths})).encode()
    ).hexdigest()[:32]
    with written_whole(cache_folder() / "paths" / f"{key}.json") as partial:
        write_json(partial, record)
    return key


def _is_local(key: str, value: str | Path, config: dict[str, Any]) -> bool:
    own = Study.keys().get(key)
    return (Path in kinds(own.annotation) if own else key in named_files(config)) and Path(value).expanduser().exists()


@dataclass(frozen=True)
class Earlier:
    path: Path
    record: dict[str, Any]
    config: dict[str, Any]  # with whole paths, where this machine knows them
    corpus: str | None

    @classmethod
    def read(cls, path: Path) -> Earlier:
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
        kept = cache_folder() / "paths" / f"{Path(str(record.get('paths_key'))).name}.json"
        local = json.loads(kept.read_bytes()) if kept.is_file() else {}
        moved = {
            key: target.replace(old, new)
            for key, target in _parts(record["config"])
            for old, new in MOVED.items()
            if target.startswith(old)
        }
        corpus = local.get("corpus") or next((name for name in record["paths"] if isinstance(name, str)), None)
        return cls(path, record, updated(record["config"], moved | local.get("config", {})), corpus)

    def keys(self, given: dict[str, Any]) -> dict[str, Any]:
        """The study's own keys. One that names code must be `given` again, and a file may be, from another folder."""
        keys = {key: value for key, value in self.config.items() if key not in MODEL_KEYS and value is not None}
        for key, value in given.items():
            if not (key in keys and (key in CODE_KEYS or _same(value, keys[key]))):
                raise ValueError(UNCHANGED.format(key))
        if unconfirmed := set(CODE_KEYS) & set(keys) - set(given):
            key = min(unconfirmed)
            raise ValueError(f"{self.path} names the code {keys[key]}; if you trust it, give {key} again")
        return keys | given | ({"plan": self.record["plan"]} if "plan" in self.record else {})

    def model(self, given: Model) -> Model:
        """The recorded viewer. Each of its parts must ship in that place, or be `given` again."""
        settings, usual = {key: self.config[key] for key in MODEL_KEYS}, leaves(shipped())
        recorded = leaves(settings)
        again = {key: value for key, value in leaves(given.settings).items() if value != usual.get(key, ...)}
        for key, value in again.items():
            if key not in recorded or (
                isinstance(value, str | int | float | list | None) and not _same(value, recorded[key])
            ):
                raise ValueError(UNCHANGED.format(key))
        for key, target in sorted(_parts(settings) - _shipped_parts()):
            if key not in again:
                raise ValueError(f"{self.path} names the code {target}; if you trust it, give {key} again")
        try:
            return Model(updated(settings, again))
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{self.path} does not describe a viewer ({error})") from error

    def differences(self, record: dict[str, Any]) -> list[str]:
        changed = [what for key, what in INPUTS.items() if self.record.get(key) != without_folders(record.get(key))]
        return [f"The {what} differ from those recorded in {self.path}." for what in changed]


def _same(given: Any, recorded: Any) -> bool:
    return without_folders(given) == without_folders(recorded)


def _parts(settings: dict[str, Any], prefix: str = "") -> set[tuple[str, str]]:
    return {(key, str(value)) for key, value in leaves(settings, prefix).items() if key.endswith("_target_")}


def _shipped_parts() -> set[tuple[str, str]]:
    parts = set()
    for group in ("motor", "policy", "perception"):
        for file in Path(str(files("observer.conf")), group).glob("*.yaml"):
            parts |= _parts(read_yaml(file), f"{group}.")
    return {(key, target) for key, target in parts if target.startswith("observer.")}

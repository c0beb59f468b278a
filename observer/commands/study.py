"""`observer study`: run one of the studies, or run an earlier one again."""

import inspect
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from observer import checks
from observer.evaluation.corpus import Corpus, read_corpus
from observer.models import GROUPS, Model, load_model
from observer.outputs import check_out, result_folder
from observer.settings import MODEL_KEYS, named_files
from observer.studies.again import Earlier

STUDIES = ("protocol", "motor", "gate", "substitution", "narrative")
FOLDER_KEYS = ("heatmap", "vlm", "stories")  # recorded whole, so that a run can be repeated from anywhere


class Findings(Protocol):
    """What `observer.studies.NAME.run(corpus, *, model, quick, seed, ...)` returns. The corpus may be None."""

    def summary(self) -> str: ...

    def record(self) -> dict[str, Any]:
        """For run.json. A `plan` in it is handed back, as plain data, when the study is run again."""

    def write(self, folder: Path) -> None:
        """The tables and report.html."""


@dataclass(frozen=True)
class Studied:
    findings: Any  # the study's own dataclass of tables
    notes: list[str]  # how a second run's inputs differ from the first's
    out: Path | None

    def summary(self) -> str:
        where = [f"See {self.out / 'report.html'}"] if self.out else []
        return "\n".join([self.findings.summary(), *self.notes, *where])


def study(
    name: str | Path,
    corpus: str | Path | Corpus | None = None,
    *,
    quick: bool = False,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: Model | None = None,
    **keys: Any,
) -> Studied:
    """`name` is a study's, or an earlier result to run again. `keys` are the study's own or go to `load_model`."""
    checks.flag("quick", quick)
    checks.whole("seed", seed)
    settings = {key: keys.pop(key) for key in list(keys) if key.split(".")[0] in (*MODEL_KEYS, *GROUPS)}
    keys = {key: value for key, value in keys.items() if value is not None} | {"quick": quick, "seed": seed}
    model, earlier = load_model(model, **settings), None
    check_out(out, overwrite, corpus, *named_files(model.settings))
    if name not in STUDIES and Path(name).exists():
        earlier = Earlier.read(Path(name))
        keys, model = earlier.keys(keys), earlier.model(model)
        name, corpus = earlier.name, corpus or earlier.corpus
    run = import_module(f"observer.studies.{checks.one_of('the study', name, STUDIES)}").run
    try:
        inspect.signature(run).bind(None, model=model, **keys)
    except TypeError as error:
        raise ValueError(f"the {name} study {error}") from None
    people = None if corpus is None else read_corpus(corpus)
    findings: Findings = run(people, model=model, **keys)
    record = findings.record()
    if out is not None:
        paths = [] if people is None else [people.root and people.root.resolve()]
        config = {key: value for key, value in keys.items() if not (key == "plan" and key in record)} | model.settings
        config |= {
            key: path.resolve() for key in FOLDER_KEYS if key in keys and (path := Path(str(keys[key]))).is_dir()
        }
        record = {"study": name, "paths": paths, "seed": keys["seed"], "config": config} | record
        with result_folder(out, overwrite, "study", record) as folder:
            findings.write(folder)
    return Studied(findings, earlier.differences(record) if earlier else [], None if out is None else Path(out))

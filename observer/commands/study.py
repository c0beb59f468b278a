"""`observer study`: run one of the studies, or run an earlier one again."""

import inspect
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from observer.commands.wrapper import Result, command
from observer.config.commands import Study, Writes
from observer.config.models import Model
from observer.evaluation.corpus import Corpus, read_corpus
from observer.studies.rerun import Earlier, remember_paths
from observer.support.schema import one_of

STUDIES = ("phenomena", "protocol", "motor", "gate", "substitution", "narrative")


@dataclass(frozen=True)
class Studied(Result[Study]):
    findings: Any  # the study's own dataclass of tables, with `summary()`, `record()` and `write(folder)`
    notes: list[str]  # how a second run's inputs differ from the first's
    name: str
    root: Path | None  # of the corpus
    config: dict[str, Any]

    def summary(self) -> str:
        return "\n".join([self.findings.summary(), *self.notes, *self.see("report.html")])

    def write(self, folder: Path) -> dict[str, Any]:
        self.findings.write(folder)
        record = {"study": self.name, "paths": [self.root] if self.root else [], "seed": self.config["seed"]}
        return (
            record
            | {"config": self.config, "paths_key": remember_paths(self.root, self.config)}
            | self.findings.record()
        )


@command(Study)
def study(settings: Study, model: Model, name: str | Path, corpus: str | Path | Corpus | None = None) -> Studied:
    """Run a study. `name` is the study's, or an earlier result to run again. Returns its `findings`."""
    keys = {key: value for key, value in vars(settings).items() if value is not None and key not in Writes.keys()}
    earlier = Earlier.read(Path(name)) if name not in STUDIES and Path(name).exists() else None
    if earlier:
        keys = earlier.keys({key: value for key, value in keys.items() if value != getattr(Study, key)})
        Study(**keys)  # the file's values are checked as typed ones are
        name, model, corpus = earlier.record["study"], earlier.model(model), corpus or earlier.corpus
        if isinstance(corpus, str) and not Path(corpus).exists():
            raise FileNotFoundError(f"give the corpus {corpus} too: observer study {earlier.path} CORPUS")
    run = import_module(f"observer.studies.{one_of('the study', name, STUDIES)}").run
    try:
        inspect.signature(run).bind(None, model=model, **keys)
    except TypeError as error:
        raise ValueError(f"the {name} study {error}") from None
    people = None if corpus is None else read_corpus(corpus)
    findings = run(people, model=model, **keys)
    notes, config = earlier.differences(findings.record()) if earlier else [], keys | model.settings
    config.pop("plan", None)  # the findings record it whole
    return Studied(settings, findings, notes, str(name), people.root if people else None, config)

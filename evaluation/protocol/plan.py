"""A plan fixes the outcomes, the splits and the decision rule before any result is seen."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol import splits
from observer.evaluation.protocol.bootstrap import CONFIDENCE, FEWEST_GROUPS
from observer.support.schema import Setting, checked, validated
from observer.support.yaml_files import read_yaml, write_yaml

KINDS = ("prediction", "generation")
INNER = "inner"


@validated
@dataclass(frozen=True)
class Outcome:
    name: Annotated[str, Setting("a column of the scores")]
    kind: Annotated[Literal["prediction", "generation"], Setting("on a person's trajectory, or on its own")]
    better: Annotated[Literal["higher", "lower"], Setting("the direction of an improvement")]
    over: Annotated[str | None, Setting("what bits are counted over, such as uniform")] = None
    primary: Annotated[bool, Setting("a primary outcome must improve; any other must only not worsen")] = True
    margin: Annotated[float, Setting("a difference this small counts for nothing", 0)] = 0.0

    def __post_init__(self) -> None:
        if "bits" in self.name.lower() and not self.over:
            raise ValueError(f"{self.name} is in bits, so it must name what they are over, such as over: uniform")


@validated
@dataclass(frozen=True)
class Rule:
    confidence: Annotated[float, Setting("of the intervals", 0.5, 0.99999)] = CONFIDENCE
    fewest_groups: Annotated[int, Setting("with fewer scene groups there is no verdict", 2)] = FEWEST_GROUPS
    agreement: Annotated[float, Setting("more than this share of groups, and of folds, must agree", 0.5, 0.99999)] = 0.5


class Parts(NamedTuple):
    fit: Corpus
    select: Corpus
    evaluate: Corpus


@dataclass(frozen=True)
class Splits:
    """Names of the corpus's splits. With `folds`, those in `fit` are cross-validated and `evaluate` is null."""

    fit: str | list[str] | None = "train"  # null: everything outside the test split
    select: str = "dev"  # or "inner": groups held out of the fit
    evaluate: str | None = "test"
    folds: Annotated[int | None, Setting("", 2)] = None

    def __post_init__(self) -> None:
        if (self.evaluate is None) == (self.folds is None):
            raise ValueError("splits must have one of evaluate and folds; set the other to null")
        fitted = {str(name).lower() for name in (self.fit if isinstance(self.fit, list) else [self.fit]) if name}
        if str(self.evaluate).lower() == self.select.lower():
            raise splits.LeakError(f"the plan selects and evaluates on {self.select}; select on another split or inner")
        if both := fitted & {self.select.lower(), str(self.evaluate).lower()}:
            raise splits.LeakError(f"the plan fits on {min(both)} and also selects or evaluates on it")

    def of(self, corpus: Corpus, seed: int = 0) -> list[Parts]:
        """One set of parts, or one for each fold. No scene group lies in two parts of a set."""
        pool = splits.without_test(corpus) if self.fit is None else corpus.select(self.fit)
        outer = [(pool, corpus.select(self.evaluate))] if self.folds is None else splits.folds(pool, self.folds, seed)
        found = []
        for train, evaluate in outer:
            fit, select = (
                splits.inner_split(train, seed=seed) if self.select == INNER else (train, corpus.select(self.select))
            )
            splits.refuse_shared_groups(fit, evaluate)
            splits.refuse_selection_on(select, evaluate)
            splits.refuse_shared_groups(fit, select)
            found.append(Parts(fit, select, evaluate))
        return found


@dataclass(frozen=True)
class Plan:
    baseline: str  # the model that every other is paired with
    outcomes: list[Outcome]
    question: str = ""
    splits: Splits = field(default_factory=Splits)
    rule: Rule = field(default_factory=Rule)
    settings: dict[str, Any] = field(default_factory=dict)  # whatever else a study fixes, such as its controls
    frozen: str | None = None  # the hash when the plan was written

    def __post_init__(self) -> None:
        names = [outcome.name for outcome in self.outcomes]
        if len(set(names)) < len(names):
            raise ValueError(f"the outcomes' names must be distinct, not {names}")
        if not any(outcome.primary for outcome in self.outcomes):
            raise ValueError("a plan needs at least one primary outcome")

    @classmethod
    def from_dict(cls, data: Any) -> Plan:
        return checked("plan", cls, data)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self), default=str))

    @property
    def hash(self) -> str:
        """The SHA-256 of the plan's content. Comments, spacing, the order of keys and 0 for 0.0 do not change it."""
        content = json.loads(json.dumps(self.to_dict() | {"frozen": None}), parse_int=float)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def changed(self) -> bool:
        return self.frozen not in (None, self.hash)


def read_plan(path: str | Path) -> Plan:
    """The plan in a YAML file. An error names the file and the key at fault."""
    try:
        return Plan.from_dict(read_yaml(path))
    except ValueError as error:  # a leak stays a LeakError
        raise type(error)(f"{path}: {error}") from None


def write_plan(plan: Plan, path: str | Path) -> Plan:
    """Write a new plan file with its hash, so that a later edit shows. A plan that has changed stays marked."""
    data = plan.to_dict() | {"frozen": plan.frozen or plan.hash}
    Path(path).touch(exist_ok=False)
    write_yaml(Path(path), data)
    return Plan.from_dict(data)

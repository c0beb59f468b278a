"""A plan fixes the outcomes, the splits and the decision rule before any result is seen."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol import splits
from observer.evaluation.protocol.bootstrap import CONFIDENCE, FEWEST_GROUPS
from observer.evaluation.yaml_files import read_yaml

KINDS = ("prediction", "generation")
INNER = "inner"


def _require(holds: bool, key: str, allowed: str, value: Any) -> None:
    if not holds:
        raise ValueError(f"{key} must be {allowed}, not {value!r}")


def _between(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value < high


@dataclass(frozen=True)
class Outcome:
    name: str  # a column of the scores
    kind: str  # prediction: held to a person's trajectory; generation: on its own
    better: str  # higher or lower
    over: str | None = None  # what bits are counted over, such as "uniform"
    primary: bool = True  # a primary outcome must improve; any other must only not worsen
    margin: float = 0.0  # a difference this small counts for nothing

    def __post_init__(self) -> None:
        _require(isinstance(self.name, str), "an outcome's name", "text", self.name)
        _require(self.kind in KINDS, f"kind of {self.name}", "prediction or generation", self.kind)
        _require(self.better in ("higher", "lower"), f"better of {self.name}", "higher or lower", self.better)
        _require(isinstance(self.primary, bool), f"primary of {self.name}", "true or false", self.primary)
        _require(_between(self.margin, 0, math.inf), f"margin of {self.name}", "a number of at least 0", self.margin)
        if "bits" in self.name.lower() and not self.over:
            raise ValueError(f"{self.name} is in bits, so it must name what they are over, such as over: uniform")


@dataclass(frozen=True)
class Rule:
    confidence: float = CONFIDENCE
    fewest_groups: int = FEWEST_GROUPS
    agreement: float = 0.5  # more than this share of the groups, and of the folds, must side with the mean

    def __post_init__(self) -> None:
        _require(_between(self.confidence, 0.5, 1), "confidence", "from 0.5 to under 1", self.confidence)
        _require(_between(self.fewest_groups, 2, math.inf), "fewest_groups", "at least 2", self.fewest_groups)
        _require(_between(self.agreement, 0.5, 1), "agreement", "from 0.5 to under 1", self.agreement)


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
    folds: int | None = None

    def __post_init__(self) -> None:
        if (self.evaluate is None) == (self.folds is None):
            raise ValueError("splits must have one of evaluate and folds; set the other to null")
        fitted = {str(name).lower() for name in (self.fit if isinstance(self.fit, list) else [self.fit]) if name}
        _require(isinstance(self.select, str), "select", "a split's name or inner", self.select)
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
        _require(isinstance(self.baseline, str), "baseline", "a model's name", self.baseline)
        _require(isinstance(self.settings, dict), "settings", "a mapping", self.settings)
        _require(len(set(names)) == len(names), "the outcomes' names", "distinct", names)
        if not any(outcome.primary for outcome in self.outcomes):
            raise ValueError("a plan needs at least one primary outcome")

    @classmethod
    def from_dict(cls, data: Any) -> "Plan":
        keys = _keys(cls, data, "the plan")
        _require(isinstance(keys["outcomes"], list), "outcomes", "a list", keys["outcomes"])
        keys["outcomes"] = [Outcome(**_keys(Outcome, outcome, "an outcome")) for outcome in keys["outcomes"]]
        keys["splits"] = Splits(**_keys(Splits, keys.get("splits", {}), "splits"))
        keys["rule"] = Rule(**_keys(Rule, keys.get("rule", {}), "rule"))
        return cls(**keys)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self), default=str))

    @property
    def hash(self) -> str:
        """Of what the plan says: comments, spacing, the order of keys and 0 for 0.0 do not enter."""
        content = json.loads(json.dumps(self.to_dict() | {"frozen": None}), parse_int=float)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def changed(self) -> bool:
        return self.frozen not in (None, self.hash)


def _keys(kind: Any, data: Any, what: str) -> dict[str, Any]:
    _require(isinstance(data, Mapping), what, "a mapping", data)
    known = {item.name: item.default is MISSING and item.default_factory is MISSING for item in fields(kind)}
    if unknown := [key for key in data if key not in known]:
        raise ValueError(f"{what} has an unknown key {unknown[0]!r}; it takes {', '.join(known)}")
    if missing := [key for key, required in known.items() if required and key not in data]:
        raise ValueError(f"{what} lacks {', '.join(missing)}")
    return dict(data)


def read_plan(path: str | Path) -> Plan:
    try:
        return Plan.from_dict(read_yaml(path))
    except ValueError as error:  # a leak stays a LeakError
        raise type(error)(f"{path}: {error}") from None


def write_plan(plan: Plan, path: str | Path) -> Plan:
    """Write a new plan file with its hash, so that a later edit shows. A plan that has changed stays marked."""
    data = plan.to_dict() | {"frozen": plan.frozen or plan.hash}
    with Path(path).open("x", encoding="utf-8") as file:
        yaml.safe_dump(data, file, sort_keys=False, allow_unicode=True)
    return Plan.from_dict(data)

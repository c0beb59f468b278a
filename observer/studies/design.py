"""A study's plan: one set of splits, rule and settings, and the comparisons that share them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol.plan import Plan
from observer.evaluation.protocol.splits import in_test
from observer.policies.memory import Control
from observer.support.schema import Setting, checked
from observer.support.yaml_files import read_yaml

SHARED = ("splits", "rule", "settings")
WITHOUT_TEST = {"fit": None, "select": "inner", "evaluate": None, "folds": 3}
Positive = Annotated[float, Setting(low=0, above=True)]
Count = Annotated[int, Setting(low=1)]
SETTINGS: dict[str, Any] = {
    **{"steepness": list[Positive], "controls": list[Control], "decay_ms": Positive, "background": Positive},
    **{"epochs": list[Count], "examples": list[Count], "factors": list[Annotated[float, Setting(low=0)]]},
}

PlanSource = str | Path | Mapping[str, Any] | None


@dataclass(frozen=True)
class Design:
    comparisons: dict[str, Plan]

    @classmethod
    def of(cls, study: str, source: PlanSource, corpus: Corpus, quick: bool) -> Design:
        """The user's plan, or else the shipped one, which cross-validates a corpus that has no test split."""
        shipped = read_yaml(Path(__file__).with_name("plans") / f"{study}.yaml")
        if not in_test(corpus).any():
            shipped["splits"] = WITHOUT_TEST
        if source is None:
            return cls._checked(shipped, shipped, quick)
        try:
            given = source if isinstance(source, Mapping) else read_yaml(source)
            return cls._checked(given, shipped, quick)
        except ValueError as error:
            raise ValueError(f"{'the plan' if isinstance(source, Mapping) else source}: {error}") from None

    @classmethod
    def _checked(cls, data: Any, shipped: dict[str, Any], quick: bool) -> Design:
        if not isinstance(data, Mapping) or set(data) - {*SHARED, "comparisons", "quick"}:
            raise ValueError(f"a study's plan is a mapping of {', '.join(SHARED)} and comparisons")
        for part in ("comparisons", "settings"):
            if not isinstance(data.get(part), Mapping) or set(data[part]) != set(shipped[part]):
                raise ValueError(f"{part} must hold {', '.join(shipped[part])}")
        if quick and isinstance(data.get("quick"), Mapping):  # the settings of a rehearsal
            data = {**data, "settings": {**data["settings"], **data["quick"]}}
        for key, usual in shipped["settings"].items():
            if checked(f"settings.{key}", SETTINGS.get(key, type(usual)), data["settings"][key]) == []:
                raise ValueError(f"settings.{key} must be a list that is not empty")
        plans = {}
        for name, usual in shipped["comparisons"].items():
            own = data["comparisons"][name]
            plans[name] = Plan.from_dict({**own, **_shared(data)} if isinstance(own, Mapping) else own)
            if plans[name].baseline != usual["baseline"]:
                raise ValueError(f"the baseline of {name} must be {usual['baseline']}, not {plans[name].baseline}")
        return cls({name: replace(plan, frozen=plan.frozen or plan.hash) for name, plan in plans.items()})

    @property
    def shared(self) -> Plan:
        """Any one of the comparisons' plans, since all have the same splits, rule and settings."""
        return next(iter(self.comparisons.values()))

    def to_dict(self) -> dict[str, Any]:
        """Each comparison keeps the hash that it was frozen with, so a later edit shows."""
        own = {
            name: {key: value for key, value in plan.to_dict().items() if key not in SHARED}
            for name, plan in self.comparisons.items()
        }
        return _shared(self.shared.to_dict()) | {"comparisons": own}


def _shared(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: data[key] for key in SHARED if key in data}

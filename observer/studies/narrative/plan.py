"""The narrative study's plan: the protocol's, with the settings that this study fixes beforehand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from observer.evaluation.protocol.plan import Plan, read_plan
from observer.reports.narrative import OUTCOMES
from observer.studies.design import PlanSource, Positive
from observer.studies.narrative.mind.knowledge import RELEVANCE
from observer.support.schema import Setting, checked, one_of

SHIPPED = Path(__file__).parents[1] / "plans" / "narrative.yaml"
QUICK = {"gains": [0, 3, 6], "repeats": 20}
MOST_GAINS = 64


@dataclass
class PlanSettings:
    gains: list[Annotated[float, Setting("that the fit chooses among", 0, 20)]]
    assumed_gain: Annotated[float, Setting("when there is no gaze to fit to", 0, above=True)]
    relevance: dict[str, Annotated[float, Setting("of each role in the false belief", 0, 1)]]
    cues: dict[str, Annotated[float, Setting("how the gain moves each cue's log weight", -1, 1)]]
    slowing: Annotated[float, Setting("the factor on the clock's times", 0.25, 4)]
    participants: Annotated[int, Setting("in each planted experiment", 4, 10_000)]
    power: Annotated[float, Setting("that sample sizes are worked out for", 0, 1, above=True)]
    repeats: Annotated[int, Setting("of each planted experiment", 1, 100_000)]


def plan_of(source: PlanSource, quick: bool) -> Plan:
    """The user's plan or the shipped one, frozen if it was not yet."""
    shipped = read_plan(SHIPPED)
    if source is None:
        plan = replace(shipped, settings=shipped.settings | (QUICK if quick else {}))
    else:
        plan = Plan.from_dict(source) if isinstance(source, Mapping) else read_plan(source)
    try:
        _check(plan)
    except ValueError as error:
        raise ValueError(f"{source if isinstance(source, str | Path) else 'the plan'}: {error}") from None
    return replace(plan, frozen=plan.frozen or plan.hash)


def _check(plan: Plan) -> None:
    settings = checked("settings", PlanSettings, plan.settings)
    for outcome in plan.outcomes:
        one_of("an outcome", outcome.name, OUTCOMES)
        checked(f"the margin of {outcome.name}", Positive, outcome.margin)
    checked("splits.folds", int, plan.splits.folds)
    if sorted(set(gains := settings.gains)) != gains or gains[:1] != [0] or not 2 <= len(gains) <= MOST_GAINS:
        raise ValueError(f"gains must rise from 0, in 2 to {MOST_GAINS} numbers, not {gains}")
    if settings.assumed_gain not in gains:
        raise ValueError(f"assumed_gain must be one of the gains, not {settings.assumed_gain:g}")
    if set(settings.relevance) != set(RELEVANCE):
        raise ValueError(f"relevance must hold {', '.join(RELEVANCE)}")

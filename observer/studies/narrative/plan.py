"""The narrative study's plan: the protocol's, with the settings that this study fixes beforehand."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from observer import checks
from observer.evaluation.protocol.plan import Plan, read_plan
from observer.policies.knowledge import RELEVANCE
from observer.studies.design import PlanSource
from observer.studies.narrative.outcomes import OUTCOMES

SHIPPED = Path(__file__).parents[1] / "plans" / "narrative.yaml"
QUICK = {"gains": [0, 3, 6], "repeats": 20}
MOST_GAIN, MOST_GAINS = 20, 64


def plan_of(source: PlanSource, quick: bool) -> Plan:
    """The user's plan or the shipped one, frozen if it was not yet."""
    shipped = read_plan(SHIPPED)
    if source is None:
        plan = replace(shipped, settings=shipped.settings | (QUICK if quick else {}))
    else:
        plan = Plan.from_dict(source) if isinstance(source, Mapping) else read_plan(source)
    try:
        if set(plan.settings) != set(shipped.settings):
            raise ValueError(f"settings must hold {', '.join(shipped.settings)}")
        _check(plan)
    except ValueError as error:
        raise ValueError(f"{source if isinstance(source, str | Path) else 'the plan'}: {error}") from None
    return replace(plan, frozen=plan.frozen or plan.hash)


def _check(plan: Plan) -> None:
    settings = plan.settings
    for outcome in plan.outcomes:
        checks.one_of("an outcome", outcome.name, OUTCOMES)
        checks.number(f"the margin of {outcome.name}", outcome.margin, above=True)
    checks.whole("splits.folds", plan.splits.folds, 2)
    gains = settings["gains"]
    if not (isinstance(gains, list) and 2 <= len(gains) <= MOST_GAINS):
        raise ValueError(f"gains must be a list of 2 to {MOST_GAINS} numbers")
    if sorted({checks.number("a gain", gain, 0, MOST_GAIN) for gain in gains}) != gains or gains[0] != 0:
        raise ValueError(f"gains must rise from 0, not {gains}")
    checks.one_of("assumed_gain", settings["assumed_gain"], gains[1:])
    if not (isinstance(settings["relevance"], dict) and set(settings["relevance"]) == set(RELEVANCE)):
        raise ValueError(f"relevance must hold {', '.join(RELEVANCE)}")
    if not isinstance(settings["cues"], dict):
        raise ValueError("cues must be a mapping, such as {interest: 0.1}")
    for part, low in (("relevance", 0), ("cues", -1)):
        for name, value in settings[part].items():
            checks.number(f"{part}.{name}", value, low, 1)
    checks.number("slowing", settings["slowing"], 0.25, 4)
    checks.number("power", settings["power"], 0, 1, above=True)
    checks.whole("participants", settings["participants"], 4, 10_000)
    checks.whole("repeats", settings["repeats"], 1, 100_000)

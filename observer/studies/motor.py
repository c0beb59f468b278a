"""The motor study: does guidance matter more once the eye moves like a person's?"""

from functools import partial
from typing import Any

from observer.config.models import Model
from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol.paired import BETTER, WORSE, Paired
from observer.studies import variants
from observer.studies.design import PlanSource
from observer.studies.experiment import Change, Experiment
from observer.studies.findings import Findings
from observer.support.schema import one_of

REGIMES = {"coupled": variants.same, "independent": variants.independent}
CUES = ("saliency", "semantics", "interest", "history", "centre")
VARIANTS: dict[str, Change] = {
    **{f"no {cue}": partial(variants.without_cue, cue) for cue in CUES},
    "fixed weights": variants.fixed_weights,
    "story": variants.with_story,
    "shuffled story": partial(variants.with_story, shuffled=True),
    "memory": variants.with_memory,
}
# The variant that has each mechanism and the one that lacks it. None is the regime's own viewer.
MECHANISMS: dict[str, tuple[str | None, str | None]] = {
    **{cue: (None, f"no {cue}") for cue in CUES},
    "state-dependent weights": (None, "fixed weights"),
    "story state": ("story", None),
    "story state over its shuffle": ("story", "shuffled story"),
    "memory": ("memory", None),
}


def run(
    corpus: Corpus | None, *, model: Model, quick: bool, seed: int, plan: PlanSource = None, **budget: Any
) -> Findings:
    experiment = Experiment.of("motor", corpus, model, quick, seed, plan, budget)
    parts = [one_of("a motor part", part, variants.WITHOUT_MOTOR_PART) for part in experiment.settings["parts"]]
    tested = {name: MECHANISMS[one_of("a mechanism", name, MECHANISMS)] for name in experiment.settings["mechanisms"]}
    if not model.settings["policy"]["motor_prior"] or "timing" not in model.settings["motor"]:
        raise ValueError("the motor study starts from a viewer with the coupled motor model, such as the default")
    # A cue that starts at 0 would stay off, and seem to be worth nothing.
    off = [cue for cue in CUES if cue in tested and cue not in variants.active_cues(model)]
    model = model.changed({f"policy.weights.{cue}": 0.1 for cue in off})
    needed = dict.fromkeys(variant for pair in tested.values() for variant in pair if variant)
    starts = {regime: experiment.fit(make(model)) for regime, make in REGIMES.items()}
    removals = {f"no {part}": variants.WITHOUT_MOTOR_PART[part] for part in parts}
    experiment.run(starts["coupled"], removals)
    experiment.run([model] * len(experiment.folds), {"JOY reference": variants.joy})
    for regime, start in starts.items():
        experiment.run(start, {regime: variants.same} | {_named(regime, name): VARIANTS[name] for name in needed})

    def worth(regime: str, mechanism: str, sign: int = 1) -> dict[str, float]:
        has, lacks = (_named(regime, variant) for variant in tested[mechanism])
        return {has: sign, lacks: -sign}

    comparisons = {
        "regime": experiment.compare("regime", ["coupled", "JOY reference"]),
        "parts": experiment.compare("parts", removals),
        **{regime: experiment.contrast(regime, {name: worth(regime, name) for name in tested}) for regime in REGIMES},
        "masking": experiment.contrast(
            "masking", {name: worth("coupled", name) | worth("independent", name, -1) for name in tested}
        ),
    }
    regime = f"The coupled motor model against independent durations: {comparisons['regime'].decided('coupled')}."
    return Findings.of("motor", experiment, [*_masking(comparisons["masking"]), regime], comparisons)


def _named(regime: str, variant: str | None) -> str:
    return f"{regime}, {variant}" if variant else regime


def _masking(result: Paired) -> list[str]:
    def named(verdict: str) -> str:
        rows = result.outcomes[result.outcomes.primary & (result.outcomes.verdict == verdict)]
        return ", ".join(dict.fromkeys(f"{row.model} ({row.kind})" for row in rows.itertuples()))

    more, less = named(BETTER), named(WORSE)
    answer = f"With the coupled motor model, these are worth more: {more}."
    lines = [answer if more else "No guidance mechanism is shown to be worth more with the coupled motor model."]
    return lines + [f"These are worth less with it: {less}."] * bool(less)

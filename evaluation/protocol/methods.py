"""A comparison in words, fit for a paper's methods section."""

import pandas as pd

from observer.evaluation.protocol.bootstrap import RESAMPLES
from observer.evaluation.protocol.plan import INNER, KINDS, Outcome, Plan

BOOTSTRAP = (
    "Field, C. A., & Welsh, A. H. (2007). Bootstrapping clustered data. "
    "Journal of the Royal Statistical Society B, 69(3), 369–390."
)
SELECTION = (
    "Cawley, G. C., & Talbot, N. L. C. (2010). On over-fitting in model selection and subsequent selection bias in "
    "performance evaluation. Journal of Machine Learning Research, 11, 2079–2107."
)
BITS = (
    "Kümmerer, M., Wallis, T. S. A., & Bethge, M. (2015). Information-theoretic model comparison unifies saliency "
    "metrics. Proceedings of the National Academy of Sciences, 112(52), 16054–16059."
)
MEANING = {"prediction": "the model held to each person's trajectory", "generation": "the model on its own trajectory"}


def citations(plan: Plan) -> list[str]:
    return [SELECTION, BOOTSTRAP] + [BITS] * any(outcome.over for outcome in plan.outcomes)


def cautions(plan: Plan) -> list[str]:
    """What a reader must know before trusting the decision."""
    found = []
    if plan.changed:
        found.append(
            f"The plan was changed after it was frozen: its hash was {str(plan.frozen)[:12]} and is {plan.hash[:12]}."
        )
    for kind in KINDS:
        if not any(outcome.kind == kind for outcome in plan.outcomes):
            found.append(f"No {kind} outcome was measured, so the decision says nothing of {kind}.")
    return found


def paragraph(plan: Plan, outcomes: pd.DataFrame) -> str:
    rule, splits = plan.rule, plan.splits
    fit = (
        "all but the test split"
        if splits.fit is None
        else splits.fit
        if isinstance(splits.fit, str)
        else " and ".join(splits.fit)
    )
    select = "an inner split by scene group" if splits.select == INNER else splits.select
    evaluate = splits.evaluate or f"{splits.folds} folds that hold out both scene groups and viewers"
    sentences = [
        f"The baseline ({plan.baseline}) and each model ({'; '.join(outcomes.model.unique())}) were scored on the "
        f"same items (up to {outcomes['items'].max():,}, in {outcomes.groups.max()} scene groups), in pairs.",
        f"The plan (SHA-256 {plan.hash[:12]}) assigns fitting to {fit}, selection to {select} and evaluation to "
        f"{evaluate} (Cawley & Talbot, 2010).",
    ]
    for kind in KINDS:
        if own := [_described(outcome) for outcome in plan.outcomes if outcome.kind == kind]:
            sentences.append(f"{kind.capitalize()}, {MEANING[kind]}, was measured by {'; '.join(own)}.")
    if BITS in citations(plan):
        sentences.append("Bits are log-likelihood ratios to the density named (Kümmerer et al., 2015).")
    sentences += [
        f"The {rule.confidence:.0%} interval of each mean gain is Student's t on the standard error from {RESAMPLES} "
        "resamples of whole scene groups (Field & Welsh, 2007).",
        f"A difference counted only with at least {rule.fewest_groups:g} groups, an interval beyond the margin, "
        f"a median of the same sign, and more than {rule.agreement:.0%} of the groups, and of any folds, agreeing.",
        "A model was called better only if it was so on every primary outcome and worse on no outcome.",
    ]
    if outcomes.model.nunique() > 1:
        sentences.append("Intervals were not widened for the number of models.")
    return " ".join(sentences + cautions(plan))


def _described(outcome: Outcome) -> str:
    facts = [
        f"{outcome.better} is better",
        *["primary"] * outcome.primary,
        *[f"margin {outcome.margin:g}"] * bool(outcome.margin),
    ]
    return f"{outcome.name}{f' over {outcome.over}' if outcome.over else ''} ({', '.join(facts)})"

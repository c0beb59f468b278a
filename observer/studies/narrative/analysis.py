"""From each trial's outcomes to the study's tables."""

import numpy as np
import pandas as pd

from observer.evaluation.protocol.plan import Plan
from observer.studies.contrast.effects import OVER, Effect, cells_of, effect_of
from observer.studies.contrast.matching import NO_VERDICT, at_gains, match
from observer.studies.contrast.planted import assigned, planted_effects, planted_gains
from observer.studies.contrast.power import power_table, sample_sizes


def analysed(
    simulated: pd.DataFrame, people: pd.DataFrame | None, folds: pd.DataFrame, plan: Plan, seed: int
) -> dict[str, pd.DataFrame]:
    """`simulated` has a `source` and a `gain` for each trial. With no `people`, the gain is the plan's assumed one."""
    names, items, settings = [outcome.name for outcome in plan.outcomes], list(folds.index), plan.settings
    gains, fold = np.array(settings["gains"], float), folds.fold.to_numpy()
    model, stand_ins = (
        {name: _by_gain(simulated[simulated.source == source], name, items) for name in names}
        for source in ("model", "stand-in")
    )
    if people is None:
        chosen = np.full(len(items), settings["gains"].index(settings["assumed_gain"]))
        effects = {"model": {name: effect_of(at_gains(model[name], chosen)) for name in names}}
        verdicts, decision, participants = dict.fromkeys(names, NO_VERDICT), NO_VERDICT, settings["participants"]
        pilots = {name: effect_of(assigned(stand_ins[name][1], "within")) for name in names}
    else:
        cells = {name: cells_of(people, name, "informed", items) for name in names}
        chosen, pilots, fitted, verdicts, decision = match(cells, model, fold, folds.fitted_on.to_numpy(), plan)
        effects, participants = {"people": pilots, "model": fitted}, max(people.viewer.nunique(), 4)

    own = simulated[simulated.source == "model"]
    knowing = own[own.gain == 0].pivot_table("knows", "item", "informed").reindex(items)
    by_item = folds.assign(gain=gains[chosen], knew_if_shown=knowing[True], knew_if_not_shown=knowing[False])
    for source, found in effects.items():
        by_item = by_item.assign(**{f"{source}_{name}": effect.by_item for name, effect in found.items()})
    scored = own[own.gain == own["item"].map(by_item.gain)]
    trials = scored if people is None else pd.concat([people.assign(source="people"), scored], ignore_index=True)
    power = _stacked({name: power_table(pilot, plan.rule) for name, pilot in pilots.items()})
    by_gain = [
        {"outcome": name, "gain": gain, **_row(effect_of(model[name][index]), plan)}
        for name in names
        for index, gain in enumerate(gains)
    ]
    pools = {
        "no gain": {name: stand_ins[name][0] for name in names},
        f"gain {settings['assumed_gain']:g}": {name: stand_ins[name][1] for name in names},
        "the same, with the conditions swapped": {name: stand_ins[name][1][..., ::-1] for name in names},
    }
    repeats = settings["repeats"]
    planted = {
        name: planted_effects(stand_ins[name][0][..., 0], participants, plan.rule, repeats, seed + index)
        for index, name in enumerate(names)
    }
    return {
        "effects": pd.DataFrame(
            {"outcome": name, "source": source, **_row(found[name], plan), "verdict": verdicts[name]}
            for name in names
            for source, found in effects.items()
        ).assign(decision=decision),
        "items": by_item.reset_index(),
        "gains": pd.DataFrame(by_gain),
        "trials": trials,
        "power": power,
        "sample_sizes": sample_sizes(power, settings["power"]),
        "planted_effects": _stacked(planted).assign(participants=participants),
        "planted_gains": planted_gains(pools, model, fold, plan, gains, participants, -(-repeats // 5), seed),
    }


def _by_gain(trials: pd.DataFrame, outcome: str, items: list[str]) -> np.ndarray:
    """The model's outcomes as a (gains, viewers, items, 2) array."""
    return np.array([cells_of(part, outcome, "informed", items) for _, part in trials.groupby("gain")])


def _row(effect: Effect, plan: Plan) -> dict[str, object]:
    row: dict[str, object] = {"neither_knows": effect.means[0], "viewer_knows": effect.means[1], "effect": effect.size}
    for over, margin in zip(OVER, effect.margins(plan.rule.confidence), strict=True):
        row |= {f"{over}_low": effect.size - margin, f"{over}_high": effect.size + margin}
    counts = {"participants": effect.participants, "items": effect.items, "items_agreeing": effect.items_agreeing}
    median = np.nanmedian(effect.by_item) if effect.items else np.nan
    return row | counts | {"median_item_effect": median, "resolved": effect.resolved(plan.rule)}


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["outcome", None]).reset_index(0).reset_index(drop=True)

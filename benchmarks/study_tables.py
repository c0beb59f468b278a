"""The docs' tables of each study, by their marks, from the folder that the study wrote."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from doc_tables import markdown

from observer.evaluation.protocol.paired import BETTER, WORSE
from observer.evaluation.tables import read_table

PREDICTION, AUDIENCE = "prediction_bits", "audience_bits"
BITS = {"prediction bits": PREDICTION, "audience bits": AUDIENCE}
ERRORS = {f"{name} error": f"{name}_error" for name in ("duration", "amplitude", "joint", "return", "dispersion")}


def account(folder: Path, command: str, seconds: float) -> str:
    conclusions = json.loads((folder / "run.json").read_bytes())["conclusions"]
    return "\n".join([f"`{command}` took {seconds / 60:.1f} CPU-minutes.", "", *(f"- {line}" for line in conclusions)])


def _number(value: float, form: str = ".3f") -> str:
    return "" if pd.isna(value) else f"{value:{form}}".replace("-", "−")


def _gain(mean: float, low: float, high: float, verdict: str) -> str:
    size = _number(mean, "+.3f")
    size = f"**{size}**" if verdict in (BETTER, WORSE) else size
    return size if pd.isna(low) else f"{size} [{_number(low, '+.3f')}, {_number(high, '+.3f')}]"


def _gains(folder: Path, comparison: str, outcomes: Mapping[str, str], after: str = "") -> pd.DataFrame:
    """A row for each model, and a column under each heading of `outcomes`."""
    table = read_table(folder / "comparisons" / f"{comparison}_outcomes.csv")
    table["gain"] = list(map(_gain, table.mean_gain, table.low, table.high, table.verdict, strict=True))
    wide = table.pivot(index="model", columns="outcome", values="gain").loc[table.model.unique()]
    return wide[list(outcomes.values())].set_axis([heading + after for heading in outcomes], axis=1)


def _means(folder: Path, outcomes: Mapping[str, str]) -> pd.DataFrame:
    means = read_table(folder / "scores.csv").groupby("model")[list(outcomes.values())].mean()
    return means.map(_number).set_axis(list(outcomes), axis=1)


def _table(first: str, *parts: pd.DataFrame) -> str:
    joined = pd.concat(parts, axis=1).loc[parts[0].index].fillna("")
    return markdown(joined.rename_axis(first).reset_index().astype(str).to_dict("records"))


def motor(folder: Path) -> dict[str, str]:
    outcomes = ERRORS | BITS
    means = _means(folder, outcomes).T[["coupled", "independent", "JOY reference"]]
    regime = _gains(folder, "regime", outcomes).T[["coupled"]].set_axis(["gain of coupled over independent"], axis=1)
    shown = {heading: ERRORS[heading] for heading in ("duration error", "amplitude error")} | BITS
    tables = {"regimes": _table("outcome", means, regime), "parts": _table("variant", _gains(folder, "parts", shown))}
    columns = {"coupled": "coupled", "independent": "independent", "masking": "difference"}
    for kind, outcome in BITS.items():
        parts = (_gains(folder, comparison, {heading: outcome}) for comparison, heading in columns.items())
        tables[f"guidance, {kind}"] = _table(f"{kind} from", *parts)
    return tables


def gate(folder: Path) -> dict[str, str]:
    routes = read_table(folder / "routes.csv").set_index("route").loc[["image", "gated"]]
    measures = routes.drop(columns=["fixations", "detections"]).map(_number)
    counts = routes[["fixations", "detections"]].map("{:,}".format)
    admitted = read_table(folder / "admission.csv").query("steepness == 1").set_index("from_deg")
    shares = admitted[["detected", "recognised"]].map("{:.2f}".format).add_prefix("share ")
    bins = shares.assign(things=admitted.things.map("{:,}".format)).T.rename(columns="{:g}°".format)
    turnover = read_table(folder / "turnover.csv").set_index("steepness")[["share_lost", "share_regained"]]
    turnover = turnover.map("{:.0%}".format).rename(lambda each: "gated" if each == 1 else f"steepness {each:g}")
    returns = read_table(folder / "returns.csv").set_index("model")
    rates = returns[["return_rate"]].map(_number).loc[[*turnover.index, "full"]]
    rates.loc["people"] = _number(returns.human_return_rate.iloc[0])
    gating = _gains(folder, "gating", BITS, " over full")
    return {
        "routes": _table("route, against full", _spaced(measures), counts),
        "admission": _table("eccentricity from", bins),
        "steepness": _table("viewer", _spaced(rates), _spaced(turnover), gating),
        "memory": _table("selective memory", _gains(folder, "memory", BITS).rename(_words)),
    }


def _words(name: str) -> str:
    return name.replace("_", " ")


def _spaced(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=_words)


def protocol(folder: Path) -> dict[str, str]:
    shown, rows = read_table(folder / "failures.csv").set_index("failure").shown, []
    for row in (analyses := read_table(folder / "analyses.csv")).itertuples():
        first = not analyses.failure.duplicated()[row.Index]
        failure = f"{row.failure}{' (does not show)' * (not shown[row.failure])}" * first
        gain = _gain(row.gain, row.low, row.high, row.verdict)
        rows.append({"failure": failure, "analysis": row.analysis, "what is reported": row.what, "gain": gain})
    entries = _gains(folder, "entries", BITS, " over the viewer")
    means = _means(folder, BITS).loc[["viewer", *entries.index]]
    return {"failures": markdown(rows), "benchmark": _table("entry", means, entries)}


def substitution(folder: Path) -> dict[str, str]:
    worth, swaps = _gains(folder, "worth", BITS, " over no map"), _gains(folder, "substitutes", BITS, " over the VLM's")
    return {"maps": _table("map", worth, swaps)}


def narrative(folder: Path) -> dict[str, str]:
    items, sizes = read_table(folder / "items.csv"), read_table(folder / "sample_sizes.csv")
    sizes, effects = sizes[sizes["items"] == sizes["items"].min()], []
    for row in read_table(folder / "effects.csv").itertuples():
        form = ",.0f" if row.outcome.endswith("_ms") else ".2f"
        needed = (_number(count, ",.0f") or "over 1,000" for count in sizes.participants[sizes.outcome == row.outcome])
        effects.append(
            {
                "outcome": f"`{row.outcome}`",
                "neither knows": _number(row.neither_knows, form),
                "viewer knows": _number(row.viewer_knows, form),
                "effect": _number(row.effect, f"+{form}"),
                "95%, viewers": f"{_number(row.participants_low, form)} to {_number(row.participants_high, form)}",
                "95%, items": f"{_number(row.items_low, form)} to {_number(row.items_high, form)}",
                "items agreeing": f"{row.items_agreeing}/{row.items}",
                "participants needed: this effect; half of it": "; ".join(needed),
            }
        )
    knew = (
        f"Of the viewers who were shown the move, {items.knew_if_shown.mean():.0%} saw enough to know of the false "
        f"belief, and of the others {items.knew_if_not_shown.mean():.0%}."
    )
    planted = read_table(folder / "planted_effects.csv")
    planted["estimated / true"] = (planted.estimated / planted.true).where(planted.true > 0)
    rates = planted.groupby("planted", sort=False)[[*planted.filter(like="missed"), "resolved", "estimated / true"]]
    gains = (
        read_table(folder / "planted_gains.csv").groupby("stand_ins", sort=False)[["fitted_gain", "credited"]].mean()
    )
    gains = gains.assign(
        fitted_gain=gains.fitted_gain.map("{:.2f}".format), credited=gains.credited.map("{:.0%}".format)
    )
    return {
        "effects": f"{markdown(effects)}\n\n{knew}",
        "planted effects": _table("planted", _spaced(rates.mean().map(lambda share: _number(share, ".1%")))),
        "planted gains": _table("stand-ins", _spaced(gains)),
    }


TABLES = {study.__name__: study for study in (motor, gate, substitution, protocol, narrative)}

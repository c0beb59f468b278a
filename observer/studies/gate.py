"""The gate study: how much the retina's limits bite, and whether a memory of what they hide helps."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from observer import checks
from observer.clips import extract
from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol.paired import Paired
from observer.models import Model
from observer.policies.memory import CONTROLS
from observer.progress import progress
from observer.studies import admission, variants
from observer.studies.bench import Bench, Change
from observer.studies.design import PlanSource
from observer.studies.findings import Findings, gain

IMAGE_FIXATIONS, QUICK_IMAGE_FIXATIONS = 500, 4
ROUTE_METHODS = (
    "The percept routes were compared on the detector's own regions, with no read-out, at the places where people "
    f"looked every {admission.PROBE_MS / 1000:g} s or at each keyframe if those were sparser."
)


def run(
    corpus: Corpus | None,
    *,
    model: Model,
    quick: bool,
    seed: int,
    plan: PlanSource = None,
    image_fixations: int | None = None,
    **budget: Any,
) -> Findings:
    usual = QUICK_IMAGE_FIXATIONS if quick else IMAGE_FIXATIONS
    count = checks.whole("image_fixations", usual if image_fixations is None else image_fixations, 1, 100_000)
    if model.settings["maps"]:
        raise ValueError("the gate study runs percept=image, which cannot foveate maps made elsewhere; leave out maps")
    model = model.changed({"percept": "gated"})
    bench = Bench.of("gate", corpus, model, quick, seed, plan, budget, image_fixations=count)
    settings, own = bench.settings, model.perception.gate.steepness
    swept = {checks.number("a steepness", each, above=True) for each in settings["steepness"]} - {own}
    gates = {"gated": own} | {f"steepness {each:g}": each for each in sorted(swept)}
    controls = [checks.one_of("a control", kind, CONTROLS) for kind in settings["controls"]]
    sized = partial(variants.with_memory, capacity=settings["capacity"], decay_ms=settings["decay_ms"])
    sized(model)  # a bad setting fails before the long work
    changes: dict[str, Change] = {"full": partial(variants.changed, {"percept": "full"})}
    changes |= {name: partial(variants.changed, {"gate.steepness": each}) for name, each in gates.items()}
    changes |= {f"memory: {kind}": partial(sized, kind=kind) for kind in ("selective", *controls) if kind != "none"}
    routes, (admitted, turnover) = _routes(bench, count), _admitted(bench, gates)
    bench.run(bench.fit(model), changes)
    rivals = {kind: "gated" if kind == "none" else f"memory: {kind}" for kind in controls}
    against = {f"over {kind}": {"memory: selective": 1, rival: -1} for kind, rival in rivals.items()}
    comparisons = {"gating": bench.compare("gating", gates), "memory": bench.contrast("memory", against)}
    returns = pd.DataFrame(
        {name: table[["return_rate", "human_return_rate"]].mean() for name, table in bench.scores.items()}
    )
    kept = routes.set_index("route").detections_kept
    conclusions = [
        f"Share of detections kept: {kept['image']:.2f} by foveating the image, {kept['gated']:.2f} by the gate.",
        f"The gated viewer against one that sees everything: {comparisons['gating'].decided('gated')}.",
        _memory(comparisons["memory"]),
    ]
    tables = {
        "routes": routes,
        "admission": admitted,
        "turnover": turnover,
        "returns": returns.T.reset_index(names="model"),
    }
    return Findings.of("gate", bench, conclusions, comparisons, tables, ROUTE_METHODS)


def _routes(bench: Bench, count: int) -> pd.DataFrame:
    model = admission.detector_alone(bench.model)
    extract([screening.clip for screening in bench.evaluated], model)
    looks, shares = [], [len(part) for part in np.array_split(np.arange(count), len(bench.evaluated))]
    with progress("Foveating images", count) as advance:
        for screening, share in zip(bench.evaluated, shares, strict=True):
            looks += bench.journal.once(partial(admission.route_agreement, screening, model, share, bench.seed))
            advance(share)
    if not looks:
        raise ValueError("nobody was looking at the picture at any keyframe of the evaluation clips")
    return admission.route_table(pd.DataFrame(looks))


def _admitted(bench: Bench, gates: dict[str, float]) -> tuple[pd.DataFrame, pd.DataFrame]:
    binned, counts = [], []
    for steepness in sorted(gates.values()):
        model = bench.model.changed({"gate.steepness": steepness})
        for screening in bench.evaluated:
            rows, own = bench.journal.once(partial(admission.admissions, screening, model, bench.seed))
            binned += [{"steepness": steepness} | row for row in rows]
            counts.append({"steepness": steepness} | own)
    columns = ["steepness", "from_deg", "things", "eccentricity_deg", "detected", "recognised"]
    admitted = pd.DataFrame(binned, columns=columns).groupby(columns[:2], as_index=False).sum()
    admitted[columns[3:]] = admitted[columns[3:]].div(admitted.things, axis=0)
    turnover = pd.DataFrame(counts).groupby("steepness", as_index=False).sum()
    shares = {
        "share_lost": turnover.lost / turnover.recognised_before,
        "share_regained": turnover.regained / turnover.losses_followed,
    }
    return admitted, turnover.assign(**shares)


def _memory(result: Paired) -> str:
    """Memory is credited only if it beats every control."""
    beaten = result.decisions.decision.str.startswith("better")
    worth = gain(result, "over none", "prediction_bits")
    return (
        f"Selective memory is {'credited' if beaten.all() else 'not credited'}: it beats {beaten.sum()} of "
        f"{len(beaten)} controls.{f' It adds {worth} bits a fixation to no memory.' * bool(worth)}"
    )

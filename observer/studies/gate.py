"""The gate study: how much the retina's limits bite, and whether a memory of what they hide helps."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.evaluation.corpus import Corpus
from observer.evaluation.protocol.paired import Paired
from observer.simulation.clips import extract
from observer.studies import admission, variants
from observer.studies.design import PlanSource
from observer.studies.experiment import Change, Experiment
from observer.studies.findings import Findings, gain
from observer.support.progress import progress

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
    count = image_fixations or (QUICK_IMAGE_FIXATIONS if quick else IMAGE_FIXATIONS)
    if model.settings["maps"]:
        raise ValueError("the gate study runs percept=image, which cannot foveate maps made elsewhere; leave out maps")
    model = model.changed({"percept": "gated"})
    experiment = Experiment.of("gate", corpus, model, quick, seed, plan, budget, image_fixations=count)
    settings, own = experiment.settings, model.perception.gate.steepness
    swept = set(settings["steepness"]) - {own}
    gates = {"gated": own} | {f"steepness {each:g}": each for each in sorted(swept)}
    controls = settings["controls"]
    sized = partial(variants.with_memory, capacity=settings["capacity"], decay_ms=settings["decay_ms"])
    sized(model)  # a bad setting fails before the long work
    changes: dict[str, Change] = {"full": partial(variants.changed, {"percept": "full"})}
    changes |= {name: partial(variants.changed, {"gate.steepness": each}) for name, each in gates.items()}
    changes |= {f"memory: {kind}": partial(sized, kind=kind) for kind in ("selective", *controls) if kind != "none"}
    routes, (admitted, turnover) = _routes(experiment, count), _admitted(experiment, gates)
    experiment.run(experiment.fit(model), changes)
    rivals = {kind: "gated" if kind == "none" else f"memory: {kind}" for kind in controls}
    against = {f"over {kind}": {"memory: selective": 1, rival: -1} for kind, rival in rivals.items()}
    comparisons = {"gating": experiment.compare("gating", gates), "memory": experiment.contrast("memory", against)}
    returns = pd.DataFrame(
        {name: table[["return_rate", "human_return_rate"]].mean() for name, table in experiment.scores.items()}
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
    return Findings.of("gate", experiment, conclusions, comparisons, tables, ROUTE_METHODS)


def _routes(experiment: Experiment, count: int) -> pd.DataFrame:
    model = admission.detector_alone(experiment.model)
    extract([recorded.clip for recorded in experiment.evaluated], model)
    looks, shares = [], [len(part) for part in np.array_split(np.arange(count), len(experiment.evaluated))]
    with progress("Foveating images", count) as advance:
        for recorded, share in zip(experiment.evaluated, shares, strict=True):
            looks += experiment.journal.once(
                partial(admission.route_agreement, recorded, model, share, experiment.seed)
            )
            advance(share)
    if not looks:
        raise ValueError("nobody was looking at the picture at any keyframe of the evaluation clips")
    return admission.route_table(pd.DataFrame(looks))


def _admitted(experiment: Experiment, gates: dict[str, float]) -> tuple[pd.DataFrame, pd.DataFrame]:
    binned, counts = [], []
    for steepness in sorted(gates.values()):
        model = experiment.model.changed({"gate.steepness": steepness})
        for recorded in experiment.evaluated:
            rows, own = experiment.journal.once(partial(admission.admissions, recorded, model, experiment.seed))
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

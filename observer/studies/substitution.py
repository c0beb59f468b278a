"""The substitution study: is it meaning that the semantic cue brings, or image structure?"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from observer.config.models import Model
from observer.evaluation.corpus import Corpus
from observer.perception.heatmap import Heatmap, HeatmapCue
from observer.policies.cues import Layers
from observer.results.provenance import without_folders
from observer.simulation.clips import extract
from observer.studies import variants
from observer.studies.design import PlanSource
from observer.studies.experiment import Change, Experiment
from observer.studies.findings import Findings, gain
from observer.studies.substitutes import Borrowed, Detector, prompted_maps, strangers, themselves
from observer.support.schema import one_of

REFERENCE, SPARSE, OTHER = "prompted VLM", "prompted VLM, at the other's rate", "other VLM"
PATCHES = "patches"  # the read-out's layer over the encoder that has no language
START_WEIGHT = 0.3


def run(
    corpus: Corpus | None,
    *,
    model: Model,
    quick: bool,
    seed: int,
    plan: PlanSource = None,
    heatmap: str | Path | None = None,
    vlm: str | Detector | None = None,
    every_ms: float = 500,
    vlm_every_ms: float | None = None,
    **budget: Any,
) -> Findings:
    extractor, device = model.perception.extractor, model.settings["device"]
    if not extractor.prompts:
        raise ValueError("the substitution study needs a vision-language model, and this perception has none")
    vlm_every_ms = vlm_every_ms or every_ms
    network = None if heatmap is None else Heatmap(heatmap)
    other = None if vlm is None else prompted_maps(vlm, model, vlm_every_ms)
    networks = {"heatmap": network.fingerprint} if network else {}
    if other and not callable(vlm):
        networks["vlm"] = without_folders("{model}@{revision}".format(**other["detector"]))
    experiment = Experiment.of(
        "substitution", corpus, model, quick, seed, plan, budget, every_ms=every_ms, other=other, **networks
    )
    experiment.inputs["models"] |= networks
    clips = list(experiment.clips.values())
    own = Borrowed(model, themselves(clips), every_ms)
    sources: dict[str, Any] = {REFERENCE: own, "wrong frame": replace(own, lenders=strangers(clips, seed))}
    if PATCHES in extractor.cycles:
        sources["read-out, no language"] = replace(own, layer=PATCHES)
    if network:
        experiment.refuse_trained_on(network.record.trained_on, "the heat-map network's weights")
        spec = {"_target_": HeatmapCue, "path": str(heatmap), "every_ms": every_ms, "device": device}
        sources["heat-map network, no language"] = spec
    if other:
        sources[OTHER] = other
    references = dict.fromkeys(list(sources)[1:], REFERENCE)
    if other and vlm_every_ms != every_ms:
        sources[SPARSE], references[OTHER] = replace(own, every_ms=vlm_every_ms), SPARSE
    kept = [one_of("a kept cue", cue, model.settings["policy"]["weights"]) for cue in experiment.settings["kept_cues"]]
    background = experiment.settings["background"]
    bare = variants.only_cues(kept, model)
    changes: dict[str, Change] = {name: partial(_with_map, source, background) for name, source in sources.items()}
    for change in changes.values():
        extract([clip for clip, _ in clips], change(bare))
    changes["semantics cue, gated by region"] = partial(variants.changed, {"policy.weights.semantics": START_WEIGHT})
    experiment.run(experiment.fit(bare), {"no map": variants.same} | changes)
    swaps = {name: {name: 1, reference: -1} for name, reference in references.items()}
    comparisons = {
        "worth": experiment.compare("worth", changes),
        "substitutes": experiment.contrast("substitutes", swaps),
    }
    worth = gain(comparisons["worth"], REFERENCE, "prediction_bits")
    adds = f" It adds {worth} bits a fixation." * bool(worth)
    conclusions = [f"The prompted VLM's map against no map: {comparisons['worth'].decided(REFERENCE)}.{adds}"]
    conclusions += [f"In its place, {name}: {comparisons['substitutes'].decided(name)}." for name in swaps]
    methods = f"Every map was renewed each {every_ms:g} ms."
    if other:
        methods += f" The other VLM, {networks.get('vlm', 'a callable')}, ran each {vlm_every_ms:g} ms."
    else:
        conclusions.append("No other VLM was tried; name one with vlm=.")
    return Findings.of("substitution", experiment, conclusions, comparisons, methods=methods)


def _with_map(source: Any, background: float, model: Model) -> Model:
    cue = {"maps.substitute": source, "policy.cues.substitute": Layers(["substitute"], background)}
    return model.changed(cue | {"policy.weights.substitute": START_WEIGHT})

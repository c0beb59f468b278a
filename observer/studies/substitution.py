"""The substitution study: is it meaning that the semantic cue brings, or image structure?"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from observer import checks
from observer.clips import extract
from observer.evaluation.corpus import Corpus
from observer.models import Model
from observer.perception.grounding import Grounding
from observer.perception.heatmap import Heatmap, HeatmapCue
from observer.perception.scan import TICK_MS
from observer.policies.cues import Layers
from observer.studies import variants
from observer.studies.bench import Bench, Change
from observer.studies.design import PlanSource
from observer.studies.findings import Findings, gain
from observer.studies.substitutes import Borrowed, Detector, PromptedMaps, strangers, themselves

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
    every_ms = checks.number("every_ms", every_ms, TICK_MS)
    vlm_every_ms = every_ms if vlm_every_ms is None else checks.number("vlm_every_ms", vlm_every_ms, TICK_MS)
    network = None if heatmap is None else Heatmap(heatmap)
    other = None if vlm is None else PromptedMaps(_detector(vlm, device), extractor, vlm_every_ms)
    networks = {"heatmap": network and network.fingerprint, "vlm": other and repr(other)}
    bench = Bench.of("substitution", corpus, model, quick, seed, plan, budget, every_ms=every_ms, **networks)
    bench.inputs["models"] |= {role: name for role, name in networks.items() if name}
    clips = list(bench.clips.values())
    own = Borrowed(model, themselves(clips), every_ms)
    sources: dict[str, Any] = {REFERENCE: own, "wrong frame": replace(own, lenders=strangers(clips, seed))}
    if PATCHES in extractor.cycles:
        sources["read-out, no language"] = replace(own, layer=PATCHES)
    if network:
        bench.refuse_trained_on(network.record.trained_on, "the heat-map network's weights")
        spec = {"_target_": HeatmapCue, "path": str(heatmap), "every_ms": every_ms, "device": device}
        sources["heat-map network, no language"] = spec
    if other:
        sources[OTHER] = other
    references = dict.fromkeys(list(sources)[1:], REFERENCE)
    if other and vlm_every_ms != every_ms:
        sources[SPARSE], references[OTHER] = replace(own, every_ms=vlm_every_ms), SPARSE
    kept = [
        checks.one_of("a kept cue", cue, model.settings["policy"]["weights"]) for cue in bench.settings["kept_cues"]
    ]
    background = checks.number("background", bench.settings["background"], above=True)
    bare = _untrained(variants.only_cues(kept, model))
    changes: dict[str, Change] = {name: partial(_with_map, source, background) for name, source in sources.items()}
    for change in changes.values():
        extract([clip for clip, _ in clips], change(bare))
    changes["semantics cue, gated by region"] = partial(variants.changed, {"policy.weights.semantics": START_WEIGHT})
    bench.run(bench.fit(bare), {"no map": variants.same} | changes)
    swaps = {name: {name: 1, reference: -1} for name, reference in references.items()}
    comparisons = {"worth": bench.compare("worth", changes), "substitutes": bench.contrast("substitutes", swaps)}
    worth = gain(comparisons["worth"], REFERENCE, "prediction_bits")
    conclusions = [f"The prompted VLM's map adds {worth} bits a fixation."] * bool(worth)
    conclusions += [
        f"In its place, {row.model}: {row.decision}." for row in comparisons["substitutes"].decisions.itertuples()
    ]
    conclusions += ["No other VLM was tried; name one with vlm=."] * (other is None)
    return Findings.of("substitution", bench, conclusions, comparisons)


def _detector(vlm: Any, device: str) -> Detector:
    if callable(vlm):
        return vlm
    detector = Grounding(str(vlm))
    detector.device = device
    detector.family  # noqa: B018 (an unsuitable model fails before the long work)
    return detector


def _with_map(source: Any, background: float, model: Model) -> Model:
    cue = {"maps.substitute": source, "policy.cues.substitute": Layers(["substitute"], background)}
    return model.changed(cue | {"policy.weights.substitute": START_WEIGHT})


def _untrained(model: Model) -> Model:
    """The read-out's interest at the fovea must not steer the choice of target either."""

    def without(rules: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
        return {name: {key: value for key, value in rule.items() if key != "interest"} for name, rule in rules.items()}

    changes = {"policy.modulation": without(model.settings["policy"]["modulation"])}
    if prior := model.settings["motor"].get("prior"):
        changes["motor.prior.terms"] = without(prior["terms"])
    return model.changed(changes)

"""Rewrite docs/results.md: `python benchmarks/likeness.py DATA [ablation] [amplitudes] [transfer] [pursuit]`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from doc_tables import markdown, rewrite

import observer
from observer.config.models import Model
from observer.config.tree import leaves
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.events import detect_events, like_recording
from observer.evaluation.likeness import apply_event_rule, features, pool
from observer.fitting.dataset import dataset_of
from observer.fitting.scoring import generate, predict
from observer.simulation.clips import viewable

SEEDS = (0, 1, 2)
GENERATION = {
    "audience_bits": "audience bits",
    "duration_error": "duration error",
    "amplitude_error": "amplitude error",
    "return_error": "return error",
    "audience_dispersion_error": "dispersion error",
}
TRANSFER = {
    "audience_bits": "audience bits",
    "nss": "NSS",
    "duration_ks": "duration KS",
    "amplitude_ks": "amplitude KS",
    "scanmatch": "ScanMatch",
    **{f"multimatch_{name}": f"MultiMatch {name}" for name in ("shape", "direction", "length", "position", "duration")},
}


def removals(model: Model) -> dict[str, dict]:
    def zeroed(*prefixes: str) -> dict:
        return {key: 0 for key in leaves(model.settings) if key.startswith(prefixes) and not key.endswith(".constant")}

    return {
        "nothing": {},
        **{f"`{cue}`": {f"policy.weights.{cue}": 0} for cue in model.settings["policy"]["weights"]},
        "the read-out's regions": {"policy.strengths.interest.regions": 0},
        "the read-out's DINOv2 patches": {"policy.strengths.interest.patches": 0},
        "state-dependent weights": {"policy.state_dependent": False},
        "roaming": {"policy.roaming.share": 0},
        "history moving with things": {"policy.anchored": False},
        "the saccade prior": {"policy.motor_prior": False},
        "looking ahead in a pan": {"policy.cues.centre.lead": 0},
        "the tempo's dependence on the state": zeroed("motor.timing.tempo."),
        "differences between viewers": zeroed("policy.spread.", "motor.prior.spread", "motor.timing.spread"),
        "pursuit": {"motor.pursuit.gain": 0},
        "the gate": {"percept": "full"},
    }


def ablation(data: Path) -> list[dict[str, str]]:
    default = observer.load_model()
    dataset, rows = dataset_of(read_corpus(data / "hevc33").select("test"), default), []
    models = {name: default.changed(changes) for name, changes in removals(default).items()}
    for name, model in (models | {"all: `preset=joy`": observer.load_model(preset="joy")}).items():
        bits = pd.concat([predict(one, model) for one in dataset]).bits_over_uniform.mean()
        pooled = pd.DataFrame([pool(generate(one, model, 32, seed) for one in dataset) for seed in SEEDS]).mean()
        row = {"taken away": name, "prediction: bits over uniform": f"{bits:.2f}"}
        rows.append(row | {label: f"{pooled[key]:.3f}" for key, label in GENERATION.items()})
    return rows


def amplitudes(data: Path) -> list[dict[str, str]]:
    default = observer.load_model()
    dataset, cues = (
        dataset_of(read_corpus(data / "hevc33").select("test"), default),
        default.settings["policy"]["weights"],
    )
    audiences = {"people": [one.humans for one in dataset]}
    for name, off in {"none": [], **{f"`{cue}`": [cue] for cue in cues}, "all": cues}.items():
        model = default.changed({f"policy.weights.{cue}": 0 for cue in off})
        audiences[name] = [apply_event_rule(one.simulate(model, 32)) for one in dataset]
    saccades_deg = {name: [features(paths).amplitude_in_deg for paths in own] for name, own in audiences.items()}
    medians = {name: f"{np.nanmedian(np.concatenate(own)):.1f}°" for name, own in saccades_deg.items()}
    return [{"weight at 0": "median saccade"} | medians]


def transfer(data: Path) -> list[dict[str, str]]:
    columns = {}
    for name, split in (("hevc33", "test"), ("costela_hollywood", None), ("osie", "test")):
        people = read_corpus(data / name).select(split)
        for who, preset in (("default", "default"), ("JOY-like", "joy")):
            measures = observer.compare(observer.watch(people, preset=preset).corpus, people).measures.set_index(
                "measure"
            )
            columns[f"{name}: {who}"] = measures.candidate
        columns[f"{name}: people"] = measures.humans
    return [
        {"measure": label} | {who: f"{values[key]:.3f}" for who, values in columns.items()}
        for key, label in TRANSFER.items()
    ]


def _pursuit_of(who: str, corpus: Corpus) -> dict[str, str]:
    samples = corpus.samples
    scale = corpus.px_per_deg().loc[samples.stimulus].to_numpy()
    table = samples.assign(x=samples.x_px / scale[:, 0], y=samples.y_px / scale[:, 1])
    table["run"] = ((table.label != table.label.shift()) | (table.time_ms < table.time_ms.shift())).cumsum()
    runs = table[table.label.isin(["fixation", "pursuit"])].groupby(["run", "label"], observed=True)[
        ["time_ms", "x", "y"]
    ]
    spans = runs.last() - runs.first()
    pursuits = spans[spans.index.get_level_values("label") == "pursuit"].query("time_ms > 0")
    speed_deg_s = 1000 * np.hypot(pursuits.x, pursuits.y) / pursuits.time_ms
    share = f"{pursuits.time_ms.sum() / spans.time_ms.sum():.0%}"
    return {"gaze": who, "share of foveation time": share, "median speed": f"{speed_deg_s.median():.1f}°/s"}


def pursuit(data: Path) -> list[dict[str, str]]:
    lund = viewable(read_corpus(data / "lund2013"))
    lund, gazecom = (
        lund.select(stimuli=lund.stimuli.stimulus[lund.stimuli.fps.notna()]),
        read_corpus(data / "gazecom_sample"),
    )
    fixed_camera = read_corpus(data / "hevc33").select(stimuli=["Traffic", "PeopleOnStreet"])
    return [
        _pursuit_of("lund2013's two clips: people", detect_events(lund)),
        _pursuit_of(
            "the same clips: default viewer", like_recording(observer.watch(lund, samples_hz=500).corpus, lund)
        ),
        _pursuit_of("gazecom_sample: people", detect_events(gazecom)),
        _pursuit_of(
            "two street clips of hevc33: default viewer",
            like_recording(observer.watch(fixed_camera, samples_hz=500).corpus, gazecom),
        ),
    ]


if __name__ == "__main__":
    tables = {"ablation": ablation, "amplitudes": amplitudes, "transfer": transfer, "pursuit": pursuit}
    for mark in sys.argv[2:] or tables:
        rewrite("results.md", mark, markdown(tables[mark](Path(sys.argv[1]))))

"""Match the default viewer to hevc33 under the weights stated here: `python benchmarks/refit_default.py DATA`."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml
from refit import BASE, CONF, install

import observer
from observer.config.models import Model
from observer.config.parameters import write_parameters
from observer.config.tree import leaves
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol.splits import without_test
from observer.fitting.dataset import RecordedClip, dataset_of
from observer.fitting.schedule import Effort, fit_model
from observer.fitting.scoring import generate, score
from observer.perception.cache.usage import cache_folder

# hevc33's scene groups outside the test split, dealt so that each fold has both faces and action.
FOLDS = (
    ("basketball", "lab_desk", "cactus", "simo"),
    ("horses", "meeting_room", "bqterrace", "slides", "yan"),
    ("lab_chair", "kimono", "bqsquare", "peopleonstreet", "chinaspeed"),
)
PHOTOGRAPHS = 60
FIXED = [f"motor.timing.{key}" for key in ("slowing", "skew", "steadying", "opening")]
# Some of the settings below were chosen on these clips, so they are not held out either.
CHOSEN_ON = {
    "costela_hollywood/MARCH_12a": "f7951e41cf92b546430e38002482965da5473bb4e73eca694cbd7f9046970d93",
    "costela_hollywood/APPAL_2a": "18c6006de72cd9bcdd2ae6ce369904c6962ca7e9ce2d4239c8132271703075d7",
    "lund2013/triple_jump": "07bab7915541db1a5a1943edfd0404cdff3aca12eeae8c45a553fde1fc588ae0",
    "lund2013/BergoDalbana": "efdbd2459c54c54894ae98a2439c954ba5692619ccbefd3ccd9110aef3bfac45",
}
AIMED = ("movers", "onsets", "reading")
# Chosen by closed-loop trials on the folds, with the motor model matched again for each trial.
CHOSEN: dict[str, Any] = {
    "policy.weights": {"saliency": 1.5, "semantics": 0.064, "interest": 1.86, "history": 2.64, "centre": 1.31},
    "policy.strengths": {"interest": {"patches": 1.5}, "centre": {"ahead": 1.8}},
    "policy.modulation": {
        "saliency": {"scene_speed": -0.7},
        "interest": {"onset": 0.5, "edited": 0.35, "scene_speed": -0.3, "appeal": -0.15},
        "history": {"edited": -1},
        "centre": {"onset": 1.7, "edited": 0.5, "scene_speed": 0.7},
    },
    "motor.prior.terms.long.roaming": -1.7,
    "motor.pursuit.grip": {"constant": 0.7, "interest": 0.5, "scene_speed": -0.5},
    "motor.timing.cancelling": 0.1,
}


def fold_readout(data: Path, people: Corpus, number: int) -> Path:
    """A read-out that has not seen this fold's scene groups. It is trained once and kept beside the cache."""
    folder = cache_folder() / "readouts" / f"fold{number}"
    if not folder.exists():
        others = people.stimuli.stimulus[~people.stimuli.group.isin(FOLDS[number])]
        observer.train(data / "osie", people.select(stimuli=others), members=3, out=folder)
    return folder


def cross_fitted(data: Path, people: Corpus, start: Model) -> list[RecordedClip]:
    """Every clip as new footage would look: through a read-out that was trained without it."""
    dataset = []
    for number, groups in enumerate(FOLDS):
        seen_by = start.changed({"perception.readout.path": str(fold_readout(data, people, number))})
        held_out = people.select(stimuli=people.stimuli.stimulus[people.stimuli.group.isin(groups)])
        dataset += [replace(one, seen_by=seen_by) for one in dataset_of(held_out, seen_by)]
    return dataset


def with_likeliest_odds(dataset: list[RecordedClip], start: Model) -> Model:
    """The odds of aimed saccades, from a likelihood fit. The map is free in it, so that they do not mend the map."""
    fitted = leaves(fit_model(dataset, start, "prediction", 0, Effort(matching_rounds=0)).settings["policy"], "policy.")
    return start.changed({key: value for key, value in fitted.items() if set(key.split(".")[2:3]) & set(AIMED)})


def with_stills_timed(data: Path, model: Model) -> Model:
    """The tempo in a still picture, from photographs. hevc33's only stills are slides, which are mostly text."""
    people = read_corpus(data / "osie").select("train")
    dataset = dataset_of(people.select(stimuli=people.stimuli.stimulus[:PHOTOGRAPHS]), model)
    for seed in range(3):
        scores = [generate(one, model, 32, seed) for one in dataset]
        wanted, got = (
            np.median(np.concatenate([getattr(one, side).log2_duration for one in scores]))
            for side in ("humans", "simulated")
        )
        still = model.motor.timing.tempo["still"] + (wanted - got) * np.log(2)
        model = model.changed({"motor.timing.tempo.still": round(float(still), 4)})
    return model


if __name__ == "__main__":
    data = Path(sys.argv[1])
    start = observer.load_model(motor="base", policy="base", trained_on=[], **CHOSEN)
    dataset = cross_fitted(data, without_test(read_corpus(data / "hevc33")), start)
    effort = Effort(generations=0, viewers=24, matching_rounds=6)
    model = fit_model(dataset, with_likeliest_odds(dataset, start), "generation", 0, effort, FIXED)
    model = with_stills_timed(data, model)
    print(score(dataset, model).headline())
    with TemporaryDirectory() as folder:
        write_parameters(Path(folder, "params.yaml"), model.settings)
        install("default", Path(folder), BASE)
    hashes = yaml.safe_dump({"trained_on": sorted({*model.settings["trained_on"], *CHOSEN_ON.values()})})
    head = "# @package _global_\n# The stimuli behind the shipped numbers. Written by benchmarks/refit_default.py.\n"
    (CONF / "preset" / "default.yaml").write_text(head + hashes, encoding="utf-8")

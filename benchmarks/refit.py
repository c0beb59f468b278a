"""Refit the shipped viewers on hevc33 and write their numbers into conf/.

python benchmarks/refit.py DATA_FOLDER [default] [light] [joy] [alone]
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

import observer
from observer.config.models import Model
from observer.config.parameters import write_parameters
from observer.config.tree import leaves
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.protocol.splits import without_test
from observer.fitting.dataset import RecordedClip, dataset_of
from observer.fitting.schedule import Effort, fit_model
from observer.fitting.scoring import score
from observer.perception.cache.usage import cache_folder

CONF = Path(__file__).parents[1] / "conf"
# hevc33's scene groups outside the test split, dealt so that each fold has both faces and action.
FOLDS = (
    ("basketball", "lab_desk", "cactus", "simo"),
    ("horses", "meeting_room", "bqterrace", "slides", "yan"),
    ("lab_chair", "kimono", "bqsquare", "peopleonstreet", "chinaspeed"),
)
# The default's weights and modulations were chosen in the closed loop, with the motor model matched again for each
# trial. A likelihood stage would undo that, and the search, which holds the prior still, does no better.
RECIPES: dict[str, tuple[str, Effort, list[str]]] = {
    "default": ("generation", Effort(generations=0, viewers=24, matching_rounds=6), ["motor.timing.slowing"]),
    "light": ("both", Effort(), []),
    "joy": ("prediction", Effort(), []),
    "alone": ("generation", Effort(generations=0, matching_rounds=5), ["motor.timing.slowing"]),
}
# Some of the settings below were chosen on these clips, so they are not held out either.
CHOSEN_ON = {
    "costela_hollywood/MARCH_12a": "f7951e41cf92b546430e38002482965da5473bb4e73eca694cbd7f9046970d93",
    "costela_hollywood/APPAL_2a": "18c6006de72cd9bcdd2ae6ce369904c6962ca7e9ce2d4239c8132271703075d7",
    "lund2013/triple_jump": "07bab7915541db1a5a1943edfd0404cdff3aca12eeae8c45a553fde1fc588ae0",
    "lund2013/BergoDalbana": "efdbd2459c54c54894ae98a2439c954ba5692619ccbefd3ccd9110aef3bfac45",
}
AIMED = ("movers", "onsets", "reading")
# Each starts from the unfitted files named here, so that the result does not depend on the last one.
VIEWERS: dict[str, dict[str, Any]] = {
    "default": {
        "motor": "base",
        "policy": "base",
        "policy.weights": {"saliency": 1.5, "semantics": 0.064, "interest": 1.86, "history": 2.64, "centre": 1.31},
        "policy.modulation.history.edited": -1,
    },
    "light": {
        "motor": "base",
        "policy": "base",
        "perception": "light",
        "policy.weights.semantics": 0,
        "policy.weights.interest": 0,
        "policy.weights.reading": 0,
        "policy.modulation.history": {"picture": 0.25, "duration": 0.2},
        "policy.modulation.centre.picture": -0.2,
        "motor.pursuit.grip": {"constant": 1, "scene_speed": -0.7},
    },
    "joy": {"motor": "independent", "policy": "mixture", "percept": "full"},
    "alone": {
        "motor": "base",
        "policy": "base",
        "perception": "light",
        "motor.prior.terms.long.roaming": 0,
        **{f"policy.weights.{cue}": 0 for cue in ("saliency", "semantics", "interest", "history", "centre", *AIMED)},
    },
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


def refit(name: str, data: Path) -> None:
    started_s, people = time.process_time(), without_test(read_corpus(data / "hevc33"))
    start = observer.load_model(**VIEWERS[name])
    dataset = cross_fitted(data, people, start) if name == "default" else dataset_of(people, start)
    objective, effort, fixed = RECIPES[name]
    start = with_likeliest_odds(dataset, start) if name == "default" else start
    model = fit_model(dataset, start, objective, 0, effort, fixed)
    print(score(dataset, model).headline())
    ship(name, model)
    print(f"{name}: {time.process_time() - started_s:.0f} CPU-seconds")


def ship(name: str, model: Model) -> None:
    with TemporaryDirectory() as folder:
        write_parameters(Path(folder) / "params.yaml", model.settings)
        fitted = yaml.safe_load((Path(folder) / "params.yaml").read_bytes())
    for group in ("motor",) if name == "alone" else ("motor", "policy"):
        head = f"# Written by benchmarks/refit.py.\ndefaults: [{VIEWERS[name][group]}, _self_]\n\n"
        numbers = yaml.safe_dump(fitted[group], sort_keys=False, default_flow_style=None, width=116)
        (CONF / group / f"{name}.yaml").write_text(head + numbers, encoding="utf-8")
    hashes = yaml.safe_dump({"trained_on": sorted({*fitted["trained_on"], *CHOSEN_ON.values()})})
    head = "# @package _global_\n# The stimuli behind the shipped numbers. Written by benchmarks/refit.py.\n"
    (CONF / "preset" / "default.yaml").write_text(head + hashes, encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[2:] or VIEWERS:
        refit(name, Path(sys.argv[1]))

"""Run `observer fit` for the shipped viewers, and install what it writes.

python benchmarks/refit.py DATA_FOLDER [default] [light] [joy] [alone]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

import observer
from observer.perception.features.readout import SHIPPED
from observer.support.records import read_record

CONF = Path(__file__).parents[1] / "conf"
EVERY = ("hevc33", "find", "costela_hollywood", "costela_5hz", "sfu", "ascmn", "ved100", "osie", "billiards")
# The steps of flow and the reach of pursuit were chosen on these clips, so they are not held out either.
CHOSEN_ON = {
    "lund2013/triple_jump": "07bab7915541db1a5a1943edfd0404cdff3aca12eeae8c45a553fde1fc588ae0",
    "lund2013/BergoDalbana": "efdbd2459c54c54894ae98a2439c954ba5692619ccbefd3ccd9110aef3bfac45",
}
BASE = {"motor": "base", "policy": "base"}


def without(*cues: str) -> dict[str, float]:
    return {f"policy.weights.{cue}": 0 for cue in cues}


# Each starts from unfitted files, so that the result does not depend on the last one.
LIGHT = BASE | {"perception": "light"} | without("semantics", "interest", "reading")
VIEWERS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "default": (EVERY, BASE | {"readout": "new", "drawn": "billiards"}),
    "light": (EVERY[:1], LIGHT),
    "joy": (EVERY[:1], {"motor": "independent", "policy": "mixture", "percept": "full", "objective": "prediction"}),
    "alone": (
        EVERY[:1],
        LIGHT
        | without("saliency", "history", "centre", "movers", "onsets")
        | {"generations": 0, "objective": "generation", "policy.roaming.share": 0},
    ),
}


def install(name: str, bundle: Path) -> None:
    fitted = yaml.safe_load((bundle / "params.yaml").read_bytes())
    for group in ("motor",) if name == "alone" else ("motor", "policy"):
        head = f"# Written by benchmarks/refit.py.\ndefaults: [{VIEWERS[name][1][group]}, _self_]\n\n"
        numbers = yaml.safe_dump(fitted[group], sort_keys=False, default_flow_style=None, width=116)
        (CONF / group / f"{name}.yaml").write_text(head + numbers, encoding="utf-8")
    if name == "default":  # the others saw only some of its stimuli
        SHIPPED.write_bytes((bundle / SHIPPED.name).read_bytes())
        # The read-out's file lists the photographs, which would only slow the loading of these settings.
        own = sorted({*read_record(bundle)["stimulus_sha256"].values(), *CHOSEN_ON.values()})
        head = "# @package _global_\n# The stimuli behind the shipped numbers. Written by benchmarks/refit.py.\n"
        (CONF / "preset" / "default.yaml").write_text(head + yaml.safe_dump({"trained_on": own}), encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[2:] or VIEWERS:
        with TemporaryDirectory() as folder:
            started_s, (corpora, settings) = time.perf_counter(), VIEWERS[name]
            paths, bundle = (Path(sys.argv[1], corpus) for corpus in corpora), Path(folder, name)
            print(observer.fit(*paths, trained_on=[], out=bundle, **settings).summary())
            print(f"{name}: {(time.perf_counter() - started_s) / 60:.1f} minutes")
            install(name, bundle)

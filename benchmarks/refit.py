"""Run `observer fit` on hevc33 and install the result: `python benchmarks/refit.py DATA [light] [joy] [alone]`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

import observer

CONF = Path(__file__).parents[1] / "conf"
BASE = {"motor": "base", "policy": "base"}


def without(*cues: str) -> dict[str, float]:
    return {f"policy.weights.{cue}": 0 for cue in cues}


# Each starts from unfitted files, so that the result does not depend on the last one.
LIGHT = BASE | {"perception": "light"} | without("semantics", "interest", "reading")
UNGUIDED = without("saliency", "history", "centre", "movers", "onsets") | {"policy.roaming.share": 0}
VIEWERS: dict[str, dict[str, Any]] = {
    "light": LIGHT,
    "joy": {"motor": "independent", "policy": "mixture", "percept": "full", "objective": "prediction"},
    "alone": LIGHT | UNGUIDED | {"generations": 0, "objective": "generation"},
}


def install(name: str, bundle: Path, starts: dict[str, Any]) -> None:
    fitted = yaml.safe_load((bundle / "params.yaml").read_bytes())
    for group in ("motor",) if name == "alone" else ("motor", "policy"):
        head = f"# Written by benchmarks/{Path(sys.argv[0]).name}.\ndefaults: [{starts[group]}, _self_]\n\n"
        numbers = yaml.safe_dump(fitted[group], sort_keys=False, default_flow_style=None, width=116)
        (CONF / group / f"{name}.yaml").write_text(head + numbers, encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[2:] or VIEWERS:
        with TemporaryDirectory() as folder:
            bundle = Path(folder, name)
            print(observer.fit(Path(sys.argv[1], "hevc33"), trained_on=[], out=bundle, **VIEWERS[name]).summary())
            install(name, bundle, VIEWERS[name])

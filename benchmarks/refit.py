"""Refit the shipped viewers on hevc33 and write their numbers into conf/.

python benchmarks/refit.py DATA_FOLDER [default] [light] [joy]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

import observer

CONF = Path(__file__).parents[1] / "conf"
# Each starts from the unfitted files named here, so that the result does not depend on the last one.
VIEWERS: dict[str, dict[str, Any]] = {
    "default": {"motor": "base", "policy": "base", "fixed": "saliency"},
    "light": {
        "motor": "base",
        "policy": "base",
        "perception": "light",
        "policy.weights.semantics": 0,
        "policy.weights.interest": 0,
    },
    "joy": {"motor": "independent", "policy": "mixture", "percept": "full", "objective": "prediction"},
}


def refit(name: str, corpus: Path) -> None:
    started_s = time.process_time()
    with TemporaryDirectory() as folder:
        print(observer.fit(corpus, out=folder, **VIEWERS[name]).summary())
        fitted = yaml.safe_load((Path(folder) / "params.yaml").read_bytes())
    for group in ("motor", "policy"):
        head = f"# Written by benchmarks/refit.py.\ndefaults: [{VIEWERS[name][group]}, _self_]\n\n"
        numbers = yaml.safe_dump(fitted[group], sort_keys=False, default_flow_style=None, width=116)
        (CONF / group / f"{name}.yaml").write_text(head + numbers, encoding="utf-8")
    hashes = yaml.safe_dump({"trained_on": fitted["trained_on"]})
    head = "# @package _global_\n# The stimuli behind the shipped numbers. Written by benchmarks/refit.py.\n"
    (CONF / "preset" / "default.yaml").write_text(head + hashes, encoding="utf-8")
    print(f"{name}: {time.process_time() - started_s:.0f} CPU-seconds")


if __name__ == "__main__":
    for name in sys.argv[2:] or VIEWERS:
        refit(name, Path(sys.argv[1]) / "hevc33")

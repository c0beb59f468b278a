"""Run the studies and rewrite their tables in the docs: `python benchmarks/studies.py DATA [NAME...]`.

DATA holds hevc33, and osie to train the heat-map network on. Results stay in runs/studies/. Different studies may run
side by side. One that is interrupted resumes, and its time is then that of the last part.
"""

import sys
from pathlib import Path

from doc_tables import rewrite
from filelock import FileLock
from study_tables import TABLES, account
from timing import cpu_s

import observer
from observer.evaluation.corpus import read_corpus
from observer.simulation.clips import clips_of, extract

RUNS = Path("runs/studies")
HEATMAP = RUNS / "heatmap"
# Effort is each study's default. SmolVLM takes seconds a picture, so every map is renewed as seldom as its.
KEYS = {"substitution": {"heatmap": HEATMAP, "vlm": "HuggingFaceTB/SmolVLM-256M-Instruct", "every_ms": 2000}}


def run(name: str, data: Path) -> None:
    corpus, keys = None if name == "narrative" else data / "hevc33", KEYS.get(name, {})
    if corpus:
        extract(clips_of(read_corpus(corpus)), observer.load_model())
    if "heatmap" in keys and not HEATMAP.exists():
        observer.heatmap(data / "osie", out=HEATMAP)
    seconds = cpu_s(lambda: print(observer.study(name, corpus, out=RUNS / name, overwrite=True, **keys).summary()))
    words = [
        "observer study",
        name,
        *["data/hevc33"] * bool(corpus),
        *map("{}={}".format, keys, keys.values(), strict=True),
    ]
    publish(name, RUNS / name, " ".join(words), seconds)


def publish(name: str, folder: Path, command: str, seconds: float) -> None:
    tables = {f"{name} run": account(folder, command, seconds)} | TABLES[name](folder)
    with FileLock(RUNS / "docs.lock"):
        for mark, table in tables.items():
            rewrite("narrative.md" if name == "narrative" else "studies.md", mark, table)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(TABLES):
        raise SystemExit(f"usage: python benchmarks/studies.py DATA [{' '.join(TABLES)}]")
    for chosen in sys.argv[2:] or TABLES:
        run(chosen, Path(sys.argv[1]))

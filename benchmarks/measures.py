"""How fast the measures are: `python benchmarks/measures.py [DATA]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from multimatch_gaze import docomparison
from timing import cpu_s

from observer.commands.compare import compare
from observer.evaluation.likeness import Reference, Scanpaths
from observer.evaluation.measures.multimatch import multimatch

VIEWERS, FIXATIONS, SIZE_DEG = 32, 30, (32, 18)


def audience(seed: int) -> Scanpaths:
    rng, n = np.random.default_rng(seed), VIEWERS * FIXATIONS
    trial, order = np.divmod(np.arange(n), FIXATIONS)
    xy_deg = rng.beta(3, 3, (n, 2)) * SIZE_DEG
    return Scanpaths.from_arrays(trial, order * 333, rng.uniform(200, 320, n), xy_deg, SIZE_DEG, 10_000)


def measure(data: Path | None) -> list[dict]:
    a, b = audience(0), audience(1)
    rows = np.column_stack([a.bounds[:-1], a.bounds[1:]])
    pairs = np.repeat(rows, VIEWERS, axis=0), np.tile(rows, (VIEWERS, 1))
    theirs = [
        np.rec.fromarrays([*side.xy_deg.T, side.duration_ms], names="start_x,start_y,duration") for side in (a, b)
    ]
    reference = Reference(b)
    multimatch(a, b, *pairs), reference.score(a)  # load the compiled code
    own_s = cpu_s(lambda: multimatch(a, b, *pairs), 10) / VIEWERS**2
    peer_s = cpu_s(lambda: [docomparison(*(side[i:j] for side in theirs), SIZE_DEG) for i, j in rows], 5) / VIEWERS
    found = [
        {
            "measure": f"MultiMatch, a pair of {FIXATIONS}-fixation paths, batched",
            "result": f"{own_s * 1e6:.1f} µs, {peer_s / own_s:.0f} times faster",
            "target": "20 times faster",
            "baseline": f"multimatch_gaze: {peer_s * 1e6:,.0f} µs",
        },
        {
            "measure": f"Likeness of {VIEWERS} viewers to {VIEWERS} people on a 10 s clip",
            "result": f"{cpu_s(lambda: reference.score(a), 300) * 1e3:.2f} ms",
            "target": "about 1 ms",
            "baseline": f"one MultiMatch pair in multimatch_gaze: {peer_s * 1e3:.1f} ms",
        },
    ]
    if data is not None and (corpus := data / "hevc33").is_dir():
        compare(corpus, corpus, split="dev", cuts=2)
        with tempfile.TemporaryDirectory() as folder:
            whole_s = cpu_s(lambda: compare(corpus, corpus, out=Path(folder) / "result"))
        found.append(
            {
                "measure": "`compare` on all of hevc33, every measure and the report",
                "result": f"{whole_s:.1f} s",
                "target": "under 30 s",
                "baseline": f"multimatch_gaze alone on every pair of viewers: about {peer_s * 33 * VIEWERS**2:.0f} s",
            }
        )
    return found


if __name__ == "__main__":
    for row in measure(Path(sys.argv[1]) if sys.argv[1:] else None):
        print(" | ".join(row.values()))

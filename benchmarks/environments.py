"""How fast the environments and a sweep are: `python benchmarks/environments.py [DATA]`."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from timing import cpu_s, timed, warm_cpu_s

import observer
from observer.cli import main
from observer.envs.scenes import export, false_belief
from observer.perception.cache.usage import cache_folder

ID, SECONDS, ENVS = "observer:Viewing-v0", 4, 64


def steps_per_s(env: Any, steps: int) -> float:
    """Under random actions, resets included, by CPU time."""
    count = getattr(env, "num_envs", None)
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, *([count] if count else []), 2))

    def play() -> None:
        env.reset(seed=0)
        for action in actions:
            if env.step(action)[2] is True:  # a vector environment resets itself
                env.reset()

    return steps * (count or 1) / cpu_s(play)


def warmed(env: Any, steps: int) -> float:
    steps_per_s(env, max(steps // 4, 40))
    return steps_per_s(env, steps)


def row(measure: str, result: str, target: str, baseline: str) -> dict:
    return {"measure": measure, "result": result, "target": target, "baseline": baseline}


def measure(data: Path | None) -> list[dict]:
    if not (clip := cache_folder() / "scenes" / "scene-720p.mp4").exists():
        clip.parent.mkdir(parents=True, exist_ok=True)
        export(false_belief(width_px=1280), clip)
    keys = {"stimulus": clip, "end": SECONDS, "model": observer.load_model()}
    bare = warmed(gymnasium.make(ID, frame=False, **keys), 2000)
    first = steps_per_s(framed := gymnasium.make(ID, **keys), 3 * SECONDS)
    together = warmed(gymnasium.make_vec(ID, ENVS, frame=False, **keys), 200)
    pole = f"CartPole: {warmed_pole():,.0f}"
    found = [
        row("One environment, no frame", f"{bare:,.0f} steps a second", "1,000", pole),
        row(
            "One environment with the 720p foveated frame",
            f"{warmed(framed, 200):,.0f} steps a second",
            "80",
            f"its first episode, which decodes the clip: {first:,.0f}",
        ),
        row(f"{ENVS} environments on one clip, no frame", f"{together:,.0f} steps a second", "", f"one: {bare:,.0f}"),
    ]
    return found + (on_corpus(data / "hevc33") if data is not None and (data / "hevc33").is_dir() else [])


def warmed_pole() -> float:
    (env := gymnasium.make("CartPole-v1")).reset(seed=0)
    return 5000 / cpu_s(lambda: [env.reset() for step in range(5000) if any(env.step(step % 2)[2:4])])


def on_corpus(corpus: Path) -> list[dict]:
    keys = {"corpus": corpus, "split": "dev", "frame": False}
    alone, together = warmed(gymnasium.make(ID, **keys), 1500), warmed(gymnasium.make_vec(ID, ENVS, **keys), 100)
    function_s = warm_cpu_s(lambda: observer.evaluate(corpus, split="dev"))
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        sweep = ["evaluate", str(corpus), "split=dev", f"out={folder}/sweep", "-m", "policy.weights.centre=0,0.5,1,2"]
        sweep_s, failed = timed(lambda: main(sweep))
    if failed:
        raise RuntimeError("the sweep failed")
    point_s = sweep_s / 4
    return [
        row("One environment on hevc33 dev, with its reward", f"{alone:,.0f} steps a second", "1,000", ""),
        row(
            f"{ENVS} environments on hevc33 dev, likewise", f"{together:,.0f} steps a second", "", f"one: {alone:,.0f}"
        ),
        row(
            "One sweep point on hevc33 dev", f"{point_s:.1f} s", "under 5 s", f"`observer.evaluate`: {function_s:.1f} s"
        ),
    ]


if __name__ == "__main__":
    for found in measure(Path(sys.argv[1]) if sys.argv[1:] else None):
        print(" | ".join(found.values()))

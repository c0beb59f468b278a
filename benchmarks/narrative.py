"""What memory and story knowledge add to the cost of a viewing, and the cost of the statistics."""

from pathlib import Path

import numpy as np
from timing import warm_cpu_s

from observer.config.models import Model, load_model
from observer.policies.memory import memory_settings
from observer.simulation.clips import viewing_of
from observer.simulation.loop import simulate
from observer.studies.contrast.effects import effect_of
from observer.studies.narrative.edits import edits_of
from observer.studies.narrative.scenes import generated
from observer.studies.narrative.viewers import Audience, Influence, parts_of

VIEWERS = 256


def measure(data: Path | None) -> list[dict]:
    model, edit = load_model(perception="light"), edits_of(generated(1, width_px=320, fps=10))[1]
    clip = parts_of(edit)[1]

    def watching(viewer: Model) -> float:
        return warm_cpu_s(lambda: simulate(viewing_of(clip, viewer, VIEWERS, 0), viewer.policy()))

    def rate(seconds: float) -> str:
        return f"{VIEWERS * clip.stimulus.duration_ms / 1000 / seconds:,.0f} viewer-s per CPU-s"

    audience, plain = Audience(edit, model, np.arange(VIEWERS), 0, Influence()), rate(watching(model))
    added = {
        "a selective memory": watching(model.changed(memory_settings())),
        "story knowledge": warm_cpu_s(lambda: audience.fixations([3])),
    }
    rows = [(f"Viewing with {what}", rate(seconds), f"without it: {plain}") for what, seconds in added.items()]
    cells = np.random.default_rng(0).normal(size=(1000, 200, 2))
    large, small = (warm_cpu_s(lambda part=part: effect_of(part).margins(0.95)) for part in (cells, cells[:100, :20]))
    rows.append(
        ("An effect's intervals, 1,000 people × 200 items", f"{large * 1e3:.1f} ms", f"100 × 20: {small * 1e3:.1f} ms")
    )
    return [{"measure": name, "result": result, "target": "none", "baseline": base} for name, result, base in rows]


if __name__ == "__main__":
    for row in measure(None):
        print(*row.values(), sep=" | ")

"""The speed of `levy` and `topology`: python benchmarks/shape.py [DATA]"""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import timed

import observer
from observer.evaluation.events import draw_trace
from observer.evaluation.levy.power_law import bootstrap, fit_power_law
from observer.evaluation.topology.features import Embedding, shape_of
from observer.evaluation.topology.persistence import rips
from observer.evaluation.topology.series import Series


def fitting() -> list[tuple[str, ...]]:
    import powerlaw

    rng = np.random.default_rng(0)
    few, many = (np.sort(1 / rng.random(count))[::-1] for count in (5000, 10_000_000))
    fit_power_law(few)
    ours, fit = timed(lambda: fit_power_law(few))
    with warnings.catch_warnings(action="ignore"):
        theirs, alpha = timed(lambda: powerlaw.Fit(few, verbose=False).power_law.alpha)
    tested, _ = timed(lambda: bootstrap(many, fit_power_law(many), 500, rng))
    result = f"{1000 * ours:.1f} ms, {theirs / ours:,.0f} times faster (exponent {fit.exponent:.3f})"
    return [
        ("Power law with x_min, 5,000 steps", result, "", f"powerlaw {theirs:.1f} s (exponent {alpha:.3f})"),
        (
            "Power law with 500 bootstrap replicates, 10 million steps",
            f"{tested:.1f} s",
            "",
            f"powerlaw's one fit of 5,000 steps, {theirs:.1f} s",
        ),
    ]


def persistence() -> list[tuple[str, ...]]:
    rng, time_ms, onset_ms = np.random.default_rng(0), np.arange(0, 60_000, 1000 / 120), np.arange(0, 60_000, 300.0)
    places = rng.normal(0, 5, (200, 2))
    xy_deg = rng.normal(draw_trace(time_ms, onset_ms, np.full(200, 260.0), places, places), 0.1)
    series = Series({}, time_ms, xy_deg, 1000 / 120, sphere=False)
    shape_of(series, Embedding())
    ours, shape = timed(lambda: shape_of(series, Embedding()))
    whole, _ = timed(lambda: [rips(cloud[:1200], 1200) for cloud in series.clouds(3, 10).values()])
    bound = max(found.error for found in shape.diagrams.values())
    result = f"{1000 * ours:.0f} ms (error bound {bound:.1f}°)"
    return [("Six diagrams of 60 s at 120 Hz", result, "0.5 s", f"GUDHI unthinned, first 10 s only: {whole:.1f} s")]


def measure(data: Path | None) -> list[dict]:
    rows = fitting() + persistence()
    if data is not None:
        with TemporaryDirectory() as folder:
            seconds, _ = timed(lambda: observer.levy(data / "uniss_fgd", out=Path(folder) / "levy"))
        rows.append(("`levy` on uniss_fgd with its report", f"{seconds:.1f} s", "60 s", "the recordings last 4,260 s"))
    return [dict(zip(("measure", "result", "target", "baseline"), row, strict=True)) for row in rows]


if __name__ == "__main__":
    for found in measure(Path(sys.argv[1]) if len(sys.argv) > 1 else None):
        print(" | ".join(found.values()))

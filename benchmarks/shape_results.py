"""Rewrite the default viewer's tables in docs/levy.md and docs/topology.md: python benchmarks/shape_results.py DATA"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from doc_tables import markdown, rewrite

import observer
from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.events import with_fixations

CORPORA = ("lund2013", "costela_hollywood")
VIEWERS = 12
TOPOLOGY = {"rate_hz": 120, "window_ms": 5000, "sensitivity": False}


def redrawn(people: Corpus) -> Corpus:
    """The people's own foveations as a model would give them: the right choices, and no finer movement."""
    foveations, samples = (
        with_fixations(people).fixations.drop(columns="detector"),
        people.samples.dropna(subset="x_px"),
    )
    for (stimulus, viewer), own in foveations.groupby(["stimulus", "viewer"]):
        gaze = samples[(samples.stimulus == stimulus) & (samples.viewer == viewer)]
        for axis in "xy":
            # Half the travel lies between the first and third quarter, which are clear of the saccades.
            early, late = (
                np.interp(own.onset_ms + q * own.duration_ms, gaze.time_ms, gaze[f"{axis}_px"]) for q in (0.25, 0.75)
            )
            foveations.loc[own.index, f"{axis}_start_px"] = own[f"{axis}_px"] - (late - early)
            foveations.loc[own.index, f"{axis}_end_px"] = own[f"{axis}_px"] + (late - early)
    return Corpus(people.stimuli, foveations)


def levy_rows(name: str, model: Corpus, people: Corpus) -> list[list[str]]:
    found, rows = observer.levy(model, people, match=True), []
    for row in found.fits[found.fits.part == "all"].sort_values("steps", ascending=False, kind="stable").itertuples():
        turns = found.turns[(found.turns.corpus == row.corpus) & (found.turns.steps == row.steps)]
        slope = f"{row.slope:.2f}" if np.isfinite(row.slope) else "too few steps"
        rows.append(
            [
                name,
                row.steps,
                "people" if row.corpus == name else "viewer",
                f"{row.median_deg:.3g}°",
                f"{turns.share[turns.turn_deg.abs() > 135].sum():.0%}",
                f"{slope} ({row.slope_from_deg:g}° to {row.slope_to_deg:g}°)",
                f"{row.exponent:.2f} ({row.exponent_low:.2f} to {row.exponent_high:.2f}) above {row.x_min_deg:.2g}°",
                row.verdict,
            ]
        )
    return rows


def topology_rows(name: str, model: Corpus, people: Corpus) -> list[list[str]]:
    rows = []
    for gaze, corpus in (("viewer", model), ("people redrawn", redrawn(people))):
        scores = observer.topology(corpus, people, match=True, **TOPOLOGY).scores
        for features, each in scores.groupby("features", sort=False):
            cells = [f"{r.accuracy:.0%} ({100 * r.low:.0f} to {100 * r.high:.0f})" for r in each.itertuples()]
            rows += [[name, gaze, features, *cells]] * (gaze == "viewer" or features == "topological")
    return rows


def write_table(page: str, head: str, rows: list[list[str]]) -> None:
    rewrite(page, "shape_results", markdown([dict(zip(head.split(", "), row, strict=True)) for row in rows]))


def main(data: Path) -> None:
    steps, shapes = [], []
    for name in CORPORA:
        people = read_corpus(data / name)
        people = people.select(stimuli=people.stimuli.dropna(subset="file").stimulus)
        model = replace(observer.watch(people, viewers=VIEWERS, samples_hz=500).corpus, root=None)
        steps += levy_rows(name, model, people)
        shapes += topology_rows(name, model, people)
    write_table("levy.md", "corpus, steps between, gaze, median, turns back, slope, exponent, verdict", steps)
    write_table(
        "topology.md", "corpus, people against, features, random samples, new viewers, new stimuli, both new", shapes
    )


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

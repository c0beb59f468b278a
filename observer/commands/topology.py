"""`observer topology`: the persistent homology of gaze, and what it tells apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.checks import flag, number, whole
from observer.evaluation.corpus import Corpus
from observer.evaluation.tables import write_table
from observer.evaluation.topology import analysis
from observer.evaluation.topology.features import Embedding
from observer.evaluation.topology.labels import attach, read_labels
from observer.evaluation.topology.series import CLOUDS
from observer.outputs import check_out, result_folder
from observer.progress import progress
from observer.sides import conditions_of, drop_blinks, matching_notes, read_sides


@dataclass(frozen=True)
class TopologyResult:
    features: pd.DataFrame
    diagrams: pd.DataFrame
    scores: pd.DataFrame | None
    sensitivity: pd.DataFrame | None
    notes: list[str]
    out: Path | None

    def summary(self) -> str:
        bounds = self.features[[f"{cloud}_error_deg" for cloud in CLOUDS]].max(axis=1)
        lines = [
            f"{len(self.features):,} series, median {self.features.raw_h1_count.median():.0f} loops in the raw "
            f"cloud; error bound of the landmarks {bounds.median():.2g}° (median), {bounds.max():.2g}° (worst)",
            *self.notes,
        ]
        if self.scores is not None:
            lines.append(f"balanced accuracy (chance {self.scores.chance.iloc[0]:.0%}):")
            for split, rows in self.scores.groupby("split", sort=False):
                each = [f"{r.features} {r.accuracy:.0%} ({r.low:.0%} to {r.high:.0%})" for r in rows.itertuples()]
                lines.append(f"  {split + ':':16}{rows.note.iloc[0] or ', '.join(each)}")
        return "\n".join(lines + ([f"report: {self.out / 'report.html'}"] if self.out else []))


def topology(
    corpus: str | Path | Corpus,
    other: str | Path | Corpus | None = None,
    *,
    dimension: int = 3,
    tau: int = 10,
    tau_ms: float | None = None,
    landmarks: int = 128,
    source: str = "auto",
    rate_hz: float | None = None,
    window_ms: float | None = None,
    keep_blinks: bool = False,
    labels: str | Path | pd.DataFrame | None = None,
    label: str | None = None,
    by: str | list[str] | None = None,
    sensitivity: bool = True,
    match: bool | str = "auto",
    where: Mapping[str, Any] | str | None = None,
    split: str | list[str] | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> TopologyResult:
    """Diagrams and features of each viewing. Labels, `by` or a second corpus give classes to tell apart."""
    tau_ms, rate_hz, window_ms = (
        None if value is None else number(key, value, low)
        for key, value, low in (("tau_ms", tau_ms, 0.1), ("rate_hz", rate_hz, 0.1), ("window_ms", window_ms, 100))
    )
    embedding = Embedding(
        whole("dimension", dimension, 2, 10),
        whole("tau", tau, 1, 10**6),
        tau_ms,
        whole("landmarks", landmarks, 4, 1000),
    )
    whole("seed", seed)
    flag("sensitivity", sensitivity)
    if sum(given is not None for given in (other, labels, by)) > 1:
        raise ValueError("a second corpus, labels= and by= each say what to classify; give one of them")
    if label is not None and labels is None:
        raise ValueError("label= names a column of labels=FILE, which is missing")
    check_out(out, overwrite, corpus, other, labels)
    given = None if labels is None else read_labels(labels if isinstance(labels, pd.DataFrame) else str(labels), label)
    sides = read_sides(corpus, other, split, where, match, seed)
    sides, notes = (sides, []) if flag("keep_blinks", keep_blinks) else drop_blinks(sides)
    corpora = {side.name: side.corpus for side in sides}
    if source == "auto":
        source = "samples" if all(one.samples is not None for one in corpora.values()) else "fixations"
    if source == "fixations" and (tau_ms or rate_hz):
        raise ValueError("tau_ms and rate_hz need samples; with fixations, tau counts fixations")
    series = analysis.gather(corpora, str(source), rate_hz, window_ms)
    keys = pd.DataFrame([one.key for one in series])
    if by is not None:
        given = conditions_of(sides, by)[sides[0].name].dropna().assign(label=lambda table: table.part)
    classes = keys.corpus if other is not None else None if given is None else attach(keys, given)
    with progress("Persistence diagrams", len(series)) as advance:
        measured = analysis.measure(corpora, series, embedding, advance)
    notes = matching_notes(sides) + notes + analysis.cautions(measured, classes, str(source), embedding)
    scores = varied = None
    if classes is not None:
        with progress("Forests", 3 + sensitivity * len(analysis.variations(embedding, series[0]))) as advance:
            scores = analysis.classify(measured, classes, seed, advance)
            varied = analysis.sensitivity(measured, classes, embedding, seed, advance) if sensitivity else None
    rows = measured.rows if classes is None else measured.rows.assign(label=classes)
    features = pd.concat([rows, measured.topological, measured.conventional], axis=1)
    result = TopologyResult(features, measured.bars(), scores, varied, notes, None if out is None else Path(out))
    if out is not None:
        from observer.reports.topology import write_topology_report

        config = embedding._asdict() | {"source": source, "rate_hz": rate_hz, "window_ms": window_ms, "label": label}
        config |= {"labels": "a table" if isinstance(labels, pd.DataFrame) else labels, "keep_blinks": keep_blinks}
        config |= {"by": by, "match": match, "where": where, "split": split, "seed": seed}
        run = {"paths": [one.root for one in corpora.values()], "config": config, "notes": notes}
        with result_folder(out, overwrite, "topology", run) as folder:
            for file in ("features.csv", "diagrams.csv.gz", "scores.csv", "sensitivity.csv"):
                if (table := getattr(result, file.split(".")[0])) is not None:
                    write_table(table, folder / file)
            write_topology_report(folder, measured, classes, embedding, scores, varied, notes)
    return result

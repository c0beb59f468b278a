"""`observer topology`: the persistent homology of gaze, and what it tells apart."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.pairing import conditions_of, paired_corpora
from observer.commands.wrapper import Result, command
from observer.config.commands import Topology
from observer.evaluation.corpus import Corpus
from observer.evaluation.tables import write_table
from observer.evaluation.topology import analysis
from observer.evaluation.topology.features import Embedding
from observer.evaluation.topology.labels import attach, read_labels
from observer.evaluation.topology.series import CLOUDS
from observer.support.progress import progress


@dataclass(frozen=True)
class TopologyResult(Result[Topology]):
    features: pd.DataFrame
    diagrams: pd.DataFrame
    scores: pd.DataFrame | None
    sensitivity: pd.DataFrame | None
    notes: list[str]
    measured: analysis.Measured
    embedding: Embedding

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
        return "\n".join(lines + self.see("report.html"))

    def write(self, folder: Path) -> dict[str, Any]:
        from observer.reports.topology import write_topology_report

        for file in ("features.csv", "diagrams.csv.gz", "scores.csv", "sensitivity.csv"):
            if (table := getattr(self, file.split(".")[0])) is not None:
                write_table(table, folder / file)
        classes = self.features.get("label")
        write_topology_report(folder, self.measured, classes, self.embedding, self.scores, self.sensitivity, self.notes)
        return {"notes": self.notes}


@command(Topology)
def topology(
    settings: Topology, corpus: str | Path | Corpus, other: str | Path | Corpus | None = None
) -> TopologyResult:
    """Persistence `diagrams` and `features` of each viewing. Labels, `by` or a second corpus give classes."""
    embedding = Embedding(settings.dimension, settings.tau, settings.tau_ms, settings.landmarks)
    labels, by, source, seed = settings.labels, settings.by, settings.source, settings.seed
    if sum(given is not None for given in (other, labels, by)) > 1:
        raise ValueError("a second corpus, labels= and by= each say what to classify; give one of them")
    if settings.label is not None and labels is None:
        raise ValueError("label= names a column of labels=FILE, which is missing")
    given = None if labels is None else read_labels(labels, settings.label)
    sides, notes = paired_corpora(corpus, other, settings)
    corpora = {side.name: side.corpus for side in sides}
    if source == "auto":
        source = "samples" if all(one.samples is not None for one in corpora.values()) else "fixations"
    if source == "fixations" and (settings.tau_ms or settings.rate_hz):
        raise ValueError("tau_ms and rate_hz need samples; with fixations, tau counts fixations")
    series = analysis.gather(corpora, source, settings.rate_hz, settings.window_ms)
    keys = pd.DataFrame([one.key for one in series])
    if by is not None:
        given = conditions_of(sides, by)[sides[0].name].dropna().assign(label=lambda table: table.part)
    classes = keys.corpus if other is not None else None if given is None else attach(keys, given)
    with progress("Persistence diagrams", len(series)) as advance:
        measured = analysis.measure(corpora, series, embedding, advance)
    notes += analysis.cautions(measured, classes, source, embedding)
    scores = varied = None
    if classes is not None:
        with progress("Forests", 3 + settings.sensitivity * len(analysis.variations(embedding, series[0]))) as advance:
            scores = analysis.classify(measured, classes, seed, advance)
            varied = analysis.sensitivity(measured, classes, embedding, seed, advance) if settings.sensitivity else None
    rows = measured.rows if classes is None else measured.rows.assign(label=classes)
    features = pd.concat([rows, measured.topological, measured.conventional], axis=1)
    return TopologyResult(settings, features, measured.bars(), scores, varied, notes, measured, embedding)

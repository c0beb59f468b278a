"""`observer events`: a corpus's samples to fixations, pursuits and saccades."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer.checks import number, one_of
from observer.evaluation.corpus import Corpus, read_corpus, write_corpus
from observer.evaluation.events import Detector, detect_events
from observer.evaluation.events.detector import METHODS
from observer.evaluation.events.labels import agreement
from observer.outputs import check_out, result_folder


@dataclass(frozen=True)
class Detected:
    corpus: Corpus
    fixations: pd.DataFrame
    samples: pd.DataFrame
    kappa: dict[str, float]  # against labels that the samples already had
    out: Path | None

    def summary(self) -> str:
        kinds, shares = self.fixations.kind.value_counts(), self.samples.label.value_counts(normalize=True)
        lines = [
            f"{kinds.get('fixation', 0):,} fixations and {kinds.get('pursuit', 0):,} pursuits"
            + f", median {self.fixations.duration_ms.median():.0f} ms" * bool(len(self.fixations)),
            f"{len(self.samples):,} samples: " + ", ".join(f"{v:.1%} {k}" for k, v in shares.items() if v),
        ]
        if self.kappa:
            lines.append("kappa against the labels given: " + ", ".join(f"{k} {v:.2f}" for k, v in self.kappa.items()))
        return "\n".join(lines + [f"corpus: {self.out}"] * (self.out is not None))


def events(
    corpus: str | Path | Corpus,
    *,
    method: str = "adaptive",
    threshold_deg_s: float | None = None,
    shortest_ms: float = 40,
    split: str | list[str] | None = None,
    where: Mapping[str, Any] | str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> Detected:
    """Find foveations in a corpus's samples, and label every sample."""
    detector = Detector(one_of("method", method, METHODS), number("shortest_ms", shortest_ms, 1, 2000))
    if threshold_deg_s is not None:
        if method != "ivt":
            raise ValueError("threshold_deg_s belongs to method=ivt; the adaptive method sets its own")
        detector = replace(detector, threshold_deg_s=number("threshold_deg_s", threshold_deg_s, 1, 1000))
    check_out(out, overwrite, corpus)
    source = read_corpus(corpus)
    found = detect_events(source.select(split, where=where), detector)
    assert found.fixations is not None and found.samples is not None
    if out is not None:
        run = {"paths": [source.root], "config": {"detector": str(detector), "split": split, "where": where}}
        with result_folder(out, overwrite, "events", run) as folder:
            write_corpus(found.seen_from(Path(out)), folder)
    kappa = agreement(found.samples.label, found.samples.given_label) if "given_label" in found.samples else {}
    return Detected(found, found.fixations, found.samples, kappa, None if out is None else Path(out))

"""`observer events`: a corpus's samples to fixations, pursuits and saccades."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from observer.commands.wrapper import Result, command
from observer.config.commands import Events
from observer.evaluation.corpus import Corpus, read_corpus, write_corpus
from observer.evaluation.events import Detector, detect_events
from observer.evaluation.events.labels import agreement
from observer.evaluation.plausibility import check_times


@dataclass(frozen=True)
class Detected(Result[Events]):
    corpus: Corpus
    fixations: pd.DataFrame
    samples: pd.DataFrame
    kappa: dict[str, float]  # against labels that the samples already had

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

    def write(self, folder: Path) -> dict[str, Any]:
        assert self.out is not None
        write_corpus(self.corpus.seen_from(self.out), folder)
        return {}


@command(Events)
def events(settings: Events, corpus: str | Path | Corpus) -> Detected:
    """Find foveations in a corpus's samples, and label every sample. Returns `fixations` and `samples`."""
    detector = Detector(settings.method, settings.shortest_ms)
    if settings.threshold_deg_s is not None:
        if settings.method != "ivt":
            raise ValueError("threshold_deg_s belongs to method=ivt; the adaptive method sets its own")
        detector = replace(detector, threshold_deg_s=settings.threshold_deg_s)
    chosen = read_corpus(corpus).select(settings.split, where=settings.where)
    check_times(replace(chosen, fixations=None))
    found = detect_events(chosen, detector)
    assert found.fixations is not None and found.samples is not None
    kappa = agreement(found.samples.label, found.samples.given_label) if "given_label" in found.samples else {}
    return Detected(settings, found, found.fixations, found.samples, kappa)

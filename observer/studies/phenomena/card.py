"""Runs every probe, and sets its figures beside people's."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from observer.config.models import Model
from observer.evaluation.corpus import Corpus
from observer.evaluation.tables import write_table
from observer.reports.phenomena import write_card
from observer.simulation.run import provenance
from observer.studies.phenomena import probes
from observer.studies.phenomena.laboratory import Laboratory
from observer.support.progress import progress
from observer.support.yaml_files import read_yaml

PLAN = Path(__file__).parents[1] / "plans" / "phenomena.yaml"
REHEARSAL = "This was a rehearsal (quick=true) on one film for each probe: its figures settle nothing."
COLUMNS = ["phenomenon", "figure", "measure", "value", "unit", "low", "high", "passed", "people", "source"]


@dataclass(frozen=True)
class ReportCard:
    table: pd.DataFrame  # COLUMNS. A figure that cannot be measured, such as of reading that never happens, fails.
    films: dict[str, bytes]  # MP4 files, by name
    notes: list[str]
    provenance: dict[str, Any]

    def summary(self) -> str:
        lines = [f"The viewer passes {self.table.passed.sum()} of {len(self.table)} checks against people."]
        for row in self.table[~self.table.passed].itertuples():
            found = f"{row.value:.3g} {row.unit}".strip().replace(" %", "%") if pd.notna(row.value) else "never seen"
            lines.append(f"Fails {row.phenomenon}: {row.measure}: {found} (people: {row.people}).")
        return "\n".join(lines + self.notes)

    def record(self) -> dict[str, Any]:
        return {"passed": int(self.table.passed.sum()), "checks": len(self.table)} | self.provenance

    def write(self, folder: Path) -> None:
        write_table(self.table, folder / "phenomena.csv")
        (folder / "stimuli").mkdir()
        for name, film in self.films.items():
            (folder / "stimuli" / name).write_bytes(film)
        write_card(folder, self.table, self.notes)


def run(corpus: Corpus | None, *, model: Model, quick: bool, seed: int, viewers: int | None = None) -> ReportCard:
    if corpus is not None:
        raise ValueError("the phenomena study draws its own stimuli, and takes no corpus")
    plan, rows = read_yaml(PLAN), []
    with TemporaryDirectory() as folder, progress("Probing", len(plan)) as advance:
        lab = Laboratory(Path(folder), model, viewers or (32 if quick else 200), seed, quick)
        for probe, figures in plan.items():
            found = getattr(probes, probe)(lab)
            named = {"phenomenon": probe.replace("_", " ")}
            rows += [named | {"figure": name, "value": round(found[name], 3)} | figures[name] for name in figures]
            advance(1)
        films = {path.name: path.read_bytes() for path in sorted(lab.folder.iterdir())}
        made_by = provenance(list(lab.clips.values()), model)
    table = pd.DataFrame(rows)
    table["passed"] = table.value.between(table.low, table.high)
    return ReportCard(table[COLUMNS], films, [REHEARSAL] * quick, made_by)

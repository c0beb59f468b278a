"""The reports of the protocol, motor, gate and substitution studies."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from observer.evaluation.comparison.catalogue import MEASURES
from observer.evaluation.protocol.paired import Paired
from observer.reports.compare import with_interval
from observer.reports.page import COLOURS, Page, literal, new_figure
from observer.reports.protocol import add_methods, add_results

LIMITS = "The vision-language model is an instrument of unknown bias. Nothing here supports clinical inference."
EPOCH = "An epoch is one step of the optimiser on all of a scarce sample, starting from the fixed weights."
TITLES = {
    "protocol": "Six ways to misread a benchmark",
    "motor": "Does guidance matter more once the eye moves like a person's?",
    "gate": "Gated evidence and memory",
    "substitution": "Is it meaning, or image structure?",
}
HEADINGS = {
    "entries": "The benchmark",
    "changes": "Small changes to the viewer",
    "flexibility": "Flexible against fixed weights",
    "regime": "The motor regime",
    "parts": "Each motor part removed",
    "coupled": "Guidance in the coupled regime",
    "independent": "Guidance in the independent regime",
    "masking": "The difference between the regimes",
    "gating": "The gate and its steepness",
    "memory": "Memory against its controls",
    "worth": "What each map adds",
    "substitutes": "Each substitute against the prompted VLM",
}


@dataclass(frozen=True)
class StudyResults:
    """What a study of viewers' variants found. The first conclusion answers its question."""

    study: str
    conclusions: list[str]
    comparisons: dict[str, Paired]
    tables: dict[str, pd.DataFrame]  # `scores` and `weights` of every variant, and the study's own
    cautions: list[str]
    methods: str


def write_study_report(folder: Path, findings: StudyResults) -> None:
    page = Page(folder, TITLES[findings.study], findings.conclusions[0])
    for line in findings.conclusions[1:]:
        page.text(line)
    for line in [*findings.cautions, LIMITS]:
        page.text(line, note=True)
    if section := {"protocol": _failures, "motor": _regimes, "gate": _admission}.get(findings.study):
        section(page, findings)
    for name, result in findings.comparisons.items():
        add_results(page, result, HEADINGS[name], name)
    page.heading("Fitted weights")
    weights = findings.tables["weights"]
    page.table(weights if weights.fold.any() else weights.drop(columns="fold"), "Each variant's weight on each cue.")
    page.heading("Methods")
    page.text(findings.methods)
    add_methods(page, {HEADINGS[name]: result for name, result in findings.comparisons.items()})
    page.write()


def _failures(page: Page, findings: StudyResults) -> None:
    analyses = findings.tables["analyses"]
    for failure in findings.tables["failures"].itertuples():
        page.heading(failure.failure)
        page.text(f"{failure.finding}{' The failure does not show on these data.' * (not failure.shown)}")
        rows = analyses[analyses.failure == failure.failure]
        gains = list(map(with_interval, rows.gain, rows.low, rows.high, strict=True))
        shown = {"Analysis": rows.analysis, "What is reported": rows.what, "Gain": gains, "Verdict": rows.verdict}
        page.table(pd.DataFrame(shown).dropna(axis=1, how="all"))
        if failure.Index == 0:
            curve = findings.tables["epochs"].groupby(["part", "epoch"], as_index=False).gain.mean()
            figure, (panel,) = new_figure(panel_inches=(4.5, 2.7))
            for part, label in {"select": "inner split", "evaluate": "evaluation clips"}.items():
                panel.plot("epoch", "gain", "o-", data=curve[curve.part == part], label=label)
            panel.set(xlabel="Epoch", ylabel="Gain over fixed weights (bits)")
            panel.set_xscale("log", base=2)
            panel.xaxis.set_major_formatter("{x:g}")
            panel.legend(frameon=False)
            page.figure("epochs", figure, curve, EPOCH)


def _regimes(page: Page, findings: StudyResults) -> None:
    page.heading("Each mechanism in both regimes")
    regimes = {name: findings.comparisons[name].outcomes for name in ("coupled", "independent")}
    data = pd.concat(regimes, names=["regime", None]).reset_index(0)
    mechanisms, outcomes = list(data.model.unique()), list(data.outcome.unique())
    figure, axes = new_figure(len(outcomes), panel_inches=(4.4, 1.3 + 0.38 * len(mechanisms)))
    for panel, outcome in zip(axes, outcomes, strict=True):
        panel.axvline(0, color="#999999", linewidth=1)
        for k, (regime, table) in enumerate(regimes.items()):
            rows = table[table.outcome == outcome]
            y = rows.model.map(mechanisms.index) + 0.3 * k - 0.15
            panel.hlines(y, rows.low, rows.high, color=COLOURS[k])
            panel.plot(rows.mean_gain, y, "o", color=COLOURS[k], label=regime)
        panel.set_yticks(range(len(mechanisms)), [literal(name) * (panel is axes[0]) for name in mechanisms])
        panel.set(ylim=(len(mechanisms) - 0.5, -0.5), xlabel=f"Gain in {outcome}")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    page.figure("regimes", figure, data, "What each mechanism adds to a viewer refitted without it, with its interval.")


def _admission(page: Page, findings: StudyResults) -> None:
    tables = findings.tables
    page.heading("How much each route bites")
    page.table(
        _titled(tables["routes"]),
        "Against the full route, at people's fixations. Overlap is each detection's best intersection over union with "
        "one of the same name, and it is kept if that is above a half. Found counts every detection, matched or not.",
    )
    page.heading("Admission")
    figure, axes = new_figure(2)
    for panel, column in zip(axes, ("detected", "recognised"), strict=True):
        for steepness, rows in tables["admission"].groupby("steepness"):
            panel.plot(rows.eccentricity_deg, rows[column], "o-", markersize=3, label=f"{steepness:g}")
        panel.set(xlabel="Eccentricity (°)", ylabel=f"Share {column}", ylim=(0, 1.03))
    if len(tables["admission"]):
        axes[0].legend(title="Steepness", frameon=False, loc="lower left", ncols=2)
    caption = "Of the named things in the picture, from where people looked. The farthest bins hold few things."
    page.figure("admission", figure, tables["admission"], caption)
    page.heading("Things lost and regained")
    page.table(
        _titled(tables["turnover"].assign(steepness=tables["turnover"].steepness.map("{:g}".format))),
        "A thing is lost if it was recognised at one fixation and, though still there, is not at the next. It is "
        "regained if it is recognised again later; the share is of losses after which it stayed in the picture.",
    )
    page.heading("Revisits")
    page.table(_titled(tables["returns"]), f"{MEASURES['return_rate'].label} in the closed loop: the mean over clips.")


def _titled(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("_", " ").capitalize())

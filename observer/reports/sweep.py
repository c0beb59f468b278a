"""A sweep's page and printed summary: one plot of prediction against generation, and one table of the jobs."""

from itertools import cycle
from pathlib import Path

import pandas as pd

from observer.reports.page import Page, literal, new_figure

PREDICTION = "prediction.bits_over_centre"
SHOWN = {  # a short name for the terminal, and a full one
    PREDICTION: ("prediction", "Prediction: bits over centre bias ↑"),
    "generation.audience_bits": ("audience bits", "Generation: audience bits ↑"),
    "generation.duration_ks": ("duration KS", "Duration KS ↓"),
    "generation.amplitude_ks": ("amplitude KS", "Amplitude KS ↓"),
    "generation.return_rate": ("return rate", "Return rate"),
    "measures.audience_bits": ("audience bits", "Audience bits ↑"),
    "measures.duration_ks": ("duration KS", "Duration KS ↓"),
    "measures.amplitude_ks": ("amplitude KS", "Amplitude KS ↓"),
}
PLOTTED = ("generation.audience_bits", "generation.amplitude_ks")
MOST_LINES, MOST_LABELS = 7, 40


def write_sweep_report(folder: Path, command: str, table: pd.DataFrame, swept: list[str]) -> Path:
    page = Page(
        folder, f"Sweep of observer {command}", f"{len(table):,} jobs, over {', '.join(swept) or 'one setting'}."
    )
    if len(failed := table[table.status != "ok"]):
        page.text(f"{len(failed):,} of them gave no result. The table says why.", note=True)
    if all(key in table for key in (PREDICTION, *PLOTTED)):
        _plot(page, table.dropna(subset=[PREDICTION, *PLOTTED]), swept)
    figures = {key: label for key, (_, label) in SHOWN.items() if key in table}
    names = {"job": "Job", **{key: key for key in swept}} | (figures or {"summary": "Result"})
    names |= {"status": "Status"} if len(failed) else {}
    caption = "Each job's own results are in the folder of its number. sweep.csv holds every figure."
    if "generation.human_return_rate" in table:
        caption += f" The humans' return rate is {table['generation.human_return_rate'].mean():.2f}."
    page.table(table[list(names)].rename(columns=names), caption, most_rows=1000)
    return page.write()


def _plot(page: Page, table: pd.DataFrame, swept: list[str]) -> None:
    """A line follows the key with the most values, and there is one for each setting of the others."""
    along = max(swept, key=lambda key: table[key].nunique(), default="job")
    others = [key for key in swept if key != along]
    lines = list(table.groupby(others, sort=False)) if others else [((), table)]
    if not (joined := len(lines) <= MOST_LINES):
        along, others, lines = "job", [], [((), table)]
    figure, axes = new_figure(len(PLOTTED), 1, (4.6, 3.8))
    for panel, key in zip(axes, PLOTTED, strict=True):
        for (values, jobs), marker in zip(lines, cycle("os^Dv<>")):
            label = ", ".join(f"{name.rpartition('.')[2]}={value}" for name, value in zip(others, values, strict=True))
            style = {"marker": marker, "linewidth": float(joined), "label": literal(label) * (panel is axes[0])}
            (line,) = panel.plot(jobs[PREDICTION], jobs[key], **style)
            for text, *place in jobs[[along, PREDICTION, key]].to_numpy() if len(table) <= MOST_LABELS else ():
                beside = {"xytext": (6, -9), "textcoords": "offset points", "color": line.get_color()}
                panel.annotate(literal(str(text)[-20:]), place, fontsize=8, **beside)
        panel.set(xlabel=SHOWN[PREDICTION][1], ylabel=SHOWN[key][1])
        panel.margins(0.1)
    if others:
        figure.legend(loc="outside upper center", ncols=min(len(lines), 4 // min(len(others), 2)), frameon=False)
    caption = "Each point is a job" + (f", marked with its {along}." if len(table) <= MOST_LABELS else ".")
    caption += " The best predictor of the next fixation need not be the viewer that behaves most like people."
    page.figure("prediction-against-generation", figure, table[["job", *swept, PREDICTION, *PLOTTED]], caption)


def summary(table: pd.DataFrame, swept: list[str], out: Path | None) -> str:
    if figures := {key: label for key, (label, _) in SHOWN.items() if key in table}:
        shown = table[["job", *swept, *figures]].rename(columns=figures)
        lines = [shown.to_string(index=False, float_format="%.3f", na_rep="-", max_rows=40)]
    else:
        lines = [
            " ".join([f"#{row['job']}", *(f"{key}={row[key]}" for key in swept)])
            + f": {(row['summary'] or row['status']).splitlines()[0]}"
            for row in table.to_dict("records")
        ]
    return "\n".join(lines + ([f"See {out / 'report.html'}, {out / 'sweep.csv'}"] if out else []))

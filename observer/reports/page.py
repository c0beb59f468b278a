"""A report page, built top to bottom. It works offline, and users' text stays text."""

import base64
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

from observer.evaluation.tables import write_table

TEMPLATES = Environment(loader=PackageLoader("observer.reports"), autoescape=True, undefined=StrictUndefined)
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"]  # colour-blind safe
MOST_DECIMALS = 3


def new_figure(columns: int = 1, rows: int = 1, panel_inches: tuple[float, float] = (3.4, 2.7)) -> tuple[Figure, Any]:
    """A figure in the house style and its axes as a flat array."""
    figure = Figure(figsize=(panel_inches[0] * columns, panel_inches[1] * rows), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def literal(text: object) -> str:
    """A user's text for a figure, where dollar signs would otherwise start a formula."""
    return str(text).replace("$", r"\$")


def cell(value: Any, decimals: int | None = None) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:z,.{decimals_for([value]) if decimals is None else decimals}f}"
    return str(value)


def decimals_for(values: Iterable[Any]) -> int:
    """One precision for figures that are read together: three digits of the largest, and two of the least."""
    if not (sizes := [abs(value) for value in values if isinstance(value, float) and 0 < abs(value) < math.inf]):
        return 0
    return min(max(2 - math.floor(math.log10(max(sizes))), 1 - math.floor(math.log10(min(sizes))), 0), MOST_DECIMALS)


def _column(values: list[Any]) -> list[str]:
    """Format a column so that decimal points line up. A last digit that is 0 in every row is dropped."""
    decimals, floats = decimals_for(values), [value for value in values if isinstance(value, float) and pd.notna(value)]
    while decimals and all(round(value, decimals - 1) == round(value, decimals) for value in floats):
        decimals -= 1
    return [cell(value, decimals) for value in values]


class Page:
    def __init__(self, folder: Path, title: str, lead: str = "") -> None:
        self.folder, self.title, self.lead = folder, title, lead
        self.blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self.blocks.append({"kind": "heading", "text": text})

    def text(self, text: str, *, note: bool = False) -> None:
        self.blocks.append({"kind": "note" if note else "text", "text": text})

    def table(self, table: pd.DataFrame, caption: str = "", most_rows: int = 200) -> None:
        if len(table) > most_rows:
            caption = f"{caption} The first {most_rows:,} of {len(table):,} rows.".strip()
        rows = list(zip(*(_column(column.tolist()) for _, column in table.head(most_rows).items()), strict=True))
        numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
        self.blocks.append({"kind": "table", "head": list(table), "rows": rows, "numeric": numeric, "text": caption})

    def figure(self, name: str, figure: Figure, data: pd.DataFrame, caption: str) -> None:
        """Show a figure, and keep it as `figures/NAME.svg` with its data as `figures/NAME.csv`."""
        (folder := self.folder / "figures").mkdir(exist_ok=True)
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
        write_table(data, folder / f"{name}.csv")
        encoded = base64.b64encode((folder / f"{name}.svg").read_bytes()).decode()
        self.blocks.append({"kind": "figure", "name": name, "svg": encoded, "text": caption})

    def widget(self, template: str, **context: Any) -> None:
        """An interactive part from `templates/`. Pass data to its script with Jinja's `tojson`."""
        self.blocks.append({"kind": "widget", "html": Markup(TEMPLATES.get_template(template).render(context))})

    def write(self, name: str = "report.html") -> Path:
        html = TEMPLATES.get_template("page.html").render(title=self.title, lead=self.lead, blocks=self.blocks)
        (self.folder / name).write_text(html, encoding="utf-8")
        return self.folder / name

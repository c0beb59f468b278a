"""The report's figure: how long foveations last, how far saccades go, and which cue wins."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from observer.evaluation.audience import Audience
from observer.reports.page import COLOURS, Page, literal, new_figure
from observer.reports.watch.player import cue_names

BINS = {"duration_ms": np.linspace(0, 1500, 31), "amplitude_deg": np.linspace(0, 20, 41)}
TITLES = {"duration_ms": ("Foveation duration", "ms"), "amplitude_deg": ("Saccade amplitude", "degrees")}


def add_distributions(page: Page, audiences: Sequence[Audience]) -> None:
    # A viewer's last foveation is cut short by the end of the clip.
    durations = [one.duration_ms[:-1][np.diff(one.viewer) == 0] for one in audiences]
    values = {
        "duration_ms": np.concatenate(durations),
        "amplitude_deg": np.concatenate([one.amplitudes_deg() for one in audiences]),
    }
    page.heading("Eye movements")
    if not (total := len(values["duration_ms"])):
        page.text("No viewer made a saccade.")
        return
    figure, axes = new_figure(3, panel_inches=(3.4, 2.5))
    parts = []
    for panel, (name, edges) in zip(axes, BINS.items(), strict=False):
        share = np.histogram(np.minimum(values[name], edges[-1]), edges)[0] / total
        title, unit = TITLES[name]
        panel.stairs(100 * share, edges, fill=True)
        panel.set(xlabel=unit, ylabel="%", xlim=edges[[0, -1]])
        panel.set_title(f"{title}, median {np.median(values[name]):.3g}", fontsize=10, y=1)
        parts.append(pd.DataFrame({"measure": name, "from": edges[:-1], "to": edges[1:], "share": share}))
    cues, wins = cue_names(audiences[0].fixations), _wins(audiences)
    axes[2].barh(range(len(cues)), 100 * wins, color=COLOURS, tick_label=[literal(name) for name in cues])
    axes[2].set(xlabel="% of saccades", ylim=(max(len(cues), 1) - 0.5, -0.5))
    axes[2].set_title("The cue that won", fontsize=10, y=1)
    parts.append(pd.DataFrame({"measure": [f"won_{name}" for name in cues], "share": wins}))
    caption = f"{total:,} saccades, and the fixations or pursuits that they end. The last bin holds all larger values."
    page.figure("eye_movements", figure, pd.concat(parts), caption)


def _wins(audiences: Sequence[Audience]) -> np.ndarray:
    if not (columns := [f"cue_{name}" for name in cue_names(audiences[0].fixations)]):
        return np.zeros(0)
    pull = np.concatenate([one.fixations[columns].to_numpy(np.float32) for one in audiences])
    pull = pull[~np.isnan(pull).all(axis=1)]
    return np.bincount(np.nanargmax(pull, axis=1), minlength=len(columns)) / max(len(pull), 1)

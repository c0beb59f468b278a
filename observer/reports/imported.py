"""The report of an import: gaze drawn over frames, where a wrong alignment shows at once, and data quality."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus, trial_keys
from observer.evaluation.io.importing.assembly import MISSING, worst_first
from observer.reports.page import COLOURS, Page, literal, new_figure

MOST_STIMULI, MOST_POINTS = 6, 1500
MOMENTS = (0.15, 0.5, 0.85)  # shares of the time that was watched
WINDOW_MS = 150.0
FRAME_WIDTH_PX = 400
MARGIN = 0.12
HEADS = {
    "duration_ms": "length (ms)",
    "rate_hz": "rate (Hz)",
    "loss": "lost (%)",
    "precision_deg": "precision (°)",
    "precision_px": "precision (px)",
    "off_screen": "off the screen (%)",
    "off_picture": "off the picture (%)",
    "n_samples": "samples",
    "n_fixations": "fixations",
    "n_valid": "valid",
    "n_in_trials": "in trials",
    "n_trials": "trials",
}


def write_import_report(
    corpus: Corpus, quality: pd.DataFrame, files: Mapping[str, Mapping[str, Any]], folder: Path
) -> None:
    lead = f"Trials: {len(quality):,}. Viewers: {quality.viewer.nunique():,}. Stimuli: {len(corpus.stimuli):,}."
    page = Page(folder, "Imported recordings", lead)
    for setting, advice in MISSING.items():
        if any(setting in about.get("missing", []) for about in files.values()):
            page.text(f"Missing {setting}=: {advice}.", note=True)
    for note in dict.fromkeys(note for about in files.values() for note in about.get("notes", [])):
        page.text(f"Note: {note}.", note=True)
    page.heading("Alignment")
    page.text(
        "Gaze should sit on faces, text and whatever moves. If it is shifted, shrunk or upside down, check placement=, "
        "screen_px= and origin=. If it is where things were a moment earlier or later, check onset= and delay_ms=."
    )
    for number, name in enumerate(quality.stimulus.value_counts().index[:MOST_STIMULI], 1):
        _alignment(page, corpus, name, number)
    page.heading("Quality of each trial")
    shares = {name: 100 * quality[name] for name in ("loss", "off_screen", "off_picture")}
    table = worst_first(quality.assign(**shares)).dropna(axis=1, how="all")
    caption = "Worst first. Precision is the RMS distance between neighbouring samples, saccades left out."
    page.table(table.rename(columns=HEADS), caption)
    page.heading("Files")
    shown = ["format", "n_samples", "n_fixations", "n_valid", "n_in_trials", "rate_hz", "duration_ms", "n_trials"]
    table = pd.DataFrame(files.values(), index=pd.Index(list(files), name="file")).reindex(columns=shown)
    table.insert(0, "viewers", [", ".join(about["viewers"])[:60] for about in files.values()])
    table = table.dropna(axis=1, how="all").reset_index().rename(columns=HEADS)
    page.table(table, "Counts are of the whole file, before trials are cut out.")
    page.write()


def _gaze(corpus: Corpus, name: str) -> pd.DataFrame:
    """Positions with the span of time for which each holds: the samples, or else the fixations."""
    for table, clock in ((corpus.samples, "time_ms"), (corpus.fixations, "onset_ms")):
        if table is not None and (rows := (table.stimulus == name) & table.x_px.notna()).any():
            gaze = table.loc[rows, [*trial_keys(table)[1:], clock, "x_px", "y_px"]].rename(columns={clock: "time_ms"})
            return gaze.assign(end_ms=gaze.time_ms + (table.duration_ms[rows] if clock == "onset_ms" else 0))
    return pd.DataFrame()


def _alignment(page: Page, corpus: Corpus, name: str, number: int) -> None:
    about, gaze = corpus.stimuli.set_index("stimulus").loc[name], _gaze(corpus, name)
    if gaze.empty:
        page.text(f"{name}: no gaze in pixels to draw.")
        return
    moving = isinstance(about.file, str) and about.fps > 0
    times_ms = [share * gaze.end_ms.max() for share in MOMENTS] if moving else []
    parts = [gaze, *(gaze[(gaze.end_ms >= time) & (gaze.time_ms <= time + WINDOW_MS)] for time in times_ms)]
    parts = [part.iloc[:: len(part) // MOST_POINTS + 1] for part in parts]
    titles = ["All gaze", *(f"At {time / 1000:.1f} s" for time in times_ms)]
    frames: list[Any] = [None]
    if isinstance(about.file, str):
        from observer.perception.video.stimulus import Stimulus

        size = FRAME_WIDTH_PX, max(round(FRAME_WIDTH_PX * about.height_px / about.width_px), 1)
        frames = list(Stimulus(corpus.file(name)).frames_at(times_ms or [0], size))
        frames = [frames[len(frames) // 2], *frames][: len(parts)]
    shape = np.clip(np.nan_to_num(about.height_px / about.width_px, nan=0.7), 0.4, 1.2)
    side = 2 if moving else 1
    figure, axes = new_figure(side, side, (4.2, 4.2 * shape + 0.35))
    figure.suptitle(literal(name))
    colours = {viewer: COLOURS[at % len(COLOURS)] for at, viewer in enumerate(gaze.viewer.unique())}
    for panel, part, title, frame in zip(axes, parts, titles, frames, strict=True):
        _panel(panel, frame, about.width_px, about.height_px)
        panel.set_title(title, fontsize=10)
        style = {"s": 7, "alpha": 0.7, "linewidths": 0.2} if title == titles[0] else {"s": 30, "linewidths": 0.6}
        panel.scatter(part.x_px, part.y_px, c=part.viewer.map(colours), edgecolors="white", rasterized=True, **style)
    data = pd.concat([part.assign(panel=title) for part, title in zip(parts, titles, strict=True)])
    page.figure(f"alignment-{number}", figure, data, f"{name}: colours tell viewers apart; the outline is the picture.")


def _panel(panel: Any, frame: np.ndarray | None, width: float, height: float) -> None:
    panel.set_aspect("equal")
    if not width > 0:
        panel.invert_yaxis()
        return
    if frame is not None:
        panel.imshow(frame, extent=(0, width, height, 0))
    panel.plot([0, width, width, 0, 0], [0, 0, height, height, 0], color="#666666", linewidth=0.8)
    panel.set(xlim=(-MARGIN * width, (1 + MARGIN) * width), ylim=((1 + MARGIN) * height, -MARGIN * height))
    panel.set_axis_off()

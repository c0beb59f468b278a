"""The reports of `observer heatmap`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

from observer.fitting.heatmap.applying import Applied
from observer.fitting.heatmap.pictures import stretches
from observer.fitting.heatmap.scores import HUMAN_BLUR_DEG, MEASURES, NETWORK, Scored
from observer.fitting.heatmap.steps import FROM_NETWORK, PEOPLE, Steps
from observer.perception.geometry import fitted_size
from observer.reports.overlay import HEAT_STOPS
from observer.reports.page import Page, literal, new_figure

SHOWN_FILES = 12
OVERLAY_PIXELS = 1280 * 720
LOSSES = {"loss": "0.4 BCE + 0.3 MSE + 0.3 KL", "bce": "BCE", "mse": "MSE", "kl": "KL"}
STEP_COLUMNS = {"median_deg": "median (°)", "mode_deg": "mode (°)", "wasserstein_deg": "Wasserstein (°)", "ks": "KS"}


def write_scores_report(
    folder: Path, scored: Sequence[Scored], steps: Steps, epochs: pd.DataFrame | None, notes: list[str]
) -> None:
    page = Page(folder, "Heat-map network", " ".join(notes))
    for one in scored:
        name, count = one.pooled.part[0], one.pooled.stimuli[0]
        page.heading(f"{name.capitalize()}: {count:,} stimuli")
        cells = {
            label: [_with_interval(row, key) for _, row in one.pooled.iterrows()] for key, label in MEASURES.items()
        }
        chose = " These scores chose the epoch." * (name == "validation")
        caption = f"Means, with 95% intervals over scene groups. Lower is better for KL alone.{chose}"
        page.table(pd.DataFrame({"predictor": one.pooled.predictor} | cells), caption)
    page.text(
        "The centre bias was fitted on the training gaze. Human against human scores each viewer on the map of the "
        "others for NSS, AUC and bits, and half the viewers against the other half for CC, SIM and KL. Few viewers "
        "make a noisy map, so a network can beat it.",
        note=True,
    )
    _examples(page, scored[0])
    if len(steps.lengths_deg[PEOPLE]):
        _steps(page, steps)
    if epochs is not None:
        _losses(page, epochs)
    page.write()


def _with_interval(row: pd.Series, key: str) -> str | None:
    if pd.isna(row[key]):
        return None
    margin = row[f"{key}_high"] - row[key]
    return f"{row[key]:.2f}" + f"\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{margin:.2f}" * bool(margin > 0)


def overlaid(rgb: np.ndarray, density: np.ndarray) -> np.ndarray:
    """The picture under its map, in the colours of the other reports, scaled to the map's own peak."""
    level = 255 * np.sqrt(cv2.resize(density / density.max(), rgb.shape[1::-1]))
    heat = np.dstack([np.interp(level, HEAT_STOPS[:, 0], part) for part in HEAT_STOPS[:, 1:].T])
    return (rgb + (heat[..., :3] - rgb) * heat[..., 3:] / 200).round().astype(np.uint8)


def _show(panel: Any, rgb: np.ndarray, size: Sequence[float], title: str) -> None:
    panel.imshow(rgb, extent=(0, size[0], size[1], 0), interpolation="none")
    panel.set_title(literal(title), fontsize=10)


def _examples(page: Page, scored: Scored) -> None:
    own = scored.pictures[scored.pictures.predictor == NETWORK].sort_values("nss", ascending=False)
    chosen = own.iloc[np.unique(np.linspace(0, len(own) - 1, 4).round().astype(int))]
    figure, axes = new_figure(len(chosen), 2, (2.6, 2.2))
    for row, above, below in zip(chosen.itertuples(), *axes.reshape(2, -1), strict=True):
        picture = scored.part.pictures[row.picture]
        size, name = picture.gaze.size_deg.tolist(), picture.stimulus[:18]
        _show(above, overlaid(picture.rgb, scored.densities[row.picture]), size, f"{name}: NSS {row.nss:.2f}")
        _show(below, overlaid(picture.rgb, picture.blurred(HUMAN_BLUR_DEG)), size, "people")
        above.set_axis_off(), below.set_axis_off()
    page.heading("From the best picture to the worst")
    page.figure("examples", figure, chosen, "The network above and people below, at even steps in the rank of NSS.")


def _steps(page: Page, steps: Steps) -> None:
    figure, (density, tail) = new_figure(2, panel_inches=(5, 3.2))
    edges = np.linspace(0, max(np.quantile(own, 0.995) for own in steps.lengths_deg.values()) + 1e-6, 41)
    data = pd.DataFrame({"from_deg": edges[:-1], "to_deg": edges[1:]})
    for source, own in steps.lengths_deg.items():
        data[source] = np.histogram(own, edges)[0] / len(own) / edges[1]
        density.stairs(data[source], edges, label=source, linewidth=1.5)
        tail.plot(edges, np.searchsorted(own, edges) / len(own))
    density.set(xlabel="step (°)", ylabel="density (per °)")
    tail.set(xlabel="step (°)", ylabel="share of steps that are shorter")
    density.legend(frameon=False, fontsize=9)
    people, drawn = (steps.table.set_index("fixations").loc[source] for source in (PEOPLE, FROM_NETWORK))
    floor = f", against {people.wasserstein_deg:.2f}° between halves of the people" * pd.notna(people.wasserstein_deg)
    page.heading("A map is not a scanpath")
    page.text(
        "Each human fixation was replaced by an independent draw from the map. The median step goes from "
        f"{people.median_deg:.1f}° to {drawn.median_deg:.1f}°, and the step lengths lie {drawn.wasserstein_deg:.2f}° "
        f"from the human ones{floor}. Draws from the people's own map show how much of that a perfect map would mend."
    )
    page.figure("steps", figure, data, "Distances between consecutive fixations.")
    caption = "Distances are to the people's steps. In the people's row they are between random halves of the viewers."
    page.table(steps.table.rename(columns=STEP_COLUMNS), caption)


def _losses(page: Page, epochs: pd.DataFrame) -> None:
    figure, axes = new_figure(len(LOSSES), panel_inches=(2.6, 2.4))
    for panel, (key, label) in zip(axes, LOSSES.items(), strict=True):
        for part, own in epochs.groupby("part"):
            panel.plot(own.epoch, own[key], ".-", label=part)
        panel.axvline(epochs.epoch[epochs.chosen].iloc[0], color="grey", linestyle=":")
        panel.set(xlabel="epoch", ylabel=label)
        panel.locator_params("x", integer=True)
    axes[0].legend(frameon=False)
    page.heading("Training")
    page.figure("losses", figure, epochs, "The dotted line is the epoch that was kept.")


def write_maps(folder: Path, applied: Mapping[str, Applied]) -> None:
    """Each file's maps as an array, and its middle picture under its map."""
    for name in ("maps", "overlays"):
        (folder / name).mkdir()
    shown = list(applied)[:SHOWN_FILES]
    figure, axes = new_figure(columns := min(len(shown), 3), -(-len(shown) // columns), (10 / columns, 7.5 / columns))
    panels, rows = dict(zip(shown, axes, strict=False)), []
    for name, (stimulus, maps) in applied.items():
        np.save(folder / "maps" / f"{name}.npy", maps)
        edges_ms, stack = stretches(stimulus), maps.reshape(-1, *maps.shape[-2:])
        time_ms = edges_ms[len(stack) // 2 :][:2].mean()
        size = fitted_size(stimulus.width_px, stimulus.height_px, OVERLAY_PIXELS, 1)
        picture = overlaid(next(stimulus.frames_at([time_ms], size)), stack[len(stack) // 2])
        (folder / "overlays" / f"{name}.jpg").write_bytes(cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes())
        if name in panels:
            small = cv2.resize(picture, None, fx=0.9 / columns, fy=0.9 / columns, interpolation=cv2.INTER_AREA)
            _show(panels[name], small, size, name[:40] + f" at {time_ms / 1000:.1f} s" * (not stimulus.is_still))
        rows.append({"file": stimulus.path.name, "pictures": len(stack), "maps": f"maps/{name}.npy"})
    for panel in axes:
        panel.set_axis_off()
    page = Page(folder, "Heat maps", "Where the network expects people to look. Each map is scaled to its own peak.")
    page.figure("maps", figure, pd.DataFrame(rows[:SHOWN_FILES]), "The folder overlays/ holds a picture for each file.")
    page.table(pd.DataFrame(rows))
    page.write()

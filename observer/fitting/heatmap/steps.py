"""Saccade lengths between fixations that are drawn independently from a heat map, which knows nothing of order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from observer.evaluation.levy.histogram import mode
from observer.evaluation.levy.steps import fixation_steps
from observer.evaluation.measures.distances import distances, ordered
from observer.evaluation.protocol.splits import shuffled
from observer.fitting.heatmap.pictures import Part
from observer.fitting.heatmap.scores import HUMAN_BLUR_DEG
from observer.perception.features.heatmap_weights import MAP_CELLS

PEOPLE, FROM_NETWORK, FROM_PEOPLE = "people", "drawn from the network's map", "drawn from the people's own map"
HALVINGS = 20


class Steps(NamedTuple):
    lengths_deg: dict[str, np.ndarray]
    table: pd.DataFrame  # the people's distances are those between halves of them


def independent_steps(part: Part, densities: Sequence[np.ndarray], seed: int) -> Steps:
    """Each human fixation keeps its trial and time, and gets a new place that ignores the one before."""
    rng, pictures = np.random.default_rng(seed), part.pictures
    places = {
        PEOPLE: [one.xy_share for one in pictures],
        FROM_NETWORK: [draw(density, len(one.gaze), rng) for one, density in zip(pictures, densities, strict=True)],
        FROM_PEOPLE: [draw(one.blurred(HUMAN_BLUR_DEG), len(one.gaze), rng) for one in pictures],
    }
    table = pd.DataFrame(
        {
            "stimulus": np.repeat([one.stimulus for one in pictures], [len(one.gaze) for one in pictures]),
            "viewer": np.concatenate([one.gaze.viewers[one.gaze.trial] for one in pictures]),
        }
        | {
            name: np.concatenate([getattr(one.gaze, name) for one in pictures])
            for name in ("trial", "onset_ms", "duration_ms")
        }
    )
    size_px = part.corpus.stimuli.set_index("stimulus").loc[table.stimulus, ["width_px", "height_px"]].to_numpy(float)
    steps = {}
    for source, shares in places.items():
        x_px, y_px = (np.concatenate(shares) * size_px).T
        steps[source] = fixation_steps(replace(part.corpus, fixations=table.assign(x_px=x_px, y_px=y_px)))
    lengths, rows = {source: ordered(own.step_deg) for source, own in steps.items()}, []
    for source, own in lengths.items():
        apart = _between_halves(steps[source], seed) if source == PEOPLE else distances(own, lengths[PEOPLE])[:2]
        row = {"fixations": source, "steps": len(own), "median_deg": pd.Series(own).median()}
        rows.append(row | {"mode_deg": mode(own), "wasserstein_deg": apart[0], "ks": apart[1]})
    return Steps(lengths, pd.DataFrame(rows))


def draw(density: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 2) independent positions, as shares of the picture's size."""
    cells = rng.choice(density.size, count, p=density.ravel().astype(float) / density.sum(dtype=float))
    return (np.column_stack(np.divmod(cells, MAP_CELLS)[::-1]) + rng.random((count, 2))) / MAP_CELLS


def _between_halves(steps: pd.DataFrame, seed: int) -> tuple[float, ...]:
    viewers, found = set(steps.viewer), []
    for halving in range(HALVINGS):
        half = steps.viewer.isin(shuffled(viewers, f"{seed}/{halving}")[::2])
        found.append(distances(ordered(steps.step_deg[half]), ordered(steps.step_deg[~half]))[:2])
    return tuple(pd.DataFrame(found).mean())

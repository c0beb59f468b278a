"""A network's maps against people's gaze, beside the centre bias and the people themselves."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from observer.evaluation.likeness import scene_groups
from observer.evaluation.measures.centre_bias import CentreBias
from observer.evaluation.measures.information import bits_over_centre
from observer.evaluation.measures.maps import auc, cc, kl, nss, sim
from observer.evaluation.protocol.bootstrap import interval, resampled_counts, resampled_means
from observer.evaluation.protocol.splits import shuffled
from observer.fitting.heatmap.pictures import CELL_CENTRES, Part, Picture
from observer.perception.features.heatmap_weights import MAP_CELLS
from observer.support.progress import progress

NETWORK, CENTRE, HUMANS = "network", "centre bias", "human against human"
MEASURES = {"nss": "NSS", "auc": "AUC", "cc": "CC", "sim": "SIM", "kl": "KL", "bits_over_centre": "bits over centre"}
HUMAN_BLUR_DEG = 1.0  # the benchmarks' convention, whatever blur was trained on
CENTRE_SHARE = 0.1  # of a map made from people, since the next viewer may look where none of them did
MOST_HANDS = 16  # a larger audience is left out a sixteenth at a time
CELLS = MAP_CELLS**2
CELL_SHARES = np.stack(np.meshgrid(CELL_CENTRES, CELL_CENTRES), axis=-1).reshape(-1, 2)


@dataclass(frozen=True)
class Scored:
    part: Part
    densities: list[np.ndarray] = field(repr=False)
    pictures: pd.DataFrame  # a row for each picture and predictor
    stimuli: pd.DataFrame
    pooled: pd.DataFrame


def score(name: str, part: Part, densities: Iterable[np.ndarray], centre: CentreBias, seed: int) -> Scored:
    """Score a network's maps on some pictures, with every stimulus counting once. `name` labels the rows."""
    kept, rows, baseline = [], [], centre.over_uniform(CELL_SHARES)
    baseline /= baseline.sum()
    with progress("Scoring", len(part.pictures)) as advance:
        for number, (picture, density) in enumerate(zip(part.pictures, densities, strict=True)):
            kept.append(density.astype(np.float32))
            people, cells = picture.blurred(HUMAN_BLUR_DEG).ravel(), picture.cells
            found = {
                predictor: _at_fixations(flat, cells, centre) | _between_maps(flat, people)
                for predictor, flat in ((NETWORK, density.ravel()), (CENTRE, baseline))
            }
            found[CENTRE]["bits_over_centre"] = 0.0  # by definition; the grid would leave a rounding error
            found[HUMANS] = _among_people(picture, baseline, centre, seed)
            facts = {"picture": number, "stimulus": picture.stimulus, "fixations": len(cells)}
            rows += [facts | {"predictor": predictor} | figures for predictor, figures in found.items()]
            advance(1)
    pictures = pd.DataFrame(rows).reindex(columns=["picture", "stimulus", "predictor", "fixations", *MEASURES])
    how = {"fixations": "sum"} | dict.fromkeys(MEASURES, "mean")
    stimuli = pictures.groupby(["stimulus", "predictor"], sort=False).agg(how).reset_index()
    stimuli.insert(1, "group", stimuli.stimulus.map(scene_groups(part.corpus)))
    pooled = pd.DataFrame([_pooled(own, seed) for _, own in stimuli.groupby("predictor", sort=False)])
    for table in (stimuli, pooled):
        table.insert(0, "part", name)
    return Scored(part, kept, pictures, stimuli, pooled)


def _at_fixations(density: np.ndarray, cells: np.ndarray, centre: CentreBias) -> dict[str, float]:
    fixated = np.bincount(cells, minlength=CELLS)
    bits = bits_over_centre(density[cells], CELLS, CELL_SHARES[cells], centre).mean()
    return {"nss": float(nss(density, fixated)), "auc": float(auc(density, fixated)), "bits_over_centre": bits}


def _between_maps(density: np.ndarray, people: np.ndarray) -> dict[str, float]:
    return {measure.__name__: float(measure(density, people)) for measure in (cc, sim, kl)}


def _among_people(picture: Picture, baseline: np.ndarray, centre: CentreBias, seed: int) -> dict[str, float]:
    """Each viewer's fixations on the map of all the others; for measures between maps, half against half."""
    viewers, cells = picture.gaze.viewers[picture.gaze.trial], picture.cells
    if len(order := shuffled(set(viewers), f"{seed}/{picture.stimulus}")) < 2:
        return {}
    hand = pd.Index(order).get_indexer(viewers) % MOST_HANDS

    def predicted(rows: np.ndarray) -> np.ndarray:
        return (1 - CENTRE_SHARE) * picture.blurred(HUMAN_BLUR_DEG, rows).ravel() + CENTRE_SHARE * baseline

    left_out = [_at_fixations(predicted(hand != k), cells[hand == k], centre) for k in range(hand.max() + 1)]
    means = {name: np.average([one[name] for one in left_out], weights=np.bincount(hand)) for name in left_out[0]}
    return means | _between_maps(predicted(hand % 2 == 0), picture.blurred(HUMAN_BLUR_DEG, hand % 2 == 1).ravel())


def _pooled(own: pd.DataFrame, seed: int) -> dict[str, object]:
    group, groups = own.group.factorize()
    counts, row = resampled_counts(len(groups), seed), {"predictor": own.predictor.iloc[0], "stimuli": len(own)}
    for measure in MEASURES:
        mean = float(own[measure].mean())
        low, high = interval(mean, resampled_means(own[measure], group, counts), len(groups))
        row |= {measure: mean, f"{measure}_low": low, f"{measure}_high": high}
    return row

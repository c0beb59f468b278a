"""Audiences as maps, slice by slice in time, and what the other scenes say about where people look."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from observer.evaluation.measures import maps
from observer.evaluation.measures.centre_bias import (
    STANDARD,
    UNIFORM_SHARE,
    CentreBias,
    centre_bias_of,
    centre_variance,
)
from observer.evaluation.measures.density import KERNEL_DEG, MOMENT_MS
from observer.evaluation.scanpaths import Scanpaths

SMALLEST_CELL_DEG = 0.5
MOST_CELLS = 64  # along the longer side
SLICES_AT_ONCE = 20  # so that a film needs no more memory than a clip
NAMES = ("nss", "auc", "sauc", "cc", "sim", "kl")


def _cells(xy_share: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    x, y = np.minimum((xy_share * shape + 1e-9).astype(int), np.subtract(shape, 1)).T
    return x * shape[1] + y


class OtherScenes:
    """The reference's gaze on every scene group but one."""

    def __init__(self, clips: Mapping[str, Scanpaths], group_of: Mapping[str, str]) -> None:
        self._groups: dict[str, list[Scanpaths]] = defaultdict(list)
        for name in sorted(name for name, paths in clips.items() if len(paths)):
            self._groups[group_of[name]].append(clips[name])
        self._variances = {group: [centre_variance(paths) for paths in own] for group, own in self._groups.items()}
        self._totals: dict[tuple[int, int], np.ndarray] = {}

    def centre(self, group: str) -> CentreBias | None:
        others = [variance for name, own in self._variances.items() if name != group for variance in own]
        return centre_bias_of(np.mean(others, axis=0)) if others else None

    def looks(self, group: str, shape: tuple[int, int]) -> np.ndarray:
        """Whole milliseconds spent in each cell."""
        if shape not in self._totals:
            self._totals[shape] = self._held([paths for own in self._groups.values() for paths in own], shape)
        return self._totals[shape] - self._held(self._groups.get(group, []), shape)

    @staticmethod
    def _held(clips: list[Scanpaths], shape: tuple[int, int]) -> np.ndarray:
        held = np.zeros(shape[0] * shape[1])
        for paths in clips:
            held += np.bincount(_cells(paths.xy_deg / paths.size_deg, shape), np.ceil(paths.duration_ms), len(held))
        return held


class Grid:
    """One clip's maps."""

    def __init__(self, size_deg: np.ndarray, slice_ms: float, others: OtherScenes, group: str) -> None:
        columns, rows = np.maximum(size_deg / max(SMALLEST_CELL_DEG, size_deg.max() / MOST_CELLS), 1).round()
        self.shape, self.size_deg = (int(columns), int(rows)), size_deg
        self.moments = max(1, round(slice_ms / MOMENT_MS))
        self.negatives = others.looks(group, self.shape)

    def scores(self, reference: np.ndarray, audiences: Mapping[str, np.ndarray | None]) -> dict[str, dict[str, float]]:
        """Each audience's measures, as the mean over the slices in which the reference looks at the picture.

        Gaze is as `gaze_at` gives it. None stands for the centre bias, whose own density is scored.
        """
        axes = [(np.arange(n) + 0.5) / n for n in self.shape]
        blur_x, blur_y = (_blur(axis * extent) for axis, extent in zip(axes, self.size_deg, strict=True))
        centre = STANDARD.over_uniform(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)).ravel()

        def blurred(counts: np.ndarray) -> np.ndarray:
            return (blur_x.T @ counts.reshape(-1, *self.shape) @ blur_y).reshape(counts.shape)

        found: dict[str, list[np.ndarray]] = {role: [] for role in audiences}
        for start in range(0, len(reference), step := self.moments * SLICES_AT_ONCE):
            moments = slice(start, min(start + step, len(reference)))
            fixated = self._counts(reference[moments], moments.stop - start)
            if not (seen := fixated.any(axis=1)).any():
                continue
            human = blurred(fixated := fixated[seen])
            for role, gaze in audiences.items():
                model = (
                    centre
                    if gaze is None
                    else _floored(blurred(self._counts(gaze[moments], moments.stop - start)[seen]))
                )
                by_fixation = (
                    maps.nss(model, fixated),
                    maps.auc(model, fixated),
                    maps.auc(model, fixated, self.negatives),
                )
                found[role].append(np.array([*by_fixation, *(f(model, human) for f in (maps.cc, maps.sim, maps.kl))]))
        return {
            role: dict(zip(NAMES, np.hstack(parts).mean(axis=1).tolist(), strict=True)) if parts else {}
            for role, parts in found.items()
        }

    def _counts(self, gaze: np.ndarray, moments: int) -> np.ndarray:
        """(slices, cells)"""
        moment, trial = np.nonzero(~np.isnan(gaze[..., 0]))
        cells, slices = len(self.negatives), -(-moments // self.moments)
        index = moment // self.moments * cells + _cells(gaze[moment, trial] / self.size_deg, self.shape)
        return np.bincount(index, minlength=slices * cells).reshape(slices, cells).astype(float)


def _blur(centres_deg: np.ndarray) -> np.ndarray:
    """Row k spreads cell k over the picture, and sums to one."""
    kernel = np.exp(-0.5 * np.minimum(((centres_deg[:, None] - centres_deg) / KERNEL_DEG) ** 2, 200))
    return kernel / kernel.sum(axis=1, keepdims=True)


def _floored(density: np.ndarray) -> np.ndarray:
    """Maps mixed with a uniform share, so that KL is finite. A slice with no gaze becomes uniform."""
    return density + np.maximum(density.sum(axis=1, keepdims=True), 1) * UNIFORM_SHARE / density.shape[1]

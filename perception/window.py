"""A stretch of evidence in degrees, and what each viewer's retina gets of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numba import njit

from observer.perception.features.extractor import LAYER
from observer.perception.features.readout import SMEAR_TICKS
from observer.perception.fovea import foveal_features
from observer.perception.gate import Gate
from observer.perception.geometry import TICK_MS, Geometry
from observer.perception.percept import LEAST_SPREAD_DEG, THING, Percept
from observer.perception.retina import visibility
from observer.perception.things.regions import REGION

SIDE_STEPS = 16  # to an octave: pictures whose sides differ by less share a table of visibility


class Window:
    """Evidence from `first_tick` on. `cycles` gives each layer's bands. Without a gate, everything is seen."""

    def __init__(
        self,
        arrays: Mapping[str, np.ndarray],
        first_tick: int,
        cycles: Mapping[str, Sequence[float]],
        geometry: Geometry,
        gate: Gate | None,
        prompts: tuple[str, ...] = (),
    ) -> None:
        self.first_tick, self.gate, self.prompts = first_tick, gate, prompts
        self.size_deg, self._px_per_deg = geometry.size_deg, float(geometry.px_per_deg.min())
        size, side_deg = self.size_deg.astype(np.float32), math.sqrt(self.size_deg.prod())
        self.velocity_deg_s = arrays["flow"].astype(np.float32) * (size * np.float32(1000 / TICK_MS))
        self.ticks, *grid = self.velocity_deg_s.shape[:3]
        self.grid = (grid[0], grid[1])
        self.surface = arrays["surface"].astype(np.float32)
        self.scene_speed_deg_s = arrays["scene_speed"][:, 0] * (side_deg * 1000 / TICK_MS)
        self.pan = arrays["pan"].astype(float)
        self.layers = {name: arrays[LAYER + name].astype(np.float32) for name in cycles}
        if gate and gate.mask_deg:
            self.surface, self.velocity_deg_s = 0 * self.surface, 0 * self.velocity_deg_s
        self.picture, self.filled = arrays["picture"], arrays["picture"][:, 2:].prod(1)
        # A band's cycles are counted across the picture, which may be smaller than the frame.
        steps, self._table = np.unique(np.rint(np.log2(self.filled) / 2 * SIDE_STEPS), return_inverse=True)
        sides_deg, frame = side_deg * 2.0 ** (steps / SIDE_STEPS), (self.grid, tuple(self.size_deg), gate)
        self._visible = {
            name: np.stack([_visibility(tuple(np.divide(bands, side)), *frame) for side in sides_deg])
            for name, bands in cycles.items()
        }
        self.last_cut_ms = arrays["cut_tick"][:, 0] * TICK_MS
        cuts_ms = np.append(np.unique(self.last_cut_ms), np.inf)
        self.next_cut_ms = cuts_ms[np.searchsorted(cuts_ms, self.last_cut_ms, "right")]
        regions = arrays["regions"].view(REGION)[..., 0]
        self.things = things = np.zeros(regions.shape, THING)
        self.slots: int = len(things[0])
        for name in ("track", "label", "score", "interest", "entry", "motion", "surprise"):
            things[name] = regions[name]
        things["recognised"], things["age_ms"], things["letter_deg"] = (
            1,
            regions["age"] * TICK_MS,
            regions["letter"] * size[0],
        )
        things["box_deg"], things["focus_deg"] = regions["box"] * np.tile(size, 2), regions["focus"] * size
        for name in ("velocity", "own_velocity"):
            things[f"{name}_deg_s"] = regions[name] * size * (1000 / TICK_MS)
        smeared = np.hypot(regions["spread"], SMEAR_TICKS * regions["velocity"])
        things["spread_deg"] = np.hypot(smeared * size, LEAST_SPREAD_DEG)
        x, y, width, height = np.moveaxis(things["box_deg"], -1, 0)
        # A line of text is gated by the size of its letters, where it comes nearest to the gaze.
        is_line, self.contrast = things["letter_deg"] > 0, regions["contrast"]
        self.gated_size_deg = np.where(is_line, height, np.sqrt(width * height))
        optics = (
            x,
            y,
            self.gated_size_deg,
            self.contrast,
            regions["spacing"] * side_deg,
            things["track"],
            is_line * width / 2,
        )
        self._optics = np.stack(optics, dtype=np.float32)

    def index(self, time_ms: np.ndarray) -> np.ndarray:
        """The index of the last tick that is not later than each time."""
        return np.minimum(np.maximum(time_ms // TICK_MS, 0).astype(np.int64) - self.first_tick, self.ticks - 1)

    def chances(self, index: np.ndarray, gaze_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every slot's eccentricity, and its probabilities of detection and recognition. Each is (viewers, slots)."""
        x, y, size_deg, contrast, spacing_deg, _, reach_deg = self._optics[:, index]
        gaze = gaze_deg.astype(np.float32)
        eccentricity_deg = np.sqrt(np.maximum(abs(x - gaze[:, :1]) - reach_deg, 0) ** 2 + (y - gaze[:, 1:]) ** 2)
        if self.gate is None:
            return eccentricity_deg, np.ones_like(x), np.ones_like(x)
        return eccentricity_deg, *self.gate.probabilities(
            size_deg, eccentricity_deg, contrast, spacing_deg, self._px_per_deg
        )

    def perceive(
        self,
        index: np.ndarray,
        time_ms: np.ndarray,
        gaze_deg: np.ndarray,
        looked_index: np.ndarray,
        gate_noise: Callable[[np.ndarray], np.ndarray],
        maps: bool = True,
    ) -> Percept:
        """Ticks `index` seen from `gaze_deg`, with things moved on to `time_ms`. `looked_index` is the last look's.

        `gate_noise` gives a uniform number for each of (viewers, slots) tracks.
        """
        _, detected, recognised = self.chances(index, gaze_deg)
        shown_ms = (index + self.first_tick) * TICK_MS
        ages_s = np.minimum(time_ms - shown_ms, 2 * TICK_MS) / 1000
        things = np.zeros((len(index), self.slots), THING)
        _admit(self.things, index, ages_s, gate_noise(self._optics[5, index]), detected, recognised, things)
        cells = np.minimum(gaze_deg[:, ::-1] / self.size_deg[::-1] * self.grid, np.subtract(self.grid, 1)).astype(
            np.int64
        )
        seen = (self.surface, self.velocity_deg_s, self.scene_speed_deg_s, self.filled, index, looked_index, cells)
        foveated, features = foveal_features(things, gaze_deg, self.size_deg, *seen)
        features["pan_x"], features["pan_y"] = self.pan[index].T
        where = index, self._table[index], cells
        gated = {name: _weigh(layer, self._visible[name], *where) for name, layer in self.layers.items() if maps}
        frame = self.size_deg, self.grid, self.prompts
        return Percept(things, gated, foveated, features, *frame, picture=self.picture[index], shown_ms=shown_ms)


@lru_cache(maxsize=128)
def _visibility(
    bands_cpd: tuple[float, ...], grid: tuple[int, int], size_deg: tuple[float, float], gate: Gate | None
) -> np.ndarray:
    """(bands, 2 rows - 1, 2 columns - 1), with the fovea in the middle."""
    dy, dx = (np.arange(1 - cells, cells) * side / cells for cells, side in zip(grid, size_deg[::-1], strict=True))
    eccentricity_deg = np.hypot(dx, dy[:, None])
    visible = visibility(np.reshape(bands_cpd, (-1, 1, 1)) * bool(gate), eccentricity_deg)
    return (visible * (gate.shows(eccentricity_deg) if gate else 1)).astype(np.float32)


@njit(cache=True, fastmath=True)
def _weigh(
    layer: np.ndarray, visible: np.ndarray, index: np.ndarray, table: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    _, bands, rows, columns = layer.shape
    seen = np.zeros((len(index), rows, columns), np.float32)
    # Flat and unsigned indices let the compiler work on eight cells at once.
    values, weights, total = layer.reshape(-1), visible.reshape(-1), seen.reshape(-1)
    for v in range(len(index)):
        for band in range(bands):
            for row in range(rows):
                to = np.uint64((v * rows + row) * columns)
                source = np.uint64(((index[v] * bands + band) * rows + row) * columns)
                line = (table[v] * bands + band) * (2 * rows - 1) + row + rows - 1 - cells[v, 0]
                weight = np.uint64(line * (2 * columns - 1) + columns - 1 - cells[v, 1])
                for column in range(np.uint64(columns)):
                    total[to + column] += values[source + column] * weights[weight + column]
    return seen


@njit(cache=True)
def _admit(
    present: np.ndarray,
    index: np.ndarray,
    ages_s: np.ndarray,
    gate_noise: np.ndarray,
    detected: np.ndarray,
    recognised: np.ndarray,
    things: np.ndarray,
) -> None:
    """Pack the admitted things at the front, so that no gap reveals one that was not admitted."""
    for v in range(len(index)):
        count = 0
        for slot in range(present.shape[1]):
            things[v, slot]["track"] = things[v, slot]["label"] = -1
            source = present[index[v], slot]
            if source["track"] < 0 or gate_noise[v, slot] > detected[v, slot]:
                continue
            known = gate_noise[v, slot] <= recognised[v, slot]
            if known:
                things[v, count] = source
            thing = things[v, count]
            thing["track"], thing["age_ms"], thing["entry"] = source["track"], source["age_ms"], source["entry"]
            thing["motion"], thing["surprise"] = source["motion"], source["surprise"]
            for axis in range(2):
                moved_deg = source["velocity_deg_s"][axis] * ages_s[v]
                thing["box_deg"][axis] = source["box_deg"][axis] + moved_deg
                thing["box_deg"][axis + 2] = source["box_deg"][axis + 2]
                thing["velocity_deg_s"][axis] = source["velocity_deg_s"][axis]
                thing["own_velocity_deg_s"][axis] = source["own_velocity_deg_s"][axis]
                thing["focus_deg"][axis] += moved_deg * known
            count += 1

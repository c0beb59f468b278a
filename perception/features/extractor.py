"""From a stimulus to each tick's evidence: the cheap scan, the networks on keyframes, and tracks in between."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import cv2
import numpy as np

from observer.perception.cache.entries import Arrays
from observer.perception.features.blobs import Blobs
from observer.perception.features.readout import LEAD_TICKS, Readout
from observer.perception.features.text import TextFinder, follow_lines
from observer.perception.flow import Motion, cell_centres, foreseen, sample, shrink
from observer.perception.fovea import surface
from observer.perception.networks import Network, Proposals
from observer.perception.retina import LEARNED_CYCLES
from observer.perception.scanning.scanner import Look, Scanner, grid_of
from observer.perception.things import tracks
from observer.perception.things.boxes import areas, box_means, intersections
from observer.perception.things.regions import CORE, REGION, UNCROWDED, Appeal, choose, empty, measure, plain, within
from observer.perception.video.stimulus import Stimulus
from observer.support.schema import Setting, validated

LAYER = "layer/"  # starts the name of each array that is a map for the gate to weigh
MEANS_TEXT = re.compile(r"\b(text|subtitles?|captions?|titles?|words?|writing|ticker)$", re.I)


@validated
class Extractor:
    """Every part can be swapped for any callable with the same signature. With no `detector`, blobs are used."""

    def __init__(
        self,
        flow: Callable[..., Motion],
        saliency: Any,
        detector: Callable[[np.ndarray, tuple[str, ...]], Proposals] | None = None,
        encoder: Any | None = None,
        readout: Readout | None = None,
        text: TextFinder | None = None,
        prompts: Annotated[str | Sequence[str], Setting("what the detector names, unless the user prompts it")] = (),
        keyframe_ms: Annotated[float, Setting("the networks run at least this often while anything moves", 0)] = 3000,
        regions: Annotated[int, Setting("how many things are kept at each tick", 1, 1000)] = 48,
        least_score: Annotated[float, Setting("for a region to be named", 0)] = 0.1,
        least_share: Annotated[float, Setting("the same, as a share of its prompt's best in the shot", 0, 1)] = 0,
        device: str = "auto",
        precision: Annotated[Literal["auto", "bf16", "fp32"], Setting("auto is bf16 where it is native")] = "auto",
    ) -> None:
        self.scanner = Scanner(flow, saliency, keyframe_ms)
        self.detector, self.encoder, self.readout, self.text = detector or Blobs(), encoder, readout, text
        self.prompts = (prompts,) if isinstance(prompts, str) else tuple(map(str, prompts))
        self.slots, self.least_score, self.least_share = regions, least_score, least_share
        self.cycles = dict(saliency.cycles) | ({"patches": (LEARNED_CYCLES,)} if readout and encoder else {})
        if readout:
            readout.check_suits(detector=detector, encoder=encoder)
        for network in (detector, encoder):
            if isinstance(network, Network):
                network.device, network.precision = device, precision

    @property
    def fingerprint(self) -> dict[str, str]:
        """Model revisions and the read-out's hash."""
        parts: dict[str, Any] = {"detector": self.detector, "encoder": self.encoder, "readout": self.readout}
        parts["text"] = self.text
        return {name: part.fingerprint for name, part in parts.items() if hasattr(part, "fingerprint")}

    def ticks(self, stimulus: Stimulus, state: Arrays, first_tick: int) -> Iterator[Arrays]:
        grid = grid_of(stimulus.width_px, stimulus.height_px)
        for tick, look in enumerate(self.scanner.scan(stimulus, state, first_tick), first_tick):
            if look.motion.cut or not tick:
                state["cut_tick"] = np.array([tick])
            yield self._evidence(look, state, grid)

    def glance(self, look: Look, tracked: np.ndarray, grid: tuple[int, int], next_track: int) -> Arrays:
        """The evidence in one keyframe alone. Its things take the names and pasts of those `tracked`."""
        state = {"next_track": np.array([next_track]), "cut_tick": np.array([0])}
        evidence = self._evidence(replace(look, fresh=True), state, grid)
        tracks.link(evidence["regions"].view(REGION)[:, 0], tracked, next_track)
        return evidence

    def _evidence(self, look: Look, state: Arrays, grid: tuple[int, int]) -> Arrays:
        """One tick's arrays. Maps are made for the picture, and laid into the `grid` of the whole frame."""
        motion, box = look.motion, look.box
        things = self._things(look, self._regions(look, state), state)
        layers = {name: layer for name, layer in look.layers.items() if name in self.cycles}
        if self.readout and "patches" in state:
            layers["patches"] = self.readout.weigh("patch", sample(state["patches"], state["origins"]), look.activity)[
                None
            ]
        places = (cell_centres(*grid) - box[:2]) / box[2:] + 0.5
        inside = (abs(places - 0.5) <= 0.5).all(-1)
        ahead = (
            sample(foreseen(motion.arriving, motion.camera, LEAD_TICKS), places) if motion.arriving.any() else places
        )
        layers = {name: np.stack([sample(band, ahead) * inside for band in layer]) for name, layer in layers.items()}
        sides = np.array(grid[::-1], np.float32) / np.sqrt(np.prod(grid)) * box[2:]
        flow = sample(cv2.blur(motion.arriving, (3, 3)), places) * box[2:] * inside[..., None]
        return {
            "regions": plain(things),
            "picture": box,
            "flow": flow.astype(np.float16),
            "surface": np.array([sample(part, places) for part in surface(look.rgb, motion.arriving.shape[:2])], "f2"),
            "scene_speed": np.array([np.linalg.norm(motion.arriving * sides, axis=-1).mean()], np.float32),
            "pan": look.pan,
            "cut_tick": state["cut_tick"],
            **{LAYER + name: np.minimum(layer, 6e4).astype(np.float16) for name, layer in layers.items()},
        }

    def _regions(self, look: Look, state: Arrays) -> np.ndarray:
        """The networks' regions at this tick, with their weight at rest."""
        motion, cells = look.motion, cell_centres(*look.activity.shape[:2])
        if look.fresh:
            regions = absent = empty(0)
        else:
            regions = tracks.carry(state["regions"].view(REGION)[:, 0], motion)
            absent = tracks.remembered(state["absent"].view(REGION)[:, 0], motion)
            state["origins"] = sample(state["origins"], cells - motion.arriving)
        if look.keyframe is not None:
            earlier, regions = np.concatenate([regions, absent]), self._detected(look, state)
            state["next_track"] = np.array([tracks.link(regions, earlier, int(state["next_track"][0]), look.fresh)])
            state["origins"], absent = cells, tracks.with_sightings(absent, regions)
        state.update(regions=plain(regions), absent=plain(absent))
        return regions[regions["track"] >= 0]

    def _detected(self, look: Look, state: Arrays) -> np.ndarray:
        assert look.keyframe is not None
        proposals = self.detector(look.keyframe, self.prompts)
        appeal = Appeal.none(proposals.boxes)
        if self.readout:
            tokens = self.encoder.tokens(look.keyframe) if self.encoder else None
            appeal, patches = self.readout(proposals, tokens, box_means(look.activity, proposals.boxes))
            if patches is not None:
                state["patches"] = shrink(patches, look.activity.shape[:2])
        state["best"] = np.maximum(proposals.scores.max(0, initial=0), 0 if look.fresh else state.get("best", 0))
        least_scores = np.maximum(self.least_score, self.least_share * state["best"])
        regions = choose(proposals, appeal, self.slots, least_scores)
        if self.readout:
            regions["interest"] /= self.readout.stirring(regions["stir"], box_means(look.activity, regions["box"]))
        regions["velocity"] = box_means(look.motion.arriving, regions["box"], CORE)
        regions["own_velocity"] = regions["velocity"] - box_means(look.motion.camera, regions["box"])
        return regions

    def _things(self, look: Look, regions: np.ndarray, state: Arrays) -> np.ndarray:
        """Regions, movers and lines of text in slots, in shares of the frame. The weakest regions give way."""
        if self.readout:
            regions["interest"] *= self.readout.stirring(regions["stir"], box_means(look.activity, regions["box"]))
        lines = follow_lines(self.text, look.frame, look.motion.cut, state) if self.text else empty(0)
        lines, movers = lines[: self.slots // 4].copy(), tracks.absorb(regions, look.movers[: self.slots // 4])
        lines["own_velocity"] = lines["velocity"] - look.motion.camera.mean((0, 1)) * look.box[2:]
        lines["label"] = next((at for at, prompt in enumerate(self.prompts) if MEANS_TEXT.search(prompt)), -1)
        for own, picture in ((regions, look.rgb), (movers, look.rgb), (lines, look.frame[..., None])):
            measure(own, picture)
        for own in (movers, lines):
            own["focus"], own["spread"] = own["box"][:, :2], own["box"][:, 2:] / 4
        lines["spacing"], movers = UNCROWDED, within(movers, look.box)
        movers = movers[intersections(movers["box"], lines["box"]).sum(1) < areas(movers["box"]) / 3]
        regions = within(regions, look.box)[: self.slots - len(movers) - len(lines)]
        return np.concatenate([regions, movers, lines, empty(self.slots)])[: self.slots]

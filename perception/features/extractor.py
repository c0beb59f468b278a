"""From a stimulus to each tick's evidence: the cheap scan, the networks on keyframes, and tracks in between."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from observer.perception.cache.entries import Arrays
from observer.perception.features import regions as tracking
from observer.perception.features.blobs import Blobs
from observer.perception.features.boxes import box_means
from observer.perception.features.readout import LEAD_TICKS, Readout
from observer.perception.features.regions import REGION, Appeal
from observer.perception.features.scan import Look, Scanner
from observer.perception.flow import Motion, cell_centres, followed, foreseen, sample, shrink
from observer.perception.fovea import surface
from observer.perception.networks import Network, Proposals
from observer.perception.retina import LEARNED_CYCLES
from observer.perception.video.stimulus import Stimulus
from observer.support.schema import Setting, validated

LAYER = "layer/"  # starts the name of each array that is a map for the gate to weigh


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
        prompts: Annotated[str | Sequence[str], Setting("what the detector names, unless the user prompts it")] = (),
        keyframe_ms: Annotated[float, Setting("the networks run this often, and after each cut", 0)] = 500,
        regions: Annotated[int, Setting("how many are kept from each keyframe", 1, 1000)] = 48,
        least_score: Annotated[float, Setting("for a region to be named", 0)] = 0.1,
        device: str = "auto",
        precision: Annotated[Literal["auto", "bf16", "fp32"], Setting("auto is bf16 where it is native")] = "auto",
    ) -> None:
        self.scanner = Scanner(flow, saliency, keyframe_ms)
        self.detector, self.encoder, self.readout = detector or Blobs(), encoder, readout
        self.prompts = (prompts,) if isinstance(prompts, str) else tuple(map(str, prompts))
        self.slots, self.least_score = regions, least_score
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
        return {name: part.fingerprint for name, part in parts.items() if hasattr(part, "fingerprint")}

    def ticks(self, stimulus: Stimulus, state: Arrays, first_tick: int) -> Iterator[Arrays]:
        if not state:
            state.update(_fresh_state(tracking.empty(self.slots), 0))
        for tick, look in enumerate(self.scanner.scan(stimulus, state, first_tick), first_tick):
            if look.motion.cut:
                state.update(cut_tick=np.array([tick]), regions=_plain(tracking.empty(self.slots)))
            yield self._evidence(look, state)

    def glance(self, look: Look, tracked: np.ndarray, next_track: int) -> Arrays:
        """The evidence in one keyframe alone, with its regions named after those `tracked`."""
        return self._evidence(look, _fresh_state(tracked, next_track))

    def _evidence(self, look: Look, state: Arrays) -> Arrays:
        motion, grid = look.motion, look.activity.shape[:2]
        regions = tracking.carry(state["regions"].view(REGION)[:, 0], motion)
        if "patches" in state:
            state["patches"] = sample(state["patches"], cell_centres(*grid) - motion.arriving)
        if look.keyframe is not None:
            regions = self._renewed(look, regions, state)
        state["regions"] = _plain(regions.copy())
        tracking.measure(regions, look.rgb)
        layers = {name: layer for name, layer in look.layers.items() if name in self.cycles}
        if self.readout:
            regions["interest"] *= self.readout.stirring(regions["stir"], box_means(look.activity, regions["box"]))
            if "patches" in state:
                layers["patches"] = self.readout.weigh("patch", state["patches"], look.activity)[None]
        ahead = foreseen(motion, LEAD_TICKS)
        layers = {name: np.stack([sample(band, ahead) for band in layer]) for name, layer in layers.items()}
        sides = np.array(grid[::-1], np.float32) / np.sqrt(np.prod(grid))
        return {
            "regions": _plain(regions),
            "flow": followed(motion).astype(np.float16),
            "surface": surface(look.rgb, grid).astype(np.float16),
            "scene_speed": np.array([np.linalg.norm(motion.arriving * sides, axis=-1).mean()], np.float32),
            "pan": look.pan,
            "cut_tick": state["cut_tick"],
            **{LAYER + name: np.minimum(layer, 6e4).astype(np.float16) for name, layer in layers.items()},
        }

    def _renewed(self, look: Look, carried: np.ndarray, state: Arrays) -> np.ndarray:
        assert look.keyframe is not None
        proposals = self.detector(look.keyframe, self.prompts)
        appeal = Appeal.none(proposals.boxes)
        if self.readout:
            tokens = self.encoder.tokens(look.keyframe) if self.encoder else None
            appeal, patches = self.readout(proposals, tokens, box_means(look.activity, proposals.boxes))
            if patches is not None:
                state["patches"] = shrink(patches, look.activity.shape[:2])
        regions = tracking.choose(proposals, appeal, self.slots, self.least_score)
        if self.readout:  # what is carried to the next ticks is the weight at rest
            regions["interest"] /= self.readout.stirring(regions["stir"], box_means(look.activity, regions["box"]))
        regions["velocity"] = box_means(look.motion.arriving, regions["box"], tracking.CORE)
        state["next_track"] = np.array([tracking.link(regions, carried, int(state["next_track"][0]))])
        return regions


def _plain(regions: np.ndarray) -> np.ndarray:
    """Records as rows of numbers, which is what a safetensors file can hold."""
    return regions.view(np.float32).reshape(len(regions), -1)


def _fresh_state(regions: np.ndarray, next_track: int) -> Arrays:
    return {"regions": _plain(regions), "next_track": np.array([next_track]), "cut_tick": np.array([0])}

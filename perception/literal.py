"""`percept=image`, the slow and literal route: blur the pixels as the retina would, then run every extractor."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from observer.perception.evidence import Evidence
from observer.perception.geometry import TICK_MS
from observer.perception.networks import keyframe_size
from observer.perception.percept import Percept
from observer.perception.retina import foveate
from observer.perception.scanning.scanner import FLOW_STEPS, cropped, frame_size
from observer.perception.things.regions import empty
from observer.perception.video.frames import HELD_BYTES, Frames
from observer.perception.window import Window

UNTRACKED = 2**23  # things that match none of the clip's tracks are numbered from here


class LiteralRoute:
    """Foveates the same pictures that `full` uses, since other resampling would itself change some detections."""

    def __init__(self, evidence: Evidence) -> None:
        if evidence.perception.maps:
            raise ValueError("percept=image cannot foveate maps made elsewhere; use percept=gated")
        self.evidence, stimulus = evidence, evidence.stimulus
        self.shown_px = np.array([stimulus.width_px, stimulus.height_px])
        self.scanned = Frames(stimulus, frame_size(*self.shown_px), HELD_BYTES / 2, TICK_MS / FLOW_STEPS)
        self.keyframes = Frames(stimulus, keyframe_size(*self.shown_px), HELD_BYTES / 2)

    def perceive(
        self,
        window: Window,
        index: np.ndarray,
        time_ms: np.ndarray,
        gaze_deg: np.ndarray,
        gate_noise: Callable[[np.ndarray], np.ndarray],
    ) -> Percept:
        """As `Window.perceive`, at the cost of one network call for each viewer."""
        ticks = index + window.first_tick
        made = [self._extract(window, tick, gaze) for tick, gaze in zip(ticks, gaze_deg, strict=True)]
        own = self.evidence.window_of({name: np.stack([one[name] for one in made]) for name in made[0]}, 0)
        each = np.arange(len(index))
        return own.perceive(each, time_ms + (each - ticks) * TICK_MS, gaze_deg, each, gate_noise)

    def _extract(self, window: Window, tick: int, gaze_deg: np.ndarray) -> dict[str, np.ndarray]:
        def seen(frames: Frames, step: int) -> np.ndarray:
            px_per_deg = (rgb := frames.at(step)).shape[1::-1] / window.size_deg
            return gate.masked(foveate(rgb, gaze_deg * px_per_deg, px_per_deg.mean()), gaze_deg, window.size_deg)

        extractor, gate = self.evidence.perception.extractor, self.evidence.perception.gate
        state: dict[str, np.ndarray] = {}
        for shown in (tick - 2, tick - 1, tick):  # a cut is told from fast motion by the step before
            *between, now = (seen(self.scanned, (shown - 1) * FLOW_STEPS + step + 1) for step in range(FLOW_STEPS))
            look = extractor.scanner.look(now, state, between, self.shown_px)
        # Names of tracks come from the whole clip, since one picture cannot say what was there before.
        tracked, known = empty(window.slots), window.things[tick - window.first_tick]
        tracked["track"], tracked["box"] = known["track"], known["box_deg"] / np.tile(window.size_deg, 2)
        tracked["age"], tracked["entry"] = known["age_ms"] / TICK_MS, known["entry"]
        keyframe = cropped(seen(self.keyframes, tick), look.box, keyframe_size(*(self.shown_px * look.box[2:])))
        return extractor.glance(replace(look, keyframe=keyframe), tracked, window.grid, UNTRACKED)

"""The eyes of an audience, as arrays: each alternates foveations and saccades on its own clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from observer.motor.crisp import Crisp
from observer.motor.draws import Viewers
from observer.motor.independent import Independent
from observer.motor.kinematics import Kinematics, reflect
from observer.motor.prior import SaccadePrior
from observer.motor.pursuit import Flow, Pursuit
from observer.motor.returns import ReturnDelay
from observer.motor.state import LARGEST, EyeState, Rule, Rules, duration_scale
from observer.support.schema import Setting, validated

EYE = np.dtype(
    [
        ("key", "u8"),
        ("step", "i8"),
        ("time_ms", "f8"),
        ("looked_ms", "f8"),  # the time of the evidence that was last chosen from
        ("track", "f8"),  # the thing being pursued, or -1
        ("lost", "f8"),  # the thing whose getting away has called for a saccade, or -1
        ("onset_ms", "f8"),
        ("previous_ms", "f8"),  # the last foveation's duration
        ("pursuit_gain", "f8"),
        ("gaze_deg", "f8", 2),
        ("start_deg", "f8", 2),
        ("integral", "f8", 2),  # of position over the foveation so far
        ("saccade_deg", "f8", 2),
    ]
)
FOVEATION = np.dtype(
    [
        ("row", "i8"),
        ("step", "i8"),
        ("onset_ms", "f8"),
        ("duration_ms", "f8"),
        ("mean_deg", "f8", 2),
        ("start_deg", "f8", 2),
        ("end_deg", "f8", 2),
    ]
)
EYE_TO_BRAIN_MS = 60.0
WHOLE_FRAME = (0.5, 0.5, 1.0, 1.0)
STILL = Flow(np.zeros((1, 1, 1, 2), np.float32))


@validated
@dataclass(frozen=True)
class Timing:
    """What sets the clock's pace at each landing. Stretches are natural logarithms of a factor."""

    tempo: Annotated[Rule, Setting("stretches timer and stages", fitted=True, rule=True)] = field(default_factory=dict)
    noise: Annotated[float, Setting("the tempo's SD from one foveation to the next", 0, LARGEST, fitted=True)] = 0.0
    skew: Annotated[float, Setting("stretches the noise's slow tail", 0, LARGEST, fitted=True)] = 0.0
    steadying: Annotated[float, Setting("shrinks the noise after long saccades", 0, LARGEST, fitted=True)] = 0.0
    opening: Annotated[float, Setting("stretches the first foveation", 0, LARGEST, fitted=True)] = 0.0
    spread: Annotated[float, Setting("the tempo's SD between viewers", 0, 5, fitted=True)] = 0.0
    slowing: Annotated[float, Setting("stretches the timer alone, at a difficulty of 1", 0, 5, fitted=True)] = 0.0
    cancelling: Annotated[float, Setting("the chance that a difficulty of 1 cancels a programme", 0, LARGEST)] = 0.0
    jolted_by_cuts: Annotated[bool, Setting("a cut completes the timer at once")] = True
    interrupted: Annotated[bool, Setting("an onset, or a pursued thing getting away, calls for a saccade")] = True
    # de Brouwer et al. (2002)
    reflex_ms: Annotated[float, Setting("from the evidence of such an event to that saccade", 100, LARGEST)] = 125.0


@validated
@dataclass(frozen=True)
class Motor:
    """The motor model: when the eye moves, its prior over saccades, and how it gets there.

    `Motor()` has published values. `load_model(motor="alone").motor` is fitted to people, with no cues.
    """

    clock: Crisp | Independent = field(default_factory=Crisp)
    timing: Timing = field(default_factory=Timing)
    prior: SaccadePrior = field(default_factory=SaccadePrior)
    return_delay: ReturnDelay = field(default_factory=ReturnDelay)
    kinematics: Kinematics = field(default_factory=Kinematics)
    pursuit: Pursuit = field(default_factory=Pursuit)
    start_spread: Annotated[float, Setting("the opening gaze's SD, as a share of the picture", 0, LARGEST)] = 0.08


class Eyes:
    """A step is `saccade`, then `foveate`. Methods act on the viewers at `rows`; no eye runs past `end_ms`."""

    def __init__(self, motor: Motor, viewers: Viewers, size_deg: np.ndarray, end_ms: float) -> None:
        self.motor, self.viewers, self.size_deg, self.end_ms = motor, viewers, np.asarray(size_deg, float), end_ms
        self._eyes = np.zeros(len(viewers), EYE)
        self.clock = motor.clock.start(viewers)
        self._rules = Rules({"tempo": motor.timing.tempo, "pursuit_gain": motor.pursuit.grip})

    def open(self, rows: np.ndarray, picture: ArrayLike = WHOLE_FRAME) -> None:
        """Put the eyes near the centre of a box, given in shares of the frame, at time zero. `foveate` comes next."""
        self._own_tempo = self.viewers.trait("tempo", self.motor.timing.spread)
        self.clock.restart(rows)
        self._eyes[rows] = 0
        self._eyes["key"][rows], (centre, sides) = self.viewers.keys[rows], np.reshape(picture, (2, 2))
        offsets = self.motor.start_spread * self.viewers.normal("start", rows, 0 * rows, 2)
        self._land(rows, reflect(self.size_deg * (centre + sides * offsets), self.size_deg), np.zeros(len(rows)))

    def read(self, name: str) -> np.ndarray:
        """One of EYE's fields for every viewer, read-only: nothing but these methods moves the eyes."""
        values = self._eyes[name]
        values.flags.writeable = False
        return values

    def state(
        self, rows: np.ndarray, last_cut_ms: np.ndarray | float = 0.0, filled: np.ndarray | float = 1.0
    ) -> EyeState:
        eyes = self._eyes[rows]
        now_ms = eyes["time_ms"]
        elapsed_ms, since_cut_ms = now_ms - eyes["onset_ms"], now_ms - last_cut_ms
        own = eyes["step"], now_ms, eyes["gaze_deg"], eyes["saccade_deg"], elapsed_ms, since_cut_ms
        return EyeState(rows, *own, size_deg=self.size_deg, filled=filled, lost=eyes["lost"])

    def foveation(self, rows: np.ndarray) -> np.ndarray:
        """The current foveations so far, as FOVEATION records."""
        eyes, made = self._eyes[rows], np.empty(len(rows), FOVEATION)
        made["row"], made["step"], made["onset_ms"] = rows, eyes["step"], eyes["onset_ms"]
        made["duration_ms"] = duration_ms = eyes["time_ms"] - eyes["onset_ms"]
        made["start_deg"], made["end_deg"] = eyes["start_deg"], eyes["gaze_deg"]
        made["mean_deg"] = (eyes["integral"] + 1e-9 * eyes["start_deg"]) / (duration_ms[:, None] + 1e-9)
        return made

    def saccade(self, rows: np.ndarray, targets_deg: np.ndarray, flow: Flow = STILL) -> np.ndarray:
        """Wait out the non-labile stage, then jump. Returns the foveations that this ends."""
        motor, eyes = self.motor, self._eyes[rows]
        self._eyes["looked_ms"][rows] = eyes["time_ms"] - EYE_TO_BRAIN_MS
        planned_deg = targets_deg - eyes["gaze_deg"]
        delay_ms = motor.return_delay(eyes["saccade_deg"], planned_deg)
        self._follow(rows, eyes["time_ms"] + self.clock.non_labile_ms(rows) + delay_ms, flow)
        ended = self.foveation(rows)
        scatter_deg = motor.kinematics.scatter_deg(np.hypot(*planned_deg.T))[:, None]
        error_deg = scatter_deg * self.viewers.normal("landing", rows, eyes["step"], 2)
        landing_deg = reflect(targets_deg + error_deg, self.size_deg)
        saccade_deg = landing_deg - ended["end_deg"]
        landing_ms = ended["onset_ms"] + ended["duration_ms"] + motor.kinematics.duration_ms(np.hypot(*saccade_deg.T))
        self._eyes["step"][rows] += 1
        self._eyes["saccade_deg"][rows], self._eyes["previous_ms"][rows] = saccade_deg, ended["duration_ms"]
        self._land(rows, landing_deg, np.minimum(landing_ms, self.end_ms))
        self.clock.run_until(rows, landing_ms)
        return ended

    def _land(self, rows: np.ndarray, places_deg: np.ndarray, time_ms: np.ndarray) -> None:
        self._eyes["gaze_deg"][rows] = self._eyes["start_deg"][rows] = places_deg
        self._eyes["time_ms"][rows] = self._eyes["onset_ms"][rows] = time_ms
        self._eyes["integral"][rows], self._eyes["track"][rows], self._eyes["lost"][rows] = 0, -1, -1

    def force(self, rows: np.ndarray, places_deg: np.ndarray, onset_ms: np.ndarray, steps: np.ndarray) -> None:
        """Land where somebody else's eyes did, in place of `open` (step 0) or `saccade`."""
        self._eyes["saccade_deg"][rows] = (places_deg - self._eyes["gaze_deg"][rows]) * (steps > 0)[:, None]
        self._eyes["looked_ms"][rows] = (self._eyes["time_ms"][rows] - EYE_TO_BRAIN_MS) * (steps > 0)
        self._eyes["step"][rows] = steps
        self._land(rows, places_deg, onset_ms)

    def stay(self, rows: np.ndarray, duration_ms: np.ndarray, early_ms: float) -> None:
        """In place of `foveate`: keep still until `early_ms` before the end of a fixation of somebody else's."""
        self._eyes["previous_ms"][rows] = duration_ms
        self._eyes["time_ms"][rows] += np.maximum(duration_ms - early_ms, 0)

    def pace_features(
        self, rows: np.ndarray, last_cut_ms: np.ndarray | float = 0.0, filled: np.ndarray | float = 1.0
    ) -> dict[str, np.ndarray]:
        """The state at a landing. Here `duration` is that of the foveation before."""
        state = self.state(rows, last_cut_ms, filled)
        previous = np.where(state.step > 0, duration_scale(self._eyes["previous_ms"][rows]), 0)
        small = np.exp(-state.amplitude_deg) * (state.step > 0)
        return state.features | {"duration": previous, "small": small}

    def foveate(
        self,
        rows: np.ndarray,
        features: Mapping[str, np.ndarray] | None = None,
        flow: Flow = STILL,
        next_cut_ms: np.ndarray | None = None,
    ) -> None:
        """Set the pace, and follow the scene to the next point of choice.

        `features` holds `pace_features` and what the fovea finds, including a `difficulty` from 0 to 1.
        """
        timing = self.motor.timing
        if features is None:  # a blank screen
            features = dict.fromkeys(("difficulty", *self._rules.features), 0.0 * rows) | self.pace_features(rows)
        log_tempo, pursuit_gain = self._rules(features).T
        self._eyes["pursuit_gain"][rows] = np.minimum(np.maximum(pursuit_gain, 0), 1)
        steps = self._eyes["step"][rows]
        draws = self.viewers.normal("pace", rows, steps)[:, 0]
        draws = np.expm1(timing.skew * draws) / timing.skew if timing.skew else draws
        noise = timing.noise * np.exp(-timing.steadying * features["amplitude"]) * draws + timing.opening * (steps == 0)
        tempo = np.exp(np.minimum(np.maximum(log_tempo + self._own_tempo[rows] + noise, -2.5), 2.5))
        self.clock.set_pace(rows, tempo, np.exp(timing.slowing * features["difficulty"]))
        self.clock.cancel(rows, timing.cancelling * features["difficulty"])
        choice_ms = self.clock.wait_for_choice(rows, next_cut_ms if timing.jolted_by_cuts else None)
        reaction_ms = max(timing.reflex_ms - self.motor.clock.non_labile_ms, EYE_TO_BRAIN_MS)
        if len(early := rows[self._follow(rows, choice_ms, flow, reaction_ms if timing.interrupted else np.inf)]):
            self.clock.interrupt(early, self._eyes["time_ms"][early], reaction_ms)

    def _follow(self, rows: np.ndarray, until_ms: np.ndarray, flow: Flow, reaction_ms: float = np.inf) -> np.ndarray:
        until_ms = np.minimum(until_ms, self.end_ms)
        return self.motor.pursuit.follow(self._eyes, rows, until_ms, flow, self.size_deg, reaction_ms)

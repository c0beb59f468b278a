"""The eyes of an audience, as arrays: each alternates foveations and saccades on its own clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from observer.motor.crisp import Crisp
from observer.motor.draws import Viewers
from observer.motor.independent import Independent
from observer.motor.kinematics import Kinematics, reflect
from observer.motor.prior import SaccadePrior
from observer.motor.pursuit import Flow, Pursuit
from observer.motor.returns import ReturnDelay
from observer.motor.state import EyeState, Rule, Rules, duration_scale

EYE = np.dtype(
    [
        ("step", "i8"),
        ("time_ms", "f8"),
        ("onset_ms", "f8"),
        ("previous_ms", "f8"),  # the last foveation's duration
        ("cut_ms", "f8"),  # the last cut that the eye has noticed
        ("grip", "f8"),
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
STILL = Flow(np.zeros((1, 1, 1, 2), np.float32))


@dataclass(frozen=True)
class Timing:
    """What sets the clock's pace at each landing. All are natural logarithms of a factor."""

    tempo: Rule = field(default_factory=dict)  # stretches timer and stages together
    noise: float = 0.0  # its SD from one foveation to the next
    skew: float = 0.0  # stretches the noise's slow tail and shortens its quick one
    steadying: float = 0.0  # shrinks the noise for each unit of the incoming saccade's `amplitude`
    opening: float = 0.0  # stretches the first foveation, while the picture is taken in
    spread: float = 0.0  # the tempo's SD between viewers
    slowing: float = 0.0  # stretches the timer alone, at a difficulty of 1
    cancelling: float = 0.0  # the chance, not a logarithm, that a difficulty of 1 cancels a labile programme
    jolted_by_cuts: bool = True


@dataclass(frozen=True)
class Motor:
    """Every setting of the motor model. `load_model(motor="alone").motor` is fitted to people with no guidance."""

    clock: Crisp | Independent = field(default_factory=Crisp)
    timing: Timing = field(default_factory=Timing)
    prior: SaccadePrior = field(default_factory=SaccadePrior)
    return_delay: ReturnDelay = field(default_factory=ReturnDelay)
    kinematics: Kinematics = field(default_factory=Kinematics)
    pursuit: Pursuit = field(default_factory=Pursuit)
    start_spread: float = 0.08  # SD of the opening gaze about the centre, as a share of the picture


class Eyes:
    """A step is `saccade`, then `foveate`. Methods act on the viewers at `rows`; no eye runs past `end_ms`."""

    def __init__(self, motor: Motor, viewers: Viewers, size_deg: np.ndarray, end_ms: float) -> None:
        self.motor, self.viewers, self.size_deg, self.end_ms = motor, viewers, np.asarray(size_deg, float), end_ms
        self.eyes = np.zeros(len(viewers), EYE)
        self.clock = motor.clock.start(viewers)
        self._rules = Rules({"tempo": motor.timing.tempo, "grip": motor.pursuit.grip})

    def open(self, rows: np.ndarray) -> None:
        """Put the eyes near the centre at time zero. `foveate` comes next."""
        self._own_tempo = self.viewers.trait("tempo", self.motor.timing.spread)
        self.clock.restart(rows)
        self.eyes[rows] = 0
        offsets = self.motor.start_spread * self.viewers.normal("start", rows, 0 * rows, 2)
        self.land(rows, reflect(self.size_deg * (0.5 + offsets), self.size_deg), np.zeros(len(rows)))

    def state(self, rows: np.ndarray) -> EyeState:
        eyes = self.eyes[rows]
        now_ms = eyes["time_ms"]
        elapsed_ms, since_cut_ms = now_ms - eyes["onset_ms"], now_ms - eyes["cut_ms"]
        return EyeState(
            rows, eyes["step"], now_ms, eyes["gaze_deg"], eyes["saccade_deg"], elapsed_ms, since_cut_ms, self.size_deg
        )

    def foveation(self, rows: np.ndarray) -> np.ndarray:
        """The current foveations so far, as FOVEATION records."""
        eyes, made = self.eyes[rows], np.empty(len(rows), FOVEATION)
        made["row"], made["step"], made["onset_ms"] = rows, eyes["step"], eyes["onset_ms"]
        made["duration_ms"] = duration_ms = eyes["time_ms"] - eyes["onset_ms"]
        made["start_deg"], made["end_deg"] = eyes["start_deg"], eyes["gaze_deg"]
        made["mean_deg"] = (eyes["integral"] + 1e-9 * eyes["start_deg"]) / (duration_ms[:, None] + 1e-9)
        return made

    def saccade(self, rows: np.ndarray, targets_deg: np.ndarray, flow: Flow = STILL) -> np.ndarray:
        """Wait out the non-labile stage, then jump. Returns the foveations that this ends."""
        motor, eyes = self.motor, self.eyes[rows]
        planned_deg = targets_deg - eyes["gaze_deg"]
        delay_ms = motor.return_delay(eyes["saccade_deg"], planned_deg)
        self._follow(rows, eyes["time_ms"] + self.clock.non_labile_ms(rows) + delay_ms, flow)
        ended = self.foveation(rows)
        scatter_deg = motor.kinematics.scatter_deg(np.hypot(*planned_deg.T))[:, None]
        error_deg = scatter_deg * self.viewers.normal("landing", rows, eyes["step"], 2)
        landing_deg = reflect(targets_deg + error_deg, self.size_deg)
        saccade_deg = landing_deg - ended["end_deg"]
        landing_ms = ended["onset_ms"] + ended["duration_ms"] + motor.kinematics.duration_ms(np.hypot(*saccade_deg.T))
        self.eyes["step"][rows] += 1
        self.eyes["saccade_deg"][rows], self.eyes["previous_ms"][rows] = saccade_deg, ended["duration_ms"]
        self.land(rows, landing_deg, np.minimum(landing_ms, self.end_ms))
        self.clock.run_until(rows, landing_ms)
        return ended

    def land(self, rows: np.ndarray, places_deg: np.ndarray, time_ms: np.ndarray) -> None:
        self.eyes["gaze_deg"][rows] = self.eyes["start_deg"][rows] = places_deg
        self.eyes["time_ms"][rows] = self.eyes["onset_ms"][rows] = time_ms
        self.eyes["integral"][rows] = 0

    def pace_features(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The state at a landing. Here `duration` is that of the foveation before."""
        state = self.state(rows)
        previous = np.where(state.step > 0, duration_scale(self.eyes["previous_ms"][rows]), 0)
        small = np.exp(-state.amplitude_deg) * (state.step > 0)
        return state.features | {"duration": previous, "small": small}

    def foveate(
        self,
        rows: np.ndarray,
        seen: Mapping[str, np.ndarray] | None = None,
        flow: Flow = STILL,
        next_cut_ms: np.ndarray | None = None,
    ) -> None:
        """Set the pace, and follow the scene to the next point of choice.

        `seen` holds features of what is at the fovea, for the tempo's rule, and `difficulty` from 0 to 1.
        """
        timing, features = self.motor.timing, self.pace_features(rows)
        if seen is None:  # a blank screen
            seen = {name: np.zeros(len(rows)) for name in ("difficulty", *self._rules.features) if name not in features}
        features |= seen
        log_tempo, grip = self._rules(features).T
        self.eyes["grip"][rows] = np.minimum(np.maximum(grip, 0), 1)
        steps = self.eyes["step"][rows]
        draws = self.viewers.normal("pace", rows, steps)[:, 0]
        draws = np.expm1(timing.skew * draws) / timing.skew if timing.skew else draws
        noise = timing.noise * np.exp(-timing.steadying * features["amplitude"]) * draws + timing.opening * (steps == 0)
        tempo = np.exp(np.minimum(np.maximum(log_tempo + self._own_tempo[rows] + noise, -2.5), 2.5))
        self.clock.set_pace(rows, tempo, np.exp(timing.slowing * features["difficulty"]))
        self.clock.cancel(rows, timing.cancelling * features["difficulty"])
        self._follow(rows, self.clock.wait_for_choice(rows, next_cut_ms if timing.jolted_by_cuts else None), flow)

    def _follow(self, rows: np.ndarray, until_ms: np.ndarray, flow: Flow) -> None:
        self.motor.pursuit.follow(self.eyes, rows, np.minimum(until_ms, self.end_ms), flow, self.size_deg)

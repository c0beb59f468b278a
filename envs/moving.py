"""A window of evidence as the motor model meets it between saccades: the flow, and the things that it may pursue."""

from weakref import WeakKeyDictionary

import numpy as np

from observer.motor.pursuit import TARGET, Flow
from observer.perception.geometry import TICK_MS
from observer.perception.things.regions import APPEARED
from observer.perception.window import Window

TARGETS = 12  # at each tick; weaker things count as ground
_FLOWS: WeakKeyDictionary[Window, Flow] = WeakKeyDictionary()


def flow_of(window: Window) -> Flow:
    if window not in _FLOWS:
        _FLOWS[window] = Flow(window.velocity_deg_s, TICK_MS, window.first_tick, _targets(window))
    return _FLOWS[window]


def _targets(window: Window) -> np.ndarray:
    things, targets = window.things, np.zeros(window.things.shape, TARGET)
    for name in ("track", "box_deg", "velocity_deg_s", "motion"):
        targets[name] = things[name]
    share = things["interest"] / (1 + things["interest"].sum(1, keepdims=True))
    targets["alarm"] = things["surprise"] * (things["age_ms"] == 0) * (things["entry"] == APPEARED)
    # What only slides past with a pan is ground, however interesting: people let much of that go by.
    own, seen = (np.linalg.norm(things[name], axis=-1) for name in ("own_velocity_deg_s", "velocity_deg_s"))
    targets["claim"] = share * (own >= seen / 2) + things["motion"] + targets["alarm"] + (things["letter_deg"] > 0)
    gate = window.gate
    targets["seen_deg"] = gate.detection_range_deg(window.gated_size_deg, window.contrast) if gate else (0, np.inf)
    return np.take_along_axis(targets, np.argsort(-targets["claim"], kind="stable")[:, :TARGETS], 1)

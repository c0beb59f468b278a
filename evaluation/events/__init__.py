"""Fixations, pursuits and saccades from samples.

On corpora: `with_fixations` and `like_recording`. In a loop that cannot afford tables:

    tracker, detector = Tracker.of(humans), detector_of(humans)  # once
    recording = tracker.pick(rng)
    time_ms, lost = recording.clock(0, duration_ms, rng)
    xy_deg = recording.degrade(draw_trace(time_ms, onset_ms, duration_ms, start_deg, end_deg), lost, rng)
    events = detector(time_ms, xy_deg, recording.interval_ms)
"""

from observer.evaluation.events.corpora import as_recorded, detect_events, detector_of, like_recording, with_fixations
from observer.evaluation.events.detector import Detector, Events, RateTooLowError
from observer.evaluation.events.labels import LABELS
from observer.evaluation.events.tracker import Tracker
from observer.motor.trace import draw_trace

__all__ = [
    "LABELS",
    "Detector",
    "Events",
    "RateTooLowError",
    "Tracker",
    "as_recorded",
    "detect_events",
    "detector_of",
    "draw_trace",
    "like_recording",
    "with_fixations",
]

"""Your own cue and your own policy, checked and scored: `python own_parts.py [light]`, in an empty folder."""

import sys

import numpy as np
from toy_study import toy_corpus

import observer
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor
from observer.motor.state import EyeState
from observer.perception.percept import Percept
from observer.policies.history import History


class Redness:
    """A cue: log weights over the picture, here from the frame as each viewer's retina leaves it."""

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> np.ndarray:
        frames = percept.frames(percept.grid[::-1]) / 255  # (viewers, rows, columns, 3)
        return frames[..., 0] - frames[..., 1:].mean(-1)


class NearestThing:
    """A policy: half of the time look at the nearest thing that got through the gate, and otherwise anywhere."""

    def reset(self, viewers: Viewers, motor: Motor) -> None:
        self.viewers = viewers

    def act(self, percept: Percept, eye: EyeState) -> np.ndarray:
        admitted, centres_deg = percept.things["track"] >= 0, percept.things["box_deg"][..., :2]
        apart_deg = np.where(admitted, np.linalg.norm(centres_deg - eye.gaze_deg[:, None], axis=-1), np.inf)
        nearest_deg = centres_deg[np.arange(len(eye.rows)), apart_deg.argmin(1)]
        draws = self.viewers.uniform("nearest thing", eye.rows, eye.step, 3)
        return np.where(admitted[:, :1] & (draws[:, :1] < 0.5), nearest_deg, draws[:, 1:] * eye.size_deg)


if __name__ == "__main__":
    corpus, perception = toy_corpus(), sys.argv[1] if sys.argv[1:] else "default"
    observer.check_cue(Redness(), "clips/a.avi", perception=perception)
    observer.check_policy(NearestThing(), "clips/a.avi", perception=perception)

    changes = {
        "shipped": {},
        "with the cue": {"policy": {"cues": {"red": Redness()}, "weights": {"red": 3}}},
        "own policy": {"policy": NearestThing()},
    }
    scores = {}
    for name, change in changes.items():
        scores[name] = observer.evaluate(corpus, split="dev", perception=perception, **change).scores
        print(name, scores[name].headline(), sep="\n")

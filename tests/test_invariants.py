"""What must hold of the loop whatever its parameters."""

from dataclasses import fields

import cv2
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import observer
from observer.envs import viewing as world
from observer.envs.viewing import Viewing
from observer.evaluation.likeness import apply_event_rule, features, scanpaths_of
from observer.evaluation.scanpaths import Scanpaths
from observer.fitting.dataset import RecordedClip
from observer.fitting.scoring import predict
from observer.motor.draws import Viewers
from observer.perception.geometry import geometry_of
from observer.perception.things.regions import REGION
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip, viewing_of
from observer.simulation.loop import simulate


@pytest.fixture(scope="module")
def shown(clip):
    return Clip("discs", Stimulus(clip), geometry_of(320, 180))


def perceived(shown, model, **far_thing):
    """Everything that a policy is handed, as bytes, when the first slot holds a thing 25° from the gaze."""
    evidence = shown.evidence(model)
    arrays = evidence._chunk(0)
    arrays["regions"] = np.roll(arrays["regions"], 1, axis=1)
    regions = arrays["regions"].view(REGION)[:, 0, 0]
    for name, value in (
        {"track": 900, "box": (0.95, 0.1, 0.05, 0.05), "contrast": 1, "spacing": 9} | far_thing
    ).items():
        regions[name] = value
    evidence.window = lambda number: evidence.window_of(arrays, 0)
    viewing, rows = Viewing(evidence, model.motor, Viewers.of(16)), np.arange(16)
    viewing.reset(rows)
    viewing.force(rows, np.tile([5.0, 6.0], (16, 1)), np.full(16, 1000.0), 0 * rows)
    percept, eye = viewing.perceive(rows)
    held = [getattr(part, field.name) for part in (percept, eye) for field in fields(part) if field.name != "frames"]
    flat = [each for value in held for each in (value.values() if isinstance(value, dict) else [value])]
    return b"".join(np.asarray(value).tobytes() for value in flat)


def test_no_peeking_at_a_region_that_was_not_admitted(shown, viewer):
    faint = {"contrast": 0.01}
    changed = faint | {"label": 1, "score": 0.9, "interest": 5, "box": (0.9, 0.3, 0.06, 0.04), "velocity": (0.01, 0)}
    variants = faint, changed, {"track": -1}
    assert len({perceived(shown, viewer(), **variant) for variant in variants}) == 1
    assert len({perceived(shown, viewer(percept="full"), **variant) for variant in variants}) == 3


def test_no_peeking_at_what_a_crowded_thing_is(shown, viewer):
    crowded, named = {"spacing": 1e-4}, {"label": 1, "score": 0.9, "interest": 5, "focus": (0.9, 0.1), "spread": (1, 1)}
    model = viewer()
    assert perceived(shown, model, **crowded) == perceived(shown, model, **crowded, **named)
    assert perceived(shown, model, **crowded) != perceived(shown, model, track=-1)
    assert perceived(shown, model) != perceived(shown, model, **named)


@pytest.mark.parametrize(("percept", "viewers"), [("gated", 32), ("image", 1)])
def test_no_future(clip, viewer, discs, write_video, tmp_path, percept, viewers):
    """The other clip is the same for 1.5 s, then cuts to something else and ends early."""
    pictures = [discs(tick / 10) for tick in range(15)] + [discs(9, ground=5, blue=(0.5, 0.1))] * 5
    paths, model = (clip, write_video(tmp_path / clip.name, pictures)), viewer(percept=percept)
    first, second = (observer.watch(path, end=2, viewers=viewers, model=model).fixations for path in paths)
    earlier = [made[made.onset_ms + made.duration_ms < 1500].reset_index(drop=True) for made in (first, second)]
    pd.testing.assert_frame_equal(*earlier)
    assert len(earlier[0]) >= viewers and (percept == "image" or not first.equals(second))


def test_one_density(shown, viewer):
    """Landings sampled by the loop fall as the density that scores people says, over a grid of places."""
    alike = {"motor.prior.spread": 0, "policy.spread": {}, "policy.roaming.share": 0.3}  # one history stands for all
    model = viewer(**alike, **{"motor.pursuit.gain": 0})
    start_deg, count, side = np.array([15.0, 8.0]), 6000, 0.375
    places_deg = np.stack(np.meshgrid(np.arange(80), np.arange(45), indexing="ij"), -1).reshape(-1, 2) * side + side / 2
    trials = np.arange(len(places_deg))
    xy_deg = np.stack([np.broadcast_to(start_deg, places_deg.shape), places_deg], 1)
    onsets_ms, durations_ms = np.tile([0, 850], len(trials)), np.tile([800, 200], len(trials))
    humans = Scanpaths.from_arrays(trials.repeat(2), onsets_ms, durations_ms, xy_deg, shown.geometry.size_deg, 4000)
    chances = 2 ** predict(RecordedClip(shown, "g", humans, None, True), model, histories=1).bits_over_uniform / len(
        trials
    )
    assert chances.sum() == pytest.approx(1, abs=0.02)

    viewing, policy = viewing_of(shown, model, count, seed=1), model.policy()
    policy.reset(viewing.viewers, model.motor)
    for rows in viewing.batches(np.ones(count, bool)):
        viewing.reset(rows)
        viewing.force(rows, np.tile(start_deg, (len(rows), 1)), np.zeros(len(rows)), 0 * rows)
        viewing.eyes.stay(rows, np.full(len(rows), 800.0), early_ms=50)
        viewing.step(rows, policy.act(*viewing.perceive(rows)).targets_deg)
    landed = viewing.eyes.read("start_deg")
    counts = np.histogram2d(*landed.T, (16, 9), [(0, 30), (0, 16.875)])[0]
    expected = count * chances.to_numpy().reshape(16, 5, 9, 5).sum((1, 3)) / chances.sum()
    enough = expected > 5
    assert enough.sum() > 15
    assert chi2.sf(((counts - expected) ** 2 / expected)[enough].sum(), enough.sum()) > 1e-4


def test_seeds_belong_to_viewers(shown, viewer, monkeypatch):
    model = viewer(**{"policy.spread.centre": 0.3, "motor.prior.spread": 0.2})

    def gaze_of(number, ids, seed=0, on=shown):
        made = simulate(viewing_of(on, model, np.array(ids), seed), model.policy()).foveations
        own = made[made["row"] == list(ids).index(number)]
        return np.c_[own["onset_ms"], own["duration_ms"], own["mean_deg"]].tolist()

    alone = gaze_of(7, [7])
    assert gaze_of(7, range(150)) == alone == gaze_of(7, [40, 7, 3])
    monkeypatch.setattr(world, "BATCH", 3)
    assert gaze_of(7, range(10)) == alone
    renamed = Clip("other", shown.stimulus, shown.geometry)
    assert alone not in (gaze_of(8, [8]), gaze_of(7, [7], seed=1), gaze_of(7, [7], on=renamed))
    here, there = (Viewers.of(5, 0, name).trait("tempo", 1) for name in ("discs", "other"))
    assert (here == there).all() and len(set(here)) == 5


def behaviour(path, width_px, model):
    made = observer.watch(path, viewers=300, width_deg=24, model=model).fixations
    x_deg, y_deg = made.x_px * 24 / width_px, made.y_px * 24 / width_px
    amplitudes_deg = np.hypot(x_deg.diff(), y_deg.diff())[made.onset_ms > 0]
    return [x_deg.mean(), y_deg.mean(), x_deg.std(), amplitudes_deg.mean(), made.duration_ms.mean()]


def test_frame_rate_changes_nothing(viewer, discs, write_video, tmp_path):
    def at(fps):
        return behaviour(
            write_video(tmp_path / "a.mkv", (discs(k / fps) for k in range(2 * fps)), fps=fps), 320, viewer()
        )

    usual = at(30)
    assert at(60) == pytest.approx(usual, rel=1e-3)  # the very same pictures are read
    assert at(10) == pytest.approx(usual, rel=0.04) and at(24) == pytest.approx(usual, rel=0.04)


def test_resolution_changes_nothing_in_degrees(viewer, discs, write_video, tmp_path):
    def at(width_px):
        size_px = width_px, width_px * 9 // 16
        large = (discs(tick / 10, size_px=(960, 540)) for tick in range(20))
        path = write_video(
            tmp_path / "a.mkv", (cv2.resize(each, size_px, interpolation=cv2.INTER_AREA) for each in large)
        )
        return behaviour(path, width_px, viewer())

    assert at(480) == pytest.approx(at(960), rel=0.04)


TOO_LONG = pytest.mark.xfail(
    strict=True, reason="without interest, the median saccade on the built-in scene is over 4°"
)


@pytest.mark.parametrize(
    "off", ["saliency", "semantics", pytest.param("interest", marks=TOO_LONG), "history", "centre", "movers", "all"]
)
def test_weights_mean_what_they_say(off):
    """People's median saccade on video is 2.7°."""
    cues = observer.load_model().settings["policy"]["weights"] if off == "all" else [off]
    made = observer.watch(viewers=64, width_deg=30, policy={"weights": dict.fromkeys(cues, 0)})
    (paths,) = scanpaths_of(made.corpus).values()
    assert 1.8 < np.nanmedian(features(apply_event_rule(paths)).amplitude_in_deg) < 4

import hashlib
import json
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import observer
from observer.evaluation.corpus import read_corpus


def share_near(fixations, place_px, radius_px=35):
    later = fixations[fixations.onset_ms > 0]
    return (np.hypot(later.x_px - place_px[0], later.y_px - place_px[1]) < radius_px).mean()


def test_the_command_writes_a_corpus_that_says_how_it_was_made(cli, clip):
    code, out, _ = cli("watch", clip, "perception=light", "viewers=5", "seed=3", "samples_hz=100", "report=false")
    assert code == 0 and "5 viewers watched discs (4.0 s)" in out and "Cuts: 1." in out
    assert "assumed to be 30 degrees" in out
    (folder,) = Path("runs").iterdir()
    written, run = read_corpus(folder), json.loads((folder / "run.json").read_text())
    assert run["stimulus_sha256"] == {"discs": hashlib.sha256(clip.read_bytes()).hexdigest()}
    assert run["seed"] == 3 and run["geometry_assumed"] and len(written.samples) == 5 * 400
    from_python = observer.watch(clip, perception="light", viewers=5, seed=3).fixations
    numbers = ["onset_ms", "duration_ms", "x_px", "y_px"]
    assert written.fixations[numbers].to_numpy() == pytest.approx(from_python[numbers].to_numpy())


@pytest.mark.parametrize("percept", ["gated", "full"])
@pytest.mark.parametrize("fusion", ["product", "mixture"])
def test_a_prompt_draws_the_gaze_and_its_cue_gets_the_credit(clip, viewer, percept, fusion):
    def watched(prompt):
        settings = {"policy.fusion": fusion, "policy.motor_prior": False, "perception.prompts": [prompt]}
        return observer.watch(clip, end=2, model=viewer({"semantics": 2, "centre": 0.1}, percept=percept, **settings))

    blue, red = watched("blue"), watched("red")
    assert share_near(blue.fixations, (256, 126)) > 0.7 > 0.1 > share_near(red.fixations, (256, 126))
    assert set(blue.things.label) == {"blue"}
    assert blue.fixations.cue_semantics.median() > 5 * abs(blue.fixations.cue_centre.median())
    assert blue.fixations.cue_semantics.isna().tolist() == (blue.fixations.onset_ms == 0).tolist()


def test_the_literal_route_finds_things_in_foveated_pixels(clip, viewer):
    settings = {"policy.motor_prior": False, "perception.prompts": ["blue"], "percept": "image"}
    made = observer.watch(clip, end=2, viewers=3, model=viewer({"semantics": 2}, **settings)).fixations
    assert share_near(made, (256, 126)) > 0.7


def test_facilitation_raises_the_return_rate_and_inhibition_lowers_it(clip, viewer):
    def return_rate(**strengths):
        model = viewer({"history": 1}, **{"policy.strengths.history": {"facilitation": 0, "inhibition": 0} | strengths})
        made = observer.watch(clip, end=2.3, viewers=2000, px_per_deg=10, model=model).fixations
        steps = made.groupby("viewer")[["x_px", "y_px"]].diff(2).dropna()
        return (np.hypot(steps.x_px, steps.y_px) < 10).mean()

    assert return_rate(facilitation=4) > 1.5 * return_rate() > 2.25 * return_rate(inhibition=-4)


def test_the_eye_pursues_a_moving_thing(viewer, discs, write_video, tmp_path):
    pictures = (np.roll(discs(), 6 * tick, axis=1) for tick in range(25))
    path, model = write_video(tmp_path / "a.mkv", pictures), viewer({"semantics": 6}, **{"perception.prompts": ["red"]})

    def with_grip(grip):
        rule = {"motor.pursuit.grip": {"constant": grip}}
        return observer.watch(path, px_per_deg=10, model=model.changed(rule)).fixations.query("onset_ms > 800")

    assert (with_grip(0).kind == "fixation").all()
    made = with_grip(1)
    assert (made.kind == "pursuit").mean() > 0.7
    assert ((made.x_end_px - made.x_start_px) / made.duration_ms * 1000).median() == pytest.approx(60, rel=0.1)


@pytest.mark.parametrize(("width", "height"), [(57, 101), (640, 9), (2, 2)])
def test_a_still_of_any_shape(tmp_path, discs, width, height):
    cv2.imwrite(str(tmp_path / "a.png"), cv2.resize(discs(), (width, height)))
    made = observer.watch(tmp_path / "a.png", duration_ms=25_000, viewers=2, perception="light").fixations
    assert made.x_px.between(0, width, "left").all() and made.y_px.between(0, height, "left").all()
    assert 24_800 < (made.onset_ms + made.duration_ms).max() <= 25_000.01


def test_a_clip_shorter_than_one_fixation(clip):
    made = observer.watch(clip, end=0.01, viewers=3, perception="light").fixations
    assert made.duration_ms.tolist() == [10, 10, 10]


def test_a_clips_gaze_is_the_same_whatever_else_is_in_the_corpus(corpus, viewer):
    whole, part = (observer.watch(corpus, viewers=3, split=split, model=viewer()) for split in (None, "dev"))
    assert whole.stimuli.split.tolist() == ["train"] * 3 + ["dev", "test"]
    pd.testing.assert_frame_equal(whole.fixations.query("stimulus == 'c3'").reset_index(drop=True), part.fixations)


def test_several_files_or_a_folder_of_them(clip, discs, viewer, tmp_path):
    shutil.copy(clip, tmp_path)
    for name in "discs.png", "other.png", ".hidden.png":
        cv2.imwrite(str(tmp_path / name), discs())
    (tmp_path / "notes.csv").touch()
    keys = {"viewers": 2, "end": 1, "model": viewer()}
    folder, named = observer.watch(tmp_path, **keys), observer.watch(tmp_path / "other.png", clip, **keys)
    assert folder.stimuli.stimulus.tolist() == ["discs.mkv", "discs.png", "other"]
    assert len(folder.notes) == 2 and any(note.endswith("picture: notes.csv") for note in folder.notes)
    assert named.stimuli.stimulus.tolist() == ["other", "discs"]
    assert len({tuple(run.fixations.query("stimulus == 'other'").x_px) for run in (folder, named)}) == 1
    with pytest.raises(ValueError, match=r"2 files are named discs\.mkv"):
        observer.watch(clip, tmp_path / clip.name, **keys)


def test_one_result_feeds_the_next_command(corpus, viewer):
    audience = observer.watch(observer.read_corpus(corpus), split="dev", viewers=4, model=viewer())
    assert set(observer.aoi(audience).areas.area) == set(observer.aoi(corpus, audience).areas.area) == {"red", "blue"}
    assert set(observer.compare(audience, corpus, cuts=2).clips.stimulus) == {"c3"}
    assert observer.watch(audience, viewers=4, model=viewer()).fixations.equals(audience.fixations)


def test_a_class_is_not_taken_for_a_policy_or_cue():
    for policy in dict, {"cues": {"mine": dict}, "weights": {"mine": 1}}:
        with pytest.raises(ValueError, match=r"an instance, dict\(\)"):
            observer.load_model(perception="light", policy=policy)


def test_a_prompt_that_finds_nothing_is_named(clip, viewer):
    model = viewer().changed({"prompts": ["blue", "a cat"]})
    said = observer.watch(clip, end=1, viewers=1, model=model).summary()
    assert "looking for 'blue' and 'a cat'. Nothing was detected as 'a cat'." in said and "1 viewer watched" in said


OWN = """
import numpy as np

class Corner:
    def __init__(self, spread):
        self.spread = spread

    def reset(self, viewers, motor=None):
        pass

    def act(self, percept, eye):
        return np.tile(self.spread * percept.size_deg, (len(eye.rows), 1))

    def __call__(self, percept, eye, history):
        x, y = percept.cell_centres_deg()
        return -10 * np.hypot(x - self.spread * percept.size_deg[0], y[:, None] - self.spread * percept.size_deg[1])
"""


@pytest.mark.parametrize(
    "keys",
    [
        "policy=own policy._target_=my_corner.Corner +policy.spread=0.1",
        # The viewer would otherwise also pursue the disc that swings beside the corner.
        "+policy.cues.mine._target_=my_corner.Corner +policy.cues.mine.spread=0.1 +policy.weights.mine=1 "
        "policy.weights.movers=0",
    ],
)
def test_a_users_own_policy_or_cue_plugs_in(cli, clip, keys, monkeypatch):
    Path("my_corner.py").write_text(OWN)
    monkeypatch.setattr("sys.path", list(sys.path))
    code, _, err = cli("watch", clip, "perception=light", "report=false", "out=a", *keys.split())
    assert code == 0, err
    assert share_near(pd.read_csv("a/fixations.csv"), (32, 18), 20) > 0.9

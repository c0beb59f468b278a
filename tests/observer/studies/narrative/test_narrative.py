import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from observer.commands.study import study
from observer.evaluation.corpus import Corpus, read_corpus
from observer.perception.video.stimulus import Stimulus
from observer.studies.narrative import run
from observer.studies.narrative.edits import edits_of
from observer.studies.narrative.outcomes import trial_outcomes
from observer.studies.narrative.plan import plan_of
from observer.studies.narrative.stories import read_story
from observer.studies.narrative.viewers import Audience, Influence


def small_plan(**settings):
    plan = plan_of(None, quick=True).to_dict() | {"frozen": None}
    return plan | {"settings": plan["settings"] | {"repeats": 5} | settings}


def test_with_no_corpus_it_makes_scenes_and_reaches_no_verdict(cli, tmp_path):
    weights = {"saliency": 0.5, "semantics": 0, "interest": 0, "history": 0.5, "centre": 0.5}
    planted = ["motor=base", "policy=base", *(f"policy.weights.{cue}={weight}" for cue, weight in weights.items())]
    code, said, _ = cli("study", "narrative", "quick=true", "perception=light", *planted, "out=first")
    assert code == 0 and said.startswith("No human verdict was reached")
    assert "No human verdict was reached" in (tmp_path / "first/report.html").read_text(encoding="utf-8")
    gains = pd.read_csv(tmp_path / "first/gains.csv").set_index(["gain", "outcome"]).effect
    assert not gains[0].any() and gains[6, "dwell_ms"] > 100
    for name in ("scenes", "simulated"):
        edits = edits_of(read_corpus(tmp_path / "first" / name))
        assert [edit.informed for edit in edits] == [False, True] * 2
        assert {edit.belief for edit in edits} == {("owner", "object", "first_container", "second_container")}
    assert Stimulus(tmp_path / "first/scenes/videos/item02-seen.mp4").duration_ms == 15600


@pytest.fixture(scope="module")
def planted(master, viewer):
    """People who are the model at a gain of 3, with conditions between participants and given in trials.csv."""
    corpus, model, parts = read_corpus(master), viewer(), []
    for edit in edits_of(corpus):
        gaze = Audience(edit, model, np.arange(40), 9, Influence()).fixations([3]).iloc[:, :6]
        parts.append(gaze.assign(viewer=gaze.viewer + edit.condition, condition=edit.condition))
    fixations = pd.concat(parts, ignore_index=True)
    trials = fixations[["stimulus", "viewer", "condition"]].drop_duplicates()
    return Corpus(corpus.stimuli.drop(columns="condition"), fixations.iloc[:, :6], trials=trials, root=master)


def test_a_planted_gain_is_recovered_and_credited(planted, viewer, tmp_path):
    found = study("narrative", planted, model=viewer(), plan=small_plan(), viewers=24, out=tmp_path / "out").findings
    assert set(found.tables["items"].gain) == {3} and found.summary().startswith("The model is credited")
    record = json.loads((tmp_path / "out/run.json").read_bytes())
    assert (record["decision"], record["plan_changed"]) == ("credited", False)
    plan = yaml.safe_load((tmp_path / "out/plan.yaml").read_bytes())
    assert not plan_of(plan, False).changed
    plan["outcomes"][0]["margin"] = 5
    assert "changed after it was frozen" in replace(found, plan=plan_of(plan, False)).summary()
    assert replace(found, human=False).summary().startswith("No human verdict")


def test_it_resumes(planted, viewer, monkeypatch):
    keys, made, begin = {"model": viewer(), "quick": True, "viewers": 4}, [], Audience.__init__

    def counted(self, edit, *args, **more):
        made.append(edit)
        if len(made) == 5:
            raise KeyboardInterrupt
        begin(self, edit, *args, **more)

    planted = planted.select(where="group=i0|i2")
    whole = run(planted, **keys)
    monkeypatch.setattr(Audience, "__init__", counted)
    with pytest.raises(KeyboardInterrupt):
        run(planted, **keys)
    pd.testing.assert_frame_equal(run(planted, **keys).tables["trials"], whole.tables["trials"])
    assert len(made) == 5 + 2 * 2 + 4  # two edits were left, and each edit's gaze is drawn once more to be kept
    assert whole.decision == "no verdict"


def test_people_known_only_by_their_samples(planted, viewer):
    few = planted.select(where="group=i0|i2,viewer=v01seen|v02seen|v01unseen|v02unseen")
    clocks = few.trials[["stimulus", "viewer"]].merge(
        pd.DataFrame({"time_ms": np.arange(2000.0, 4400, 4)}), how="cross"
    )
    keys = {"left_on": "time_ms", "right_on": "onset_ms", "by": ["stimulus", "viewer"]}
    samples = pd.merge_asof(clocks.sort_values("time_ms"), few.fixations.sort_values("onset_ms"), **keys)
    samples = samples.sort_values(["stimulus", "viewer", "time_ms"])[[*clocks, "x_px", "y_px"]]
    samples[["x_px", "y_px"]] += np.random.default_rng(0).normal(0, 0.2, (len(samples), 2))
    found = run(replace(few, fixations=None, samples=samples), model=viewer(), quick=True, viewers=4)
    trials = found.tables["trials"]
    assert trials.groupby("source").dwell_ms.count().to_dict() == {"model": 16, "people": 8}
    assert found.summary().startswith("No human verdict was reached (")


def test_outcomes_are_taken_in_each_trials_own_window(master):
    corpus = read_corpus(master).select(stimuli=["i0-seen", "i0-unseen"])
    box, basket, hero = (230, 125), (90, 125), (160, 50)
    looks = [(0, 300, *box), (300, 300, *basket), (600, 200, *box), (800, 200, *hero), (1000, 500, *box)]
    rows = [("i0-seen", "a", 2000 + at, *rest) for at, *rest in looks]
    rows += [("i0-unseen", "b", 1400 + at, *rest) for at, *rest in looks]
    rows += [("i0-seen", "c", 2000, 3000, *hero), ("i0-seen", "d", 0, 500, *box)]
    fixations = pd.DataFrame(rows, columns=["stimulus", "viewer", "onset_ms", "duration_ms", "x_px", "y_px"])
    trials = pd.DataFrame(
        {"stimulus": ["i0-unseen"], "viewer": "b", "window_start_ms": 1800.0, "window_end_ms": 2500.0}
    )
    corpus = replace(corpus, fixations=fixations, trials=trials)
    found = trial_outcomes(corpus, edits_of(corpus))[["dwell_ms", "time_to_first_ms", "revisits", "anticipatory_looks"]]
    np.testing.assert_array_equal(found, [[1000, 0, 2, 1], [300, 200, 1, 1], [0, 3000, 0, 0], [np.nan] * 4])


STORY = """
entities: {no: [[0, 1, 2, 30, 40], [1000, 11, 2, 40, 40], [2000]], ball: , a: , b: }
events:
  - {start_ms: 0, end_ms: 9, object: ball, place: a, witnesses: no}
  - {name: a wave, start_ms: 0, end_ms: 9}
  - {Start_ms: 10, end_ms: 1e2, object: ball, place: b, witnesses: [], shown: No}
"""


def test_a_story_as_people_type_it(tmp_path):
    (path := tmp_path / "story.yaml").write_text(STORY.replace("\n", "\r\n"), encoding="utf-16")
    story = read_story(path)
    assert story.belief_at(100) == ("no", "ball", "a", "b") and not story.plot.placings[1].shown
    expected = [[6, 2, 35, 40], [11, 2, 40, 40], [np.nan] * 4]
    np.testing.assert_array_equal(story.boxes_px(np.array([500, 1900, 2000]))[:, 0], expected)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("witnesses: no", "witnesses: nob", "a witness of event 1 is 'nob'"),
        ("witnesses: no", "witness: no", "unknown key 'witness'"),
        (", witnesses: no", "", "event 1 lacks witnesses"),
        ("a: ,", "a: , a: ,", "given twice"),
        ("[2000]", "[2000, 5]", "a keyframe of no must be"),
        ("30, 40]", "nan, 40]", "'nan' where a number belongs"),
        ("11, 2, 40", "50, 2, 40", "ends before it starts"),
        ("1e2", "5", "event 3 must end after it starts"),
        ("shown: No", "shown: maybe", "true or false"),
        ("events:", "events: [", "line 4: "),
        ("place: b, witnesses: []", "place: b, witnesses: [no]", "nobody holds a false belief"),
        ("witnesses: no", "witnesses: [no, b]", "pick one with focus"),
    ],
)
def test_a_fault_in_a_story_is_named(tmp_path, old, new, cause):
    (path := tmp_path / "story.yaml").write_text(STORY.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=f"story.yaml.*{cause}"):
        read_story(path).belief_at(100)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("stimuli.csv", "condition", "cut", "needs a condition column"),
        ("stimuli.csv", ",i0,seen", ",i0,other", "needs two conditions"),
        ("stimuli.csv", ",i0,seen", ",i1,seen", "one clip in each condition"),
        ("stimuli.csv", "i0-seen.mkv", "i1-seen.mkv", "do not show the same scene"),
        ("stimuli.csv", "i0-seen,", "new,", "has no story file"),
        ("stories/i2-unseen.yaml", "shown: false", "shown: true", "just one condition must show"),
        ("stories/i2-seen.yaml", "shared:", "anticipation:", "must start inside the clip"),
    ],
)
def test_a_fault_in_the_design_is_named(folder, file, old, new, cause):
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    with pytest.raises((ValueError, OSError), match=cause):
        edits_of(read_corpus(folder))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"items": 4}, "scenes to generate"),
        ({"where": "group=i0"}, "two or more items"),
        ({"slowing": 2}, "true or false"),
        ({"plan": small_plan(gains=[1, 3])}, "rise from 0"),
        ({"plan": small_plan(cues={"smell": 1})}, "'smell'"),
    ],
)
def test_bad_keys_are_named(master, viewer, keys, cause):
    with pytest.raises(ValueError, match=cause):
        study("narrative", master, model=viewer(), **keys)

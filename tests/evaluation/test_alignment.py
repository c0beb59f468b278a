"""Two things that do not line up are lined up, or refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import observer
from observer.evaluation.corpus import Corpus, read_corpus, write_corpus
from observer.evaluation.plausibility import check_gaze

BOX = {"left_px": 0, "top_px": 0, "right_px": 160, "bottom_px": 180}


def audience(start_s=0, end_s=12, seed=0):
    """Eight viewers who look at the left for the clip's first 8 s, and then at the right."""
    rng, onset_ms = np.random.default_rng(seed), np.arange(1000 * start_s, 1000 * end_s, 250.0)
    x_px, y_px = rng.normal([np.tile(np.where(onset_ms < 8000, 60, 260), 8)] * 2, 12) * [[1], [0.5]]
    gaze = {"viewer": np.repeat(list("abcdefgh"), len(onset_ms)), "onset_ms": np.tile(onset_ms - 1000 * start_s, 8)}
    size = {"width_px": 320, "height_px": 180, "px_per_deg": 16.0, "group": "g"}
    stimuli = {"stimulus": ["clip"], "duration_ms": 1000.0 * (end_s - start_s), "start_ms": 1000.0 * start_s} | size
    fixations = {"stimulus": "clip", **gaze, "duration_ms": 220.0, "x_px": x_px, "y_px": y_px}
    return Corpus(pd.DataFrame(stimuli), pd.DataFrame(fixations))


def bits(candidate, humans):
    return observer.compare(candidate, humans, cuts=2).measures.set_index("measure").loc["audience_bits"]


@pytest.mark.parametrize("sides", [((8, 12), (0, 12)), ((0, 12), (8, 12)), ((6, 10), (7, 12))])
def test_compare_scores_the_same_moments_of_the_clip(sides):
    found = bits(audience(*sides[0], seed=1), audience(*sides[1]))
    assert found.humans > 3 and found.candidate == pytest.approx(found.humans, abs=0.3)


def test_sides_that_share_no_time_are_refused():
    with pytest.raises(ValueError, match="share no time"):
        bits(audience(8, 12), audience(0, 4))


def test_drawn_areas_are_timed_from_the_start_of_the_file():
    late = BOX | {"left_px": 160, "right_px": 320}
    areas = pd.DataFrame([{"area": "a", "time_ms": ms} | late for ms in (8000, 12000)])
    dwell = [observer.aoi(audience(start_s), areas).trials.dwell_ms.mean() for start_s in (0, 8)]
    assert dwell == pytest.approx([16 * 220] * 2, rel=0.01)


@pytest.mark.parametrize("keys", [{}, {"start": 2}])
def test_detections_from_a_smaller_or_later_copy_fit_the_peoples_clip(clip, viewer, tmp_path, keys):
    run = observer.watch(clip, viewers=1, model=viewer(), report=False, out=tmp_path / "run", **keys)
    stimuli = pd.DataFrame({"stimulus": ["discs"], "width_px": 1280, "height_px": 720, "duration_ms": 4000})
    on_blue = {"stimulus": "discs", "viewer": "a", "onset_ms": [2500], "duration_ms": 1000, "x_px": 1024, "y_px": 504}
    people = Corpus(stimuli.assign(px_per_deg=64), pd.DataFrame(on_blue))
    for areas in (run, tmp_path / "run"):
        assert observer.aoi(people, areas).trials.set_index("area").dwell_ms.to_dict() == {"red": 0, "blue": 1000}


@pytest.mark.parametrize(
    ("factors", "cause"),
    [
        ({"x_px": 6, "y_px": 6}, "larger screen"),
        ({"x_px": -1}, "from its centre"),
        ({"x_px": 1 / 320, "y_px": 1 / 180}, "not shares"),
        ({"onset_ms": 1 / 1000}, "probably in seconds"),
        ({"onset_ms": 25 / 1000}, "probably in frames"),
        ({"onset_ms": 1 / 1000, "duration_ms": 1 / 1000}, "not seconds"),
    ],
)
def test_gaze_in_the_wrong_units_is_refused_by_every_command(cli, corpus, tmp_path, factors, cause):
    people = read_corpus(corpus)
    gaze = people.fixations.assign(**{name: people.fixations[name] * by for name, by in factors.items()})
    (tmp_path / "wrong").mkdir()
    stimuli = people.stimuli.assign(file=[str(people.file(name)) for name in people.stimuli.stimulus])
    write_corpus(replace(people, stimuli=stimuli, fixations=gaze), tmp_path / "wrong")
    pd.DataFrame([{"area": "left"} | BOX]).to_csv("areas.csv", index=False)
    for words in (
        ("compare", "wrong", corpus),
        ("compare", corpus, "wrong"),
        ("aoi", "wrong", "aois=areas.csv"),
        *((command, "wrong", "perception=light") for command in ("evaluate", "fit")),
    ):
        code, _, error = cli(*words)
        assert code == 1 and cause in error, words


def test_an_area_wholly_off_the_picture_is_refused():
    with pytest.raises(ValueError, match="wholly off the 320×180 picture"):
        observer.aoi(audience(), pd.DataFrame([{"area": "door"} | BOX | {"left_px": 900, "right_px": 1200}]))


def test_real_corpora_pass_the_checks(shared):
    folders = sorted(path.parent for path in shared.glob("corpora/*/stimuli.csv"))
    for folder in folders:
        check_gaze(read_corpus(folder))
    assert folders

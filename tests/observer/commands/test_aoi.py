import numpy as np
import pandas as pd
import pytest

import observer
from observer.evaluation.aoi.areas import BOX
from observer.evaluation.aoi.dwell import looked_by
from observer.evaluation.corpus import Corpus

HEAD = "area,left_px,top_px,right_px,bottom_px\n"
FILES = {
    "c/stimuli.csv": "stimulus,width_px,height_px,fps,duration_ms,px_per_deg,group\nclip,400,200,25,2000,10,g\n",
    "c/fixations.csv": "stimulus,viewer,onset_ms,duration_ms,x_px,y_px\n"
    "clip,a,0,300,300,50\nclip,a,350,200,50,50\nclip,a,600,200,60,50\nclip,a,850,200,300,50\nclip,a,1800,400,50,50\n"
    "clip,b,0,2000,300,50\nclip,c,0,700,50,50\nclip,c,750,1250,300,50\n",
    "c/trials.csv": "stimulus,viewer,condition,window_start_ms,window_end_ms\n"
    "clip,a,knows,,\nclip,b,knows,500,1500\nclip,c,naive,500,1500\nclip,d,naive,,\n",
    "boxes.csv": HEAD + "door,0,0,100,100\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


def test_each_measure_within_each_trials_window():
    trials = observer.aoi("c", "boxes.csv").trials.set_index("viewer")
    measures = trials[["dwell_ms", "fixations", "time_to_first_ms", "censored", "revisits", "dwell_share"]]
    assert measures.loc["a"].tolist() == [600, 3, 350, False, 1, 0.3]
    assert measures.loc["b"].tolist() == [0, 0, 1000, True, 0, 0]
    assert measures.loc["c"].tolist() == [200, 1, 0, False, 0, 0.2]
    assert measures.loc["d"].tolist() == pytest.approx([np.nan, np.nan, 0, True, np.nan, np.nan], nan_ok=True)
    assert trials.condition.tolist() == ["knows", "knows", "naive", "naive"]


def test_by_and_where():
    areas = observer.aoi("c", "boxes.csv", by="Condition").areas
    columns = ["condition", "trials", "looked", "dwell_ms", "median_time_to_first_ms"]
    assert areas[columns].to_numpy().tolist() == [["knows", 2, 0.5, 300, 350], ["naive", 1, 1, 200, 0]]
    assert observer.aoi("c", "boxes.csv", where="condition=knows", by="group").areas.trials.tolist() == [2]


def test_kaplan_meier_keeps_censored_trials_at_risk():
    curve = looked_by(
        pd.DataFrame({"time_to_first_ms": [1, 2, 2, 3, 4], "censored": [False, True, False, False, True]})
    )
    assert curve.looked.tolist() == pytest.approx([0.2, 0.4, 0.7, 0.7])


def test_detections_are_adopted_and_overlapping_ones_count_once(tmp_path):
    rows = [("clip", t, track, "a face", 0, 0, 100, 100) for t in range(0, 2000, 100) for track in (1, 2)]
    things = pd.DataFrame(
        [*rows, ("other", 0, 1, "a dog", 0, 0, 9, 9)], columns=["stimulus", "time_ms", "track", "label", *BOX]
    )
    things.to_csv(tmp_path / "c/things.csv.gz", index=False)
    for adopt, expected in (("label", [["a face", 600]]), ("track", [["a face #1", 600], ["a face #2", 600]])):
        trials = observer.aoi("c", adopt=adopt).trials
        assert trials[trials.viewer == "a"][["area", "dwell_ms"]].to_numpy().tolist() == expected


def test_a_recorded_pursuit_stays_on_a_moving_area():
    time_ms = np.arange(0, 2000, 2.0)
    samples = pd.DataFrame(
        {"stimulus": "clip", "viewer": "a", "time_ms": time_ms, "x_px": 50 + time_ms / 10, "y_px": 50.0}
    )
    samples[["x_px", "y_px"]] += np.random.default_rng(0).normal(0, 0.1, (1000, 2))
    ball = pd.DataFrame(
        [("ball", 0, 40, 40, 60, 60), ("ball", 2000, 240, 40, 260, 60)], columns=["area", "time_ms", *BOX]
    )
    trials = observer.aoi(Corpus(pd.read_csv("c/stimuli.csv"), samples=samples), ball).trials
    assert trials.dwell_ms[0] > 1900


def test_a_spreadsheets_file_reads_like_a_clean_one(tmp_path):
    text = "My areas\r\n\r\nArea;Left px;Top px;Right px;Bottom px\r\ndoor;0;0;100,0;100\r\n;;;;\r\n"
    (tmp_path / "typed.csv").write_bytes(text.encode("utf-8-sig"))
    pd.testing.assert_frame_equal(observer.aoi("c", "typed.csv").trials, observer.aoi("c", "boxes.csv").trials)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD, "lists no areas"),
        (HEAD + "door,100,0,0,100\n", "row 2: right_px 0 is less than left_px"),
        (HEAD + "door,0,0,,100\n", "row 2: right_px is empty"),
        (HEAD + "door,0,0,9,9\ndor,,,,\n", "row 3: area 'dor' has no box"),
        (HEAD + "door,0,0,.5,.5\n", "give pixels"),
        (HEAD + "door,0,0,9,9\ndoor,20,0,29,9\n", "two boxes at once"),
        (HEAD + "door,0,0,9,9\nDoor,20,0,29,9\n", "one spelling"),
        (HEAD + "door,0,0,9,9\ndoor.,20,0,29,9\n", "one spelling"),
        ("stimulus," + HEAD + "clop,door,0,0,9,9\n", "'clop' is not in stimuli.csv"),
        ("time_s," + HEAD + "1,door,0,0,9,9\n", "named time_ms"),
        ("time_ms," + HEAD + "9000,door,0,0,9,9\n", "no area is on show"),
        ("area,x,y\ndoor,1,2\n", "lacks the column left_px"),
    ],
)
def test_a_bad_file_gets_one_line_and_no_result(cli, tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    code, _, error = cli("aoi", "c", "aois=bad.csv", "out=result")
    assert (code, error.count("\n")) == (1, 1)
    assert message in error
    assert not (tmp_path / "result").exists()


def test_the_command_writes_tables_and_a_page(cli, tmp_path, open_page):
    (tmp_path / "boxes.csv").write_text(FILES["boxes.csv"] + "<b>$wall$</b>,200,0,400,200\n")
    code, printed, _ = cli("aoi", "c", "aois=boxes.csv", "by=condition", "out=result")
    assert code == 0
    assert "door, knows: 300 ms a trial" in printed
    assert len(pd.read_csv("result/aoi.csv")) == 8
    page = open_page("result/report.html")
    assert page.locator("td").first.inner_text() == "<b>$wall$</b>"
    assert page.locator("figure").count() == 2
    assert "holds the input" in cli("aoi", "c", "aois=boxes.csv", "out=c", "overwrite=true")[2]

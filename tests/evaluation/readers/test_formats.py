"""Each format in a few rows, with its trap. Lost samples are None."""

import gzip
import json

import numpy as np
import pytest

from observer.commands.import_recordings import import_recordings
from observer.evaluation.io.readers import Wishes, read_recording

SAMPLES = [(0, 10, 20), (4, None, None), (8, 30, 40)]
SHARES = [(0, 0.1, 0.2), (4, None, None), (8, 0.3, 0.4)]
FIXATIONS = [(0, 10, 20, 200), (300, 30, 40, 100)]
CASES = {
    "eyelink_asc": (
        "** CONVERTED FROM a.edf\nSTART\t100\tLEFT\tRIGHT\tSAMPLES\n100\t8\t18\t9\t12\t22\t9\t.....\n"
        "104\t.\t.\t0\t.\t.\t0\t.....\nEND\t105\nSTART\t108\tLEFT\tSAMPLES\n108\t30\t40\t9\t...\t4717\t2908\t611\n",
        SAMPLES,
    ),
    "eyelink_asc events only": (
        "MSG\t1 TRIALID 1\nEFIX L 100\t298\t200\t10\t20\t9\nEFIX R 102\t298\t198\t11\t21\t9\n"
        "EFIX L 400\t498\t100\t30\t40\t9\n",
        FIXATIONS,
    ),
    "eyelink_dataviewer_samples": (
        "TRIAL_INDEX\tTIMESTAMP\tLEFT_GAZE_X\tLEFT_GAZE_Y\tRIGHT_GAZE_X\tRIGHT_GAZE_Y\tRIGHT_IN_BLINK\n"
        "1\t50\t.\t.\t10\t20\t0\n1\t54\t.\t.\t10\t20\t1\n1\t58\t.\t.\t30\t40\t0\n".encode("utf-16"),
        SAMPLES,
    ),
    "eyelink_dataviewer_fixations": (
        "CURRENT_FIX_START\tCURRENT_FIX_END\tCURRENT_FIX_X\tCURRENT_FIX_Y\n0\t200\t10,0\t20,0\n300\t400\t30,0\t40,0\n",
        FIXATIONS,
    ),
    "tobii_prolab in microseconds, unstated": (
        "Recording timestamp\tSensor\tGaze point X\tGaze point Y\n0\t\t\t\n5000\tEye Tracker\t10\t20\n6000\tMouse\t\t\n"
        "9000\tEye Tracker\t\t\n13000\tEye Tracker\t30\t40\n",
        SAMPLES,
    ),
    "tobii_prolab with typed quotation marks": (
        'Screen: 21"\nRecording timestamp [ms]\tSensor\tKey\tGaze point X\tGaze point Y\n0\tEye Tracker\t\t10\t20\n'
        '1\tKeyboard\t"\t\t\n4\tEye Tracker\t\t\t\n5\tKeyboard\t"\t\t\n8\tEye Tracker\t\t30\t40\n',
        SAMPLES,
    ),
    "tobii_prolab_fixations": (
        "Recording timestamp [μs]\tEye movement type\tGaze event duration [ms]\tEye movement type index\t"
        "Fixation point X\tFixation point Y\n0\tFixation\t200\t1\t10\t20\n9000\tFixation\t200\t1\t10\t20\n"
        "250000\tSaccade\t30\t1\t\t\n300000\tFixation\t100\t2\t30\t40\n",
        FIXATIONS,
    ),
    "tobii_studio": (
        "RecordingTimestamp\tStudioEvent\tGazePointIndex\tGazePointX (ADCSpx)\tGazePointY (ADCSpx)\t\n"
        "0\tMovieStart\t\t\t\t\n1\t\t1\t10\t20\t\n5\t\t2\t\t\t\n9\t\t3\t30\t40\t\n",
        SAMPLES,
    ),
    "smi_idf": (
        "## Sample Rate:\t60\nTime\tType\tTrial\tL Raw X [px]\tL POR X [px]\tL POR Y [px]\n1000\tSMP\t1\t5\t10\t20\n"
        "2000\tMSG\t1\t# Message: hello\n5000\tSMP\t1\t5\t0.00\t0.00\n9000\tSMP\t1\t5\t30\t40\n",
        SAMPLES,
    ),
    "smi_begaze": (
        "RecordingTime [ms]\tCategory Group\tCategory Right\t"
        "Point of Regard Right X [px]\tPoint of Regard Right Y [px]\n"
        "0\tInformation\tSeparator\t-\t-\n1\tEye\tFixation\t10\t20\n5\tEye\tBlink\t10\t20\n9\tEye\tSaccade\t30\t40\n",
        SAMPLES,
    ),
    "smi_begaze_events of the right eye": (
        "Table Header for Fixations:\nEvent Type\tTrial\tNumber\tStart\tEnd\tDuration\tLocation X\tLocation Y\n\n"
        "Table Header for Blinks:\nEvent Type\tTrial\tNumber\tStart\tEnd\tDuration\n\n"
        "Fixation R\t1\t1\t0\t200000\t200000\t10\t20\nBlink R\t1\t1\t200000\t300000\t100000\n"
        "Fixation R\t1\t2\t300000\t400000\t100000\t30\t40\n",
        FIXATIONS,
    ),
    "pupil_core on a surface": (
        "world_timestamp,gaze_timestamp,x_norm,y_norm,on_surf,confidence\n"
        "7,7.000,0.1,0.2,True,0.9\n7,7.004,0.1,0.2,True,0.5\n7,7.008,0.3,0.4,True,1\n",
        SHARES,
    ),
    "pupil_cloud": (
        "timestamp [ns],gaze x [px],gaze y [px],worn,blink id\n1700000000000000000,10,20,1.0,\n"
        "1700000000004000000,10,20,1.0,3\n1700000000008000000,30,40,1.0,\n",
        SAMPLES,
    ),
    "pupil_cloud_fixations": (
        "start timestamp [ns],duration [ms],fixation x [px],fixation y [px]\n0,200,10,20\n300000000,100,30,40\n",
        FIXATIONS,
    ),
    "gazepoint": (
        "TIME(2020/01/01 10:00:00.000),TIMETICK(f=10),FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,BPOGX,BPOGY,BPOGV,\n"
        "0,1,0.5,0.5,0,0,1,0.1,0.2,1,\n0.004,2,0.5,0.5,0,0,1,0.1,0.2,0,\n0.008,3,0.5,0.5,0,0,1,0.3,0.4,1,\n",
        SHARES,
    ),
    "imotions merged with other sensors": (
        "#INFO\n#Respondent Name,Ann\n#METADATA\n#DATA\nRow,Timestamp,SlideEvent,GSR,ET_GazeLeftx,ET_GazeLefty\n"
        "1,0,StartMedia,,,\n2,1,,,10,20\n3,2,,7,,\n4,5,,,-1,-1\n5,9,,,30,40\n",
        SAMPLES,
    ),
    "diem": (
        "1 10 20 9 1 0 0 0 -1\n2 10 20 9 0 10 20 9 0\n3 28 38 9 2 32 42 9 1\n".replace(" ", "\t"),
        [(0, 10, 20), (100 / 3, None, None), (200 / 3, 30, 40)],
    ),
    "table in seconds, with stale positions": (
        "t;Gaze X;Gaze Y;Valid\n0;10;20;1\n0,004;10;20;0\n0,008;30;40;1\n",
        SAMPLES,
    ),
    "table with Tobii's codes": ("time,x,y,validity\n0,10,20,0\n4,10,20,4\n8,30,40,0\n", SAMPLES),
    "table of two eyes": ("time_us,lx,ly,rx,ry\n0,8,18,12,22\n4000,0,0,NaN,NaN\n8000,,,30,40\n", SAMPLES),
    "table with messages": ("time,x,y,message\n0,10,20,\n2,,,go\n4,,,\n8,30,40,stop\n", SAMPLES),
    "table with a pupil": ("timestamp,x,y,pupil\n0,10,20,3\n4,10,20,0\n8,30,40,3\n", SAMPLES),
    "table_fixations": ("Start (s),Duration (ms),X,Y\n0,200,10,20\n0.3,100,30,40\n", FIXATIONS),
}


def rows_of(found):
    rows = found.rows[["time_ms", "x", "y"] + ["duration_ms"] * (found.kind == "fixations")]
    return rows.assign(time_ms=rows.time_ms - rows.time_ms[0]).to_numpy()


@pytest.mark.parametrize("case", CASES)
def test_format(tmp_path, case):
    content, expected = CASES[case]
    (tmp_path / "a.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    found = read_recording(tmp_path / "a.txt")
    assert found.format == case.split()[0]
    np.testing.assert_allclose(rows_of(found), np.array(expected, float), atol=1e-3)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("Zeit,links,oben\n0,10,20\n4,0,0\n8,30,40\n", {"time": "zeit", "x": "links", "y": "Oben"}),
        ("20 10 0\n0 0 4\n40 30 8\n".replace(" ", "\t"), {"time": 3, "x": 2, "y": 1}),
    ],
)
def test_columns_named_by_the_user(tmp_path, content, columns):
    (path := tmp_path / "a.txt").write_text(content)
    with pytest.raises(ValueError, match=r"name its columns with columns\.time="):
        read_recording(path)
    found = read_recording(path, Wishes(columns))
    assert found.format == "table"
    np.testing.assert_allclose(rows_of(found), np.array(SAMPLES, float))


def test_the_pupils_own_position_is_not_gaze(tmp_path):
    (tmp_path / "a.csv").write_text("timestamp,index,confidence,norm_pos_x,norm_pos_y,diameter\n1,0,1,0.5,0.5,40\n")
    with pytest.raises(ValueError, match="no known format"):
        read_recording(tmp_path / "a.csv")


def test_bids_takes_both_eyes_the_screen_and_the_events(tmp_path):
    (folder := tmp_path / "sub-01" / "beh").mkdir(parents=True)
    about = {"Columns": ["timestamp", "x_coordinate", "y_coordinate"], "StartTime": -1, "timestamp": {"Units": "ms"}}
    (tmp_path / "task-a_physio.json").write_text(json.dumps(about))
    screen = {"ScreenResolution": [800, 600], "ScreenOrigin": ["bottom", "left"], "ScreenDistance": "n/a"}
    (tmp_path / "task-a_events.json").write_text(json.dumps({"StimulusPresentation": screen}))
    (folder / "sub-01_task-a_events.tsv").write_text("onset\tduration\tstim_file\ttrial_type\n0.5\t1\tv/a.mp4\tcalm\n")
    for eye, x in ((1, 100), (2, 110)):
        rows = "".join(f"{7000 + 500 * n}\t{x + n}\t50\n" for n in range(8))
        (folder / f"sub-01_task-a_recording-eye{eye}_physio.tsv.gz").write_bytes(gzip.compress(rows.encode()))
    corpus = import_recordings(tmp_path).corpus
    assert corpus.samples.to_numpy().tolist() == [["a", "v01", 0, 108, 550], ["a", "v01", 500, 109, 550]]
    assert corpus.trials.condition.tolist() == ["calm"]


def test_real_exports_need_nothing_but_their_path(shared):
    for name, answer in json.loads((shared / "exports" / "answers.json").read_text()).items():
        (found,) = import_recordings(shared / "exports" / name).files.values()
        for key in (f"n_{answer['kind']}", "n_valid", "rate_hz", "duration_ms", "first_valid_xy"):
            assert found[key] == pytest.approx(answer[key], abs=0.002), (name, key)

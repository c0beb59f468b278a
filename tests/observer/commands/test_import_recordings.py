import gzip
import json

import av
import numpy as np
import pytest

from observer.commands.import_recordings import import_recordings
from observer.commands.withdraw import withdraw
from observer.evaluation.corpus import read_corpus


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Two clips of 400 x 200 that last a second."""
    folder = tmp_path_factory.mktemp("clips")
    for name in ("beach.mp4", "city.mp4"):
        with av.open(folder / name, "w") as container:
            stream = container.add_stream("mpeg4", rate=10, width=400, height=200)
            for _ in range(10):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((200, 400, 3), np.uint8))))
            container.mux(stream.encode())
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def asc(*trials, screen="0 0 799 599"):
    """Each trial is 1.5 s at 100 Hz from a multiple of 2 s, with messages at times within it. x counts the samples."""
    lines = ["** CONVERTED FROM pilot.edf", f"MSG\t0 DISPLAY_COORDS {screen}"]
    for number, messages in enumerate(trials, 1):
        start = 2000 * number
        timed = [(start - 20, f"MSG\t{start - 20} TRIALID {number}"), (start - 1, f"START\t{start}\tLEFT\tSAMPLES")]
        timed += [(start + 10 * n, f"{start + 10 * n}\t{100 + n}\t300\t900\t...") for n in range(150)]
        timed += [(start + 1495, f"END\t{start + 1495}\tSAMPLES\tRES\t30.0\t30.0")]
        lines += [line for _, line in sorted(timed + [(start + t, f"MSG\t{start + t} {text}") for t, text in messages])]
    return "\n".join(lines) + "\n"


def everything_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    contents = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files]
    return b"".join([*contents, *(path.name.encode() for path in files)]).lower()


def test_normalised_from_the_bottom_left(tmp_path):
    path = write(tmp_path / "a.csv", "time,x,y\n0,0.25,0.9\n10,0.25,0.9\n")
    samples = import_recordings(path, screen_px="800x600", origin="bottom-left").corpus.samples
    assert samples[["x_px", "y_px"]].to_numpy().tolist() == [[200, 60]] * 2


def test_repeated_stamps_are_spread(tmp_path):
    result = import_recordings(write(tmp_path / "a.csv", "time,x,y\n10,5,5\n10,6,5\n11,7,5\n11,8,5\n"))
    assert result.corpus.samples.time_ms.tolist() == [10, 10.5, 11, 11.5]
    assert result.quality.rate_hz[0] == 2000


@pytest.mark.parametrize(
    ("placement", "xy", "px_per_deg"),
    [
        (None, [150, 75], [20, 20]),  # doubled, with bars of 100 above and below
        ("native", [100, 50], [40, 40]),
        ("stretch", [150, 83.333], [20, 13.333]),
        ([100, 200, 200, 100], [400, 100], [80, 80]),
        ("picture", [300, 250], [40, 40]),
    ],
)
def test_screen_to_picture(tmp_path, clips, placement, xy, px_per_deg):
    path = write(tmp_path / "a.csv", "video,time,x,y\nbeach.mp4,0,300,250\nbeach.mp4,10,300,250\n")
    corpus = import_recordings(path, stimuli=clips, screen_px=[800, 600], placement=placement, px_per_deg=40).corpus
    assert corpus.samples[["x_px", "y_px"]].iloc[0].tolist() == xy
    assert corpus.px_per_deg().iloc[0].tolist() == px_per_deg


def test_degrees_from_the_screen(tmp_path):
    path = write(tmp_path / "a.csv", "time,x,y\n0,5,5\n10,5,5\n")
    corpus = import_recordings(path, screen_px="900x600", screen_cm=120, distance_cm=60).corpus  # 90 degrees across
    assert corpus.stimuli.px_per_deg[0] == 10


def test_tobii_says_where_the_picture_was(tmp_path, clips):
    parts = "name", "position X", "position Y", "width", "height"
    head = "Recording timestamp [ms],Gaze point X,Gaze point Y," + ",".join(f"Presented Media {part}" for part in parts)
    rows = ["0,1,1,,,,,", "10,300,250,City.MP4,100,50,800,400", "20,300,250,City.MP4,100,50,800,400", "30,1,1,,,,,"]
    samples = import_recordings(write(tmp_path / "a.tsv", "\n".join([head, *rows])), stimuli=clips).corpus.samples
    assert samples.to_numpy().tolist() == [["city", "v01", 0, 100, 100], ["city", "v01", 10, 100, 100]]


@pytest.mark.parametrize(
    ("messages", "settings", "first_xy", "rows"),
    [
        ([(210, "10 !V VFRAME 1 200 200 v/beach.xvd"), (300, "!V VFRAME 2 200 200 v/beach.xvd")], {}, [-80, 100], 100),
        ([(-10, "!V IMGLOAD CENTER beach.png 400 300 800 400"), (200, "SYNCTIME")], {}, [60, 100], 100),
        ([(50, "LOAD beach.mp4"), (200, "VIDEO_START beach.mp4"), (700, "VIDEO_END beach.mp4")], {}, [60, 100], 50),
        ([(200, "SYNCTIME"), (1600, "!V TRIAL_VAR clip beach.mp4")], {}, [60, 100], 100),
        ([(200, "PLAY beach"), (500, "key")], {"offset": "key"}, [60, 100], 30),
        ([(100, "go beach"), (150, "beach.mp4")], {"onset": "go <stimulus>", "delay_ms": 100}, [60, 100], 100),
        ([(200, "go"), (1600, "!V TRIAL_VAR clip beach")], {"onset": "go"}, [60, 100], 100),
    ],
)
def test_messages_cut_and_align_trials(tmp_path, clips, messages, settings, first_xy, rows):
    path = write(tmp_path / "a.asc", asc([(5, "practice")], messages))
    samples = import_recordings(path, stimuli=clips, **settings).corpus.samples
    assert samples[["stimulus", "time_ms", "x_px", "y_px"]].iloc[0].tolist() == ["beach", 0, *first_xy]
    assert len(samples) == rows


def test_repeats_get_a_trial_column_and_variables_become_conditions(tmp_path, clips):
    trials = [
        [(0, "beach.mp4"), (1600, f"!V TRIAL_VAR sound {sound}"), (1601, "!V TRIAL_VAR email a@b")] for sound in "ab"
    ]
    corpus = import_recordings(write(tmp_path / "a.asc", asc(*trials)), stimuli=clips).corpus
    assert corpus.trials[["trial", "sound"]].to_numpy().tolist() == [[1, "a"], [2, "b"]]
    assert "email" not in corpus.trials
    assert corpus.fixations.trial.unique().tolist() == [1, 2]


def test_a_session_clock_restarts_with_each_stimulus_and_a_trial_clock_is_kept(tmp_path):
    for times, expected in (([500, 510, 520, 530], [0, 10, 0, 10]), ([500, 510, 500, 510], [500, 510, 500, 510])):
        rows = "".join(f"{clip},{time},5,5\n" for clip, time in zip("aabb", times, strict=True))
        assert (
            import_recordings(write(tmp_path / "a.csv", "clip,time,x,y\n" + rows)).corpus.samples.time_ms.tolist()
            == expected
        )


def test_rows_in_any_order(tmp_path):
    rows = [f"{viewer},{clip},{250 * n},200,{n + 1},5" for viewer in "pq" for clip in "ab" for n in range(9)]
    head = "subject,image,onset,duration,x,y\n"
    path = write(tmp_path / "a.csv", head + "\n".join(np.random.default_rng(0).permutation(rows)))
    fixations = import_recordings(path, pseudonyms=False).corpus.fixations
    assert fixations.groupby(["viewer", "stimulus"]).x_px.apply(list).tolist() == [list(range(1, 10))] * 4


def test_a_slip_in_typing_a_name_does_not_split_a_trial(tmp_path):
    text = "subject,clip,time,x,y\nANNA,beach,0,5,5\nanna,Beach.,10,5,5\nanna,beach,20,5,5\n"
    trials = import_recordings(write(tmp_path / "a.csv", text), pseudonyms=False).corpus.trials
    assert trials.to_numpy().tolist() == [["beach", "anna"]]
    with pytest.raises(ValueError, match="row 2: the viewer is missing"):
        import_recordings(write(tmp_path / "a.csv", text.replace("ANNA", "")))


def test_a_whole_diem_download(tmp_path, clips):
    for name in ("beach", "city"):
        (video := tmp_path / "diem" / name / "video").mkdir(parents=True)
        (video / f"{name}.mp4").symlink_to(clips / f"{name}.mp4")
        for viewer in ("diem1s01", "diem1s02"):
            rows = "".join(f"{frame}\t640\t480\t9\t1\t650\t490\t9\t1\r\n" for frame in range(1, 31))
            write(video.parent / "event_data" / f"{viewer}.asc_{len(name)}_{name}.txt", rows)
    write(tmp_path / "diem" / "README.txt", "Read me.")
    corpus = read_corpus(import_recordings(tmp_path / "diem", out=tmp_path / "c", report=False).out)
    expected = [[name, viewer, 0, 205, 105] for name in ("beach", "city") for viewer in ("v01", "v02")]
    assert corpus.fixations[["stimulus", "viewer", "onset_ms", "x_px", "y_px"]].to_numpy().tolist() == expected
    assert corpus.file("city").read_bytes() == (clips / "city.mp4").read_bytes()


def test_without_geometry_what_can_be_written_is(cli, tmp_path):
    write(tmp_path / "a.csv", "time,x_norm,y_norm\n0,0.25,0.9\n10,0.5,0.5\n")
    code, said, _ = cli("import", "a.csv", "out=c", "report=false")
    assert code == 0 and "Missing screen_px=" in said and "Missing px_per_deg=" in said
    assert json.loads((tmp_path / "c" / "import.json").read_text())["file001.csv"]["first_valid_xy"] == [0.25, 0.9]
    corpus = read_corpus(tmp_path / "c")
    assert corpus.samples.x_px.isna().all() and corpus.samples.x_norm_raw.tolist() == [0.25, 0.5]
    with pytest.raises(ValueError, match="screen_px="):
        corpus.px_per_deg()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("screen_px=1920x1080", "screen_px=1920x1080 contradicts a.asc, which gives a screen of 800x600"),
        ("screen_px=big", "screen_px must be WIDTHxHEIGHT"),
        ("pattern=<viewer>_<stimulus>", "a.asc does not match pattern="),
        ("onset=never", "no message matches onset="),
        ("key=c/key.csv", "lies inside the corpus"),
        ("stimuli=nowhere", "no such file or folder"),
    ],
)
def test_a_bad_setting_writes_nothing(cli, tmp_path, setting, message):
    write(tmp_path / "a.asc", asc([]))
    code, _, error = cli("import", "a.asc", "out=c", setting)
    assert code == 1 and message in error
    assert [path.name for path in tmp_path.iterdir()] == ["a.asc"]


GAZE = "time,x,y\n" + "".join(f"{10 * n},200,300\n" for n in range(40))
NAMED = {
    "by pattern": ({f"{name}_beach_loud.csv": GAZE for name in ("Rosalind", "Barnaby")}, "<viewer>_<stimulus>_<sound>"),
    "by file": ({f"{name}_beach.csv": GAZE for name in ("Rosalind", "Barnaby")}, None),
    "by folder": ({f"{name}/beach.csv": GAZE for name in ("Rosalind", "Barnaby")}, None),
    "by column": (
        {
            f"{name.lower()}2.csv": f"participant,clip,task,time,x,y\n{name} Quill,beach,by {name}_Quill,0,200,300\n"
            f"{name} Quill,beach,by {name}_Quill,10,200,300\n"
            for name in ("Rosalind", "Barnaby")
        },
        None,
    ),
}


@pytest.mark.parametrize("case", NAMED)
def test_no_name_reaches_the_corpus(tmp_path, clips, case):
    files, pattern = NAMED[case]
    paths = [write(tmp_path / "raw" / name, text) for name, text in files.items()]
    result = import_recordings(*paths, stimuli=clips, out=tmp_path / "c", pattern=pattern, report=case == "by file")
    assert result.corpus.trials[["stimulus", "viewer"]].to_numpy().tolist() == [["beach", "v01"], ["beach", "v02"]]
    assert not any(name in everything_in(tmp_path / "c") for name in (b"rosalind", b"barnaby", b"quill"))
    assert "v02,Barnaby" in (tmp_path / "c-key.csv").read_text()
    assert (tmp_path / "c-key.csv").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("names", [["Rosalind_Franklin"], ["jane_doe_2024", "Al"]])
def test_no_file_or_folder_name_survives_pseudonyms(tmp_path, names):
    for name in names:
        write(tmp_path / "Hodgkin_lab" / f"{name}.csv", "time,x,y\n0,5,5\n10,6,5\n")
    raw = tmp_path / "Hodgkin_lab"
    import_recordings(raw if names[1:] else raw / f"{names[0]}.csv", out=tmp_path / "c")
    assert list(json.loads((tmp_path / "c/import.json").read_text())) == ["file001.csv", "file002.csv"][: len(names)]
    assert (tmp_path / "c/report.html").exists()
    private = ["rosalind", "franklin", "jane", "al.csv", "hodgkin", str(tmp_path).lower()]
    assert not [word for word in private if word.encode() in everything_in(tmp_path / "c")]
    assert all(f"{name}.csv" in (tmp_path / "c-key.csv").read_text() for name in names)


def test_without_pseudonyms_files_keep_their_names(tmp_path):
    assert list(import_recordings(write(tmp_path / "Al_beach.csv", GAZE), pseudonyms=False).files) == ["Al_beach.csv"]


def test_a_condition_that_is_asked_for_stays_whatever_its_name(tmp_path):
    result = import_recordings(write(tmp_path / "Ann_2.csv", GAZE), pattern="<viewer>_<session>")
    assert result.corpus.trials.session.tolist() == ["2"]


def test_a_scene_video_goes_with_its_viewer(tmp_path, clips):
    for name in ("Rosalind", "Barnaby"):
        write(tmp_path / "raw" / f"{name}.csv", f"subject,video,time,x,y\n{name},{name}-scene,0,5,5\n")
        (tmp_path / "raw" / f"{name}-scene.mp4").symlink_to(clips / "city.mp4")
    import_recordings(tmp_path / "raw", out=tmp_path / "c", report=False)
    assert withdraw(tmp_path / "c", "Barnaby").deleted == ["stimuli/v01-scene.mp4"]
    assert read_corpus(tmp_path / "c").stimuli.file.tolist() == ["stimuli/v02-scene.mp4"]
    assert b"rosalind" not in everything_in(tmp_path / "c")


def test_withdrawal_leaves_no_trace_and_the_others_as_they_were(cli, tmp_path, clips):
    paths = [write(tmp_path / f"{name}_beach.csv", GAZE) for name in ("Rosalind", "Barnaby", "007")]
    settings = {"stimuli": clips, "out": tmp_path / "c", "px_per_deg": 30, "overwrite": True}
    before = read_corpus(import_recordings(*paths, **settings).out)
    write(tmp_path / "c" / "ratings.csv", "Viewer;Score\nv01;1\nv02;2\n")
    code, said, _ = cli("withdraw", "c", "viewer=barnaby")
    assert code == 0 and "40 rows of samples.csv.gz" in said
    after = read_corpus(tmp_path / "c")
    for table in ("samples", "fixations", "trials"):
        assert getattr(after, table).equals(getattr(before, table).query("viewer != 'v02'").reset_index(drop=True))
    assert (tmp_path / "c" / "report.html").exists()
    for path in (tmp_path / "c").rglob("*"):
        assert path.suffix not in (".csv", ".json") or "v02" not in path.read_text()
    assert "<td>v02" not in (tmp_path / "c" / "report.html").read_text()
    key = (tmp_path / "c-key.csv").read_text()
    assert [line.split(",")[:2] for line in key.splitlines()[1:]] == [["v01", "Rosalind"], ["v02", ""], ["v03", "007"]]
    assert "barnaby" not in key.lower()
    with pytest.raises(ValueError, match="no viewer 'Barnaby'"):
        withdraw(tmp_path / "c", "Barnaby")
    (tmp_path / "c" / "ratings.csv").unlink()
    again = import_recordings(paths[2], write(tmp_path / "Wren_beach.csv", GAZE), **settings, report=False)
    assert again.corpus.trials.viewer.tolist() == ["v03", "v04"]

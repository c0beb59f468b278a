import errno
import json
import os
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

from observer.cli.arguments import parse
from observer.cli.overrides import configured
from observer.commands import watch as watch_command
from observer.config.commands import COMMANDS
from observer.perception.video import container

QUICK = ("perception=light", "report=false", "end=0.5")


@pytest.fixture
def refused(cli):
    def run(cause, *arguments):
        before = set(Path().iterdir())
        code, out, err = cli(*arguments)
        assert (code, out, err.count("\n")) == (1, "", 1) and cause in err, err
        assert set(Path().iterdir()) == before

    return run


def test_bad_files(refused, clip):
    Path("empty.mp4").touch()
    Path("cut.mkv").write_bytes(clip.read_bytes()[:200_000])
    Path("notes.txt").write_text("not a film\n" * 100)
    with wave.open("sound.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    Path("tables").mkdir()
    refused("no stimuli.csv", "watch", "tables")
    refused("download it first", "watch", "https://example.invalid/film.mp4")
    refused("give it as stimuli=", "import", clip)
    causes = {"gone.mp4": "No such file", "empty.mp4": "empty", "cut.mkv": "truncated", "sound.wav": "audio only"}
    for name, cause in (causes | {"notes.txt": "notes.txt"}).items():
        refused(cause, "watch", name, "perception=light")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("viewer=3", "did you mean 'viewers'"),
        ("--viewers 3", "viewers=VALUE"),
        ("viewers = 3", "viewers=VALUE, with no space"),
        ("prompts=a ball", 'prompts="a ball"'),
        ("seed=0,1", "add -m to sweep"),
        ("video=a.mp4", "paths take no key"),
        ("saliency=2", "did you mean 'policy.weights.saliency'"),
        ("preset=fast", "preset must be one of default, joy, not 'fast'"),
        ("start=1s", "such as 1:30"),
        ("policy.weights.center=1", "did you mean 'policy.weights.centre'"),
        ("policy.weights.centre=nan", "policy.weights.centre must be a number"),
        ("px_per_deg=-3", "px_per_deg must be a number above 0"),
        ("px_per_deg=30 width_deg=20", "only one of"),
        ("start=9", "lasts 4 s"),
        ("viewers=100001", "from 1 to 100,000"),
        ("viewers=100000 samples_hz=2000", "the limit is 50,000,000"),
    ],
)
def test_bad_settings(refused, clip, arguments, cause):
    refused(cause, "watch", clip, *QUICK, *arguments.split())


def test_size_limits(refused, write_video, monkeypatch):
    speck = np.zeros((16, 16, 3), np.uint8)
    write_video("long.mkv", [speck] * 2, times_ms=[0, 7 * 3_600_000])
    refused("limit of 6 hours", "watch", "long.mkv", *QUICK)
    write_video("hour.mkv", [speck] * 2, times_ms=[0, 3_600_000])
    refused("viewer-seconds", "watch", "hour.mkv", "perception=light", "viewers=10000")
    Path("c").mkdir()
    Path("c/stimuli.csv").write_text("stimulus,file,width_px,height_px,duration_ms,px_per_deg\na,a.mp4,16,16,3600000,1")
    refused("viewer-seconds", "evaluate", "c", "perception=light", "viewers=10000")
    write_video("large.mkv", [np.zeros((300, 300, 3), np.uint8)])
    monkeypatch.setattr(container, "MOST_PIXELS", 299 * 300)
    refused("300x300; the limit is", "watch", "large.mkv", *QUICK)


def test_a_model_that_cannot_be_downloaded(refused, clip, monkeypatch):
    def unreachable(*arguments, **keys):
        raise ConnectionError("no route\nto host")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    refused("choose perception=light", "watch", clip, "perception.detector.model=a/b", "perception.readout=null")


@pytest.mark.parametrize("name", ["run=1 #2 é.mkv", "-take: 50%d.mkv"])
def test_awkward_names(cli, clip, name):
    shutil.copy(clip, name)
    assert cli("watch", name, *QUICK, "out=my run #2")[0] == 0
    assert Path("my run #2", pd.read_csv("my run #2/stimuli.csv").file[0]).samefile(name)


def test_paths_stay_as_typed():
    assert Path(parse(["~/a.mp4", "--cfg", "job"]).paths[0]) == Path.home() / "a.mp4"
    assert (read_as("watch", "out=1.10"), read_as("watch", "seed=1")) == ("1.10", 1)


def read_as(command, word):
    return configured(COMMANDS[command], parse([word]).overrides).values[word.partition("=")[0]]


@pytest.mark.parametrize("text", ["1.10", "1_2", "007", "1e3", "true", "nan", "${oc.env:HOME}", "a\\${b}", "???"])
def test_names_prompts_and_paths_are_text(text):
    keys = {"withdraw": ["viewer", "key"], "watch": ["prompts", "stimuli", "split", "out"], "import": ["stimulus"]}
    assert {read_as(command, f"{key}={text}") for command in keys for key in keys[command]} == {text}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a ball, a man's hat", ["a ball", "a man's hat"]),
        ("ball,dog", ["ball", "dog"]),
        ("['a big, red ball']", ["a big, red ball"]),
        ("a ball", "a ball"),
    ],
)
def test_commas_part_the_items_of_a_list(typed, meant):
    assert read_as("watch", f"prompts={typed}") == meant


def test_results_are_replaced_only_when_asked(cli, refused, clip):
    watch = ("watch", clip, *QUICK, "out=a")
    assert cli(*watch, "samples_hz=50")[0] == 0
    refused("earlier results", *watch, "seed=1")
    refused("true or false", "evaluate", "a", "perception=light", "out=a", "overwrite=no")
    refused("holds the input", "watch", "a", *QUICK[:2], "out=a", "overwrite=true")
    refused("is a file", *watch[:-1], "out=a/run.json/b")
    assert json.loads(Path("a/run.json").read_text())["seed"] == 0
    assert cli(*watch, "seed=1", "overwrite=true")[0] == 0
    assert json.loads(Path("a/run.json").read_text())["seed"] == 1 and not Path("a/samples.csv.gz").exists()
    Path("a/fixations.csv").write_text("edited")
    refused("your changes to fixations.csv", *watch, "overwrite=true")


@pytest.mark.parametrize("command", ["watch", "evaluate", "evaluate -m seed=0,1", "fit", "train"])
def test_results_do_not_replace_the_parameters_behind_them(refused, corpus, command):
    Path("fit").mkdir()
    Path("fit/params.yaml").write_text("policy: {weights: {centre: 7}}")
    Path("fit/run.json").write_text('{"files": ["params.yaml"]}')
    keys = "perception=light", "params=fit/params.yaml", "out=fit", "overwrite=true"
    refused("holds the input fit/params.yaml", *command.split(), corpus, *keys)
    assert Path("fit/params.yaml").exists()


@pytest.mark.parametrize(
    ("failure", "code", "said"),
    [(KeyboardInterrupt(), 130, "interrupted"), (OSError(errno.ENOSPC, "No space left"), 1, "No space left: {}")],
)
def test_a_run_that_stops_leaves_nothing(cli, clip, monkeypatch, failure, code, said):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr(watch_command, "write_table", fail)  # after the fixations are written
    assert cli("watch", clip, *QUICK, "out=a") == (code, "", f"observer: {said.format(Path('a').resolve())}\n")
    assert not list(Path().iterdir())


def test_a_full_disk_is_not_blamed_on_the_clip(clip):
    with pytest.raises(OSError, match="No space left"), container.opened(clip):
        av.error.err_check(-errno.ENOSPC)


def test_a_run_that_is_terminated_leaves_nothing(clip, tmp_path):
    script = "import os, signal, sys, observer.cli, observer.commands.watch as watch\n"
    script += "watch.write_table = lambda *_: os.kill(os.getpid(), signal.SIGTERM)\nsys.exit(observer.cli.main())"
    ended = subprocess.run([sys.executable, "-c", script, "watch", clip, *QUICK, "out=a"], cwd=tmp_path)
    assert ended.returncode == 130 and not list(tmp_path.iterdir())


def test_a_key_on_the_command_line_wins_over_the_parameter_file(cli, clip):
    Path("params.yaml").write_text("policy: {weights: {centre: 7, saliency: 3}}")
    assert cli("watch", clip, *QUICK, "params=params.yaml", "policy.weights.centre=2", "out=a")[0] == 0
    weights = json.loads(Path("a/run.json").read_text())["config"]["policy"]["weights"]
    assert (weights["centre"], weights["saliency"]) == (2, 3)


def test_a_name_that_the_terminal_cannot_encode_does_not_fail_the_run(clip, tmp_path):
    shutil.copy(clip, tmp_path / "映画.mkv")
    command = [sys.executable, "-m", "observer", "watch", "映画.mkv", *QUICK, "out=a"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"") and b"watched ??" in done.stdout


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "observer", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_slurm_without_srun(refused, clip, monkeypatch):
    monkeypatch.setenv("PATH", "")
    refused("no srun", "watch", clip, *QUICK, "-m", "seed=0,1", "hydra/launcher=submitit_slurm")

import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import observer
from observer.cli.arguments import parse
from observer.cli.sweep import expanded
from observer.config.commands import Watch

LIGHT = ("perception=light", "split=dev", "viewers=4")
LAUNCHERS = {
    "joblib": ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"],
    "submitit": ["hydra/launcher=submitit_local"],
}
FRAGILE = """
import os

class Fragile:
    def __init__(self, fate):
        self.fate = fate

    def reset(self, viewers, motor):
        if self.fate == "dies":
            os._exit(9)
        if self.fate == "stopped":
            raise KeyboardInterrupt
        1 / (self.fate != "raises")

    def act(self, percept, eye):
        return eye.gaze_deg
"""


@pytest.fixture
def fragile(tmp_path):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    return ["perception=light", "viewers=2", "report=false", "policy=own", "policy._target_=fragile.Fragile", "out=s"]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_sweep_ends_in_one_table_and_one_plot(cli, corpus, tmp_path, open_page):
    code, out, _ = cli("evaluate", corpus, *LIGHT, "-m", "policy.weights.saliency=0,2", "policy.weights.centre=0,1")
    (folder,) = (tmp_path / "runs").iterdir()
    assert code == 0 and "audience bits" in out and names(tmp_path) == ["runs"]
    assert names(folder) == ["0", "1", "2", "3", "figures", "report.html", "run.json", "sweep.csv"]
    assert not (folder / "0/report.html").exists()
    table = pd.read_csv(folder / "sweep.csv")
    assert table[["policy.weights.saliency", "policy.weights.centre"]].values.tolist() == [
        [0, 0],
        [0, 1],
        [2, 0],
        [2, 1],
    ]
    weights = {"weights": {"saliency": 2, "centre": 0}}
    alone = observer.evaluate(corpus, perception="light", split="dev", viewers=4, policy=weights).scores
    assert table["prediction.bits_over_centre"][2] == pytest.approx(alone.prediction["bits_over_centre"])
    assert table["generation.audience_bits"][2] == pytest.approx(alone.generation["audience_bits"])
    assert table.summary[3].endswith("metrics.json") and "partial" not in table.summary[3]
    page = open_page(folder / "report.html")
    assert (page.locator("img").count(), page.locator("tbody tr").count()) == (1, 4)


def test_a_failed_job_does_not_lose_the_others(cli, corpus, tmp_path):
    code, _, error = cli("evaluate", corpus, *LIGHT, "-m", "policy.weights.centre=-1,1", "out=my sweep #1")
    assert code == 1 and "1 of 2 jobs failed; job 0: policy.weights.centre must be" in error
    table = pd.read_csv(tmp_path / "my sweep #1/sweep.csv")
    assert table["generation.audience_bits"].notna().tolist() == [False, True]
    assert "holds earlier results" in cli("evaluate", corpus, *LIGHT, "-m", "seed=1,2", "out=my sweep #1")[2]
    assert cli("evaluate", corpus, *LIGHT, "-m", "out=my sweep #1", "overwrite=true")[0] == 0
    assert names(tmp_path / "my sweep #1") == ["0", "figures", "report.html", "run.json", "sweep.csv"]


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_launchers_outlive_a_job_that_dies(cli, clip, tmp_path, fragile, launcher):
    code, _, error = cli("watch", clip, *fragile, "-m", "+policy.fate=dies,lives,raises", *LAUNCHERS[launcher])
    status = pd.read_csv(tmp_path / "s/sweep.csv").status
    assert code == 1 and "2 of 3 jobs failed" in error
    assert "process died" in status[0] and status[1:].tolist() == ["ok", "division by zero"]
    assert (tmp_path / "s/1" / pd.read_csv(tmp_path / "s/1/stimuli.csv").file[0]).samefile(clip)


def test_an_interrupted_sweep_keeps_its_finished_jobs_and_says_so(cli, clip, tmp_path, fragile):
    assert cli("watch", clip, *fragile, "-m", "+policy.fate=lives,stopped,waits")[0] == 130
    assert pd.read_csv(tmp_path / "s/sweep.csv").status.tolist() == ["ok", "not finished", "not finished"]
    assert json.loads((tmp_path / "s/run.json").read_text())["finished"] is False


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_corpus_spreads_by_clip_with_the_same_gaze(cli, corpus, tmp_path, launcher):
    keys = ("watch", corpus, "perception=light", "stimuli=[c3,c0]", "viewers=3", "samples_hz=50")
    assert cli(*keys, "out=one", "report=false")[0] == 0
    assert cli(*keys, "out=many", f"report={launcher == 'joblib'}", "-m", *LAUNCHERS[launcher])[0] == 0
    for name in ("stimuli.csv", "fixations.csv", "samples.csv.gz", "things.csv.gz"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "many" / name).read_bytes()
    assert (tmp_path / "many/report.html").exists() == (launcher == "joblib") and names(tmp_path) == ["many", "one"]


def test_python_spreads_a_corpus_over_any_executor(corpus):
    with ThreadPoolExecutor(1) as pool:
        spread = observer.watch(corpus, perception="light", viewers=2, mapper=pool.map)
    pd.testing.assert_frame_equal(spread.fixations, observer.watch(corpus, perception="light", viewers=2).fixations)


def test_other_commands_sweep_too(cli, corpus, tmp_path):
    code, out, _ = cli("compare", corpus, corpus, "-m", "split=dev,test", "cuts=2", "report=false", "out=c")
    assert code == 0 and pd.read_csv(tmp_path / "c/sweep.csv")["measures.duration_ks"].notna().all()
    code, out, _ = cli("cache", "-m")
    assert code == 0 and out.startswith("#0: ") and names(tmp_path) == ["c"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("policy.weights.center=0,1", "did you mean 'policy.weights.centre'"),
        ("preset=default,jyo", "jyo"),
        ("out=a,b", "takes one value"),
        ("seed=range(0,1000000000000)", "from 1 to 10,000 jobs"),
        ("seed=interval(0,1)", "list of values"),
        ("seed=[1,2", "seed"),
        ("viewers=0,1", "every job failed; job 0: viewers must be"),
        ("hydra/launcher=jobilb", "jobilb"),
    ],
)
def test_a_bad_sweep_gets_one_line_and_leaves_nothing(cli, corpus, tmp_path, override, message):
    code, _, error = cli("evaluate", corpus, "perception=light", "-m", override)
    assert code == 1 and message in error and error.count("\n") == 1
    assert not [path for path in tmp_path.rglob("*") if path.name != "runs"]


def test_a_launcher_is_not_silently_ignored(cli, corpus):
    assert "only with -m" in cli("watch", corpus, "hydra/launcher=joblib")[2]


def test_commas_part_jobs_only_in_a_sweep():
    jobs = expanded(Watch, parse(["prompts=a dog, a cat,null", "out=a, b"]).overrides, None)
    assert [job.configured.values["prompts"] for job in jobs] == ["a dog", "a cat", None]
    assert {job.configured.values["out"] for job in jobs} == {"a, b"}


@pytest.mark.parametrize("fates", ["stopped,waits", "lives,stopped", "raises,raises", "lives,raises"])
def test_a_sweep_that_is_not_whole_leaves_the_earlier_one_alone(cli, clip, tmp_path, fragile, fates):
    assert cli("watch", clip, *fragile, "-m", "+policy.fate=lives,waits,rests")[0] == 0
    before = {path: path.read_bytes() for path in (tmp_path / "s").rglob("*.*")}
    assert cli("watch", clip, *fragile, "-m", f"+policy.fate={fates}", "overwrite=true")[0] != 0
    assert {path: path.read_bytes() for path in (tmp_path / "s").rglob("*.*")} == before
    assert (tmp_path / "s-incomplete/0/fixations.csv").exists() == fates.startswith("lives")

"""What release 0.1 wrote opens whole. The data is made up: two pictures, and three viewers of whom one withdrew."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

import observer
from observer.config.tree import leaves

TABLES = {"stimuli": "stimuli.csv", "fixations": "fixations.csv", "samples": "samples.csv.gz", "trials": "trials.csv"}
WATCH = ("watch", "corpus", "perception=light", "params=fit/params.yaml", "viewers=2", "report=false")


@pytest.fixture(autouse=True)
def stored(cli, tmp_path):
    shutil.copytree(Path(__file__).parent / "data/format1", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob("*"):
        os.utime(path, (1e9, 1e9))  # git keeps no times


@pytest.mark.parametrize(("folder", "tables"), [("corpus", TABLES), ("run", ["stimuli", "fixations", "samples"])])
def test_every_cell_is_read(folder, tables):
    corpus = observer.read_corpus(folder)
    for name in tables:
        written = pd.read_csv(Path(folder, TABLES[name]))
        pd.testing.assert_frame_equal(getattr(corpus, name)[list(written)], written, check_dtype=False)
    assert corpus.simulated == (folder == "run") and corpus.file("left").samefile("corpus/stimuli/left.png")


def test_every_fitted_number_is_used():
    fitted = yaml.safe_load(Path("fit/params.yaml").read_bytes())
    settings = observer.load_model(perception="light", params="fit").settings
    numbers = leaves({part: fitted[part] for part in ("motor", "policy")})
    assert len(numbers) > 70 and numbers == {key: leaves(settings)[key] for key in numbers}
    assert set(fitted["trained_on"]) <= set(settings["trained_on"])


def test_the_commands_take_them(cli):
    for words in (("compare", "run", "corpus", "cuts=2"), ("evaluate", *WATCH[1:-1]), ("events", "corpus")):
        assert cli(*words)[0] == 0


def test_a_run_is_replaced_unless_it_was_edited(cli):
    Path("run/notes.txt").write_text("mine")
    Path("run/fixations.csv").touch()
    assert "your changes to fixations.csv" in cli(*WATCH, "out=run", "overwrite=true")[2]
    os.utime("run/fixations.csv", (1e9, 1e9))
    assert cli(*WATCH, "out=run", "overwrite=true")[0] == 0
    assert Path("run/notes.txt").exists() and not Path("run/samples.csv.gz").exists()


def test_an_old_withdrawal_holds_and_a_new_one_works(cli):
    Path("Cy_left.csv").write_text("time_ms,x_px,y_px\n0,5,5\n10,5,5\n")
    code, _, error = cli("import", "Cy_left.csv", "pattern=<viewer>_<stimulus>", "out=corpus", "overwrite=true")
    assert code == 1 and "v03 withdrew" in error
    assert cli("withdraw", "corpus", "viewer=Ben")[0] == 0
    assert set(observer.read_corpus("corpus").samples.viewer) == {"v01"}
    assert len(json.loads(Path("corpus/import.json").read_bytes())) == 2

"""What lasts through a second import: the user's additions, the footage that people saw, and withdrawals."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import observer

IMPORT = ("import", "raw", "stimuli=clips", "pattern=<viewer>-<stimulus>", "px_per_deg=16", "screen_px=320x180")
IMPORT += ("report=false",)


@pytest.fixture(autouse=True)
def study(cli, clip):
    for folder in ("raw", "clips"):
        Path(folder).mkdir()
    shutil.copy(clip, "clips/discs.mkv")
    for number, name in enumerate(["1.1", "1.10", "12", "1_2", "Barnaby"]):
        export(name, 100 + number)
    assert cli(*IMPORT, "out=c")[0] == 0


def export(name, x_px):
    rows = "".join(f"{10 * tick},{x_px},90\n" for tick in range(40))
    Path(f"raw/{name}-discs.csv").write_text("time_ms,x_px,y_px\n" + rows)


def places(corpus="c"):
    return sorted(set(observer.read_corpus(corpus).samples.x_px))


def test_the_users_columns_and_files_are_kept(cli):
    pd.read_csv("c/stimuli.csv").assign(split="test", group="mine").to_csv("c/stimuli.csv", index=False)
    pd.read_csv("c/trials.csv").assign(age=range(20, 25)).to_csv("c/trials.csv", index=False)
    Path("c/stimuli/notes.txt").write_text("mine")
    export("Wren", 105)
    for _ in range(2):
        assert cli(*IMPORT, "out=c", "overwrite=true")[0] == 0
        corpus = observer.read_corpus("c")
        assert corpus.stimuli[["split", "group"]].to_numpy().tolist() == [["test", "mine"]]
        assert corpus.trials.age.fillna(0).tolist() == [20, 21, 22, 23, 24, 0]
        assert Path("c/stimuli/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("table", "column"), [("stimuli", "px_per_deg"), ("fixations", "x_px")])
def test_a_corrected_value_is_named_and_not_lost(cli, table, column):
    pd.read_csv(f"c/{table}.csv").assign(**{column: 33}).to_csv(f"c/{table}.csv", index=False)
    code, _, error = cli(*IMPORT, "out=c", "overwrite=true")
    assert code == 1 and f"{table}.csv" in error and set(pd.read_csv(f"c/{table}.csv")[column]) == {33}


def test_a_corpus_keeps_its_footage_and_notices_a_change(cli, clip, write_video, discs):
    watch = ("watch", "c", "perception=light", "viewers=1", "report=false")
    write_video("clips/discs.mkv", [discs(ground=7)] * 40)  # in place, as `ffmpeg -y` does
    assert Path("c/stimuli/discs.mkv").read_bytes() == clip.read_bytes() and cli(*watch)[0] == 0
    shutil.copy("clips/discs.mkv", "c/stimuli")
    code, _, error = cli(*watch)
    assert code == 1 and "discs.mkv" in error and "sha256" in error.lower().replace("-", "")


@pytest.mark.parametrize(("name", "left"), [("1.10", [100, 102, 103, 104]), ("1_2", [100, 101, 102, 104])])
def test_a_name_is_never_a_number(cli, name, left):
    assert cli("withdraw", "c", f"viewer={name}")[0] == 0 and places() == left


@pytest.mark.parametrize("keys", [("viewer=barnaby",), ("viewer=v05", "key=none")])
def test_a_withdrawal_lasts(cli, keys):
    assert cli("withdraw", "c", *keys)[0] == 0
    export("Barnaby", 150)  # exported afresh, so only the name can tell
    for _ in range(2):
        code, said, _ = cli(*IMPORT, "out=c", "overwrite=true")
        assert code == 0 and "having withdrawn: 1" in said and places() == [100, 101, 102, 103]
    assert not [path for path in [*Path("c").glob("*.*"), Path("c-key.csv")] if b"barnaby" in path.read_bytes().lower()]


def test_a_withdrawal_reaches_a_new_folder_and_a_renamed_file(cli):
    assert cli("withdraw", "c", "viewer=Barnaby")[0] == 0
    Path("raw/Barnaby-discs.csv").rename("raw/B-discs.csv")
    assert cli(*IMPORT, "out=d")[0] == 0 and places("d") == [100, 101, 102, 103]


def test_a_withdrawal_lasts_without_pseudonyms(cli):
    named = (*IMPORT, "out=sub/named", "pseudonyms=false", "overwrite=true")
    assert [cli(*words)[0] for words in (named, ("withdraw", "sub/named", "viewer=Barnaby"), named)] == [0, 0, 0]
    assert places("sub/named") == [100, 101, 102, 103]
    assert b"barnaby" not in b"".join(path.read_bytes() for path in Path("sub/named").glob("*.*")).lower()

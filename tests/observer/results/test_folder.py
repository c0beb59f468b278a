import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from observer.results import staging
from observer.results.folder import result_folder

NAMES = ["a.csv", "b.csv", "figures/a.svg", "figures/b.svg", "figures/deep/c.svg", "stimuli/é #1.mp4", ".hidden"]
some = st.sets(st.sampled_from(NAMES))


def put(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run(out, names, text, command="watch", overwrite=True):
    with result_folder(out, command, overwrite) as folder:
        put(folder.staging, names, text)
        folder.commit({})


def held(folder):
    return {name: (folder / name).read_text() for name in staging.files_in(folder)}


@given(first=some, mine=some, second=some)
@example(first={"figures/a.svg"}, mine={"figures/b.svg"}, second={"a.csv"})
def test_a_users_file_is_kept_or_named_and_the_rest_is_replaced(tmp_path_factory, first, mine, second):
    out = tmp_path_factory.mktemp("run") / "out"
    run(out, first, "first")
    put(out, mine, "mine")
    before = held(out)
    if at_risk := mine & first or mine & second:
        with pytest.raises(FileExistsError) as refusal:
            run(out, second, "second")
        assert min(at_risk) in str(refusal.value) and held(out) == before
    else:
        run(out, second, "second")
        after = held(out)
        assert after.pop("run.json") and after == dict.fromkeys(second, "second") | dict.fromkeys(mine, "mine")
    assert list(out.parent.iterdir()) == [out]


@given(first=some, second=some, failing_move=st.integers(0, 15))
def test_a_swap_happens_whole_or_not_at_all(tmp_path_factory, first, second, failing_move):
    out, moves, move = tmp_path_factory.mktemp("run") / "out", [], shutil.move
    run(out, first, "first")
    before = held(out)

    def failing(source, target):
        moves.append(source)
        if len(moves) == failing_move + 1:
            raise KeyboardInterrupt
        move(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shutil, "move", failing)
        try:
            run(out, second, "second")
        except KeyboardInterrupt:
            assert held(out) == before
        else:
            assert set(held(out)) == {*second, "run.json"}
    assert list(out.parent.iterdir()) == [out]


KILLED = """
import os, shutil, sys
from pathlib import Path
from observer.results.folder import result_folder

moves, move = [], shutil.move
shutil.move = lambda *paths: os._exit(9) if len(moves) == int(sys.argv[1]) else moves.append(move(*paths))
with result_folder(Path("out"), "watch", True) as folder:
    (folder.staging / "a.csv").write_text("a withdrawn person's gaze")
    folder.commit({})
"""


@pytest.mark.parametrize("moves", [0, 2, 3])
def test_the_next_run_clears_up_after_a_kill(tmp_path, moves):
    run(tmp_path / "out", ["a.csv"], "first")
    before = held(tmp_path / "out")
    assert subprocess.run([sys.executable, "-c", KILLED, str(moves)], cwd=tmp_path).returncode == 9
    assert list(tmp_path.glob(".*.partial"))
    run(tmp_path / "other", [], "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "out"] and held(tmp_path / "out") == before


def test_a_living_run_is_not_cleared_up(tmp_path):
    with result_folder(tmp_path / "slow", "watch", False) as slow:
        put(slow.staging, ["a.csv"], "slow")
        run(tmp_path / "quick", [], "")
        slow.commit({})
    assert held(tmp_path / "slow")["a.csv"] == "slow"


def test_one_command_does_not_replace_anothers_results(tmp_path):
    run(tmp_path / "corpus", ["fixations.csv"], "people", command="import")
    with pytest.raises(FileExistsError, match="results of `observer import`"):
        run(tmp_path / "corpus", ["fixations.csv"], "simulated")


@pytest.mark.parametrize("read_only", [".", "out", "out/figures"])
def test_a_read_only_folder_is_refused_before_the_work(tmp_path, monkeypatch, read_only):
    run(tmp_path / "out", ["figures/a.svg"], "first")
    monkeypatch.setattr(os, "access", lambda path, _: Path(path) != tmp_path / read_only)  # root may write anywhere
    with pytest.raises(PermissionError, match="read-only"), result_folder(tmp_path / "out", "watch", True):
        pytest.fail("the work began")
    assert held(tmp_path / "out")["figures/a.svg"] == "first"

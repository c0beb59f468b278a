import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import observer
from observer.perception.cache import usage
from observer.perception.cache.entries import Entry
from observer.perception.cache.usage import contents
from observer.perception.features.extractor import Extractor

pytestmark = pytest.mark.usefixtures("empty_cache")
SUMS = np.cumsum(np.arange(250))


class Summer:
    """A producer whose every tick depends on all those before."""

    def __init__(self):
        self.ticks = []

    def __call__(self, state, first_tick):
        time.sleep(0.02)
        for tick in range(first_tick, 250):
            self.ticks.append(tick)
            state["sum"] = state.get("sum", np.zeros(1)) + tick
            yield {"sum": state["sum"]}


def entry(produce=None, name="a"):
    return Entry({"file": name}, name, 250, produce or Summer())


def whole(entry):
    return np.concatenate([entry.read(index)["sum"][:, 0] for index in range(3)])


def test_parallel_jobs_do_the_work_once():
    summer = Summer()
    with ThreadPoolExecutor(4) as pool:
        assert all((sums == SUMS).all() for sums in pool.map(whole, [entry(summer) for _ in range(4)]))
    assert summer.ticks == list(range(250))


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-40] + b"x" + data[-39:], bytes.swapcase]
)
def test_only_a_damaged_chunk_is_made_again(damage):
    whole(first := entry())
    path = sorted(first.folder.glob("*.safetensors"))[1]
    path.write_bytes(damage(path.read_bytes()))
    (first.folder / "name.txt").write_bytes(b"\xff")
    assert len(contents()) == 1
    assert (whole(entry(summer := Summer())) == SUMS).all() and summer.ticks == list(range(100, 200))


KILLED = """
import os, pathlib
import numpy as np
from observer.perception.cache.entries import Entry

def produce(state, first_tick):
    for tick in range(first_tick, 250):
        if tick == 150:  # die with the next chunk written but not yet in place, and the lock held
            pathlib.Path.replace = lambda *paths: os._exit(9)
        state["sum"] = state.get("sum", np.zeros(1)) + tick
        yield {"sum": state["sum"]}

Entry({"file": "a"}, "a", 250, produce).read(0)
"""


def test_a_killed_job_is_resumed_where_it_stopped():
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == 9
    resumed = entry(summer := Summer())
    assert resumed.missing() == [1, 2]
    assert (whole(resumed) == SUMS).all() and summer.ticks == list(range(100, 250))
    assert not list(resumed.folder.glob("*.partial"))


def test_a_full_disk_is_an_error_that_damages_nothing(monkeypatch):
    write = Path.write_bytes

    def filling(path, data):
        if list(path.parent.glob("*.safetensors")):
            write(path, data[:50])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*evidence"):
        patch.setattr(Path, "write_bytes", filling)
        whole(entry())
    assert sorted(path.suffix for path in entry().folder.iterdir()) == [".safetensors", ".txt"]
    assert (whole(entry()) == SUMS).all()


def test_the_least_recently_used_entry_makes_room(monkeypatch):
    for age_s, name in (200, "a"), (100, "b"):
        whole(made := entry(name=name))
        os.utime(made.folder, (time.time() - age_s,) * 2)
    del made  # an entry that is held is never pruned
    entry(name="a").read(0)
    monkeypatch.setenv("OBSERVER_CACHE_GB", str(2.5 * contents()[0].size_bytes / 1e9))
    whole(entry(name="c"))
    assert {held.name for held in contents()} == {"a", "c"}
    monkeypatch.setenv("OBSERVER_CACHE_GB", "1e-9")
    assert (whole(entry(name="d")) == SUMS).all() and [held.name for held in contents()] == ["d"]


def test_the_cache_is_scanned_only_when_it_is_full(monkeypatch):
    whole(entry(name="first"))
    scans = []
    monkeypatch.setattr(usage, "contents", lambda: scans.append(1) or contents())
    for number in range(5):
        whole(entry(name=str(number)))
    assert not scans
    monkeypatch.setenv("OBSERVER_CACHE_GB", str(6.5 * contents()[0].size_bytes / 1e9))
    whole(entry(name="last"))
    assert len(scans) == 1 and len(contents()) == 5  # a tenth of the limit is freed as well


@pytest.mark.parametrize("command", ["watch", "evaluate"])
def test_a_corpus_larger_than_the_cache_is_extracted_once(corpus, viewer, monkeypatch, command):
    extracted, ticks = [], Extractor.ticks
    monkeypatch.setattr(Extractor, "ticks", lambda *given: extracted.append(given[1].path.name) or ticks(*given))
    monkeypatch.setenv("OBSERVER_CACHE_GB", "1e-6")
    getattr(observer, command)(corpus, split="train", viewers=2, model=viewer())
    assert extracted == ["c0.mkv", "c1.mkv", "c2.mkv"]


def test_the_command_shows_and_clears_only_what_is_the_caches_own(cli, empty_cache):
    whole(entry(name="film.mp4"))
    mine = [empty_cache / "features" / "faces.csv", empty_cache / "evidence" / "trial" / "notes.txt"]
    for path in [*mine, kept := empty_cache / "features" / f"{'a' * 32}.safetensors"]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("x")
    assert "film.mp4" in cli("cache")[1]
    assert "Removed" in cli("cache", "clear")[1]
    assert not contents() and not kept.exists() and all(path.exists() for path in mine)

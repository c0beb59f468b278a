"""This tree beside an earlier commit, in speed and in seeded results: `python benchmarks/release.py [COMMIT]`."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from PIL import Image
from watching import row

ROOT = Path(__file__).parents[1]
RELEASE = "5605f10"
PARTS = ("conf", "envs", "evaluation", "motor", "perception", "policies")
SEEDED = {
    "gaze/fixations.csv": "watch viewers=16 samples_hz=250 report=false",
    "light/fixations.csv": "watch perception=light viewers=16 report=false",
    "joy/fixations.csv": "watch preset=joy viewers=8 report=false",
    "scores/metrics.json": "evaluate gaze viewers=16 report=false",
    "fit/metrics.json": "fit light perception=light generations=1 viewers=4",
    "areas/aoi.csv": "aoi gaze",
}
TIMED = {
    "`observer --help`": "--help",
    "`observer watch`, cached, with report": "watch",
    "the same, without report": "watch report=false",
    "`observer evaluate`, likewise": "evaluate gaze report=false",
}


def unpack(commit: str, folder: Path) -> None:
    """A commit's package in one folder, as a wheel has it."""
    archive = subprocess.check_output(["git", "archive", commit, "observer", *PARTS], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for part in PARTS:
        (folder / part).rename(folder / "observer" / part)


def seconds(folder: Path, words: str) -> float:
    """A package in the current folder comes before the installed one."""
    started_s, environment = time.perf_counter(), os.environ | {"OBSERVER_CACHE": str(folder / "cache")}
    subprocess.run(
        [sys.executable, "-m", "observer", *words.split()], cwd=folder, env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - started_s


def crowd_cache(folder: Path, entries: int) -> None:
    for number in range(entries):
        (entry := folder / "cache" / "evidence" / f"{number:032x}").mkdir()
        (entry / "name.txt").write_text("another clip")


def measure(data: Path | None, commit: str = RELEASE) -> list[dict]:
    with tempfile.TemporaryDirectory() as own, tempfile.TemporaryDirectory() as earlier:
        unpack(commit, Path(earlier))
        sides, same, rows = (Path(own), Path(earlier)), [], []
        for file, words in SEEDED.items():
            for side in sides:
                seconds(side, f"{words} out={Path(file).parent}")
            same.append(len({(side / file).read_bytes() for side in sides}) == 1)
        rows.append(
            row("seeded gaze, scores, fit and areas on the built-in scene", f"{sum(same)} of {len(same)} alike")
        )
        for name, words in TIMED.items():
            now_s, then_s = map(min, zip(*([seconds(side, words) for side in sides] for _ in range(7)), strict=True))
            rows.append(row(name, f"{now_s:.2f} s", "no slower", f"{commit}: {then_s:.2f} s"))
        for side in sides:
            crowd_cache(side, 10_000)
            (side / "stills").mkdir()
            for number in range(20):
                Image.new("L", (32, 32), number).save(side / "stills" / f"{number}.png")
        now_s, then_s = (seconds(side, "watch stills perception=light duration_ms=500 report=false") for side in sides)
        return [
            *rows,
            row("20 new pictures, with 10,000 clips cached", f"{now_s:.1f} s", "", f"{commit}: {then_s:.1f} s"),
        ]


if __name__ == "__main__":
    for found in measure(None, *sys.argv[1:]):
        print(" | ".join(found.values()))

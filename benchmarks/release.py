"""This tree beside an earlier commit, in speed: `python benchmarks/release.py [DATA] [COMMIT]`."""

import io
import os
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import av
from PIL import Image
from watching import row

from observer.perception.networks import placement
from observer.perception.video.stimulus import Stimulus

ROOT = Path(__file__).parents[1]
RELEASE = "5605f10"
PARTS = ("conf", "envs", "evaluation", "motor", "perception", "policies")
FILMS = ("costela_5hz/stimuli/CORAL_17a", "costela_5hz/stimuli/NETW_7a_POR")
TIMED = {
    "`watch`, cached, writing its report": "watch(out='shown', overwrite=True)",
    "the same, without writing": "watch()",
    "`evaluate`, likewise": "evaluate('gaze')",
}


def unpack(commit: str, folder: Path) -> None:
    """A commit's package in one folder, as a wheel has it."""
    archive = subprocess.check_output(["git", "archive", commit, "observer", *PARTS], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for part in PARTS:
        (folder / part).rename(folder / "observer" / part)
    if commit == RELEASE:  # it opens files in a way that PyAV 19 dropped
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--target", folder, "av<19"], check=True, capture_output=True
        )


def seconds(folder: Path, call: str) -> float:
    """A whole process. It calls a function, since the release's command line does not run on Python 3.14.

    A package in the current folder comes before the installed one.
    """
    started_s, environment = time.perf_counter(), os.environ | {"OBSERVER_CACHE": str(folder / "cache")}
    program = [sys.executable, "-c", f"import observer; observer.{call}"]
    subprocess.run(program, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started_s


def crowd_cache(folder: Path, entries: int) -> None:
    for number in range(entries):
        (entry := folder / "cache" / "evidence" / f"{number:032x}").mkdir()
        (entry / "name.txt").write_text("another clip")


def film_at_720p(data: Path, path: Path) -> float:
    """Write a minute of edited film, and return its length in seconds."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=24, width=1280, height=720, options={"preset": "veryfast"})
        for name in FILMS:
            film = Stimulus(next(data.glob(f"{name}.*")))
            for rgb in film.frames_at([1000 * frame / 24 for frame in range(720)], (1280, 720)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
    return 30.0 * len(FILMS)


def first_runs(data: Path, sides: tuple[Path, Path], commit: str) -> list[dict]:
    """CPU time of the whole process, in each precision that this processor has."""

    def cpu_s(side: Path, precision: str) -> float:
        shutil.rmtree(side / "cache" / "evidence")
        before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds(side, f"watch({str(film)!r}, perception={dict(precision=precision)})")
        return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s) / length_s

    length_s, rows = film_at_720p(data, film := sides[0] / "film.mp4"), []
    for precision in ("fp32", "bf16")[: 1 + ("bfloat16" in str(placement("cpu", "auto")[1]))]:
        now, then = (cpu_s(side, precision) for side in sides)
        result = f"{now:.2f} CPU-s a second, {then / now:.1f} times less"
        rows.append(
            row(f"first run on a minute of 720p film, {precision}", result, "2.5 times", f"{commit}: {then:.2f}")
        )
    return rows


def measure(data: Path | None, commit: str = RELEASE) -> list[dict]:
    with tempfile.TemporaryDirectory() as own, tempfile.TemporaryDirectory() as earlier:
        unpack(commit, Path(earlier))
        sides, rows = (Path(own), Path(earlier)), []
        for side in sides:
            seconds(side, "watch(viewers=16, report=False, out='gaze')")
        for name, call in TIMED.items():
            now_s, then_s = map(min, zip(*([seconds(side, call) for side in sides] for _ in range(3)), strict=True))
            rows.append(row(name, f"{now_s:.2f} s", "no slower", f"{commit}: {then_s:.2f} s"))
        rows += first_runs(data, sides, commit) if data else []
        for side in sides:
            crowd_cache(side, 10_000)
            (side / "stills").mkdir()
            for number in range(20):
                Image.new("L", (32, 32), number).save(side / "stills" / f"{number}.png")
        now_s, then_s = (seconds(side, "watch('stills', perception='light', duration_ms=500)") for side in sides)
        return [
            *rows,
            row("20 new pictures, with 10,000 clips cached", f"{now_s:.1f} s", "", f"{commit}: {then_s:.1f} s"),
        ]


if __name__ == "__main__":
    for found in measure(Path(sys.argv[1]).resolve() if sys.argv[1:] else None, *sys.argv[2:]):
        print(" | ".join(found.values()))

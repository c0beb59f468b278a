"""How fast `watch` is, and how much memory it takes: `python benchmarks/watching.py [DATA]`.

SCANDY_PYTHON names an interpreter that has `scandy` installed. Peak memory needs a Unix.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np
from timing import cpu_s

import observer
from observer.envs.scenes import builtin_clip
from observer.perception.cache.usage import cache_folder
from observer.perception.geometry import geometry_of
from observer.perception.retina import foveate, pyramid_level
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip, viewing_of
from observer.simulation.loop import simulate


def row(measure: str, result: str, target: str = "", baseline: str = "") -> dict:
    return {"measure": measure, "result": result, "target": target, "baseline": baseline}


def whole_process(*arguments: object, **environment: str) -> tuple[float, float]:
    """Seconds on the clock and peak gigabytes of one command."""
    with tempfile.TemporaryDirectory() as folder:
        started_s, command = time.perf_counter(), [sys.executable, "-m", "observer", *map(str, arguments)]
        # A child forked from this large process would inherit its peak, so a small one stands between.
        watcher = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL)"
        watcher += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        peak = subprocess.check_output(
            [sys.executable, "-S", "-c", watcher, *command], cwd=folder, env=os.environ | environment
        )
        return time.perf_counter() - started_s, int(peak) / (1e9 if sys.platform == "darwin" else 1e6)


def clip_of(path: Path) -> Clip:
    stimulus = Stimulus(path)
    return Clip(path.stem, stimulus, geometry_of(stimulus.width_px, stimulus.height_px))


def simulation(paths: list[Path]) -> list[dict]:
    model, clips = observer.load_model(), [clip_of(path) for path in paths]
    peer = None
    if python := os.environ.get("SCANDY_PYTHON"):
        peer = float(subprocess.check_output([python, Path(__file__).with_name("scandy_peer.py")]).split()[-1])

    def rate(viewers: int) -> float:
        spent_s = cpu_s(lambda: [simulate(viewing_of(clip, model, viewers, 0), model.policy()) for clip in clips])
        return viewers * sum(clip.stimulus.duration_ms for clip in clips) / 1000 / spent_s

    rate(2)
    rows = []
    for viewers in (32, 256, 1024):
        own = max(rate(viewers), rate(viewers))
        baseline = f"ScanDy: {peer:.1f}, so {own / peer:.0f} times" if peer else "ScanDy not installed"
        target = "5,000, and 400 times ScanDy" if viewers >= 256 else ""
        rows.append(
            row(f"simulation, {viewers:,} viewers: viewer-seconds per CPU-second", f"{own:,.0f}", target, baseline)
        )
    return rows


def first_run(path: Path) -> list[dict]:
    rows, clip, kept = [], clip_of(path), os.environ.get("OBSERVER_CACHE", "")
    for name, settings in {
        "": {},
        ", with a prompt": {"prompts": "a cup"},
        ", `perception=light`": {"perception": "light"},
    }.items():
        with tempfile.TemporaryDirectory() as os.environ["OBSERVER_CACHE"]:
            observer.watch(path, start=0.1, end=0.2, **settings)  # loads the networks
            started_s = time.perf_counter()
            observer.watch(path, **settings)
            share = (time.perf_counter() - started_s) / (clip.stimulus.duration_ms / 1000)
        rows.append(
            row(
                f"first run on 720p{name}, model loading aside",
                f"{share:.2f} of the clip's length",
                "" if name else "0.25",
            )
        )
    os.environ["OBSERVER_CACHE"] = kept
    return rows


def foveation(path: Path) -> dict:
    frame, ppd, gaze = next(Stimulus(path).frames_at([1000], (1280, 720))), 1280 / 30, (500, 300)

    def plainly() -> np.ndarray:
        level = pyramid_level(np.hypot(np.arange(1280) - gaze[0], np.arange(720)[:, None] - gaze[1]) / ppd, ppd)
        small, total = frame, np.zeros(frame.shape)
        for index in range(6):
            total += cv2.resize(small, (1280, 720)) * np.maximum(1 - np.abs(level - index), 0)[..., None]
            small = cv2.pyrDown(small)
        return total

    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    foveate(frame, gaze, ppd)
    own_ms, plain_ms = 1000 * cpu_s(lambda: foveate(frame, gaze, ppd), 100), 1000 * cpu_s(plainly, 3)
    cv2.setNumThreads(threads)
    baseline = f"a plain six-level blend: {plain_ms:.0f} ms; Image_Foveation_Python, on another machine: 115 ms"
    return row("foveating 1280×720, one thread", f"{own_ms:.1f} ms", "5.8 ms", baseline)


def commands(path: Path, large: Path) -> list[dict]:
    whole_process("watch", path)
    with tempfile.TemporaryDirectory() as cold:
        _, cold_gb = whole_process("watch", large, "end=3", OBSERVER_CACHE=cold)
    crowd_s, crowd_gb = whole_process("watch", path, "viewers=10000")
    return [
        row("`observer --help`", f"{whole_process('--help')[0]:.2f} s", "0.3 s"),
        row("`observer watch`, 10 s, cached, with report", f"{whole_process('watch', path)[0]:.1f} s", "6 s"),
        row("the same, without report", f"{whole_process('watch', path, 'report=false')[0]:.1f} s", "3 s"),
        row("10,000 viewers, 10 s, with report", f"{crowd_s:.0f} s, {crowd_gb:.1f} GB", "60 s, 3 GB"),
        row("peak memory, first run on 1080p", f"{cold_gb:.1f} GB", "2.5 GB"),
    ]


def long_clip(path: Path, minutes: int) -> Path:
    """A disc that jumps once a second, which is quick to make and to extract."""
    rng = np.random.default_rng(0)
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=1, width=320, height=180)
        for _ in range(60 * minutes):
            picture = cv2.circle(
                np.full((180, 320, 3), 90, np.uint8), rng.integers(20, 160, 2).tolist(), 14, (250, 60, 40), -1
            )
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def length() -> dict:
    with tempfile.TemporaryDirectory() as folder:
        keys = "perception=light", "perception.keyframe_ms=5000"
        short, long = (
            whole_process("watch", long_clip(Path(folder) / f"{minutes}.mp4", minutes), *keys, OBSERVER_CACHE=folder)
            for minutes in (3, 30)
        )
    return row(
        "30 minutes against 3: first run with report, `perception=light`",
        f"{long[0] / short[0]:.1f} times the time, {long[1] / short[1]:.2f} times the memory",
        "11 and 1.3 times",
        f"3 minutes: {short[0]:.0f} s, {short[1]:.2f} GB",
    )


def measure(data: Path | None) -> list[dict]:
    if data is None:
        scene = builtin_clip(cache_folder() / "scenes")
        return [*simulation([scene]), foveation(scene)]
    clips = {path.stem: path.resolve() for path in (data / "hevc33" / "stimuli").iterdir()}
    varied, small, large = (
        [clips[name] for name in ("BQMall", "FourPeople", "Tennis")],
        clips["FourPeople"],
        clips["Tennis"],
    )
    return [
        *simulation(varied),
        *first_run(small),
        foveation(small),
        *commands(small, large),
        *scoring(data / "hevc33"),
        length(),
    ]


def scoring(corpus: Path) -> list[dict]:
    point = "evaluate", corpus.resolve(), "split=dev", "report=false"
    whole_process(*point)
    return [row("one sweep point on hevc33 dev, as a whole process", f"{whole_process(*point)[0]:.1f} s", "5 s")]


if __name__ == "__main__":
    for found in measure(Path(sys.argv[1]) if len(sys.argv) > 1 else None):
        print(" | ".join(found.values()))

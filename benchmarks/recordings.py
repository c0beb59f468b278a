"""Importing an hour of 1,000 Hz gaze, and reading and writing tables beside pandas: python benchmarks/recordings.py"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import cpu_s

from observer.evaluation.corpus import SAMPLE_COLUMNS
from observer.evaluation.tables import read_table, write_table

HOUR_MS = 3_600_000
# Linux counts a parent's memory in its child's ru_maxrss, so the child reports its own peak.
COMMAND = """
import re, sys, time
from observer.cli import main
assert main(sys.argv[1:]) == 0
print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def gaze(rows: int) -> pd.DataFrame:
    """A jump every 300 ms, with noise."""
    rng = np.random.default_rng(0)
    xy = np.repeat(rng.uniform(100, 900, (rows // 300, 2)), 300, axis=0) + rng.normal(0, 0.5, (rows, 2))
    return pd.DataFrame({"time_ms": np.arange(rows) + 10**6, "x_px": xy[:, 0].round(1), "y_px": xy[:, 1].round(1)})


def write_exports(rows: int, folder: Path) -> dict[str, Path]:
    table = gaze(rows)
    write_table(table.assign(pupil=900, x2=table.x_px, y2=table.y_px, pupil2=900), folder / "gaze.csv")
    lines = (folder / "gaze.csv").read_bytes().partition(b"\n")[2].replace(b",", b"\t  ").replace(b"\n", b"\t.....\n")
    (folder / "gaze.asc").write_bytes(b"START\t1000000\tLEFT\tRIGHT\tSAMPLES\n" + lines)
    return {"binocular EyeLink ASC": folder / "gaze.asc", "CSV": folder / "gaze.csv"}


def imported(path: Path) -> tuple[float, float]:
    """CPU seconds and peak GB of the whole command."""
    keys = [f"out={path}.out", "overwrite=true", "screen_px=1024x1024", "px_per_deg=30"]
    said = subprocess.run([sys.executable, "-c", COMMAND, "import", path, *keys], capture_output=True, check=True)
    seconds, peak_kb = said.stdout.split()[-2:]
    return float(seconds), int(peak_kb) / 1e6


def measure(data: Path | None) -> list[dict]:
    results = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        imported(write_exports(3000, folder)["CSV"])  # compiles the detector, once per installation
        for kind, path in write_exports(HOUR_MS, folder).items():
            seconds, peak_gb = imported(path)
            parse_s = cpu_s(lambda path=path: pd.read_csv(path, sep="," if path.suffix == ".csv" else "\t", skiprows=1))
            results.append(
                {
                    "measure": f"import an hour at 1,000 Hz, {kind}: events, corpus and report",
                    "result": f"{seconds:.1f} s, {peak_gb:.2f} GB",
                    "target": "30 s, 1.5 GB",
                    "baseline": f"pandas.read_csv alone: {parse_s:.1f} s",
                }
            )
        table, path = gaze(600_000).assign(stimulus="clip", viewer="v01"), folder / "samples.csv.gz"
        theirs = cpu_s(lambda: table.to_csv(path, index=False)), cpu_s(lambda: pd.read_csv(path))
        ours = cpu_s(lambda: write_table(table, path)), cpu_s(lambda: read_table(path, (), SAMPLE_COLUMNS[2:]))
    for verb, our_s, their_s in zip(("write", "read"), ours, theirs, strict=True):
        row = {"measure": f"{verb} 600,000 samples, gzipped", "result": f"{our_s:.2f} s", "target": "none"}
        results.append(row | {"baseline": f"pandas: {their_s:.2f} s"})
    return results


if __name__ == "__main__":
    print(pd.DataFrame(measure(None)).to_string(index=False))

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest

import observer
from observer.results import provenance

LIGHT = ("perception=light", "viewers=2")
ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    "words",
    [
        ("watch", "{}/c0.mkv", "params={}/params.yaml", *LIGHT),
        ("evaluate", "{}", "split=dev", *LIGHT),
        ("evaluate", "{}", "-m", "split=dev,absent", "params={}/params.yaml", *LIGHT),
        ("compare", "{}", "{}/fixations.csv", "split=dev", "cuts=2"),
        ("aoi", "{}", "aois={}/areas.csv"),
    ],
    ids=lambda words: " ".join(words[:3]),
)
def test_records_and_reports_carry_no_folder(cli, corpus, tmp_path, words):
    folder = shutil.copytree(corpus, tmp_path / "jane_doe" / "study")
    (folder / "params.yaml").write_text("policy: {weights: {centre: 1}}")
    (folder / "areas.csv").write_text("area,left_px,top_px,right_px,bottom_px\nleft,0,0,160,180\n")
    cli(*(word.format(folder) for word in words), f"out={tmp_path}/jane_doe/out")
    files = [path for path in (tmp_path / "jane_doe/out").rglob("*.*") if path.name != "stimuli.csv"]
    texts = {path.name: (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()) for path in files}
    assert {"run.json", "report.html"} <= set(texts)
    assert not [name for name, text in texts.items() if b"jane_doe" in text or os.fsencode(tmp_path) in text]


def test_a_record_tells_builds_apart(clip, tmp_path, monkeypatch):
    observer.watch(clip, perception="light", viewers=1, end=0.3, report=False, out=tmp_path / "run")
    record = json.loads((tmp_path / "run/run.json").read_bytes())
    assert record["packages"]["artificial-observer"] == observer.__version__
    copy, files = shutil.copytree(ROOT / "motor", tmp_path / "motor"), provenance.files
    monkeypatch.setattr(provenance, "files", lambda name: copy if name == "observer.motor" else files(name))
    assert provenance.build_record.__wrapped__()["build_sha256"] == record["build_sha256"]
    (copy / "crisp.py").write_text("changed")
    assert provenance.build_record.__wrapped__()["build_sha256"] != record["build_sha256"]

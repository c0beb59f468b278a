import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PARTS = ("observer", "envs", "evaluation", "motor", "perception", "policies")


def test_no_folder_holds_more_than_14_modules():
    folders = Counter(path.parent for part in PARTS for path in (ROOT / part).rglob("[!_]*.py"))
    assert {folder.name for folder, modules in folders.items() if modules > 14} <= {"commands", "reports"}


def test_help_loads_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "observer", "watch", "--help"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "observer.cli" in loaded and not loaded & {"numpy", "hydra", "pandas", "pydantic", "gymnasium"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import observer.motor.alone", {"av", "cv2", "torch", "hydra", "pandas"}),
        (
            "import observer; observer.watch({clip!r}, end=0.3, perception='light')",
            {"torch", "transformers", "sklearn", "cmaes", "gudhi", "h5py"},
        ),
    ],
)
def test_nothing_heavy_loads_unless_needed(code, unwanted, clip, tmp_path):
    script = code.format(clip=str(clip)) + "; import sys; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path)
    assert not unwanted & set(done.stdout.splitlines()[-1].split())

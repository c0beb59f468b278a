import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "motor": set(),
    "perception": set(),
    "evaluation": set(),
    "policies": {"perception", "motor"},
    "envs": {"perception", "motor"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_follow_the_layers(part):
    allowed = tuple(f"observer.{other}." for other in {part, *MAY_IMPORT[part]})
    names = [(path.name, name) for path in (ROOT / part).rglob("*.py") for name in imported(path)]
    ours = [(file, name) for file, name in names if name.split(".")[0] in ("observer", *MAY_IMPORT)]
    assert ours and [(file, name) for file, name in ours if not name.startswith(allowed)] == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from observer.cli import main; main(['watch', '--help'])", {"numpy", "hydra", "pandas"}),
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

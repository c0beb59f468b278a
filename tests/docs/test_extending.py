"""The snippets of the page on extending run as they are printed."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

import observer

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_cue_the_detector_and_the_maps(cli, clip, tmp_path):
    source = "import numpy as np\n" + "\n".join(block for block in blocks("python") if "class " in block)
    (tmp_path / "my_parts.py").write_text(source)
    (tmp_path / "maps").mkdir()
    np.save(tmp_path / "maps/discs.npy", np.eye(4))
    lines = [shlex.split(block.replace("\\\n", "")) for block in blocks("sh") if block.startswith("observer watch")]
    for number, line in enumerate(lines):
        keys = dict.fromkeys(["perception=light", *line[3:], "viewers=2", "report=false", f"out={number}"])
        assert cli("watch", clip, *keys)[::2] == (0, "")
    assert pd.read_csv(tmp_path / "0/fixations.csv").cue_up.abs().max() > 0
    assert set(pd.read_csv(tmp_path / "1/things.csv.gz").label) == {"middle"}
    assert pd.read_csv(tmp_path / "2/fixations.csv").cue_theirs.max() > 0
    import my_parts

    observer.check_cue(my_parts.Upward(), clip, perception="light")
    observer.check_policy(my_parts.Anywhere(), clip, perception="light")


def test_maps_from_a_function(clip):
    from observer.perception.maps import NetworkMaps

    maps = {"theirs": NetworkMaps(lambda rgb: rgb[..., 2] > 200, every_ms=500)}
    looks = observer.watch(
        clip, perception="light", maps=maps, policy={"weights": {"theirs": 3, "saliency": 0}}
    ).fixations
    assert np.allclose(looks[["x_px", "y_px"]].median(), (0.8 * 320, 0.7 * 180), atol=20)  # the blue disc

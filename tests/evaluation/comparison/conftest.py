import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus, write_corpus


def made_audience(seed=0, viewers=8, clips=6, follows=True, duration_ms=250, prefix="v"):
    """Viewers of 4 s clips who follow a point that circles the picture, or who look anywhere."""
    rng, parts = np.random.default_rng(seed), []
    for clip, viewer in np.ndindex(clips, viewers):
        duration = np.round(70 + rng.gamma(4, (duration_ms - 70) / 4, 25))
        onset = np.cumsum(duration + 30) - duration - 30
        angle = clip + onset / 1000
        xy = np.c_[np.cos(angle), np.sin(angle)] * 110 + [320, 200] + rng.normal(0, 25, (25, 2))
        xy = np.clip(xy if follows else rng.random((25, 2)) * [640, 400], 0, [639, 399]).round()
        rows = {"onset_ms": onset, "duration_ms": duration, "x_px": xy[:, 0], "y_px": xy[:, 1]}
        parts.append(pd.DataFrame({"stimulus": f"c{clip}", "viewer": f"{prefix}{viewer}", **rows})[onset < 4000])
    names = [f"c{clip}" for clip in range(clips)]
    picture = {"width_px": 640, "height_px": 400, "duration_ms": 4000, "px_per_deg": 32}
    split = ["test" if clip < 2 else "train" for clip in range(clips)]
    stimuli = pd.DataFrame({"stimulus": names, **picture, "group": names, "split": split})
    return Corpus(stimuli, pd.concat(parts, ignore_index=True))


@pytest.fixture(scope="session")
def audience():
    return made_audience


@pytest.fixture
def saved(tmp_path):
    def save(corpus, name):
        (tmp_path / name).mkdir()
        write_corpus(corpus, tmp_path / name)
        return tmp_path / name

    return save

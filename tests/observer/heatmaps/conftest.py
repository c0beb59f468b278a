import av
import cv2
import numpy as np
import pandas as pd
import pytest

from observer.evaluation.corpus import Corpus, write_corpus

WIDTH, HEIGHT = 320, 160


def _picture(spot):
    return cv2.circle(np.full((HEIGHT, WIDTH, 3), 60, np.uint8), tuple(map(int, spot)), 14, (255, 255, 255), -1)


def _looks(name, spots, each_ms, rng):
    """Six viewers wander round each spot in turn, in steps much shorter than the cloud is wide."""
    rows = []
    for viewer in range(6):
        for number, spot in enumerate(spots):
            for k, angle in enumerate(rng.uniform(0, 7) + 0.7 * np.arange(each_ms // 250)):
                x, y = spot + 12 * np.array([np.cos(angle), np.sin(angle)])
                rows.append((name, f"v{viewer}", number * each_ms + 250.0 * k, 210.0, x, y))
    return pd.DataFrame(rows, columns=["stimulus", "viewer", "onset_ms", "duration_ms", "x_px", "y_px"])


def _stimuli(names, suffix):
    table = pd.DataFrame({"stimulus": names, "file": [name + suffix for name in names], "group": names})
    return table.assign(width_px=WIDTH, height_px=HEIGHT, duration_ms=2000, px_per_deg=10)


@pytest.fixture(scope="session")
def spots(tmp_path_factory):
    """Twenty pictures of one bright spot, which is all that people look at."""
    folder, rng = tmp_path_factory.mktemp("spots"), np.random.default_rng(0)
    places = {f"s{k:02}": rng.uniform(25, [WIDTH - 25, HEIGHT - 25]) for k in range(20)}
    for name, spot in places.items():
        cv2.imwrite(str(folder / f"{name}.png"), _picture(spot))
    gaze = pd.concat([_looks(name, [spot], 2000, rng) for name, spot in places.items()])
    stimuli = _stimuli(list(places), ".png").assign(split=["train"] * 14 + ["dev"] * 2 + ["test"] * 4)
    write_corpus(Corpus(stimuli, gaze), folder)
    return folder


@pytest.fixture(scope="session")
def jumping_spot(tmp_path_factory):
    """A video whose spot is at the top left for a second, then at the bottom right."""
    folder, places = tmp_path_factory.mktemp("jump"), np.array([[60, 40], [250, 110]])
    with av.open(folder / "jump.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 10, width=WIDTH, height=HEIGHT)
        for spot in places.repeat(10, axis=0):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(_picture(spot), "rgb24")))
        video.mux(stream.encode())
    write_corpus(Corpus(_stimuli(["jump"], ".mp4"), _looks("jump", places, 1000, np.random.default_rng(0))), folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import torch
    from transformers import ViTConfig, ViTModel

    torch.manual_seed(0)
    config = ViTConfig(hidden_size=8, num_hidden_layers=2, num_attention_heads=1, intermediate_size=8, image_size=64)
    ViTModel(config).save_pretrained(folder := tmp_path_factory.mktemp("encoder"))
    return str(folder)


@pytest.fixture(scope="session")
def trained(spots, tiny_encoder, tmp_path_factory):
    from observer import heatmap

    return heatmap(spots, encoder=tiny_encoder, epochs=6, batch=2, out=tmp_path_factory.mktemp("trained"))

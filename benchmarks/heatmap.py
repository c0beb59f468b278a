"""The heat-map network's training cost, with the frozen encoder's features cached and without."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import torch
from timing import cpu_s

from observer.config.commands import HeatmapRecipe
from observer.evaluation.corpus import read_corpus
from observer.fitting.heatmap.pictures import part_of
from observer.fitting.heatmap.training import Trainer
from observer.perception.features.unet import as_pixels

PICTURES = 32


def measure(data: Path | None) -> list[dict]:
    if data is None or not (data / "osie").is_dir():
        return []
    corpus = read_corpus(data / "osie")
    names, recipe = corpus.select("train").stimuli.stimulus, HeatmapRecipe(epochs=3)
    train, validation = (part_of(corpus.select(stimuli=some), "timing") for some in (names[:PICTURES], names[:4]))
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, OBSERVER_CACHE=folder):
        trainer = Trainer(recipe, train, device="cpu")
        decoder_s = cpu_s(lambda: trainer.fit(validation)) / recipe.epochs / PICTURES
    with torch.no_grad():
        pixels = as_pixels([picture.rgb for picture in train.pictures[:8]], "cpu")
        encoder_s = cpu_s(lambda: trainer.encoder(pixels)) / len(pixels)
    once, steps = len(corpus.stimuli), HeatmapRecipe.epochs * len(names)
    return [
        {
            "measure": f"train the heat-map network on osie, projected from {PICTURES} pictures",
            "result": f"{(once * encoder_s + steps * decoder_s) / 60:.1f} CPU-min",
            "target": "under 30 min on two cores",
            "baseline": f"{steps * (encoder_s + decoder_s) / 60:.1f} CPU-min with the encoder run in every epoch",
        }
    ]


if __name__ == "__main__":
    import sys

    for row in measure(Path(sys.argv[1]) if len(sys.argv) > 1 else None):
        print(*row.values(), sep=" | ")

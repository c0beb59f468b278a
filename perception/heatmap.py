"""A trained heat-map network: its maps, and its use as a viewer's cue."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from observer.perception.features.heatmap_weights import INPUT_PX, WEIGHTS_FILE, EncoderName, Record
from observer.perception.maps import EveryMs, NetworkMaps
from observer.perception.networks import placement
from observer.support.files import sha256_of

EVERY_MS = 500.0  # a video is read as one picture in each such stretch


class Heatmap:
    """`Heatmap(path)(rgb)` is a density over MAP_CELLS by MAP_CELLS cells that span the picture.

    `path` is a folder from `observer heatmap`, or the weights in it. Nothing heavy is loaded before the first map.
    """

    def __init__(self, path: str | Path, device: str = "auto") -> None:
        path = Path(str(path)).expanduser()
        self.path, self.device = path / WEIGHTS_FILE if path.is_dir() else path, device
        self.fingerprint = sha256_of(self.path)
        try:
            with safe_open(self.path, "np") as file:
                facts = json.loads(file.metadata()["heatmap"])
            self.record = Record(**facts | {"encoder": EncoderName(**facts["encoder"])})
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{self.path} does not hold weights from `observer heatmap`") from error

    @cached_property
    def _parts(self) -> Any:
        from safetensors.torch import load_file
        from torch.nn import ModuleDict

        from observer.perception.features.unet import Decoder, Encoder

        tensors, encoder = load_file(self.path), Encoder(*self.record.encoder)
        parts = ModuleDict({"encoder": encoder, "decoder": Decoder(self.record.shapes)})
        try:
            parts.load_state_dict(encoder.state_dict(prefix="encoder.") | tensors)
        except RuntimeError as error:
            raise ValueError(f"{self.path} does not fit this release's network; train it again") from error
        if encoder.digest() != self.record.encoder_digest:
            raise ValueError(f"{encoder.name.name} is not the encoder that {self.path} was trained with")
        return parts.to(placement(self.device, "fp32")[0]).eval()

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        import torch

        from observer.perception.features.unet import as_density, as_pixels

        parts = self._parts
        small = cv2.resize(rgb, (INPUT_PX, INPUT_PX), interpolation=cv2.INTER_AREA)
        with torch.inference_mode():
            pixels = as_pixels([small], parts.encoder.colours.device)
            return as_density(parts.decoder(parts.encoder(pixels), pixels))[0]


class HeatmapCue(NetworkMaps):
    """A trained heat-map network as one of a viewer's `maps`, which the gate weighs.

    `path` is a result of `observer heatmap`. The map is renewed every `every_ms`.
    """

    def __init__(self, path: str | Path | None, every_ms: EveryMs = EVERY_MS, device: str = "auto") -> None:
        if path is None:
            raise ValueError("the heat-map cue needs maps.heatmap.path=FOLDER, a result of `observer heatmap`")
        super().__init__(network := Heatmap(path, device), every_ms)
        self.trained_on = network.record.trained_on

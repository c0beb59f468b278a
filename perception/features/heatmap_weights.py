"""The heat-map network's sizes and its file of weights."""

import json
from typing import Any, NamedTuple

INPUT_PX, MAP_CELLS = 224, 112
WEIGHTS_FILE = "heatmap.safetensors"


class EncoderName(NamedTuple):
    name: str
    revision: str | None
    random: bool


class Record(NamedTuple):
    """What a file of weights says of itself."""

    encoder: EncoderName
    encoder_digest: str  # of its weights, which are in the file only if they are not the published ones
    shapes: list[list[int]]
    trained_on: list[str]  # hashes of the stimuli behind the weights, with those that chose the epoch
    centre_bias: list[float]  # the baseline, fitted on the same gaze


def packed(record: Record, parts: dict[str, Any]) -> bytes:
    """The contents of a file of weights, from torch modules by name."""
    from safetensors.torch import save

    tensors = {
        f"{part}.{name}": tensor.cpu().contiguous()
        for part, module in parts.items()
        for name, tensor in module.state_dict().items()
    }
    facts = record._asdict() | {"encoder": record.encoder._asdict()}
    return save(tensors, {"heatmap": json.dumps(facts)})

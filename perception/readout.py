"""The read-out behind the interest cue: a small network, trained on gaze, over the frozen networks' features.

It gives each region a weight, a focus and a spread, and each patch of the image encoder a weight.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from observer.perception.networks import Proposals
from observer.perception.regions import Appeal

SHIPPED = Path(__file__).with_name("readout.safetensors")
LEAD_TICKS = 1.5  # weight is put where a moving thing will be when the eye gets there
LARGEST_LOG_WEIGHT = 8.0


def appraise(weights: Mapping[str, Any], features: Any, boxes: Any, patches: Any) -> tuple[Any, Any, Any, Any]:
    """Torch tensors with a batch axis: features (B, P, D), boxes (B, P, 4), and patches (B, rows, columns, C) or None.

    Returns each region's weight, offset of focus and spread, and each patch's weight.
    """
    from torch.nn.functional import gelu, grid_sample

    sizes = boxes[..., 2:]
    hidden = features @ weights["region.weight"] + weights["region.bias"] + ((sizes + 1e-3).log() + 2) @ weights["size"]
    patch_weights = None
    if patches is not None:
        both = patches @ weights["patch.weight"] + weights["patch.bias"]
        for_regions, own = both[..., : hidden.shape[-1]], both[..., hidden.shape[-1] :]
        places = 2 * boxes[:, None, :, :2] - 1
        under = grid_sample(for_regions.permute(0, 3, 1, 2), places, padding_mode="border", align_corners=False)
        hidden = hidden + under[:, :, 0].transpose(1, 2)
        patch_weights = (
            (3 * (gelu(own) @ weights["patch.out"] + weights["patch.out_bias"])).clamp(max=LARGEST_LOG_WEIGHT).exp()
        )
    out = gelu(hidden) @ weights["region.out"] + weights["region.out_bias"]
    weight = (3 * out[..., 0] - 4).clamp(max=LARGEST_LOG_WEIGHT).exp()
    return weight, sizes * out[..., 1:3].tanh() / 2, sizes * out[..., 3:5].clamp(-3, 3).exp() / 4, patch_weights


def stirring(gains: Any, activity: Any) -> Any:
    """The factor on a region's weight for the flicker, motion and settled motion in it. NumPy or torch."""
    return ((1 + activity) ** gains).prod(-1)


class Readout:
    def __init__(self, path: str | Path | None = None) -> None:
        path = SHIPPED if path is None else Path(path).expanduser()
        path = path / SHIPPED.name if path.is_dir() else path
        self.fingerprint = hashlib.sha256(path.read_bytes()).hexdigest()
        try:
            with safe_open(path, "np") as file:
                self.weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
                self.trained_on = json.loads(file.metadata()["trained_on"])
                self.networks = json.loads(file.metadata()["networks"])
        except (SafetensorError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is not a read-out from `observer train`") from error

    def check_suits(self, **networks: Any) -> None:
        """A read-out means nothing on the features of another network."""
        given = {
            role: Path(getattr(network, "model", type(network).__name__)).name
            for role, network in networks.items()
            if network
        }
        if given != {role: Path(name).name for role, name in self.networks.items()}:
            raise ValueError(
                f"the read-out was trained on {' and '.join(self.networks.values())}; for other networks, "
                "retrain it with `observer train` or set perception.readout=null"
            )

    def __call__(self, proposals: Proposals, patches: np.ndarray | None) -> tuple[Appeal, np.ndarray | None]:
        import torch

        inputs = (
            None if x is None else torch.tensor(x).float()[None] for x in (proposals.features, proposals.boxes, patches)
        )
        made = appraise({name: torch.from_numpy(values) for name, values in self.weights.items()}, *inputs)
        weight, offset, spread = (values[0].numpy() for values in made[:3])
        return Appeal(weight, proposals.boxes[:, :2] + offset, spread), None if made[3] is None else made[3][0].numpy()

    def stirring(self, activity: np.ndarray) -> np.ndarray:
        return stirring(self.weights["stirring"], np.maximum(activity, 0))

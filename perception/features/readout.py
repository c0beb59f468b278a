"""The read-out behind the interest cue: a small network, trained on gaze, over the frozen networks' features.

It gives each region a weight, a focus and a spread, and each patch of the image encoder a weight.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from observer.perception.networks import Proposals
from observer.perception.things.regions import Appeal
from observer.support.files import sha256_of

SHIPPED = Path(__file__).with_name("readout.safetensors")
LEAD_TICKS = 1.5  # weight is put where a moving thing will be when the eye gets there
SMEAR_TICKS = 2.4  # and is spread along its path by this much of its motion: people trail it, or run ahead
LARGEST_LOG_WEIGHT = 8.0


def appraise(weights: Mapping[str, Any], features: Any, boxes: Any, patches: Any) -> tuple[Any, Any, Any, Any]:
    """Torch tensors with a batch axis: features (B, P, D), boxes (B, P, 4), and patches (B, rows, columns, C) or None.

    Returns each region's draw, offset of focus and spread, and each patch's draw. A draw is a pair: the log weight at
    rest, and how much more than usual motion adds to it (a moving person counts for more than moving leaves).
    """
    from torch.nn.functional import gelu, grid_sample

    sizes = boxes[..., 2:]
    hidden = features @ weights["region.weight"] + weights["region.bias"]
    hidden = hidden + ((sizes + 1e-3).log() + 2) @ weights["size.weight"]
    patch_draws = None
    if patches is not None:
        under = (patches @ weights["under.weight"] + weights["under.bias"]).permute(0, 3, 1, 2)
        under = grid_sample(under, 2 * boxes[:, None, :, :2] - 1, padding_mode="border", align_corners=False)
        hidden = hidden + under[:, :, 0].transpose(1, 2)
        own = gelu(patches @ weights["patch.weight"] + weights["patch.bias"])
        patch_draws = 3 * (own @ weights["patch.out"] + weights["patch.out_bias"])
    out = gelu(hidden) @ weights["region.out"] + weights["region.out_bias"]
    draws = out[..., :2] * out.new_tensor([3, 1]) - out.new_tensor([4, 0])
    return draws, sizes * out[..., 2:4].tanh() / 2, sizes * out[..., 4:].clamp(-3, 3).exp() / 4, patch_draws


def log_weight(draws: Any, log_activity: Any, gains: Any) -> Any:
    """From (..., 2) draws and the (..., 3) log(1 + activity) there. NumPy or torch."""
    return (draws[..., 0] + (1 + draws[..., 1]) * (log_activity @ gains)).clip(-30, LARGEST_LOG_WEIGHT)


class Readout:
    def __init__(self, path: str | Path | None = None) -> None:
        path = SHIPPED if path is None else Path(path).expanduser()
        self.path = path = path / SHIPPED.name if path.is_dir() else path
        self.fingerprint = sha256_of(path)
        try:
            with safe_open(path, "np") as file:
                self.weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}
                self.trained_on = json.loads(file.metadata()["trained_on"])
                self.networks = json.loads(file.metadata()["networks"])
        except (SafetensorError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is not a read-out from `observer train`") from error

    def check_suits(self, **networks: Any) -> None:
        """Refuse other networks than the read-out was trained on, since it means nothing on their features."""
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

    def __call__(
        self, proposals: Proposals, patches: np.ndarray | None, activity: np.ndarray
    ) -> tuple[Appeal, np.ndarray | None]:
        """The regions' appeal, given the activity in each, and the patches' draws."""
        import torch

        given = proposals.features, proposals.boxes, patches
        inputs = (None if values is None else torch.tensor(values).float()[None] for values in given)
        made = appraise({name: torch.from_numpy(values) for name, values in self.weights.items()}, *inputs)
        draws, offset, spread = (values[0].numpy() for values in made[:3])
        appeal = Appeal(self.weigh("region", draws, activity), draws[:, 1], proposals.boxes[:, :2] + offset, spread)
        return appeal, None if made[3] is None else made[3][0].numpy()

    def weigh(self, part: str, draws: np.ndarray, activity: np.ndarray) -> np.ndarray:
        return np.exp(log_weight(draws, np.log1p(np.maximum(activity, 0)), self.weights[f"{part}.gains"]))

    def stirring(self, stir: np.ndarray, activity: np.ndarray) -> np.ndarray:
        """The factor that activity puts on regions' weights."""
        return self.weigh("region", np.c_[0 * stir, stir], activity)

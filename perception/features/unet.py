"""The heat-map network of Panchagnula (2025): an image encoder under a U-Net decoder of transposed convolutions."""

import hashlib
import inspect
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout2d, gelu, interpolate

from observer.perception.features.heatmap_weights import INPUT_PX, MAP_CELLS, EncoderName
from observer.perception.networks import IMAGENET_COLOURS, exact_revision, pretrained

TRANSFORMER_DEPTHS = (0.5, 0.75, 1.0)  # a transformer has one resolution, so its skips come from these depths
WIDTH, NARROWEST = 64, 12
DROPOUT = 0.4  # of the encoder's channels; with less, a few hundred pictures are learned by heart


def as_pixels(pictures: Sequence[np.ndarray], device: Any) -> Tensor:
    """RGB pictures of the input size as (batch, 3, rows, columns), from 0 to 1."""
    return torch.from_numpy(np.stack(pictures)).to(device).permute(0, 3, 1, 2) / 255


class Encoder(nn.Module):
    """Any image model of transformers, giving a few square grids of features, coarsest first."""

    def __init__(self, name: str, revision: str | None = None, random: bool = False) -> None:
        super().__init__()
        import transformers

        local, colours = Path(name).is_dir(), IMAGENET_COLOURS
        model: Any = None
        if random and not local and name in transformers.CONFIG_MAPPING:
            config = transformers.AutoConfig.for_model(name)
        else:
            try:
                name, revision = (str(Path(name).resolve()), None) if local else (name, exact_revision(name, revision))
                config = pretrained("AutoConfig", name, revision)
                model = None if random else pretrained("AutoModel", name, revision)
                if not local or (Path(name) / "preprocessor_config.json").exists():
                    stated = pretrained("ImageProcessingMixin", name, revision, "get_image_processor_dict")[0]
                    colours = stated.get("image_mean") or colours[0], stated.get("image_std") or colours[1]
            except OSError as error:
                if isinstance(error.__cause__, ImportError):
                    raise
                raise OSError(
                    f"could not download or load {name} as an image encoder: check its name and the connection"
                ) from error
        model = transformers.AutoModel.from_config(config) if random else model
        self.name, self.body = EncoderName(name, revision, random), getattr(model, "vision_model", model).float()
        if "pixel_values" not in (takes := inspect.signature(self.body.forward).parameters):
            raise ValueError(f"{name} is not an image encoder")
        self.options = {"interpolate_pos_encoding": True} if "interpolate_pos_encoding" in takes else {}
        self.register_buffer("colours", torch.tensor(colours)[..., None, None])
        self.eval()

    def forward(self, pixels: Tensor) -> list[Tensor]:
        scaled = (pixels - self.colours[0]) / self.colours[1]
        made = self.body(pixel_values=scaled, output_hidden_states=True, **self.options)
        grids = [_as_grid(state) for state in (*made.hidden_states[:-1], made.last_hidden_state)]
        deepest = {grid.shape[-1]: grid for grid in grids if grid.shape[-1] < MAP_CELLS}
        if len(deepest) == 1:
            return [grids[round(depth * (len(grids) - 1))] for depth in TRANSFORMER_DEPTHS]
        return [deepest[side] for side in sorted(deepest)]

    @torch.no_grad()
    def calibrate(self, pixels: Tensor) -> None:
        """Random batch norms have seen nothing, and would let the signal die within a few layers."""
        norms = [module for module in self.modules() if isinstance(module, nn.BatchNorm2d)]
        for norm in norms:
            norm.train().momentum = 1.0
        self(pixels)
        self.eval()

    def digest(self) -> str:
        total = hashlib.sha256()
        for _, tensor in sorted(self.state_dict().items()):
            total.update(tensor.cpu().contiguous().numpy())
        return total.hexdigest()


def _as_grid(state: Tensor) -> Tensor:
    """A hidden state as a square grid. Class and register tokens come first, and are left out."""
    if state.ndim == 4:
        return state
    side = math.isqrt(state.shape[1])
    return state[:, -side * side :].unflatten(1, (side, side)).permute(0, 3, 1, 2)


class Skip(nn.Module):
    """One grid of the encoder, standardised by channel and narrowed."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels, 1, 1))
        self.register_buffer("spread", torch.ones(channels, 1, 1))
        self.narrow = nn.Conv2d(channels, width, 1)

    def forward(self, grid: Tensor) -> Tensor:
        return self.narrow(dropout2d((grid - self.mean) / self.spread, DROPOUT, self.training))


class Decoder(nn.Module):
    """Each level doubles the side and takes in the encoder's grids of that size, and the picture itself.

    `shapes` are the (channels, side) of the encoder's grids.
    """

    def __init__(self, shapes: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.shapes, coarsest = [list(shape) for shape in shapes], shapes[0][1]
        levels = math.ceil(math.log2(MAP_CELLS / coarsest))
        widths = [max(WIDTH >> level, NARROWEST) for level in range(levels)]
        self.levels = [min(round(math.log2(side / coarsest)), levels - 1) for _, side in shapes]
        self.skips = nn.ModuleList(Skip(shape[0], widths[at]) for shape, at in zip(shapes, self.levels, strict=True))
        self.blocks = nn.ModuleList(nn.Conv2d(width + 3, width, 3, padding=1) for width in widths)
        self.ups = nn.ModuleList(
            nn.ConvTranspose2d(width, after, 4, 2, 1) for width, after in zip(widths, [*widths[1:], 1], strict=True)
        )
        self.place = nn.Parameter(torch.zeros(WIDTH, coarsest, coarsest))
        self.surround = nn.Conv2d(WIDTH, WIDTH, 3, padding=3, dilation=3)
        self.scene = nn.Conv2d(WIDTH, WIDTH, 1)
        nn.init.constant_(self.ups[-1].bias, -3)  # most of a picture is not looked at

    @torch.no_grad()
    def calibrate(self, grids: Sequence[Tensor]) -> None:
        for skip, grid in zip(self.skips, grids, strict=True):
            spread, mean = torch.std_mean(grid, (0, 2, 3))
            skip.mean[:, 0, 0], skip.spread[:, 0, 0] = mean, spread + 0.01 * spread.mean() + 1e-6

    def forward(self, grids: Sequence[Tensor], pixels: Tensor) -> Tensor:
        """Logits of (batch, MAP_CELLS, MAP_CELLS)."""
        hidden = self.place[None]
        for level, (block, up) in enumerate(zip(self.blocks, self.ups, strict=True)):
            side = hidden.shape[-1]
            for skip, grid, at in zip(self.skips, grids, self.levels, strict=True):
                hidden = hidden + _resized(skip(grid), side) if at == level else hidden
            hidden = gelu(hidden)
            if level == 0:  # whether a thing draws gaze depends on what else is there
                hidden = hidden + gelu(self.surround(hidden) + self.scene(hidden.mean((2, 3), keepdim=True)))
            picture = 4 * (interpolate(pixels, side, mode="area") - 0.5)
            hidden = up(hidden + gelu(block(torch.cat([hidden, picture], 1))))
        return _resized(hidden, MAP_CELLS)[:, 0]


def _resized(grid: Tensor, side: int) -> Tensor:
    return grid if grid.shape[-1] == side else interpolate(grid, side, mode="bilinear")


@torch.no_grad()
def shapes_of(encoder: Encoder) -> list[list[int]]:
    twice = torch.linspace(0, 1, INPUT_PX, device=encoder.colours.device).expand(2, 3, INPUT_PX, -1)
    try:
        grids = encoder(twice)
    except (ValueError, RuntimeError, TypeError, AttributeError) as error:
        raise ValueError(f"{encoder.name.name} gives no features for a picture of {INPUT_PX} pixels") from error
    if not (grids and torch.allclose(*grids[0], atol=1e-2)):
        raise ValueError(f"{encoder.name.name} does not give a steady grid of features, so it cannot be the encoder")
    return [[grid.shape[1], grid.shape[-1]] for grid in grids]


def as_density(logits: Tensor) -> np.ndarray:
    """The sigmoid's maps, each summing to one."""
    shares = nn.functional.logsigmoid(logits.cpu().double()).flatten(1).softmax(1)
    return shares.reshape(logits.shape).numpy()

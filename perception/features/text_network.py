"""A small convolutional network that marks the middle of each line of text, and tells the size of its letters."""

import torch
from torch import Tensor, nn

CELL_PX = (2, 4)  # of its output: down, across
STRIDE_PX = 8
WIDTH = 32
TYPICAL_EM_PX = 16.0


class TextNetwork(nn.Module):
    """From (batch, rows, columns) grey bytes to two maps: the logit of a line's middle, and ln(em / TYPICAL_EM_PX)."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(_layer(1, 24, 8, 4, 2), _layer(24, WIDTH, 4, 2, 1))
        self.blocks = nn.ModuleList(_layer(WIDTH, WIDTH, 3, 1, reach, reach) for reach in ((1, 1), (1, 2), (2, 4)))
        self.cells = STRIDE_PX // CELL_PX[0], STRIDE_PX // CELL_PX[1]
        self.head = nn.Conv2d(WIDTH, 2 * self.cells[0] * self.cells[1], 1)

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.stem((grey[:, None] / 128 - 1).contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        maps = self.head(hidden).unflatten(1, (2, *self.cells)).permute(1, 0, 4, 2, 5, 3).flatten(4).flatten(2, 3)
        return maps[0] - 4, maps[1]  # little of a picture is text


def _layer(
    inputs: int, outputs: int, side: int, stride: int, padding: int | tuple, reach: int | tuple = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, stride, padding, reach, bias=False, padding_mode="replicate")
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())

"""What a user may choose about training."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    encoder: str = "facebook/dinov2-small"
    pretrained: bool = True
    holdout: str = "images"
    epochs: int = 10
    frozen_epochs: int = 10
    batch: int = 8
    learning_rate: float = 1e-3
    encoder_learning_rate: float = 1e-5
    blur_deg: float = 0.7

"""How large the picture is, in pixels and in degrees of visual angle, and how finely evidence divides it."""

import math
from dataclasses import dataclass

import numpy as np

ASSUMED_WIDTH_DEG = 30.0
NARROWEST_DEG, WIDEST_DEG = 1.0, 360.0
GRID_CELLS = 64 * 36
TICK_MS = 100.0  # evidence is renewed this often


@dataclass(frozen=True)
class Geometry:
    """Degrees are linear in pixels, with the origin at the picture's top left."""

    width_px: int
    height_px: int
    px_per_deg_x: float
    px_per_deg_y: float
    assumed: bool = False

    def __post_init__(self) -> None:
        if not (min(self.px_per_deg) > 0 and NARROWEST_DEG <= max(self.size_deg) <= WIDEST_DEG):
            raise ValueError(
                f"this geometry, px_per_deg={self.px_per_deg_x:g}, does not suit a {self.width_px}x{self.height_px} "
                f"picture: its longer side must span {NARROWEST_DEG:g} to {WIDEST_DEG:g} degrees"
            )

    @property
    def px_per_deg(self) -> np.ndarray:
        return np.array([self.px_per_deg_x, self.px_per_deg_y])

    @property
    def size_deg(self) -> np.ndarray:
        return np.array([self.width_px, self.height_px]) / self.px_per_deg


def geometry_of(
    width_px: int,
    height_px: int,
    px_per_deg: float | None = None,
    width_deg: float | None = None,
    screen_width_cm: float | None = None,
    distance_cm: float | None = None,
    screen_width_px: float | None = None,
) -> Geometry:
    """A geometry from px_per_deg, width_deg or a screen. Without `screen_width_px` the picture fills its width."""
    on_screen = any(value is not None for value in (screen_width_cm, distance_cm, screen_width_px))
    described = (px_per_deg is not None) + (width_deg is not None) + on_screen
    if described > 1:
        raise ValueError("give only one of px_per_deg, width_deg, or screen_width_cm with distance_cm")
    if on_screen:
        if screen_width_cm is None or distance_cm is None:
            raise ValueError("a screen needs both screen_width_cm and distance_cm")
        px_per_deg = (screen_width_px or width_px) / math.degrees(2 * math.atan(screen_width_cm / 2 / distance_cm))
    scale = px_per_deg or width_px / (width_deg or ASSUMED_WIDTH_DEG)
    return Geometry(width_px, height_px, scale, scale, assumed=not described)


def fitted_size(width: float, height: float, units: int, unit: int = 1) -> tuple[int, int]:
    """(width, height) of the same shape, made of about `units` squares of side `unit`."""
    rows = min(max(round(math.sqrt(units * height / width)), 4), units // 4)
    return round(units / rows) * unit, rows * unit

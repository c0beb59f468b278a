"""From the tracker's coordinates to pixels of the picture."""

import math
from typing import NamedTuple

import numpy as np

from observer.evaluation.io.importing.marks import Place
from observer.evaluation.io.importing.setup import Setup
from observer.evaluation.io.readers.recording import Recording

UNKNOWN = np.full(2, np.nan)


class Screen(NamedTuple):
    """Each is (2,), for x and y, and NaN if neither the file nor the user gives it."""

    size_px: np.ndarray
    px_per_cm: np.ndarray
    px_per_deg: np.ndarray


class Mapped(NamedTuple):
    xy_px: np.ndarray  # (n, 2); all NaN if the file's unit cannot be put in pixels
    px_per_deg: np.ndarray
    off_screen: float
    off_picture: float
    assumed_fit: bool


def screen_of(found: Recording, setup: Setup, picture_px: np.ndarray) -> Screen:
    if setup.screen_px and found.screen_px and np.abs(np.subtract(setup.screen_px, found.screen_px)).max() > 1:
        given, stated = ("{:g}x{:g}".format(*size) for size in (setup.screen_px, found.screen_px))
        raise ValueError(f"screen_px={given} contradicts {found.path}, which gives a screen of {stated}")
    size_px = np.array(setup.screen_px or found.screen_px or picture_px, float)
    size_cm, distance_cm = setup.screen_cm or found.screen_cm or (math.nan,), setup.distance_cm or found.distance_cm
    px_per_cm = size_px[: len(size_cm)] / size_cm * np.ones(2)
    # As everywhere in the project, the mean over the screen's width.
    px_per_deg = px_per_cm * size_cm[0] / math.degrees(2 * math.atan(size_cm[0] / 2 / (distance_cm or math.nan)))
    if setup.px_per_deg:
        px_per_deg = np.full(2, setup.px_per_deg)
    elif found.px_per_deg and not (setup.screen_cm and setup.distance_cm):
        px_per_deg = np.array(found.px_per_deg)
    return Screen(size_px, px_per_cm, px_per_deg)


def box_of(place: Place | str, screen_px: np.ndarray, picture_px: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture's top left corner and its size, in pixels of the screen."""
    if isinstance(place, str):
        sizes = {"stretch": screen_px, "native": picture_px, "fit": picture_px * (screen_px / picture_px).min()}
        return (screen_px - sizes[place]) / 2, sizes[place]
    point, size = np.array([place.x, place.y]), np.array([place.width, place.height])
    if place.anchor == "inset":
        inside = screen_px - 2 * point
        size = inside if inside.min() > 0 and np.ptp(np.log(inside / picture_px)) < 0.02 else size
    size = size if size.min() > 0 else picture_px
    return point - size / 2 * (place.anchor == "centre"), size


def to_picture(
    xy: np.ndarray, found: Recording, setup: Setup, place: Place | str | None, picture_px: np.ndarray
) -> Mapped:
    """Where the screen's size is unknown, the picture stands for the screen."""
    screen, unit = screen_of(found, setup, picture_px), setup.unit or found.unit
    chosen = Place("corner", *setup.placement) if isinstance(setup.placement, tuple) else setup.placement
    chosen = chosen or place or found.placement
    corner, size = box_of("native" if chosen == "picture" else chosen or "fit", screen.size_px, picture_px)
    on_picture = chosen == "picture" or (found.on_picture and not setup.placement)
    if on_picture:  # the picture's box is then the whole of the tracker's space
        shown = isinstance(place, Place) or bool(setup.screen_px or found.screen_px)
        size = size if shown else picture_px
        corner, frame_px = np.zeros(2), size
        own_pixels = unit == "px" and not isinstance(place, Place)
    else:
        frame_px, own_pixels = screen.size_px, False
    per_unit = {"norm": frame_px, "deg": screen.px_per_deg, "cm": screen.px_per_cm, "mm": screen.px_per_cm / 10}
    known = np.isfinite(picture_px).all()
    zoom = picture_px / size if known else np.ones(2)
    on_screen = xy * per_unit.get(unit, 1 / zoom if own_pixels else 1)
    origin = setup.origin or found.origin
    if origin != "top-left":
        on_screen[:, 1] *= 1 if origin == "centre" else -1
        on_screen += [0, frame_px[1]] if origin == "bottom-left" else frame_px / 2
    xy_px = (on_screen - corner) * zoom if known else on_screen
    off_screen = _share_outside(on_screen, frame_px) if np.isfinite(frame_px).all() else math.nan
    if unit == "norm" and origin in ("top-left", "bottom-left") and math.isnan(off_screen):
        off_screen = _share_outside(xy, np.ones(2))
    assumed = not (chosen or on_picture) and known and not np.allclose(screen.size_px, picture_px)
    off_picture = _share_outside(xy_px, picture_px) if known else math.nan
    return Mapped(xy_px, screen.px_per_deg * zoom, off_screen, off_picture, bool(assumed))


def _share_outside(xy: np.ndarray, size: np.ndarray) -> float:
    x, y = xy.T
    valid = np.count_nonzero(np.isfinite(x))
    return np.count_nonzero((x < 0) | (x > size[0]) | (y < 0) | (y > size[1])) / valid if valid else math.nan

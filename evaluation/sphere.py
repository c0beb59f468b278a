"""Gaze on 360° pictures, where the left and right edges are one place."""

import numpy as np

from observer.evaluation.corpus import Corpus


def panoramas(corpus: Corpus) -> set[str]:
    """The stimuli that are 360° wide, taken as equirectangular."""
    width_px = corpus.stimuli.set_index("stimulus").reindex(columns=["width_px"]).width_px
    return set(width_px.index[(width_px / corpus.px_per_deg().x - 360).abs() < 2])


def directions(xy_deg: np.ndarray) -> np.ndarray:
    """(n, 3) unit vectors from degrees right of the left edge and down from the top."""
    yaw, polar = np.radians(xy_deg).T
    return np.column_stack([np.sin(polar) * np.cos(yaw), np.sin(polar) * np.sin(yaw), np.cos(polar)])


def step_lengths_deg(xy_deg: np.ndarray, sphere: bool) -> np.ndarray:
    """(n - 1,) distances between consecutive positions, along great circles on a sphere."""
    if not sphere:
        return np.hypot(*np.diff(xy_deg, axis=0).T)
    return np.degrees(2 * np.arcsin(np.minimum(np.linalg.norm(np.diff(directions(xy_deg), axis=0), axis=1) / 2, 1)))


def turns_deg(xy_deg: np.ndarray, sphere: bool) -> np.ndarray:
    """(n - 2,) changes of heading: 0 is straight on, ±180 is back, and positive is clockwise on the picture."""
    if sphere:
        points = directions(xy_deg)
        axes = np.cross(points[:-1], points[1:])
        sine, cosine = -(np.cross(axes[:-1], axes[1:]) * points[1:-1]).sum(axis=1), (axes[:-1] * axes[1:]).sum(axis=1)
    else:
        dx, dy = np.diff(xy_deg, axis=0).T
        sine, cosine = dx[:-1] * dy[1:] - dy[:-1] * dx[1:], dx[:-1] * dx[1:] + dy[:-1] * dy[1:]
    return np.degrees(np.arctan2(sine, cosine))

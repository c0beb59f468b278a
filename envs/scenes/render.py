"""Turns a script into frames and video."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from observer.envs.scenes import people, props, sets
from observer.envs.scenes.false_belief import false_belief
from observer.envs.scenes.pen import Pen
from observer.envs.scenes.script import TABLE_Y, Script, Shot
from observer.support.files import written_whole

X264 = "scenecut=0:bframes=0:threads=1:colormatrix=smpte170m"  # the matrix that OpenCV converts with


def frames(script: Script, times_ms: Iterable[float] | None = None) -> Iterator[np.ndarray]:
    """RGB frames, (height, width, 3) uint8: all of them, or those at `times_ms`."""
    stills: dict[Shot, np.ndarray] = {}
    for time_ms in script.times_ms if times_ms is None else times_ms:
        shot, story_ms = script.shot_at(time_ms)
        scale, offset = script.camera(shot)
        if shot not in stills:
            stills[shot] = np.zeros((script.height_px, script.width_px, 3), np.uint8)
            pen = Pen(stills[shot], np.eye(2) * scale, offset)
            sets.draw_backdrop(pen, shot.setting, script.room)
            sets.draw_foreground(pen, shot.setting, script)
        image = stills[shot].copy()
        behind_table = Pen(image[: round(TABLE_Y * scale + offset[1])], np.eye(2) * scale, offset)
        for actor in script.actors[shot.setting]:
            people.draw_body(behind_table, actor, story_ms)
        _draw_action(Pen(image, np.eye(2) * scale, offset), script, shot.setting, story_ms)
        yield cv2.flip(image, 1) if script.mirrored else image


def _draw_action(pen: Pen, script: Script, setting: str, story_ms: float) -> None:
    containers = script.containers if setting == "room" else []
    for container in containers:
        props.draw_opening(pen, container)
    for actor in script.actors[setting]:
        people.draw_arms(pen, actor, story_ms)
    if containers:
        props.draw_toy(pen, script.toy, story_ms)
    for actor in script.actors[setting]:
        people.draw_hands(pen, actor, story_ms)
    for container in containers:
        props.draw_container(pen, container, story_ms)


def export(script: Script, path: str | Path) -> Path:
    """Write the scene as an H.264 MP4, whole or not at all.

    Each shot starts a key frame and is coded at a fixed quantiser, so a shot that two edits share decodes to the
    same pixels in both.
    """
    keys = np.flatnonzero(np.isin(script.times_ms, script.cuts_ms))
    pictures = (picture for _, picture in zip(script.times_ms, frames(script), strict=True))
    return write_video(Path(path), pictures, (script.width_px, script.height_px), script.fps, keys.tolist())


def write_video(
    path: Path, pictures: Iterable[np.ndarray], size_px: tuple[int, int], fps: int, keys: Container[int] = ()
) -> Path:
    """RGB pictures as an H.264 MP4 that is the same each time. Those at the indices `keys` start a key frame."""
    options = {"qp": "20", "preset": "superfast", "forced-idr": "1", "x264-params": X264}
    with (
        written_whole(path) as partial,
        av.open(partial, "w", format="mp4", options={"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream("libx264", fps, options, width=size_px[0], height=size_px[1], pix_fmt="yuv420p")
        for index, image in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), format="yuv420p")
            if index in keys:
                frame.pict_type = av.video.frame.PictureType.I
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def builtin_clip(folder: str | Path) -> Path:
    """The built-in scene as `scene.mp4` under `folder`, drawn once for each version of the code that draws it."""
    source = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    path = Path(folder) / f"scene-{hashlib.sha256(source).hexdigest()[:12]}" / "scene.mp4"
    if not path.is_file():
        export(false_belief(), path)
    return path

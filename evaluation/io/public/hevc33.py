"""hevc33: 32 people watching 33 video clips."""

from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.corpus import FIXATION_COLUMNS, Corpus
from observer.evaluation.io.public.download import Publication

PX_PER_DEG = 40.0


def convert(table: Path, manifest: pd.DataFrame) -> Corpus:
    import h5py

    with h5py.File(table) as file:
        data = file["video_database"]
        names = ["".join(map(chr, file[name][()].ravel())) for name in data["video_names_list"][()].ravel()]
        (width, height), (fps,), (frames,) = (
            data["videos_info"][key][()] for key in ("size", "framerate_fps", "frames")
        )
        events = data["fixdata"][()]
    viewer, clip, onset_ms, duration_ms, x_px, y_px = events[:, ~np.isnan(events).any(axis=0)]
    clip, clip_ms = clip.astype(int) - 1, np.round(1000 * frames / fps)
    sizes = {"width_px": width.astype(int), "height_px": height.astype(int), "fps": fps, "duration_ms": clip_ms}
    stimuli = manifest[["stimulus", "file"]].merge(pd.DataFrame({"stimulus": names, **sizes, "px_per_deg": PX_PER_DEG}))
    rows = pd.DataFrame({"stimulus": np.array(names)[clip], "viewer": [f"v{number:02.0f}" for number in viewer]})
    rows = rows.assign(
        onset_ms=onset_ms, end_ms=np.minimum(onset_ms + duration_ms, clip_ms[clip]), x_px=x_px, y_px=y_px
    )
    rows = rows[rows.onset_ms >= rows.groupby(["stimulus", "viewer"]).onset_ms.cummax()]
    following_ms = rows.groupby(["stimulus", "viewer"]).onset_ms.shift(-1)
    rows = rows.assign(duration_ms=np.fmin(rows.end_ms, following_ms) - rows.onset_ms)
    fixations = rows.loc[rows.duration_ms > 0, list(FIXATION_COLUMNS)].sort_values(["stimulus", "viewer", "onset_ms"])
    return Corpus(stimuli.merge(manifest[["stimulus", "group", "split"]]), fixations.reset_index(drop=True))


PUBLICATION = Publication(
    name="hevc33",
    repository="remega/video_database",
    commit="80711cd0723fade3a85929fd9926aafef089bf46",
    table="video_database.mat",
    table_sha256="206c87d6e01bee90ea11588c8fbb2bef9c5ae392559a7490a3adb3c6fcdd9a34",
    convert=convert,
    citation="Xu, Jiang, Sun, Ye and Wang (2017). Learning to detect video saliency with HEVC features. "
    "IEEE Transactions on Image Processing 26(1), 369-385.",
    terms="The publisher allows free use with a citation. The clips are other parties' codec test sequences: "
    "do not pass them on.",
    changes="Each fixation ends by the next one's onset and by the clip's end. Rows with no time left, or whose onset "
    "goes back, are removed. Viewers are numbered. The publisher gives no geometry, so 40 px per degree is an "
    "estimate, for clips unscaled on a 23-inch 1920 x 1080 screen at 60 cm. Groups (clips of one scene) and splits "
    "are not the publisher's.",
)

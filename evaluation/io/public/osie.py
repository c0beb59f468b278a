"""OSIE: 15 people looking at each of 700 photographs."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.events.traces import stack
from observer.evaluation.io.importing.trials import rebuilt_onsets
from observer.evaluation.io.public.download import Publication

GAZE_SHA256 = "198a9c2ebcfcdc4ca807f061127699bc7cf88b6d5a749e0cdeab7870b9460ed1"


def gaze_sha256(fixations: pd.DataFrame) -> str:
    """A hash of who looked where and for how long, to a tenth, whatever the file that held it."""
    names = "\n".join(fixations.stimulus + "," + fixations.viewer).encode()
    tenths = (fixations[["duration_ms", "x_px", "y_px"]].to_numpy(float) * 10).round().astype("<i8")
    return hashlib.sha256(names + tenths.tobytes()).hexdigest()


def convert(table: Path, manifest: pd.DataFrame) -> Corpus:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    parts = []
    try:
        for picture in np.atleast_1d(loadmat(table, squeeze_me=True, struct_as_record=False)["fixations"]):
            for number, seen in enumerate(np.atleast_1d(picture.subjects), 1):
                x, y, duration_ms = (np.array(v, float, ndmin=1) for v in (seen.fix_x, seen.fix_y, seen.fix_duration))
                columns = {"onset_ms": rebuilt_onsets(duration_ms), "duration_ms": duration_ms}
                columns |= {"x_px": (x - 1).round(1), "y_px": (y - 1).round(1)}  # MATLAB counts from 1
                parts.append(({"stimulus": Path(picture.img).stem, "viewer": f"v{number:02d}"}, columns))
        fixations = stack(sorted(parts, key=lambda part: part[0]["stimulus"]))
    except (MatReadError, ValueError, TypeError, LookupError, AttributeError, OSError) as error:
        raise ValueError(f"{table.name} is not the published file: {error}") from None
    if (found := gaze_sha256(fixations)) != GAZE_SHA256:
        raise ValueError(
            f"{table.name} is not the published file: its gaze hashes to {found[:12]}, not {GAZE_SHA256[:12]}"
        )
    sizes = {"width_px": 800, "height_px": 600, "fps": np.nan, "duration_ms": 3000.0, "px_per_deg": 24.0}
    return Corpus(manifest[["stimulus", "file"]].assign(**sizes, group=manifest.group, split=manifest.split), fixations)


PUBLICATION = Publication(
    name="osie",
    repository="NUS-VIP/predicting-human-gaze-beyond-pixels",
    commit="4a467890fcb40a2fec04cdded552760942bac7a4",
    table="data/eye/fixations.mat",
    table_sha256=None,
    convert=convert,
    citation="Xu, Jiang, Wang, Kankanhalli and Zhao (2014). Predicting human gaze beyond pixels. Journal of Vision.",
    terms="MIT licence, copyright 2014 NUS VIP - Visual Information Processing Lab; its text is the repository's "
    "LICENSE. Nothing is stated about rights in the photographs themselves.",
    changes="Pixels count from 0, not 1. The publisher gives only order and duration, so onsets are rebuilt with 40 ms "
    "between fixations and say nothing about latency. A viewer is a position in each picture's list. The 70 test "
    "pictures are those of GitHub's chenxy99/Scanpaths.",
)

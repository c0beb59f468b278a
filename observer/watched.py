"""What `watch` knows about a clip besides the gaze: the report and the replay are drawn from this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from observer.perception.geometry import Geometry
from observer.perception.stimulus import Stimulus

FOLLOWED_VIEWERS = 8


@dataclass(frozen=True)
class WatchedClip:
    """The clip's rows of the fixation table have, besides the corpus's own columns:

    - `x_start_px, y_start_px, x_end_px, y_end_px`: where the foveation began and ended (they differ in pursuit);
    - `kind`: fixation or pursuit; `track`: the thing under the fovea, or -1;
    - `cue_<name>`: how much that cue drew the eye here. The largest won. Empty for a viewer's first row.
    """

    name: str
    stimulus: Stimulus
    geometry: Geometry
    cuts_ms: np.ndarray
    # Detections, one row per track and 100 ms tick (a still has time 0 only):
    # time_ms, track, label, score, left_px, top_px, right_px, bottom_px.
    things: pd.DataFrame
    # What the gate made of those detections, for the first FOLLOWED_VIEWERS viewers. One row per thing admitted as
    # the foveation at `onset_ms` chose the next: viewer, onset_ms, track, recognised (else only detected).
    admitted: pd.DataFrame

"""A trained network's maps for stimuli that need no gaze."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from observer.fitting.heatmap.pictures import check_size, frames, stretches
from observer.perception.heatmap import Heatmap
from observer.perception.video.stimulus import Stimulus
from observer.support.progress import progress


class Applied(NamedTuple):
    stimulus: Stimulus
    maps: np.ndarray  # (rows, columns) for a still, and (frames, rows, columns) spread evenly over a video


def apply_to(files: Sequence[Path], network: Heatmap) -> dict[str, Applied]:
    """Each file's maps, keyed by the stem of its name, which is how `+maps.NAME=FOLDER` finds them."""
    files = list({file.resolve(): file for file in files}.values())
    if twice := [stem for stem, count in Counter(file.stem.casefold() for file in files).items() if count > 1]:
        raise ValueError(f"two files are named {twice[0]}, so their maps would be too; rename one or run them apart")
    stimuli, applied = [Stimulus(file) for file in files], {}
    check_size(stimuli)
    with progress("Making maps", sum(len(stretches(stimulus)) - 1 for stimulus in stimuli)) as advance:
        for stimulus in stimuli:
            maps = []
            for rgb in frames(stimulus):
                maps.append(network(rgb).astype(np.float32))
                advance(1)
            applied[stimulus.path.stem] = Applied(stimulus, maps[0] if stimulus.is_still else np.stack(maps))
    return applied

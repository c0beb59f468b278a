"""Print ScanDy's viewer-seconds per CPU-second. It needs NumPy 1, so it runs in an interpreter of its own.

The location model, with its published fit, on ten seconds of a 30° picture at 30 frames a second and 0.06° a pixel.
Its cost does not depend on what the maps show, so they are smooth noise. Loading them is not timed.
"""

import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scandy.models.LocationModel import LocationModel
from scipy.ndimage import gaussian_filter

WIDTH_PX, HEIGHT_PX, FRAMES, FPS, DEG_PER_PX, VIEWERS = 500, 281, 300, 30, 0.06, 3

saliency = gaussian_filter(np.random.default_rng(0).random((HEIGHT_PX, WIDTH_PX)), 12)
saliency = 0.06 * (saliency - saliency.min()) / np.ptp(saliency)
with tempfile.TemporaryDirectory() as folder:
    (Path(folder) / "molin").mkdir()
    dataset = SimpleNamespace(
        FPS=FPS,
        VID_SIZE_X=WIDTH_PX,
        VID_SIZE_Y=HEIGHT_PX,
        PX_TO_DVA=DEG_PER_PX,
        DVA_TO_PX=1 / DEG_PER_PX,
        featuremaps=f"{folder}/",
        used_videos=["clip"],
        video_frames={"clip": FRAMES},
        load_featuremaps=lambda *_: np.tile(saliency, (FRAMES, 1, 1)),
        load_flowmaps=lambda *_: np.zeros((FRAMES, *saliency.shape, 2), np.float32),
    )
    model = LocationModel(dataset)
model.params.update(ddm_thres=0.384, ddm_sig=0.011, att_dva=12.51, ior_decay=253.3, ior_dva=7.01)
model.params["startpos"] = np.array([WIDTH_PX // 2, HEIGHT_PX // 2])
started_s = time.process_time()
model.run("clip", seeds=list(range(1, VIEWERS + 1)))
print(VIEWERS * FRAMES / FPS / (time.process_time() - started_s))

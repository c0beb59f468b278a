"""An audience for a clip, then one that looks for something: `python own_clip.py [VIDEO PROMPT]`."""

import sys

import observer
from observer.commands.watch import Watched

# With no video, the first two seconds of the built-in scene.
video, prompt = sys.argv[1:] or (None, "a window")
keys = {"viewers": 64, "width_deg": 30, "end": None if video else 2}

free = observer.watch(video, out="free", **keys)
steered = observer.watch(video, prompts=prompt, out="steered", **keys)
print(free.summary(), steered.summary(), sep="\n")


def share_on_target(audience: Watched) -> float:
    """Of viewing time, inside a box that the prompt found at that moment."""
    looks = audience.fixations.assign(time_ms=lambda table: table.onset_ms // 100 * 100).reset_index()
    pairs = looks.merge(steered.things, on="time_ms")
    inside = pairs[
        pairs.x_px.between(pairs.left_px, pairs.right_px) & pairs.y_px.between(pairs.top_px, pairs.bottom_px)
    ]
    return inside.drop_duplicates("index").duration_ms.sum() / looks.duration_ms.sum()


shares = share_on_target(free), share_on_target(steered)
print(f"Time on {prompt}: {shares[0]:.0%} unprompted, {shares[1]:.0%} prompted.")

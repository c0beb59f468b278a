"""Gradient descent for the text network."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from observer.fitting.descent import Descent
from observer.fitting.text.drawing import PHRASES, example, phrases
from observer.perception.features.text_network import TYPICAL_EM_PX, TextNetwork
from observer.perception.scanning.scanner import frame_size
from observer.simulation.clips import Clip

BATCH = 16
EVERY_MS = 1000.0
MOST_FRAMES = 12  # of one clip
MOST_CLIPS = 2000  # each frame takes 0.2 MB


def pictures_of(clips: Sequence[Clip]) -> list[np.ndarray]:
    """A few of each clip's frames in grey, at the size at which text is looked for."""
    pictures = []
    for stimulus in (clip.stimulus for clip in clips[:: len(clips) // MOST_CLIPS + 1]):
        count = 1 if stimulus.is_still else min(int(stimulus.duration_ms // EVERY_MS) + 1, MOST_FRAMES)
        times_ms = np.arange(count) * stimulus.duration_ms / count
        frames = stimulus.frames_at(times_ms, frame_size(stimulus.width_px, stimulus.height_px))
        pictures += [frame.mean(-1).astype(np.uint8) for frame in frames]
    return pictures


def learn(
    pictures: Sequence[np.ndarray], steps: int, seed: int, advance: Callable[[float], None]
) -> tuple[dict[str, np.ndarray], float]:
    """The network's weights, and the overlap (Dice) of its lines with the true ones in the last fresh examples."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network, lines, overlaps = TextNetwork(), phrases(rng, min(PHRASES, 4 * steps)), []
    cycle = partial(torch.optim.lr_scheduler.OneCycleLR, max_lr=0.012, total_steps=steps, pct_start=0.1)
    descent = Descent([{"params": list(network.parameters()), "weight_decay": 0.02}], cycle, 2)
    for _ in range(steps):
        batch = zip(*(example(pictures, lines, rng) for _ in range(BATCH)), strict=True)
        grey, ems = (torch.from_numpy(np.stack(part)) for part in batch)
        logits, log_ems = network(grey)
        truth, found = (ems > 0).float(), logits.sigmoid()
        overlap = (2 * (truth * found).sum() + 1) / (truth.sum() + found.sum() + 1)
        size_error = ((log_ems - (ems.clamp(min=1) / TYPICAL_EM_PX).log()).abs() * truth).sum() / (truth.sum() + 1)
        descent.step(10 * binary_cross_entropy_with_logits(logits, truth) - overlap + 0.5 * size_error)
        overlaps.append(overlap.item())
        advance(1)
    weights = {name: values.contiguous().numpy() for name, values in network.state_dict().items()}
    return weights, float(np.mean(overlaps[-100:]))

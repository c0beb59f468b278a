"""Pretrained networks, loaded by name and only when a keyframe needs them."""

import hashlib
import logging
import re
import reprlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from observer.perception.cache.storage import memoised
from observer.perception.geometry import fitted_size

KEYFRAME_PATCHES, KEYFRAME_PATCH_PX = 24 * 14, 32  # 768x448: OWL-ViT's boxes break when much smaller
CLIP_COLOURS = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
REVISIONS = {
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
IMAGENET_COLOURS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Proposals:
    """What a detector makes of one picture. Any callable `(rgb, prompts) -> Proposals` can be the detector."""

    boxes: np.ndarray  # (P, 4) centre x, y, width, height as shares of the picture
    scores: np.ndarray  # (P, prompts) from 0 to 1
    features: np.ndarray | None = None  # (P, D), for a read-out


def keyframe_size(width_px: int, height_px: int) -> tuple[int, int]:
    return fitted_size(width_px, height_px, KEYFRAME_PATCHES, KEYFRAME_PATCH_PX)


def placement(device: str, precision: str) -> tuple[Any, Any]:
    """The torch device and number type. `auto` takes a GPU if there is one, and bf16 only where it is native."""
    import torch
    from llvmlite.binding import get_host_cpu_features

    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"device={device} is not available; use auto, cpu, cuda or mps") from error
    if precision == "auto":
        on_cpu = device == "cpu" and get_host_cpu_features().get("avx512bf16")
        on_gpu = device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)
        precision = "bf16" if on_cpu or on_gpu else "fp32"
    return torch.device(device), {"bf16": torch.bfloat16, "fp32": torch.float32}[precision]


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except ImportError as error:  # transformers switches off a torch that it finds too old, for one
        raise OSError(f"the installed libraries cannot load the model {name}: {error}") from error
    except Exception as error:  # each HTTP client under the hub library has errors of its own
        raise OSError(
            f"could not download or load the model {name} ({type(error).__name__}): check its name and the "
            "connection, or choose perception=light, which needs no download"
        ) from error


def pretrained(kind: str, name: str, revision: str | None, method: str = "from_pretrained") -> Any:
    """`transformers.<kind>.from_pretrained`, quietly. The hub is called only for what is not cached."""
    import transformers

    transformers.logging.set_verbosity_error()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    with _fetching(name):
        load = partial(getattr(getattr(transformers, kind), method), name, revision=revision, trust_remote_code=False)
        with suppress(OSError, ValueError, TypeError):
            loaded = load(local_files_only=True)
            if Path(name).is_dir() or _has_vocabulary(loaded, name, revision):
                return loaded
        return load()


def _has_vocabulary(loaded: Any, name: str, revision: str | None) -> bool:
    """A tokenizer whose files were never downloaded loads without complaint, and then knows no words."""
    from huggingface_hub import try_to_load_from_cache

    files = getattr(loaded, "vocab_files_names", {}).values()
    cached = {file: try_to_load_from_cache(name, file, revision=revision) for file in files}
    whole = isinstance(cached.pop("tokenizer.json", None), str)
    return not files or whole or (bool(cached) and all(isinstance(path, str) for path in cached.values()))


@cache
def _placed(kind: str, name: str, revision: str, device: str, precision: str) -> Any:
    where = placement(device, precision)
    return pretrained(kind, name, revision).to(*where)


def exact_revision(name: str, revision: str | None) -> str:
    """The commit that a name stands for, or a digest of a local model's files, to key the cache with."""
    if Path(name).is_dir():
        files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(name).iterdir())
        return hashlib.sha1(repr(files).encode()).hexdigest()
    if re.fullmatch(r"[0-9a-f]{40}", revision := revision or REVISIONS.get(name, "main")):
        return revision
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _fetching(name):
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        path = cached if isinstance(cached, str) else hf_hub_download(name, "config.json", revision=revision)
    return Path(path).parent.name


class Network:
    """A pretrained network that is loaded on first use. The extractor sets `device` and `precision`."""

    device, precision = "auto", "auto"
    memo = False  # training sets this, to keep the network's outputs in the cache

    def __init__(self, model: str | Path, revision: str | None = None) -> None:
        """`model` is a name on the hub, or a folder."""
        self.model, self._revision = str(model), revision

    @cached_property
    def revision(self) -> str:
        return exact_revision(self.model, self._revision)

    @property
    def fingerprint(self) -> str:
        return f"{self.model}@{self.revision}"

    def load(self, kind: str) -> Any:
        return _placed(kind, self.model, self.revision, self.device, self.precision)

    def tokens(self, rgb: np.ndarray) -> np.ndarray:
        """(rows, columns, D) patch features, in half precision."""
        import torch

        @torch.inference_mode()
        def run(rgb: np.ndarray) -> dict[str, np.ndarray]:
            return {"tokens": self._forward(rgb).half().cpu().numpy()}

        return (memoised(f"{self.model} {self.revision} {rgb.shape}", rgb, run) if self.memo else run(rgb))["tokens"]

    def _forward(self, rgb: np.ndarray) -> Any:
        raise NotImplementedError

    @staticmethod
    def _pixels(rgb: np.ndarray, colours: tuple[Any, Any], network: Any) -> Any:
        import torch

        scaled = (rgb / np.float32(255) - np.float32(colours[0])) / np.float32(colours[1])
        return torch.from_numpy(scaled).permute(2, 0, 1)[None].to(network.device, network.dtype)


class OwlVit(Network):
    """OWL-ViT (Minderer et al. 2022): every patch proposes a box, scored against each text prompt."""

    kind = "OwlViTForObjectDetection"

    def _forward(self, rgb: np.ndarray) -> Any:
        network = self.load(self.kind)
        return network.image_embedder(self._pixels(rgb, CLIP_COLOURS, network), interpolate_pos_encoding=True)[0][0]

    def __call__(self, rgb: np.ndarray, prompts: tuple[str, ...]) -> Proposals:
        import torch

        network, tokens = self.load(self.kind), self.tokens(rgb)
        with torch.inference_mode():
            grid = torch.tensor(tokens).to(network.device, network.dtype)[None]
            flat = grid.flatten(1, 2)
            # The bias is added in single precision: bf16 would move boxes by pixels.
            boxes = network.box_head(flat)[0].float().cpu() + network.compute_box_bias(*tokens.shape[:2])
            logits = network.class_predictor(flat, _queries(network, self.model, self.revision, prompts))[0][0]
        return Proposals(
            boxes.sigmoid().numpy(), logits.sigmoid().cpu().float().numpy(), tokens.reshape(len(boxes), -1)
        )


def tokenised(tokenizer: Any, prompts: tuple[str, ...], network: Any) -> Any:
    """One padded row of word pieces for each prompt."""
    most = network.config.text_config.max_position_embeddings
    for prompt in prompts:
        if len(tokenizer(prompt)["input_ids"]) > most:
            raise ValueError(f"the prompt {reprlib.repr(prompt)} is too long: the most is {most - 2} word pieces")
    return tokenizer(list(prompts), padding="max_length", max_length=most, return_tensors="pt")


@cache
def _queries(network: Any, model: str, revision: str | None, prompts: tuple[str, ...]) -> Any:
    words = tokenised(pretrained("AutoTokenizer", model, revision), prompts, network)
    return network.owlvit.text_projection(network.owlvit.text_model(**words.to(network.device)).pooler_output)[None]


class PatchEncoder(Network):
    """A vision transformer without language, such as DINOv2 (Oquab et al. 2023)."""

    patches = 32 * 18

    def _forward(self, rgb: np.ndarray) -> Any:
        network = self.load("AutoModel")
        side = network.config.patch_size
        width, height = fitted_size(rgb.shape[1], rgb.shape[0], self.patches, side)
        small = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA)
        hidden = network(pixel_values=self._pixels(small, IMAGENET_COLOURS, network)).last_hidden_state[0]
        rows, columns = height // side, width // side
        return hidden[-rows * columns :].reshape(rows, columns, -1)

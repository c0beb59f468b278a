"""Lines of text, found by a small network and followed for as long as their letters stay the same."""

from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from observer.perception.things.regions import APPEARED, ENTERED, PRESENT, REGION, empty, plain
from observer.support.files import sha256_of

SHIPPED = Path(__file__).with_name("text.safetensors")
MOST_LINES = 8
LETTER_EM = 0.5  # the mean width of a letter or space in common typefaces
FEWEST_LETTERS = 4
SURE = 0.7  # the network's mean probability along a line
SAME_LETTERS = 0.6  # the correlation of a line with its last picture
REACH_PX = np.array([24, 6])  # of scrolling, in a tick
EVERY_TICKS, LONGEST_UNFOUND_TICKS = 3, 9
State = dict[str, np.ndarray]


class TextFinder:
    """From a grey frame to REGION records of its lines. `path` is a result of `observer train part=text`."""

    def __init__(self, path: str | Path | None = None) -> None:
        path = SHIPPED if path is None else Path(path).expanduser()
        self.path = path / SHIPPED.name if path.is_dir() else path
        self.fingerprint = sha256_of(self.path)

    @cached_property
    def _network(self) -> Any:
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        from observer.perception.features.text_network import TextNetwork

        try:
            (network := TextNetwork()).load_state_dict(load_file(self.path))
        except (SafetensorError, RuntimeError) as error:
            raise ValueError(f"{self.path} is not a result of `observer train part=text`") from error
        return network.eval().requires_grad_(False)

    def __call__(self, grey: np.ndarray) -> np.ndarray:
        import torch

        from observer.perception.features.text_network import CELL_PX, TYPICAL_EM_PX

        logits, log_ems = (values[0] for values in self._network(torch.tensor(grey)[None]))
        chances, ems_px = logits.sigmoid().numpy(), TYPICAL_EM_PX * log_ems.exp().numpy()
        _, labels, stats, _ = cv2.connectedComponentsWithStats(np.uint8(chances > 0.5), connectivity=4)
        pieces = []
        for at in np.flatnonzero(stats[1:, 4] > 3) + 1:
            y, x = np.nonzero(labels == at)
            em_px = np.median(ems_px[y, x])
            if y.std() * CELL_PX[0] < 0.4 * em_px:  # a taller patch is a texture, or a slanting line
                edges_px = CELL_PX[1] * x.min(), CELL_PX[1] * (x.max() + 1)
                pieces.append(np.array([*edges_px, CELL_PX[0] * (y.mean() + 0.5), em_px, chances[y, x].mean()]))
        left, right, y_px, em_px, sure = np.reshape(_joined(pieces), (-1, 5)).T
        lines = empty(len(left))
        lines["box"] = np.c_[(left + right) / 2, y_px, right - left, em_px] / np.tile(grey.shape[::-1], 2)
        # An open-vocabulary detector that is sure scores about a half.
        lines["letter"], lines["score"] = LETTER_EM * em_px / grey.shape[1], sure / 2
        order = np.argsort((left - right) * sure, kind="stable")
        return lines[order][((sure > SURE) & (right - left > FEWEST_LETTERS * LETTER_EM * em_px))[order]][:MOST_LINES]


def _joined(pieces: list[np.ndarray]) -> list[np.ndarray]:
    """Join pieces (left, right, y, em, probability) that are parted by no more than a wide space."""
    lines: list[np.ndarray] = []
    for piece in sorted(pieces, key=lambda piece: piece[0]):
        for line in lines:
            if piece[0] - line[1] < 1.5 * line[3] and abs(piece[2] - line[2]) < 0.4 * line[3]:
                line[2:] = np.average([line[2:], piece[2:]], 0, [line[1] - line[0], piece[1] - piece[0]])
                line[1] = max(line[1], piece[1])
                break
        else:
            lines.append(piece)
    return lines


def follow_lines(finder: TextFinder, grey: np.ndarray, cut: bool, state: State) -> np.ndarray:
    """This tick's lines, in shares of the frame. A line whose letters change gets a new track; a cut ends none."""
    first, detail = "lines" not in state, cv2.subtract(grey, cv2.blur(grey, (7, 7)), dtype=cv2.CV_32F)
    if first:
        state.update(lines=plain(empty(0)), unfound=np.zeros(0), detail=detail, searched=grey, unsearched=np.zeros(1))
    lines, waited = state["lines"].view(REGION)[:, 0].copy(), state["unsearched"] + 1
    moves = np.reshape([_moved(line["box"], state["detail"], detail) for line in lines], (-1, 3))
    lines["velocity"] = lines["own_velocity"] = moves[:, :2]
    lines["box"][:, :2] += moves[:, :2]
    lines["age"] += 1
    same = (moves[:, 2] > SAME_LETTERS) & (state["unfound"] < LONGEST_UNFOUND_TICKS)
    lines, unfound = lines[same], state["unfound"][same]
    stirred = cv2.norm(grey, state["searched"], cv2.NORM_INF) > 24
    if first or (stirred and (cut or waited[0] >= EVERY_TICKS or not same.all())):
        found, earlier = finder(grey), state["searched"] - cv2.blur(state["searched"], (7, 7)).astype(np.float32)
        apart = abs(found["box"][:, None, :2] - lines["box"][:, :2])
        meets = (apart < (found["box"][:, None, 2:] + lines["box"][:, 2:]) * [0.5, 0.25]).all(-1)
        free = np.ones(len(lines), bool)
        for line, candidates in zip(found, meets, strict=True):
            if (candidates & free).any():
                free[at := np.argmax(candidates & free)] = False
                for name in ("track", "age", "entry", "surprise", "velocity", "own_velocity"):
                    line[name] = lines[at][name]
            else:
                line["track"], state["next_track"] = state["next_track"][0], state["next_track"] + 1
                was_there = _moved(line["box"], detail, earlier)[2] > SAME_LETTERS / 2
                line["entry"] = PRESENT if first or cut else ENTERED if was_there else APPEARED
        kept = free & ~meets.any(0)
        lines, unfound = np.concatenate([found, lines[kept]]), np.r_[np.zeros(len(found)), unfound[kept] + waited]
        state["searched"], waited = grey, np.zeros(1)
    state.update(lines=plain(lines[:MOST_LINES]), unfound=unfound[:MOST_LINES], detail=detail, unsearched=waited)
    return lines[:MOST_LINES]


def _moved(box: np.ndarray, before: np.ndarray, now: np.ndarray) -> tuple[float, float, float]:
    """How far the letters in a box went, in shares of the frame, and their correlation there."""
    size_px = np.array(now.shape[::-1])
    low, high = (np.rint((box[:2] + side * box[2:] * [1, 0.7]) * size_px).astype(int) for side in (-0.5, 0.5))
    low, high = np.maximum(low, [REACH_PX[0], 0]), np.minimum(high, size_px - [REACH_PX[0], 0])
    low[0], high[0] = (
        (low[0], high[0]) if high[0] - low[0] > 8 else np.clip(box[0] * size_px[0] + [-8, 8], 0, size_px[0])
    )
    if (high <= low).any():
        return 0, 0, 0
    letters, corner = before[low[1] : high[1], low[0] : high[0]], np.maximum(low - REACH_PX, 0)
    if cv2.norm(letters, now[low[1] : high[1], low[0] : high[0]]) <= 0.4 * cv2.norm(letters) > 0:
        return 0, 0, 1
    around = now[corner[1] : high[1] + REACH_PX[1], corner[0] : high[0] + REACH_PX[0]]
    _, likeness, _, place = cv2.minMaxLoc(cv2.matchTemplate(around, letters, cv2.TM_CCORR_NORMED))
    return *((corner + place - low) / size_px), likeness

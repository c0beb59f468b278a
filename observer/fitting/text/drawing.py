"""Made-up text drawn over pieces of pictures, as subtitles, captions and pages are, with the truth about each line."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import cv2
import numpy as np
from matplotlib import font_manager, ft2font
from PIL import Image, ImageDraw, ImageFont

from observer.perception.features.text_network import CELL_PX

SIZE_PX = (112, 224)  # rows, columns
EM_PX = (7.0, 56.0)
DRAWN_EM_PX = 32
# Each alphabet, with its share of the lines. Common letters are repeated.
ALPHABETS = {
    "eeeeeeetttttaaaaoooooiiiinnnnsssshhhrrrrdddllluuccmmwwffggyyppbvkjxqz": 0.8,
    "0123456789": 0.04,
    "ооооеееааиииннттссррввллккммддппууяыгзбчйхжшю": 0.06,
    "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年のはにをたがでてとしれさ": 0.1,
}
PHRASES = 12_000
UNUSED = 0xEFFF0  # no script has this code point


def phrases(rng: np.random.Generator, count: int = PHRASES) -> list[np.ndarray]:
    """Lines of made-up words as masks, twice DRAWN_EM_PX high, in the fonts of this machine and of Matplotlib."""
    families: dict[str, dict[str, list[str]]] = {alphabet: {} for alphabet in ALPHABETS}
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.fname):
        with suppress(RuntimeError):
            font = ft2font.FT2Font(entry.fname)
            # A font of last resort claims every letter. Fonts of symbols claim the Latin ones, but have no accents.
            for alphabet, own in families.items() if font.scalable and not font.get_char_index(UNUSED) else ():
                if all(font.get_char_index(ord(letter)) for letter in alphabet + "é"):
                    own.setdefault(entry.name.split()[0], []).append(entry.fname)
    usable = [alphabet for alphabet in ALPHABETS if families[alphabet]]
    shares = np.array([ALPHABETS[alphabet] for alphabet in usable])
    made = []
    for alphabet in rng.choice(usable, count, p=shares / shares.sum()).tolist():
        files = families[alphabet][str(rng.choice(list(families[alphabet])))]
        words = ["".join(rng.choice(list(alphabet), rng.integers(1, 9))) for _ in range(rng.integers(1, 10))]
        text = " ".join(f"{word}{rng.choice(['', ',', '.', '?'], p=[0.85, 0.07, 0.06, 0.02])}" for word in words)
        text = str(rng.choice([text.capitalize(), text.upper(), text.title()], p=[0.7, 0.2, 0.1])).ljust(3, alphabet[0])
        face = _font(rng.choice(files))
        mask = Image.new("L", (int(face.getlength(text)) + DRAWN_EM_PX, 2 * DRAWN_EM_PX))
        ImageDraw.Draw(mask).text((DRAWN_EM_PX / 2, 1.3 * DRAWN_EM_PX), text, 255, face, "ls")
        made.append(np.asarray(mask))
    return made


@lru_cache(maxsize=512)
def _font(file: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, DRAWN_EM_PX)


def example(pictures: Sequence[np.ndarray], lines: Sequence[np.ndarray], rng: np.random.Generator) -> tuple:
    """A grey picture of SIZE_PX, and for each cell of the network's output the em of the line there, or 0."""
    picture, ems = _ground(pictures, rng), np.zeros(SIZE_PX, np.float32)
    top = rng.uniform(0, SIZE_PX[0])
    for _ in range(rng.choice(3, p=[0.25, 0.55, 0.2])):
        em_px = np.exp(rng.triangular(np.log(EM_PX[0]), np.log(14), np.log(EM_PX[1])))
        style, count = (
            str(rng.choice(["outline", "shadow", "box", "plain"])),
            rng.choice([1, 2, 5], p=[0.55, 0.35, 0.1]),
        )
        pitch_px, wide = em_px * rng.uniform(1.1, 1.6), rng.uniform(0.8, 1.2)
        ink, text = np.zeros(SIZE_PX, np.float32), np.zeros(SIZE_PX, np.float32)
        for row in range(count):
            line, scale = lines[int(rng.integers(len(lines)))], em_px / DRAWN_EM_PX
            line = cv2.resize(line, None, fx=scale * wide, fy=scale, interpolation=cv2.INTER_AREA)
            left, middle = rng.uniform(20 - line.shape[1], SIZE_PX[1] - 20), top + row * pitch_px
            place = np.array([[1, 0, left], [rng.normal(0, 0.004), 1, middle - em_px]])
            ink = np.maximum(ink, cv2.warpAffine(line, place, SIZE_PX[::-1]) / np.float32(255))
            band, margin = np.zeros(line.shape, np.float32), round(em_px * wide / 2)
            band[round(0.75 * em_px) : round(1.25 * em_px), margin:-margin] = em_px
            text = np.maximum(text, cv2.warpAffine(band, place, SIZE_PX[::-1], flags=cv2.INTER_NEAREST))
        picture, ems = _printed(picture, ink, text > 0, em_px, style, rng), np.maximum(ems, text)
        top = (top + count * pitch_px + rng.uniform(20, 50)) % SIZE_PX[0]
    return _degraded(picture, rng), ems[CELL_PX[0] // 2 :: CELL_PX[0], CELL_PX[1] // 2 :: CELL_PX[1]]


def _ground(pictures: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A piece of a picture or, now and then, plain shapes, as in a drawing or a laboratory's display."""
    if rng.random() < 0.15:
        grain = rng.normal(
            rng.uniform(0, 255), rng.choice([0, 40]) * rng.random(), 2 * rng.integers(2, 50) * np.array([1, 2])
        )
        ground = cv2.resize(grain.astype(np.float32), SIZE_PX[::-1], interpolation=cv2.INTER_CUBIC)
        for _ in range(rng.integers(6)):
            start, step, side = rng.uniform(0, SIZE_PX[::-1]), rng.uniform(8, 60), int(rng.integers(2, 20))
            shade, thickness, round_ = rng.uniform(0, 255), int(rng.choice([-1, 1, 2])), rng.random() < 0.5
            for copy in range(rng.choice([1, 8])):
                x, y = int(start[0] + copy * step), int(start[1])
                if round_:
                    cv2.circle(ground, (x, y), side, shade, thickness)
                else:
                    cv2.rectangle(ground, (x, y, side, int(step)), shade, thickness)
        return ground
    picture = pictures[int(rng.integers(len(pictures)))]
    picture = picture.T if rng.random() < 0.3 else picture  # any real text in it is then no longer in lines
    scale = min(np.exp(rng.uniform(-0.4, 0.5)), *np.divide(picture.shape, SIZE_PX))
    size = np.maximum(np.multiply(SIZE_PX, scale).astype(int), 1)
    top, left = rng.integers(0, picture.shape - size + 1)
    piece = cv2.resize(picture[top : top + size[0], left : left + size[1]], SIZE_PX[::-1], interpolation=cv2.INTER_AREA)
    return (piece[:, :: rng.choice([-1, 1])] - np.float32(128)) * rng.uniform(0.6, 1.3) + rng.normal(128, 15)


def _printed(
    picture: np.ndarray, ink: np.ndarray, band: np.ndarray, em_px: float, style: str, rng: np.random.Generator
) -> np.ndarray:
    if not band.any():
        return picture
    light = rng.random() < 0.75 if style != "plain" else picture[band].mean() < rng.uniform(110, 180)
    shade, backing = (rng.uniform(170, 255), rng.uniform(0, 70))[:: 1 if light else -1]
    if style == "outline":
        behind = np.minimum(cv2.GaussianBlur(ink, (0, 0), em_px * rng.uniform(0.03, 0.07) + 0.2) * 5, 1)
    elif style == "shadow":
        behind = np.roll(cv2.GaussianBlur(ink, (0, 0), 0.7), max(round(em_px / 16), 1), (0, 1))
    elif style == "box":
        reach = round(em_px * rng.choice([1, 30])), round(em_px * rng.choice([0.9, 1.2, 8]))
        behind = (cv2.blur(band.astype(np.float32), reach) > 1e-4) * np.float32(min(rng.uniform(0.5, 1.5), 1))
    else:
        behind = 0 * ink
    picture = picture + behind * (backing - picture)
    return picture + ink * (shade - picture)


def _degraded(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.9)) if rng.random() < 0.4 else picture
    grey = np.clip(picture, 0, 255).astype(np.uint8)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))]
    return cv2.imdecode(cv2.imencode(".jpg", grey, quality)[1], cv2.IMREAD_GRAYSCALE) if rng.random() < 0.3 else grey

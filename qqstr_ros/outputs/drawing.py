"""Dashed lines and captions on BGR pictures."""

import colorsys
import logging
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, int, int]  # blue, green, red
Rectangle = tuple[int, int, int, int]  # left, top, right, bottom

_LOG = logging.getLogger(__name__)
_GOLDEN_RATIO = 0.618034


@lru_cache(maxsize=1024)
def color_of(object_id: int) -> Color:
    """Neighbouring ids get distant hues. Red is kept for violations."""
    red, green, blue = colorsys.hsv_to_rgb(0.08 + 0.78 * (object_id * _GOLDEN_RATIO % 1), 0.62, 1.0)
    return int(255 * blue), int(255 * green), int(255 * red)


def dashed_rectangle(picture: np.ndarray, rectangle: Rectangle, color: Color, thickness: int) -> None:
    left, top, right, bottom = rectangle
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    for start, end in pairwise(corners):
        dashes = max(2, round(np.abs(end - start).sum() / (7 * thickness)))
        points = np.linspace(start, end, 2 * dashes).round().astype(np.int32)
        lines = list(points.reshape(-1, 2, 2))
        cv2.polylines(picture, lines, False, (0, 0, 0), thickness + 1)  # shows on any background
        cv2.polylines(picture, lines, False, color, thickness)


@lru_cache(maxsize=512)
def caption(text: str, height: int, ink: Color, paper: Color) -> np.ndarray:
    """A strip of text. OpenCV's own fonts have no accents, and labels are in the user's language."""
    font, margin = _font(height, text), height // 3
    text = " ".join(text.split())
    strip = Image.new("RGB", (int(font.getlength(text)) + 2 * margin, height + margin), paper)
    ImageDraw.Draw(strip).text((margin, strip.height / 2), text, ink, font, anchor="lm")
    return np.asarray(strip)


def wrap(text: str, height: int, width: int) -> list[str]:
    lines = [""]
    for word in text.split():
        if lines[-1] and _font(height, text).getlength(f"{lines[-1]} {word}") > width - height:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return lines


def paste(picture: np.ndarray, strip: np.ndarray, left: int, top: int) -> None:
    """What would lie outside the picture is cut off."""
    area = picture[max(top, 0) : max(top + strip.shape[0], 0), left : left + strip.shape[1]]
    area[:] = strip[: area.shape[0], : area.shape[1]]


def _font(height: int, text: str) -> ImageFont.FreeTypeFont:
    if not find_spec("matplotlib"):  # a robot's install
        return _plain(height)
    letters = frozenset(letter for letter in text if not (letter.isascii() or letter.isspace()))
    return _sized(_font_file(letters), height)


_plain: Any = lru_cache(maxsize=64)(ImageFont.load_default)
_sized = lru_cache(maxsize=64)(ImageFont.truetype)


@lru_cache(maxsize=256)
def _font_file(letters: frozenset[str]) -> str:
    """DejaVu Sans, or else the first of the system's fonts that has these letters."""
    usual = str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"))
    if not letters:
        return usual
    from matplotlib.font_manager import findSystemFonts
    from matplotlib.ft2font import FT2Font

    plain_first = sorted(findSystemFonts(), key=lambda path: ("sans" not in path.lower(), "bold" in path.lower(), path))
    for path in (usual, *plain_first):
        with suppress(RuntimeError, OSError):  # a font that cannot be read, or has one size only
            font = FT2Font(path)
            if font.scalable and all(font.get_char_index(ord(letter)) for letter in letters):
                return path
    _LOG.warning("no font here has the letters %s; install one, such as fonts-noto", "".join(sorted(letters)))
    return usual

"""How each detection looks: a vector of colour and shape.

The vector is the square root of a soft colour histogram, so distances are Hellinger distances, followed by lightness
and shape. Hue and saturation survive shade, and a histogram survives partial cover; shape survives neither cover nor
a turn, so it weighs little.
"""

import cmath
import math

import cv2
import numpy as np

from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detections import APPEARANCE_SIZE
from qqstr_ros.scene.patches import INNER

_HUES = 12  # each as a pale and as a vivid bin
_GREYS = 5
_BINS = 2 * _HUES + _GREYS
_HISTOGRAM_WEIGHT = 0.7  # colours with nothing in common lie 1 apart
_LIGHTNESS_WEIGHT = 0.2  # for each factor of e
_SHAPE_WEIGHT = 0.4
# Each word with the hue, in degrees, up to which it holds.
_WORDS = (
    (14, "red"),
    (38, "orange"),
    (70, "yellow"),
    (165, "green"),
    (255, "blue"),
    (305, "purple"),
    (338, "pink"),
    (360, "red"),
)


def describe(pixels: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Appearance vectors, from the BGR cells of each box and which of them are the object's."""
    if not len(pixels):
        return np.empty((0, APPEARANCE_SIZE), np.float32)
    return _describe(cv2.cvtColor(pixels.reshape(-1, INNER, 3), cv2.COLOR_BGR2HSV_FULL).reshape(pixels.shape), own)


def color_names(appearance: np.ndarray) -> list[str]:
    """The colour of each vector of `describe` in a word; empty where it has several."""
    shares = (appearance[:, :_BINS] / _HISTOGRAM_WEIGHT) ** 2
    hues = (shares[:, :_HUES] + shares[:, _HUES : 2 * _HUES]) @ np.exp(2j * np.pi * np.arange(_HUES) / _HUES)
    lightness = 144 * np.exp(appearance[:, _BINS] / _LIGHTNESS_WEIGHT) - 16
    names = []
    for hue, grey, value in zip(hues.tolist(), shares[:, 2 * _HUES :].sum(axis=1), lightness, strict=True):
        name = ""
        if grey > 0.7:
            name = "black" if value < 60 else "grey" if value < 190 else "white"
        elif abs(hue) > 0.6:
            name = next(word for limit, word in _WORDS if math.degrees(cmath.phase(hue)) % 360 <= limit)
        names.append("brown" if name == "orange" and value < 170 else name)
    return names


def color_of_look(look: np.ndarray) -> str:
    """Likewise for one vector, which may be of another kind and then has no colour."""
    is_histogram = look[:_BINS].min() >= 0 and abs(np.linalg.norm(look[:_BINS]) - _HISTOGRAM_WEIGHT) < 0.01
    return color_names(look[None])[0] if is_histogram else ""


@kernel
def _describe(hsv: np.ndarray, own: np.ndarray) -> np.ndarray:
    vectors = np.zeros((len(own), APPEARANCE_SIZE), np.float32)
    for row in range(len(own)):
        vector, total, value = vectors[row], 1e-6, 0.0
        for y in range(INNER):
            for x in range(INNER):
                if own[row, y, x]:
                    weight = 1.0 if _is_inner(own[row], x, y) else 0.1  # the rim is mixed with the background
                    _vote(vector, hsv[row, y, x, 0], hsv[row, y, x, 1], hsv[row, y, x, 2], weight)
                    total += weight
                    value += weight * hsv[row, y, x, 2]
        for index in range(_BINS):
            vector[index] = _HISTOGRAM_WEIGHT * np.sqrt(vector[index] / total)
        vector[_BINS] = _LIGHTNESS_WEIGHT * np.log((value / total + 16) / 144)
        vector[_BINS + 1], vector[_BINS + 2] = _shape(own[row])
    return vectors


@kernel
def _is_inner(own: np.ndarray, x: int, y: int) -> bool:
    inside = 0 < x < INNER - 1 and 0 < y < INNER - 1
    return inside and own[y, x - 1] and own[y, x + 1] and own[y - 1, x] and own[y + 1, x]


@kernel
def _vote(histogram: np.ndarray, hue: int, saturation: int, value: int, weight: float) -> None:
    """Share one pixel's weight among the nearest bins. Dark pixels count as grey: their hue is noise."""
    purity = saturation / 255 * value / (value + 12)
    colored = min(max((purity - 0.08) / 0.2, 0.0), 1.0)
    vivid = min(max((purity - 0.3) / 0.45, 0.0), 1.0)
    place = hue * _HUES / 256
    for side in range(2):
        share = weight * colored * abs(1 - side - place % 1)
        index = (int(place) + side) % _HUES
        histogram[index] += share * (1 - vivid)
        histogram[_HUES + index] += share * vivid
    place = value / 255
    for index in range(_GREYS):
        # Wide bins, as shade moves a grey far: the binomial weights sum to one.
        ways = (1, 4, 6, 4, 1)[index]
        histogram[2 * _HUES + index] += weight * (1 - colored) * ways * place**index * (1 - place) ** (4 - index)


@kernel
def _shape(own: np.ndarray) -> tuple[float, float]:
    """How much of its box the object fills, and how much wider its lower half is than its upper."""
    upper, lower = own[: INNER // 2].sum(), own[INNER // 2 :].sum()
    return _SHAPE_WEIGHT * ((upper + lower) / own.size - 0.7), _SHAPE_WEIGHT * (lower - upper) / own.size

"""Takes changes of light and exposure out of the pictures, as all that follows compares colours across time."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from qqstr_ros.scene.frame import Frame

_GRID = 40, 30
_LEVELS = np.arange(256.0)[:, None].repeat(3, axis=1)
_BANDS = 6
_NOISE = 6.0, 0.06  # levels, and a share of the brightness, within which two samples agree
_SLIGHT, _GREAT = 2.5, 60.0  # levels
_PATIENCE = 8.0  # seconds after which a scene that differs is a new one
_CLIPPED = 250
_DARK, _BRIGHT = 135, 230  # levels of the brightest parts: a picture under the first is raised to the second
_MOST = 4.5  # times
_HALF_LIFE = 120.0  # seconds in which the reference comes to follow the light


class _Demand(NamedTuple):
    agreeing: float  # share of the picture
    tolerance: float  # levels by which a curve may be off on average


_OF_SCENE, _OF_LAST_FRAME = _Demand(0.55, _SLIGHT), _Demand(0.8, 15.0)


class Lighting:
    """A tone curve for each channel gives the parts of the scene that have stayed put the colours that they had."""

    def __init__(self) -> None:
        # (n, 3) evened samples of the scene as it has long been, and of the last frame
        self._reference = self._last = np.empty((0, 3))
        self._usual = self._curve = _LEVELS
        self._time, self._agreed, self._is_grey = 0.0, 0.0, False

    def evened(self, frame: Frame) -> Frame:
        if frame.color is None:
            return frame
        samples = cv2.resize(frame.color, _GRID).reshape(-1, 3)
        is_grey = bool(np.ptp(samples, axis=1).max() <= 3)
        if not len(self._last) and 0 < (top := np.percentile(frame.color[::8, ::8].max(axis=2), 99)) < _DARK:
            self._usual = self._curve = (_LEVELS * min(_BRIGHT / top, np.e)).clip(0, 255)
        if not len(self._last) or is_grey != self._is_grey:
            self._curve = self._curve.mean(axis=1, keepdims=True).repeat(3, axis=1)
            self._reference, self._agreed = _through(self._curve, samples), frame.time
        else:
            self._follow(samples, frame.time)
        self._last, self._time, self._is_grey = _through(self._curve, samples), frame.time, is_grey
        if abs(self._curve - _LEVELS).max() < _SLIGHT:
            return frame
        return replace(frame, color=cv2.LUT(frame.color, np.rint(self._curve).astype(np.uint8)[None]))

    def _follow(self, samples: np.ndarray, time: float) -> None:
        fading = 1 - 0.5 ** (max(time - self._time, 0) / _HALF_LIFE)
        if (curve := _fitted(self._curve, samples, self._reference, _OF_SCENE)) is not None:
            self._reference += fading * (_through(self._usual, samples) - self._reference)
            self._curve, self._agreed = curve, time
            return
        # The camera moves, or the scene is covered.
        curve = _fitted(self._curve, samples, self._last, _OF_LAST_FRAME)
        self._curve = self._curve + fading * (self._usual - self._curve) if curve is None else curve
        if time - self._agreed > _PATIENCE:
            self._reference, self._agreed = _through(self._curve, samples), time


def _fitted(curve: np.ndarray, samples: np.ndarray, reference: np.ndarray, demand: _Demand) -> np.ndarray | None:
    """The curve, or a better one if it is too far off. None if too much of the picture differs."""
    usable = (samples.max(axis=1) < _CLIPPED) & (reference.max(axis=1) < _CLIPPED)
    if usable.mean() < 0.3:
        return None
    samples, reference = samples[usable], reference[usable]
    fitted = _matching(samples, reference)
    agreeing = _agreeing(fitted, samples, reference)
    samples, reference = samples[agreeing], reference[agreeing]
    off = abs(_through(fitted - curve, samples)).mean() if len(samples) else 0.0
    # A plain cloth over a plain table looks like a great change of light.
    if agreeing.mean() < np.interp(off, (0, _GREAT), (demand.agreeing, _OF_LAST_FRAME.agreeing)):
        return None
    return _matching(samples, reference) if off > demand.tolerance else curve


def _through(curve: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return curve[samples, (0, 1, 2)]


def _agreeing(curve: np.ndarray, samples: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return (abs(_through(curve, samples) - reference) < _NOISE[0] + _NOISE[1] * reference).all(axis=1)


def _matching(samples: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Through the medians of bands of like brightness, so that what has come into the picture counts for little."""
    order = reference.argsort(axis=0)[: len(reference) // _BANDS * _BANDS]
    bands = np.array([np.take_along_axis(each, order, 0).T.reshape(3, _BANDS, -1) for each in (samples, reference)])
    now, then = np.sort(np.sort(bands)[..., bands.shape[3] // 2]) + 1.0
    gains = [np.interp(_LEVELS[:, 0] + 1, old, new / old) for old, new in zip(now, then, strict=True)]
    return ((_LEVELS + 1) * np.transpose(gains).clip(1 / _MOST, _MOST) - 1).clip(0, 255)

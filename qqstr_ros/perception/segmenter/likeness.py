"""Whether a mask shows the object that was pointed at, or has slid onto something else."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from qqstr_ros.perception.appearance.tones import color_bins, color_shares
from qqstr_ros.perception.segmenter.dino import Dino
from qqstr_ros.perception.segmenter.outlines import area_of, box_of, grown
from qqstr_ros.perception.view import View

_CROP = 112  # pixels
_CONTEXT = 1.5  # times the object's size
_VIEWS = 6
_PIXELS = 200
_LAB_WEIGHTS = np.array([0.3, 1, 1], np.float32)  # shade changes lightness most
_SAME_COLOR = 10.0
_RARE = 0.02  # share of an object's pixels: a rarer colour has leaked in from its background
_WEIGHTS = 1.0, 0.5, 0.3  # of pattern, colour and the model's own estimate
_ALIKE = 1.15


@dataclass(frozen=True, slots=True)
class Look:
    """DINOv2's features of the patches on an object, and its colours."""

    patches: np.ndarray  # (n, channels), each of length 1
    colors: np.ndarray  # (m, 3) CIELAB


def look_of(dino: Dino, view: View, mask: np.ndarray, size: float) -> Look:
    """`size` is the whole object's, in working pixels, so that a sliver of it is seen at the same scale."""
    assert view.frame.color is not None
    x, y, w, h = box_of(mask)
    scale = _CROP / (_CONTEXT * max(w, h, size))
    to_crop = np.array(
        [[scale, 0, _CROP / 2 - scale * (x + w / 2 - 0.5)], [0, scale, _CROP / 2 - scale * (y + h / 2 - 0.5)]]
    )
    fine = scale > 1
    source, shrink = (view.frame.color, view.step) if fine else (view.color, 1)
    crop = cv2.warpAffine(source, to_crop / (shrink, shrink, 1), (_CROP, _CROP), borderMode=cv2.BORDER_REPLICATE)
    patches = dino.patches(crop[None])[0]
    shares = cv2.warpAffine(mask.astype(np.float32), to_crop, (_CROP, _CROP))
    shares = cv2.resize(shares, patches.shape[:2], interpolation=cv2.INTER_AREA)
    return Look(patches[shares >= 0.6 * shares.max()], colors_of(view, mask))


def colors_of(view: View, mask: np.ndarray) -> np.ndarray:
    """A sample of an object's pixels, less its rim, whose colour is mixed with the background's."""
    inner = mask & ~grown(~mask, 1)
    places = np.flatnonzero(inner if area_of(inner) > 8 else mask)
    return view.lab.reshape(-1, 3)[places[:: len(places) // _PIXELS + 1]] * _LAB_WEIGHTS


def color_share(colors: np.ndarray, known: np.ndarray) -> float:
    """The share of some pixels whose colour an object is known to have. Where either is grey, by lightness alone."""
    if min(abs(each[:, 1:] - 128).max() for each in (colors, known)) <= 1:
        colors, known = 2 * colors[:, :1], 2 * known[:, :1]
    return float(((cdist(colors, known) < _SAME_COLOR).mean(axis=1) > _RARE).mean())


def color_odds(view: View, mask: np.ndarray) -> np.ndarray:
    """For each colour bin, 0 to 1: how much it speaks for this object rather than for the rest of its view."""
    return np.minimum(color_shares(view, mask) / (color_shares(view, ~mask) + 0.01), 1).astype(np.float32)


def likeliest_box(view: View, before: View, mask: np.ndarray) -> np.ndarray:
    """The box of an object's size that stands out most by the colours that it had in another view."""
    votes, (w, h) = color_odds(before, mask)[color_bins(view)], box_of(mask)[2:].astype(int).tolist()
    x, y = cv2.minMaxLoc(cv2.blur(votes, (w, h)) - cv2.blur(votes, (2 * w, 2 * h)))[3]
    return np.array([x - w / 2, y - h / 2, w, h])


class Gallery:
    """The first look of an object, and the latest that were trusted."""

    def __init__(self, first: Look) -> None:
        self.first, self._latest = first, deque[Look](maxlen=_VIEWS)

    def add(self, look: Look) -> None:
        self._latest.append(look)

    def likeness(self, look: Look, quality: float) -> float:
        """Above 0 if a mask of this quality shows the object. Patches are matched singly, so a part will do."""
        looks = [self.first, *self._latest]
        pattern = (look.patches @ np.concatenate([each.patches for each in looks]).T).max(axis=1).mean()
        color = color_share(look.colors, np.concatenate([each.colors for each in looks]))
        return float(np.dot(_WEIGHTS, (pattern, color, quality)) - _ALIKE)

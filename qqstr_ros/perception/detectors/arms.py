"""Tells hands and arms among the depth detector's regions: they reach in from outside, above the support."""

import cv2
import numpy as np

from qqstr_ros.perception.appearance.tones import skin_of
from qqstr_ros.perception.regions import MARGIN, Regions
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detection_rows import shared_areas

_ALOFT = 0.03  # metres above the support
LEAST_AREA = 0.0012  # square metres of a hand in view
_TIP = 0.06  # metres
_GAP = 0.0003  # square metres
THICKEST = 0.14  # metres, of an arm
_SHORTEST = 0.17  # metres, of an arm
_CHANGE, _STIRRING = 12, 0.05  # grey levels, in this share of its pixels


class Arms:
    """Skin alone is no proof, as cardboard has its colour; a robot's arm has none, but is long and thin.

    A wall or a chair may be all that, and never stirs.
    """

    def __init__(self) -> None:
        self._known = self._placed = self._stirred = np.zeros(1, bool)
        self._last: View | None = None

    def update(self, view: View, regions: Regions, depth: np.ndarray, lowest: np.ndarray) -> np.ndarray:
        """Whether each region is a hand or arm. `lowest` is its least height above the support."""
        areas = regions.areas.clip(1)
        skin, x, y, xx, xy, yy, z = _sums(regions.picture, len(areas), skin_of(view), depth).T / areas
        xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
        lean = np.hypot((xx - yy) / 2, xy)
        length, width = (np.sqrt(12 * ((xx + yy) / 2 + sign * lean).clip(0)) * z / view.camera.fx for sign in (1, -1))
        cut = _cut_off(regions.boxes, view)
        surface = regions.areas * (z / view.camera.fx) ** 2
        ragged = surface < 0.93 * length * width
        fleshy = (skin > 0.3) & (width < THICKEST) & (surface > np.maximum(LEAST_AREA, 0.3 * length * width))
        limb = (
            cut & (surface > 0.5 * length * width) & (length > 2.5 * width) & (length > _SHORTEST) & (width < THICKEST)
        )
        placed = self._placed[regions.origins]  # it has stood on the support, alone
        reaching = fleshy & (length > _SHORTEST) & (length > 2 * width)
        arriving = (lowest > _ALOFT) & (
            reaching | (~placed & (limb | (fleshy & (cut | ragged | (length > 1.6 * width)))))
        )
        staying = self._known[regions.origins] & (cut | reaching | (fleshy & (ragged | (lowest > _ALOFT / 2))))
        self._stirred = self._stirred[regions.origins] | (self._changed_shares(view, regions) > _STIRRING)
        self._known = ((arriving & self._stirred) | staying) & (regions.areas > 0)
        self._placed = placed | (~self._known & ~cut & (lowest < _ALOFT) & regions.settled)
        return self._known

    def _changed_shares(self, view: View, regions: Regions) -> np.ndarray:
        last, self._last = self._last or view, view
        changed = cv2.absdiff(view.gray, last.gray) > _CHANGE
        if view.frame.color is None:
            changed = abs(view.depth - last.depth) > _ALOFT
        return np.bincount(regions.picture[changed], minlength=len(regions.areas)) / regions.areas.clip(1)


def parts_of_arms(
    regions: Regions, arms: np.ndarray, view: View, lowest: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    """Regions that are no objects if they are new: sleeves, what only just reaches in, and the gaps between fingers."""
    cut = _cut_off(regions.boxes, view)
    pixel = distances / view.camera.fx
    touches = shared_areas(regions.boxes, regions.boxes + MARGIN) > 0
    sleeves = cut & touches[:, arms & ~cut].any(axis=1)
    tips = (
        cut
        & (lowest > _ALOFT)
        & (regions.boxes[:, 2:].min(axis=1) * pixel < _TIP)
        & (regions.areas * pixel**2 < _TIP**2)
    )
    gaps = ~arms & touches[:, arms].any(axis=1) & (regions.areas * pixel**2 < _GAP)
    return sleeves | tips | gaps


def _cut_off(boxes: np.ndarray, view: View) -> np.ndarray:
    return ((boxes[:, :2] <= 1) | (boxes[:, :2] + boxes[:, 2:] >= np.subtract(view.camera.size, 1))).any(axis=1)


@kernel
def _sums(picture: np.ndarray, count: int, skin: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """For each region, the sums of: skin pixels, x, y, x², xy, y², z."""
    sums = np.zeros((count, 7))
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            region = picture[y, x]
            if region:
                for column, value in enumerate(
                    (1.0 * skin[y, x], 1.0 * x, 1.0 * y, 1.0 * x * x, 1.0 * x * y, 1.0 * y * y)
                ):
                    sums[region, column] += value
                sums[region, 6] += depth[y, x]
    return sums

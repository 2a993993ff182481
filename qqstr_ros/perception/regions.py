"""From a picture of region numbers to detections, and from detections back to pixels."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.patches import INNER, SIDE, Owner, cut_patches

SETTLED = 0.09  # seconds of freedom after which a region stays an object of its own
MARGIN = np.array([-2, -2, 4, 4])  # added to a box, so that it overlaps what touches it
_RIM = (SIDE - INNER) // 2
_CELLS = (np.arange(INNER) + 0.5) / INNER
ELLIPSE = np.hypot(*np.meshgrid(_CELLS - 0.5, _CELLS - 0.5)) < 0.45


@dataclass(slots=True)
class Regions:
    """One frame's objects. Each array has a row for region 0, the background."""

    picture: np.ndarray  # region numbers
    boxes: np.ndarray
    areas: np.ndarray
    origins: np.ndarray  # its number in the last frame, or 0
    freedom: np.ndarray  # seconds for which it has been seen touching nothing
    shifts: np.ndarray  # pixels since the last frame

    @property
    def settled(self) -> np.ndarray:
        return self.freedom >= SETTLED


@kernel
def measure(regions: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The x, y, w, h box and the area of each region from 0 to count - 1. Region 0 is the background, and empty."""
    height, width = regions.shape
    boxes = np.zeros((count, 4), np.int32)
    areas = np.zeros(count, np.int32)
    boxes[:, 0], boxes[:, 1] = width, height
    for y in range(height):
        for x in range(width):
            region = regions[y, x]
            if region > 0:
                areas[region] += 1
                boxes[region, 0], boxes[region, 1] = min(boxes[region, 0], x), min(boxes[region, 1], y)
                boxes[region, 2], boxes[region, 3] = max(boxes[region, 2], x + 1), y + 1
    for region in range(count):
        for axis in range(2):
            boxes[region, axis + 2] = max(boxes[region, axis + 2] - boxes[region, axis], 0)
    return boxes, areas


def detections_of(regions: np.ndarray, numbers: np.ndarray, boxes: np.ndarray, view: View) -> Detections:
    """The numbered regions of a picture of the view's size, given all regions' boxes from `measure`."""
    depth = None if view.frame.depth is None else view.millimetres
    patches = cut_patches(regions, numbers, boxes[numbers], None if view.frame.color is None else view.color, depth)
    return Detections(boxes[numbers] * float(view.step), np.ones(len(numbers)), patches=patches)


def cells_of(detections: Detections, frame: Frame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For INNER by INNER cells over each box: whether the cell is the object's, its colour, and its millimetres.

    An object with no outline is taken to be the ellipse in its box.
    """
    bare = np.ones(len(detections), bool)
    patches = detections.patches
    if patches is not None:
        bare = ~patches["owner"].any(axis=(1, 2))
    if patches is None or bare.any():
        nobody = np.zeros((frame.camera.height, frame.camera.width), np.uint8)
        boxes = np.nan_to_num(detections.boxes).clip(-1e6, 1e6)
        cut = cut_patches(nobody, np.ones(len(boxes)), boxes, frame.color, frame.depth)
        patches = cut if patches is None else np.where(bare, cut, patches)
    inner = np.s_[:, _RIM:-_RIM, _RIM:-_RIM]
    owner = patches["owner"][inner]
    own = np.where(bare[:, None, None], ELLIPSE & (owner != Owner.OUTSIDE), owner == Owner.SELF)
    return own, patches["color"][inner].copy(), patches["depth"][inner].copy()

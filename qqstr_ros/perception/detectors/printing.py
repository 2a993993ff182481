"""Finds the bodies that are covered in print. Colour tells plain things apart, and would cut these to pieces."""

import cv2
import numpy as np

from qqstr_ros.perception.geometry.planes import Surfaces
from qqstr_ros.perception.geometry.relief import bends_of
from qqstr_ros.perception.geometry.segments import CREASE, convex_segments
from qqstr_ros.perception.regions import Regions
from qqstr_ros.perception.view import View

_EDGE = 4, 0.08  # grey levels, and a share of the brightness
_BUSY = 0.25  # share of a body's smooth pixels that are edges, beyond two lines across it
_PLAIN = 0.2  # share of a body that may be of things known to be plain
_LARGEST = 0.06  # square metres in view: a larger body is several things, such as a bag on a chair
_SQUARE = np.ones((3, 3), np.uint8)


class Print:
    def __init__(self) -> None:
        self._printed = self._plain = np.zeros((0, 0), bool)  # the last frame's pixels

    def update(self, view: View, surfaces: Surfaces, raised: np.ndarray) -> np.ndarray:
        """The convex segments that are full of edges, by number. Plain things that touch make no print."""
        if self._plain.shape != raised.shape:
            self._printed = self._plain = np.zeros_like(raised)
        inward, outward = bends_of(view, surfaces, raised)
        bodies = convex_segments(view, raised, inward)
        smooth = raised & (np.maximum(inward, outward) < 2 * CREASE)
        inner = cv2.erode(smooth.view(np.uint8), _SQUARE, iterations=2).view(bool)
        edges = cv2.morphologyEx(view.gray, cv2.MORPH_GRADIENT, _SQUARE)[inner] > _EDGE[0] + _EDGE[1] * view.gray[inner]
        count, numbers = int(bodies.max()) + 1, bodies[raised]
        areas, busy = (np.bincount(bodies[inner], weights, count) for weights in (None, edges))
        whole, plain, printed = (
            np.bincount(numbers, weights, count) for weights in (None, self._plain[raised], self._printed[raised])
        )
        is_printed = np.where(printed > whole / 2, 2, 1) * busy > _BUSY * areas + 2 * np.sqrt(areas)
        is_printed &= np.bincount(numbers, (view.depth[raised] / view.camera.fx) ** 2, count) < _LARGEST
        bodies = (np.arange(count, dtype=np.int32) * (is_printed & (plain < _PLAIN * whole))).take(bodies)
        self._printed = bodies > 0
        return bodies

    def learn(self, regions: Regions) -> None:
        printed = np.bincount(regions.picture[self._printed], minlength=len(regions.areas))
        self._plain = (regions.settled & (printed < regions.areas / 4)).take(regions.picture)

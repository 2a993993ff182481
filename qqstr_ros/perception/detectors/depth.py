"""The depth detector: whatever stands on a table or floor, or moves above it."""

import cv2
import numpy as np

from qqstr_ros.perception.detectors.arms import Arms, parts_of_arms
from qqstr_ros.perception.detectors.pieces import continuous, surface_gap
from qqstr_ros.perception.detectors.printing import Print
from qqstr_ros.perception.detectors.splitting import Splitter, scraps
from qqstr_ros.perception.detectors.steadiness import Steadiness
from qqstr_ros.perception.geometry.ground import BEYOND, EMPTY, FAINT, RAISED, UNKNOWN
from qqstr_ros.perception.geometry.planes import Surfaces
from qqstr_ros.perception.regions import Regions, detections_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece
from qqstr_ros.scene.detections import Detections, Flag

_LEAST_AREA = 14  # working pixels
_FLAT = 0.03  # metres: what is lower, and far wider than high, is part of the support
_SQUARE = np.ones((3, 3), np.uint8)


class DepthDetector:
    def __init__(self) -> None:
        self._splitter, self._arms, self._steadiness = Splitter(), Arms(), Steadiness()
        self._print = Print()
        self._last: tuple[np.ndarray, np.ndarray] | None = None  # the last frame's objects' pixels, and its colours
        self._reported = np.zeros(1, bool)  # by the last frame's regions

    def detect(self, view: View, surfaces: Surfaces) -> Detections:
        foreground, raised, depth, heights = _foreground(view, surfaces, self._stayed(view))
        regions = self._splitter.update(
            view, foreground, depth, surfaces.noise, self._print.update(view, surfaces, raised)
        )
        self._print.learn(regions)
        lowest, highest, distances = _height_ranges(regions.picture, len(regions.areas), heights, view.depth)
        arms = self._arms.update(view, regions, depth, lowest)
        doubtful = parts_of_arms(regions, arms, view, lowest, distances) & ~self._reported[regions.origins]
        regions.freedom[doubtful] = 0
        regions.freedom[arms] = np.inf  # a hand never becomes one with what it holds
        candidates = _are_objects(regions, view, highest, distances, surfaces.reach) & ~doubtful
        self._reported = self._steadiness.update(regions, candidates, view.frame.time)
        numbers, self._last = np.flatnonzero(self._reported), (self._reported.take(regions.picture), view.color)
        found = detections_of(regions.picture, numbers, regions.boxes, view)
        found.flags = np.where(arms[numbers], Flag.HAND, Flag.PIECE).astype(np.uint8)
        found.labels = ["hand" if arm else "" for arm in arms[numbers]]
        return found

    def _stayed(self, view: View) -> np.ndarray | bool:
        """The pixels that showed an object in the last frame, and look the same."""
        if self._last is None:
            return False
        return self._last[0] & (cv2.transform(cv2.absdiff(view.color, self._last[1]), np.ones((1, 3))) < 24)


def _foreground(view: View, surfaces: Surfaces, last: np.ndarray | bool) -> tuple[np.ndarray, ...]:
    """The objects' pixels; those that depth alone shows; the depth, with its holes in them filled; and all heights."""
    camera, depth = view.camera, view.depth.copy()
    kinds, heights = surfaces.classify(view)
    raised = (kinds == RAISED) | ((kinds == FAINT) & last)  # a flat thing that was seen does not flicker
    foreground = cv2.morphologyEx(raised.view(np.uint8), cv2.MORPH_OPEN, _SQUARE).view(bool)
    _trim(foreground, view.color)
    _complete(foreground, depth, kinds, view.color, surface_gap(camera.fx, surfaces.noise))
    return foreground, foreground & (kinds == RAISED), depth, heights


def _are_objects(regions: Regions, view: View, highest: np.ndarray, distances: np.ndarray, reach: float) -> np.ndarray:
    """Not paper or cables, nor the room beyond the table, nor scraps."""
    sizes = regions.boxes[:, 2:].max(axis=1) * distances / view.camera.fx
    upright = highest > np.minimum(0.12 * sizes, _FLAT)
    if view.frame.color is not None:
        low = highest < _FLAT
        upright &= ~low | (_outlined(regions.picture, low, view.color) > 0.6)
    return (regions.areas >= _LEAST_AREA) & upright & (distances < BEYOND * reach) & ~scraps(regions, 0.005)


@kernel
def _outlined(picture: np.ndarray, wanted: np.ndarray, color: np.ndarray) -> np.ndarray:
    """The share of each region's rim across which the colour changes. A bump in the depth alone is the sensor's."""
    counts = np.zeros((2, len(wanted)))
    for y in range(3, picture.shape[0] - 3):
        for x in range(3, picture.shape[1] - 3):
            region = picture[y, x]
            if region and wanted[region]:
                for dy, dx in ((1, 0), (0, 1), (0, -1), (-1, 0)):
                    if picture[y + dy, x + dx] != region:
                        counts[0, region] += _contrast(color, y - dy, x - dx, y + 3 * dy, x + 3 * dx) > 18
                        counts[1, region] += 1
    return counts[0] / (counts[1] + 1)


@kernel
def _height_ranges(picture: np.ndarray, count: int, heights: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Each region's least and greatest height, and its least depth."""
    ranges = np.full((3, count), 1e3)
    ranges[1] = 0
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            region = picture[y, x]
            if region and depth[y, x] > 0:
                ranges[0, region] = min(ranges[0, region], heights[y, x])
                ranges[1, region] = max(ranges[1, region], heights[y, x])
                ranges[2, region] = min(ranges[2, region], depth[y, x])
    return ranges


@kernel
def _trim(foreground: np.ndarray, color: np.ndarray) -> None:
    """Stereo matching fattens objects: take off the outer pixels that have the colour of what is behind."""
    height, width = foreground.shape
    before = foreground.copy()
    for y in range(3, height - 3):
        for x in range(3, width - 3):
            if not before[y, x]:
                continue
            for dy, dx in ((1, 0), (0, 1), (0, -1), (-1, 0)):
                if not before[y + 2 * dy, x + 2 * dx] and before[y - 2 * dy, x - 2 * dx]:
                    behind = _contrast(color, y, x, y + 2 * dy, x + 2 * dx)
                    if _contrast(color, y, x, y - 2 * dy, x - 2 * dx) > 2 * behind + 12:
                        foreground[y, x] = False


@piece
def _contrast(color: np.ndarray, y: int, x: int, v: int, u: int) -> float:
    total = 0.0
    for channel in range(3):
        total += abs(float(color[y, x, channel]) - float(color[v, u, channel]))
    return total


@kernel
def _complete(
    foreground: np.ndarray, depth: np.ndarray, kinds: np.ndarray, color: np.ndarray, gap: tuple[float, float]
) -> None:
    """Add what depth cannot tell from the support, or lacks: the pixels nearby that have the object's colour."""
    height, width = depth.shape
    queue, count = np.empty((height * width, 3), np.int32), 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if foreground[y, x] and not (
                foreground[y + 1, x] and foreground[y, x - 1] and foreground[y, x + 1] and foreground[y - 1, x]
            ):
                queue[count, 0], queue[count, 1], queue[count, 2] = y, x, 0
                count += 1
    head = 0
    while head < count:
        y, x, steps = queue[head, 0], queue[head, 1], queue[head, 2]
        head += 1
        for dy, dx in ((1, 0), (0, 1), (0, -1), (-1, 0)):
            v, u = y + dy, x + dx
            far_y, far_x = y + 6 * dy, x + 6 * dx
            if (
                steps == 4
                or not (0 <= far_y < height and 0 <= far_x < width)
                or foreground[v, u]
                or kinds[v, u] == EMPTY
            ):
                continue
            if kinds[v, u] != UNKNOWN and not continuous(depth[y, x], depth[v, u], gap):
                continue
            near, far = _contrast(color, v, u, y, x), _contrast(color, v, u, far_y, far_x)
            if near < 40 and far > 2 * near + 30:
                foreground[v, u] = True
                depth[v, u] = depth[v, u] or depth[y, x]
                queue[count, 0], queue[count, 1], queue[count, 2] = v, u, steps + 1
                count += 1

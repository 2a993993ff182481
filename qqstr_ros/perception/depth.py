"""The depth detector: whatever stands on a table or floor, or moves above it."""

import cv2
import numpy as np

from qqstr_ros.perception.pieces import continuous
from qqstr_ros.perception.planes import Surfaces
from qqstr_ros.perception.regions import detections_of
from qqstr_ros.perception.splitting import Splitter
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detections import Detections

_LEAST_AREA = 14  # working pixels
_CLEARANCE = 0.008  # a support may be this share of its distance from flat
_BEYOND = 1.3  # things may be this many times as far away as the support was seen
_HAND_LENGTH = 0.16  # metres of an arm, from its tip, that count as the hand
_EMPTY, _RAISED, _LOW, _UNKNOWN = range(4)
_SQUARE = np.ones((3, 3), np.uint8)


class DepthDetector:
    def __init__(self) -> None:
        self._splitter = Splitter()
        self._arms = np.zeros(1, bool)  # by region

    def detect(self, view: View, surfaces: Surfaces) -> Detections:
        camera = view.camera
        rays = (np.arange(camera.width) - camera.cx) / camera.fx, (np.arange(camera.height) - camera.cy) / camera.fy
        support = np.array([0.0, 0.0, 0.0, 1e3]) if surfaces.support is None else surfaces.support
        kinds, heights = _classify(view.depth, *rays, support, surfaces.walls, surfaces.noise, _BEYOND * surfaces.reach)
        foreground = cv2.morphologyEx((kinds == _RAISED).view(np.uint8), cv2.MORPH_OPEN, _SQUARE).view(bool)
        depth = view.depth.copy()
        _complete(foreground, depth, kinds, view.color, (7 / camera.fx, 2 * surfaces.noise))
        regions = self._splitter.update(view, foreground, depth, surfaces.noise)
        numbers = np.flatnonzero(regions.areas >= _LEAST_AREA)
        found = detections_of(regions.picture, numbers, regions.boxes, view)
        return found


@kernel
def _classify(
    depth: np.ndarray, x: np.ndarray, y: np.ndarray, support: np.ndarray, walls: np.ndarray, noise: float, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """What each pixel is, and its height. At a plane d metres from the camera, noise moves a height by d z noise."""
    kinds, heights = np.full(depth.shape, _EMPTY, np.uint8), np.zeros(depth.shape, np.float32)
    for row in range(len(y)):
        for column in range(len(x)):
            z, u, v = depth[row, column], x[column], y[row]
            height = (support[0] * u + support[1] * v + support[2]) * z + support[3]
            margin = z * (_CLEARANCE + 3 * noise * min(support[3], z))
            heights[row, column] = height
            if z == 0:
                kinds[row, column] = _UNKNOWN
            elif abs(height) <= margin:
                kinds[row, column] = _LOW
            elif height > 0 and z < reach:
                kinds[row, column] = _RAISED
                for wall in range(len(walls)):
                    before = (walls[wall, 0] * u + walls[wall, 1] * v + walls[wall, 2]) * z + walls[wall, 3]
                    if before < z * (2 * _CLEARANCE + 4 * noise * walls[wall, 3]):
                        kinds[row, column] = _EMPTY
    return kinds, heights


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
                or kinds[v, u] == _EMPTY
            ):
                continue
            if kinds[v, u] != _UNKNOWN and not continuous(depth[y, x], depth[v, u], gap):
                continue
            near = far = 0
            for channel in range(3):
                near += abs(int(color[v, u, channel]) - int(color[y, x, channel]))
                far += abs(int(color[v, u, channel]) - int(color[far_y, far_x, channel]))
            if near < 40 and far > 2 * near + 30:
                foreground[v, u] = True
                depth[v, u] = depth[v, u] or depth[y, x]
                queue[count, 0], queue[count, 1], queue[count, 2] = v, u, steps + 1
                count += 1

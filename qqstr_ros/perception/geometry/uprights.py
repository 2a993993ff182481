"""The upright box that fits each detection most tightly."""

import numpy as np

from qqstr_ros.perception.geometry.lifting import along, angles_of, span_of, surface_of
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detections import Detections

_TURNS = 18  # tried over a quarter turn
_STANDING = 0.25  # share of its height: a lowest point under this is the foot that blends into the support
_SQUARE = 1.15  # ratio of sides under which neither is the length


def fit_uprights(found: Detections, depths: np.ndarray, own: np.ndarray, camera: Camera) -> np.ndarray:
    """For `Detections.uprights`, from the millimetres in each box's cells and which cells are the object's."""
    assert found.support is not None and found.centers is not None
    up = found.support[:3]
    right = np.eye(3)[int(abs(up[0]) > 0.7)]
    right = right - (right @ up) * up
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(up, right)])
    return _fit(angles_of(found.boxes, camera), depths, own, found.centers, found.support, axes)


@kernel
def _fit(
    angles: np.ndarray, depths: np.ndarray, own: np.ndarray, centers: np.ndarray, support: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    boxes = np.full((len(angles), 6), np.nan)
    for row in range(len(angles)):
        if np.isnan(centers[row, 2]):
            continue
        points = surface_of(angles[row], depths[row], own[row], support)
        every = np.ones(points.shape[1], np.bool_)
        low, _, high = span_of(along(points, support[0], support[1], support[2]), every)
        foot = -support[3] if low + support[3] < _STANDING * (high + support[3]) else low
        turn = _tightest_turn(
            along(points, axes[0, 0], axes[0, 1], axes[0, 2]), along(points, axes[1, 0], axes[1, 1], axes[1, 2])
        )
        for side in range(2):
            cosine, sine = np.cos(turn + side * np.pi / 2), np.sin(turn + side * np.pi / 2)
            x, y, z = (
                cosine * axes[0, 0] + sine * axes[1, 0],
                cosine * axes[0, 1] + sine * axes[1, 1],
                cosine * axes[0, 2] + sine * axes[1, 2],
            )
            near, _, far = span_of(along(points, x, y, z), every)
            middle = centers[row, 0] * x + centers[row, 1] * y + centers[row, 2] * z
            # Its hidden half may mirror the other, or the top may show all of it.
            size = (far - near) / 2 + max(middle - near, far - middle)
            boxes[row, 3 + side] = size
            if not side or size > _SQUARE * boxes[row, 3]:
                boxes[row, 0], boxes[row, 1], boxes[row, 2] = x, y, z
                boxes[row, 3], boxes[row, 4] = size, boxes[row, 3]
        boxes[row, 5] = max(high - foot, 0.001)
    return boxes


@kernel
def _tightest_turn(x: np.ndarray, y: np.ndarray) -> float:
    """The turn, within an eighth either way, at which the least rectangle holds the points."""
    least, best = np.inf, 0.0
    for step in range(_TURNS):
        turn = (step / _TURNS - 0.5) * np.pi / 2
        cosine, sine = np.cos(turn), np.sin(turn)
        area = np.ptp(cosine * x + sine * y) * np.ptp(cosine * y - sine * x)
        if area < least:
            least, best = area, turn
    return best

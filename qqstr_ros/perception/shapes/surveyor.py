"""From the detections' patches to their shapes."""

import numpy as np

from qqstr_ros.perception.shapes.forms import is_judgeable, judge_forms
from qqstr_ros.perception.shapes.level import LevelFrame
from qqstr_ros.perception.shapes.measure import measure
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.network import Model
from qqstr_ros.scene.turning import quarters_for, turned

_REFRESH = 4  # frames between judgments of the form in a box that has not changed


class Surveyor:
    def __init__(self, forms: Model) -> None:
        self._forms, self._level = forms, LevelFrame()
        self._quarters = self._frames = 0
        self._boxes: set[tuple[float, ...]] = set()

    def measure(self, found: Detections, time: float) -> np.ndarray | None:
        """Of SHAPE. None without outlines, or if nothing can show that a place is empty."""
        if found.patches is None or found.camera is None or found.depth is found.backdrop is None:
            return None
        camera, quarters = found.camera, self._quarters
        self._quarters = quarters_for(found.gravity, quarters)
        if self._quarters:
            found = turned(found, camera, self._quarters)
        assert found.patches is not None and found.camera is not None
        shapes, covers = shapes_of(found, found.camera, *self._level.update(found, time))
        boxes, self._frames = list(map(tuple, found.boxes.tolist())), self._frames + 1
        is_due = [
            box not in self._boxes or self._frames <= 2 * _REFRESH or not self._frames % _REFRESH for box in boxes
        ]
        self._boxes = set(boxes)
        if len(rows := np.flatnonzero(is_judgeable(shapes) & np.array(is_due, bool))):
            judge_forms(shapes, found.patches, covers, rows, self._forms)
        return shapes


def shapes_of(found: Detections, camera: Camera, level: np.ndarray, number: int) -> tuple[np.ndarray, np.ndarray]:
    """Less their forms; and for each patch, the cells in which something else is in front."""
    lens = float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy)
    cell = camera.height / len(found.depth) if found.depth is not None else 0.0
    boxes = np.nan_to_num(np.array(found.boxes, float).reshape(-1, 4))
    centers = np.zeros((len(boxes), 3)) if found.centers is None else np.array(found.centers)
    return measure(
        np.ascontiguousarray(found.patches), boxes, centers, lens, level, float(found.noise or 0.0), cell, number
    )

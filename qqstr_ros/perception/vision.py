"""What is done with a frame's pictures, in order."""

from dataclasses import replace

import numpy as np

from qqstr_ros.perception.appearance import describe
from qqstr_ros.perception.lifting import lift
from qqstr_ros.perception.masks import detect_masks
from qqstr_ros.perception.planes import PlaneFinder
from qqstr_ros.perception.regions import cells_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Tracks


class Vision:
    def __init__(self, parameters: DetectorParameters, live: bool) -> None:
        self.reset()

    def reset(self) -> None:
        self._planes = PlaneFinder()

    def warm_up(self) -> None:
        mask = np.eye(64, dtype=np.uint16)
        self.update(
            Frame(1, 0.0, Camera.typical(64, 64), np.zeros((64, 64, 3), np.uint8), mask + 999, mask), None, [], None
        )
        self.reset()

    def update(
        self, frame: Frame, given: Detections | None, targets: list[np.ndarray], previous: Tracks | None
    ) -> Detections:
        if given is None:
            given = Detections(np.empty((0, 4))) if frame.mask is None else detect_masks(frame.mask, frame)
        found = replace(given, camera=frame.camera, pose=frame.pose, gravity=frame.gravity)
        own, colors, depths = cells_of(found, frame)
        if frame.color is not None:
            found.appearance = describe(colors, own)
        if frame.depth is not None:
            view = View(frame)
            surfaces = self._planes.update(view, frame.gravity)
            found.depth, found.support, found.gravity = view.coarse_depth(), surfaces.support, surfaces.gravity
            found.centers, found.extents = lift(found.boxes, depths, own, frame.camera, found.support, surfaces.noise)
        return found

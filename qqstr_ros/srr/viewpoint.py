"""Follows the camera from frame to frame, and says how each change of it moves the picture."""

import math

import numpy as np

from qqstr_ros.scene.camera import Camera, inverse
from qqstr_ros.scene.checks import as_array, checked_camera, checked_matrix
from qqstr_ros.scene.detections import Detections

_USUAL_DOWN = np.array([0.0, math.cos(0.5), math.sin(0.5)])  # a camera over a table looks about 30 degrees down


class Viewpoint:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._pose = np.eye(4)
        self._posed = self._supported = False
        self._down = _USUAL_DOWN

    @property
    def camera(self) -> Camera:
        return self._camera

    def describe(self, world: np.void) -> None:
        camera = self._camera
        world["picture"], world["focal"] = camera.size, (camera.fx, camera.fy)
        # Boxes count from a pixel's corner, and intrinsics from its centre.
        world["principal"], world["pose"] = (camera.cx + 0.5, camera.cy + 0.5), self._pose[:3]
        world["down"] = self._down

    def follow(self, detections: Detections, worlds: np.ndarray) -> None:
        """Take the frame's camera and pose. Notes in the world how the view has changed."""
        if detections.support is not None or self._supported:
            support = (
                np.full(4, np.nan) if detections.support is None else as_array("support", detections.support, (4,))
            )
            self._supported = bool(np.isfinite(support).all())
            worlds[0]["support"] = support if self._supported else 0.0
        if detections.gravity is not None and np.isfinite(down := as_array("gravity", detections.gravity, (3,))).all():
            worlds[0]["down"] = self._down = down.copy()
        camera, pose, motion = detections.camera or self._camera, detections.pose, detections.motion
        if pose is None and motion is None and (camera is self._camera or camera == self._camera):
            return
        camera = camera if camera == self._camera else checked_camera(camera)
        change = np.zeros((3, 4))
        move = np.eye(4)
        if pose is not None:
            pose = checked_matrix("Detections.pose", pose, 4)
            if self._posed:
                move = inverse(pose) @ self._pose
            self._pose, self._posed = pose, True
        change[:, :3] = camera.matrix @ move[:3, :3] @ inverse(self._camera.matrix)
        change[:, 3] = camera.matrix @ move[:3, 3]
        zoom = camera.fx / self._camera.fx
        if pose is None and motion is not None:
            motion = checked_matrix("Detections.motion", motion, 3)
            motion /= motion[2] @ (camera.cx, camera.cy, 1.0)  # so that depths keep their meaning
            change, zoom = motion @ change, zoom * math.sqrt(abs(np.linalg.det(motion)))
        self._camera = camera
        self.describe(worlds[0])
        if detections.given_pose is not None:
            worlds[0]["pose"] = checked_matrix("Detections.given_pose", detections.given_pose, 4)[:3]
        worlds[0]["change"], worlds[0]["zoom"] = change, zoom

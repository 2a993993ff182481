"""The one judge of how the camera has moved: from given poses, from depth, or from colour alone."""

import numpy as np

from qqstr_ros.perception.egomotion.anchor import Anchor, separation
from qqstr_ros.perception.egomotion.flow import PictureMotion
from qqstr_ros.perception.egomotion.odometry import Odometry
from qqstr_ros.perception.geometry.planes import Surfaces
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Detections

_STILL = 0.002  # radians between two frames
_SETTLING = 0.3  # seconds after its last motion for which a camera still counts as moving


class EgoMotion:
    def __init__(self, pose: np.ndarray | None = None) -> None:
        self.pose = pose
        self._odometry, self._picture_motion = Odometry(pose), PictureMotion()
        self._homography: np.ndarray | None = None
        self._has_depth = False
        self._moved_at = -np.inf

    def forget_pixels(self) -> None:
        self._picture_motion = PictureMotion()

    def moves(self, view: View, in_pixels: bool = False) -> bool:
        """Before the detector runs. With depth it is known up to the last frame, unless `in_pixels` asks for more."""
        frame = view.frame
        watches = frame.color is not None and (frame.depth is None or in_pixels)
        self._homography = self._picture_motion.update(view) if watches else None
        if self._homography is not None:
            self._moved_at = frame.time
        return self._homography is not None if in_pixels else frame.time - self._moved_at < _SETTLING

    def locate(self, view: View, found: Detections, surfaces: Surfaces | None, anchor: Anchor) -> None:
        """Fill in the detections' pose, gravity and motion. Their boxes say which parts of the picture may move."""
        frame, last = view.frame, self.pose
        given = None if frame.pose is None else anchor.update(frame.pose, found, frame.time, frame.camera.fx)
        if surfaces is not None:
            self.pose, self._has_depth = self._odometry.update(view, given, surfaces.noise, found.boxes), True
        elif given is not None or not self._has_depth:  # through a gap in the depth, the last pose holds
            self.pose = given
        if last is not None and self.pose is not None and separation(last, self.pose, 1.0) > _STILL:
            self._moved_at = frame.time
        found.pose = self.pose
        anchor.relate(frame, found)
        found.motion = self._homography if self.pose is None and frame.depth is None else None

"""Pictures should be stamped with an optical frame. Gazebo stamps them with the camera's body frame instead."""

import logging

import numpy as np

from qqstr_ros.scene.frame import Frame

logger = logging.getLogger(__name__)

_OPTICAL_TO_BODY = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


class Axes:
    """Decides at the first pose. Taken for an optical frame, a body frame would look at the ceiling, on its side."""

    def __init__(self) -> None:
        self._is_body: bool | None = None

    def mend(self, frame: Frame) -> None:
        """Make a pose and grippers that tf gave for the picture's frame those of the optical frame."""
        if self._is_body is None and frame.pose is not None:
            ahead, left, up = frame.pose[2, :3]
            name = frame.optical_frame
            is_unturned = np.allclose(frame.pose[:3, :3], np.eye(3), atol=1e-3)  # as where odometry starts
            looks_so = (up > 0.2 and not is_unturned) or (name.endswith("link") and (up > 0.2 or ahead < -0.7))
            self._is_body = bool("optical" not in name and abs(left) < 0.3 and looks_so)
            if self._is_body:
                logger.info("the pictures' frame, %s, is taken for a body frame, with x ahead and z up", name)
        if self._is_body and frame.pose is not None:
            frame.pose = frame.pose @ _OPTICAL_TO_BODY
        if self._is_body and frame.grippers is not None:
            frame.grippers = frame.grippers @ _OPTICAL_TO_BODY[:3, :3]

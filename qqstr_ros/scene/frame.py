"""One moment of input, as a source delivers it."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections


@dataclass(slots=True)
class Frame:
    """Every part after `camera` is optional. Pictures have the camera's size."""

    number: int  # from 1
    time: float  # seconds, at capture
    camera: Camera
    color: np.ndarray | None = None  # (h, w, 3) uint8, BGR
    depth: np.ndarray | None = None  # (h, w) uint16 millimetres, aligned to colour; 0 where unknown
    mask: np.ndarray | None = None  # (h, w) integers: 0 background, one value an object
    detections: Detections | None = None  # boxes that came with the input
    pose: np.ndarray | None = None  # (4, 4) from the optical frame to the fixed frame
    gravity: np.ndarray | None = None  # (3,) unit vector that points down, optical frame
    grippers: np.ndarray | None = (
        None  # (n, 3) points that count as hands, optical frame, metres; NaN for one that is absent
    )
    stamp: int | None = None  # the capture time as ROS gives it, in nanoseconds, where the input has one
    optical_frame: str = ""  # the camera's tf frame, where the input names it
    fixed_frame: str = ""  # the tf frame of `pose`, likewise
    # If a lens's distortion was taken out: where an even grid over the raw picture went, in shares of its size.
    rectification: np.ndarray | None = None

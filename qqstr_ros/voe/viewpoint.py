"""Decides which frames can be compared with each other."""

import math

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.voe.sensing.outlook import Outlook, depth_noise

_LONGEST_GAP = 0.35  # seconds
_STILL = 0.004  # of the picture's width, that the camera may seem to move without a pose
_FURTHEST = 0.15  # radians by which a known pose may turn or shift the view
_FASTEST = 0.6  # radians a second; faster, and pose and picture may not be of one instant
_NOISE_EVERY = 0.5  # seconds


class Viewpoint:
    """A spell of frames from about one place. A gap, a jump in time or unknown motion of the camera ends it."""

    def __init__(self, evidence: Detections, camera: Camera, time: float) -> None:
        self._camera, self._time, self._kind = camera, time, _kind(evidence)
        self._to_reference = None if evidence.pose is None else np.linalg.inv(evidence.pose)
        self._range = 1.0 if evidence.depth is None else max(float(np.percentile(evidence.depth, 30)), 0.3)
        self._turn: np.ndarray | None = None
        self._warp, self._swing = np.eye(3), 0.0
        self._noise, self._noise_time = 0.0, -math.inf

    def continues(self, evidence: Detections, camera: Camera, time: float) -> bool:
        elapsed, self._time = time - self._time, time
        if not 0 < elapsed <= _LONGEST_GAP or camera != self._camera or _kind(evidence) != self._kind:
            return False
        if self._to_reference is not None and evidence.pose is not None:
            turn = self._to_reference @ evidence.pose
            swing = float(np.linalg.norm(turn[:3, :3] - np.eye(3)) + np.linalg.norm(turn[:3, 3]) / self._range)
            rate, self._swing = abs(swing - self._swing) / elapsed, swing
            self._turn = turn if swing > 1e-4 else None
            return swing < (_FURTHEST if evidence.depth is not None else _STILL) and rate < _FASTEST
        if evidence.motion is None:
            return True
        self._warp = evidence.motion @ self._warp
        points = np.array([[0.25, 0.75], [0.25, 0.75], [0.0, 0.0]]) * [[camera.width], [camera.height], [0]] + [
            [0],
            [0],
            [1],
        ]
        moved = self._warp @ points
        return bool(np.abs(moved / moved[2] - points).max() < _STILL * camera.width)

    def outlook(self, evidence: Detections) -> Outlook:
        if evidence.depth is not None and self._time - self._noise_time >= _NOISE_EVERY:
            self._noise, self._noise_time = depth_noise(evidence.depth), self._time
        return Outlook(evidence, self._camera, self._time, self._noise, self._turn)


def _kind(evidence: Detections) -> tuple[object, ...]:
    """What there is to judge by."""
    return np.shape(evidence.depth), np.shape(evidence.backdrop), evidence.pose is None, evidence.gravity is None  # type: ignore[arg-type]

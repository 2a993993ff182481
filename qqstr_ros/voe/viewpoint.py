"""Decides which frames can be compared with each other."""

import math

import numpy as np

from qqstr_ros.scene.camera import Camera, inverse
from qqstr_ros.scene.detections import Detections
from qqstr_ros.voe.sensing.outlook import Outlook, depth_noise

_LONGEST_GAP = 0.35  # seconds
_STILL = 0.004  # of the picture's width, that the camera may seem to move without a pose
_FURTHEST = 0.15  # radians by which a known pose may turn or shift the view
_FASTEST = 0.6  # radians a second; faster, and pose and picture may not be of one instant
_DISPUTE = 0.5  # seconds for which another support must be seen to be believed
_PROBES = np.array([[0.25, 0.75], [0.25, 0.75], [1.0, 1.0]])  # two points of the picture, as shares of its size
_NOISE_EVERY = 0.5  # seconds


class Viewpoint:
    """A spell of frames from about one place. A gap, a jump in time or unknown motion of the camera ends it."""

    def __init__(self, evidence: Detections, camera: Camera, time: float) -> None:
        self._camera, self._time, self._kind = camera, time, _kind(evidence)
        self._pose, self._before = np.eye(4) if evidence.pose is None else evidence.pose, evidence
        self._range = 1.0 if evidence.depth is None else max(float(np.percentile(evidence.depth, 30)), 0.3)
        self._turn: np.ndarray | None = None
        self._support, self._disputed = _level_support(evidence), 0.0  # in the reference view's frame
        self._warp = np.eye(3)
        self._noise, self._noise_time = 0.0, -math.inf

    def continues(self, evidence: Detections, camera: Camera, time: float) -> bool:
        elapsed, self._time = time - self._time, time
        if not 0 < elapsed <= _LONGEST_GAP or camera != self._camera or _kind(evidence) != self._kind:
            return False
        return self._keeps_place(evidence, camera, elapsed) and self._keeps_support(evidence, elapsed)

    def _keeps_place(self, evidence: Detections, camera: Camera, elapsed: float) -> bool:
        before, self._before = self._before, evidence
        if evidence.pose is not None:
            step, self._pose = inverse(self._pose) @ evidence.pose, evidence.pose
            swing = self._swing(step)
            if swing > 1e-6 and not (swing * camera.fx > 3 and _stayed(before, evidence)):
                self._turn = step if self._turn is None else self._turn @ step
                furthest = _FURTHEST if evidence.depth is not None else _STILL
                return self._swing(self._turn) < furthest and swing / elapsed < _FASTEST
            return True
        if evidence.motion is None:
            return True
        self._warp = evidence.motion @ self._warp
        points = _PROBES * np.array([[camera.width], [camera.height], [1.0]])
        moved = self._warp @ points
        return bool(np.abs(moved / moved[2] - points).max() < _STILL * camera.width)

    def _swing(self, motion: np.ndarray) -> float:
        """About the radians by which a motion of the camera shifts the view."""
        return float(np.linalg.norm(motion[:3, :3] - np.eye(3)) + np.linalg.norm(motion[:3, 3]) / self._range)

    def _keeps_support(self, evidence: Detections, elapsed: float) -> bool:
        """The plane is averaged, and held through frames in which noise or clutter hides it or offers another."""
        found = _level_support(evidence)
        if found is None or self._support is None:
            return found is None
        found = found if self._turn is None else found @ inverse(self._turn)
        if np.abs((found - self._support) / (1, 1, 1, self._support[3])).max() < 0.06:
            self._support, self._disputed = 0.8 * self._support + 0.2 * found, 0.0
        else:
            self._disputed += elapsed
        return self._disputed < _DISPUTE

    def outlook(self, evidence: Detections) -> Outlook:
        if evidence.depth is not None and self._time - self._noise_time >= _NOISE_EVERY:
            self._noise, self._noise_time = depth_noise(evidence.depth), self._time
        support = self._support if self._support is None or self._turn is None else self._support @ self._turn
        return Outlook(evidence, self._camera, self._time, self._noise, self._turn, support)


def _stayed(before: Detections, after: Detections) -> bool:
    """A picture that stays put belies a pose: its frame has jumped, or a moving screen has misled it."""
    if not (np.abs(after.boxes[:, None] - before.boxes) < 0.5).all(axis=2).any():
        return False
    if before.depth is None or after.depth is None:
        return True
    return bool(np.mean(np.abs(after.depth - before.depth) <= before.depth * (0.01 + 0.008 * before.depth)) > 0.75)


def _level_support(evidence: Detections) -> np.ndarray | None:
    return None if evidence.depth is None or evidence.gravity is None else evidence.support


def _kind(evidence: Detections) -> tuple[object, ...]:
    """What there is to judge by."""
    return getattr(evidence.depth, "shape", None), getattr(evidence.backdrop, "shape", None)

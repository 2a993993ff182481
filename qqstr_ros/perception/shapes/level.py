"""The level frame, in which outlines are measured."""

import numpy as np

from qqstr_ros.scene.camera import inverse
from qqstr_ros.scene.detections import Detections

_UPRIGHT = np.array([0.0, -1.0, 0.0, 0.0])
_SAME_PLANE = 0.06  # radians, or shares of the camera's height
_DISPUTE = 0.5  # seconds for which another support must be seen to be believed
_SAME_HEADING = 0.94  # cosine


class LevelFrame:
    """It stays with the scene while the camera moves, until that has turned so far that y is no longer ahead."""

    def __init__(self) -> None:
        self._count = 0
        self._support: np.ndarray | None = None  # in the fixed frame, as is the heading
        self._right = np.zeros(3)
        self._agreed = 0.0

    def update(self, found: Detections, time: float) -> tuple[np.ndarray, int]:
        """(3, 4) from the optical frame, and the frame's number; 0 if no support is known."""
        pose = np.eye(4) if found.pose is None else found.pose
        if found.support is not None and found.gravity is not None:
            self._follow(found.support, pose, time)
        if self._support is None:
            return _level(_UPRIGHT, np.eye(3)[0]), 0
        if self._right @ pose[:3, 0] < _SAME_HEADING:
            self._right, self._count = pose[:3, 0], self._count + 1
        return _level(self._support, self._right) @ pose, self._count

    def _follow(self, seen: np.ndarray, pose: np.ndarray, time: float) -> None:
        """The plane is averaged, and held through frames in which noise or clutter offers another."""
        known = None if self._support is None else self._support @ pose
        if known is not None and abs((seen - known) / (1, 1, 1, known[3])).max() < _SAME_PLANE:
            self._support, self._agreed = (0.8 * known + 0.2 * seen) @ inverse(pose), time
        elif known is None or time - self._agreed > _DISPUTE:
            self._support, self._agreed, self._right = seen @ inverse(pose), time, np.zeros(3)


def _level(support: np.ndarray, right: np.ndarray) -> np.ndarray:
    a, b, c = up = support[:3]
    x, y, z = (across := right - (right @ up) * up) / max(np.linalg.norm(across), 1e-9)
    return np.array([[x, y, z, 0.0], [b * z - c * y, c * x - a * z, a * y - b * x, 0.0], support])

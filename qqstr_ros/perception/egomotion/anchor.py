"""Keeps given camera poses continuous when their fixed frame jumps, as a map does when the robot relocalises."""

import numpy as np

from qqstr_ros.scene.camera import inverse
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame

_ABRUPT = 0.04  # radians, or metres over the scene's distance, by which a step may differ from the one before
_IMPOSSIBLE = 9.0  # the same, for each second between two frames: no camera starts off that fast
_DISTANCE = 1.5  # metres, of a scene with no depth


def separation(first: np.ndarray, second: np.ndarray, distance: float) -> float:
    """About how far two poses' views of a scene at this distance lie apart, in radians."""
    turn = np.linalg.norm(first[:3, :3] - second[:3, :3]) / np.sqrt(2)
    return float(turn + np.linalg.norm(first[:3, 3] - second[:3, 3]) / distance)


class Anchor:
    """A jump is an abrupt step of the pose that the boxes do not show, or that no camera could make."""

    def __init__(self) -> None:
        self.offset = np.eye(4)  # undoes the jumps so far
        self._last: tuple[np.ndarray, np.ndarray, float] | None = None  # pose, box centres, time
        self._step = np.eye(4)
        self._to_given: np.ndarray | None = None  # from the steady frame to the fixed frame as it now is
        self._has_z_up: bool | None = None

    def relate(self, frame: Frame, found: Detections) -> None:
        """Give detections that have their steady pose the given one too, and gravity from it if they lack that."""
        if frame.pose is not None and found.pose is not None:
            self._to_given = frame.pose @ inverse(found.pose)
            if self._has_z_up is None:
                # A camera starts out level or looking down. Only tf's word is taken that it is on its side or head.
                self._has_z_up = bool(frame.pose[2, 2] < 0.3 if frame.fixed_frame else frame.pose[2, 1:3].sum() < -0.7)
            if (
                self._has_z_up
                and found.gravity is None
                and (frame.fixed_frame or frame.color is not None or frame.depth is not None)
            ):
                found.gravity = -frame.pose[2, :3]
        if self._to_given is not None and found.pose is not None:
            found.given_pose = self._to_given @ found.pose

    def update(self, pose: np.ndarray, detections: Detections, time: float, focal: float) -> np.ndarray:
        steady, centers = self.offset @ pose, detections.boxes[:, :2] + detections.boxes[:, 2:] / 2
        if self._last is not None:
            last_pose, last_centers, last_time = self._last
            expected = last_pose @ self._step
            surprise = separation(steady, expected, _distance(detections))
            if surprise > _ABRUPT and separation(steady, last_pose, _distance(detections)) > _ABRUPT:
                shift = _shift(centers, last_centers) / focal
                if shift < 0.15 * surprise or (np.isnan(shift) and surprise > _IMPOSSIBLE * (time - last_time)):
                    self.offset, steady = expected @ inverse(pose), expected
            self._step = inverse(last_pose) @ steady
        self._last = steady, centers, time
        return steady


def _distance(detections: Detections) -> float:
    if detections.depth is None or not detections.depth.any():
        return _DISTANCE
    known = detections.depth[detections.depth > 0]
    return float(len(known) / (1 / known).sum())


def _shift(centers: np.ndarray, last: np.ndarray) -> float:
    """The median distance from a box to the nearest one of the last frame, in pixels; NaN if either has none."""
    if not (len(centers) and len(last)):
        return np.nan
    return float(np.median(np.linalg.norm(centers[:, None] - last, axis=2).min(axis=1)))

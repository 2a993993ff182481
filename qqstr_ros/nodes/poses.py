"""The camera's pose and the grippers' places, from tf."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from rclpy.time import Time

from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.optional import require
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sources.axes import Axes
from qqstr_ros.sources.messages import matrix_of

_PATIENCE = 0.2  # seconds that a picture waits for its transforms
_LOOP = 5_000_000_000  # nanoseconds back in time after which tf2 would refuse new data as old


class NoPoseError(Exception):
    """A frame without its pose cannot be used: its positions would mix with those in the fixed frame."""


class Poses:
    """Used from the camera's own thread, so that waiting does not keep the node from receiving tf."""

    def __init__(self, node: StageNode, fixed_frame: str, gripper_frames: Sequence[str]) -> None:
        self._tf2 = require("tf2_ros", "fixed_frame" if fixed_frame else "gripper_frames")
        self._buffer = self._tf2.Buffer()
        node.resources.callback(self._tf2.TransformListener(self._buffer, node).unregister)
        self._logger = node.get_logger()
        self._fixed_frame, self._gripper_frames = fixed_frame, gripper_frames
        self._absent: set[str] = set()
        self._last, self._axes = 0, Axes()

    def place(self, frame: Frame, stamp: int) -> None:
        """Fill in the frame's pose and grippers as they were at `stamp`; 0 takes the latest."""
        if stamp < self._last - _LOOP:
            self._buffer.clear()
        self._last = stamp
        when, deadline = Time(nanoseconds=stamp), time.monotonic() + _PATIENCE
        if from_tf := self._fixed_frame and not frame.fixed_frame:
            frame.pose = self._look_up(self._fixed_frame, frame.optical_frame, when, deadline)
            frame.fixed_frame = self._fixed_frame
        if self._gripper_frames and frame.grippers is None:
            points = [self._gripper(name, frame.optical_frame, when, deadline) for name in self._gripper_frames]
            frame.grippers = np.array([np.full(3, np.nan) if point is None else point for point in points])
        if from_tf:
            self._axes.mend(frame)

    def _gripper(self, name: str, optical_frame: str, when: Any, deadline: float) -> np.ndarray | None:
        # One that has stopped coming is not waited for, or every frame would be late.
        absent = name in self._absent
        try:
            point = self._look_up(optical_frame, name, Time() if absent else when, 0.0 if absent else deadline, when)
        except NoPoseError as error:
            if not absent:
                self._logger.warning(f"running on without the gripper: {error}", throttle_duration_sec=10.0)
            self._absent.add(name)
            return None
        self._absent.discard(name)
        return point[:3, 3]

    def _look_up(self, target: str, source: str, when: Any, deadline: float, near: Any = None) -> np.ndarray:
        while not self._buffer.can_transform(target, source, when) and time.monotonic() < deadline:
            time.sleep(0.002)
        try:
            found = self._buffer.lookup_transform(target, source, when)
        except self._tf2.TransformException as error:
            raise NoPoseError(f"tf has no transform from {source} to {target} at the picture's time") from error
        stamp = Time.from_msg(found.header.stamp).nanoseconds
        if near is not None and stamp and near.nanoseconds - stamp > _PATIENCE * 1e9:
            raise NoPoseError(f"the transform from {source} to {target} is out of date")
        return matrix_of(found.transform)

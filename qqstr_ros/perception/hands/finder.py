"""The pose stage: people's hands from MediaPipe, and the robot's grippers from their known places."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from qqstr_ros.scene.checks import checked_frame
from qqstr_ros.scene.clock import Clock
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.hands import KEYPOINTS, NO_HANDS, Hands
from qqstr_ros.scene.parameters.perception import PoseParameters

_LOG = logging.getLogger(__name__)
_PICTURE_SIZE = 640  # the networks take far less, so more only costs time
_PAUSE = 0.19  # seconds between searches while no hand is about: a search costs more than following one
_LINGER = 0.5  # seconds for which a hand that was lost is sought in every frame
_FLESH = 0.08  # how far a hand reaches past its joints, as a share of its size


class HandFinder:
    """Without the hands extra it finds grippers only, and says so once."""

    def __init__(self, parameters: PoseParameters) -> None:
        self._parameters = parameters
        self._wanted = parameters.hands > 0
        self._model: Any = None
        self._clock = Clock()
        self._missed = self._seen = -np.inf

    def warm_up(self) -> None:
        """Load the model now rather than at the first picture."""
        if not self._wanted or self._model is not None:
            return
        if find_spec("mediapipe") is None:
            self._wanted = False
            level = logging.INFO if sys.version_info < (3, 13) else logging.DEBUG  # else the user can do nothing
            _LOG.log(level, "no hand keypoints: they need the 'hands' extra, on Python 3.12 or older")
            return
        from mediapipe.python.solutions import hands

        with _quiet():
            self._model = hands.Hands(max_num_hands=self._parameters.hands, model_complexity=0)
            self.reset()

    def reset(self) -> None:
        self._clock = Clock()
        self._missed = self._seen = -np.inf
        if self._model is not None:
            self._model.process(np.zeros((64, 64, 3), np.uint8))  # it forgets the hands that it does not see

    def update(self, frame: Frame) -> Hands:
        if frame.color is None and frame.grippers is None:
            return NO_HANDS
        frame = checked_frame(frame)
        frame.time = self._clock.read(frame.time)
        if self._clock.restarted:
            self.reset()
        found = [*self._people(frame), *self._grippers(frame)]
        return Hands(*(np.array(part, float) for part in zip(*found, strict=True))) if found else NO_HANDS

    def _people(self, frame: Frame) -> list[tuple]:
        # Masks already say all that there is to track.
        if frame.color is None or frame.mask is not None or not self._wanted:
            return []
        self.warm_up()
        if self._model is None or frame.time - self._missed < _PAUSE:
            return []
        step = max(1, max(frame.camera.size) // _PICTURE_SIZE)
        result = self._model.process(np.ascontiguousarray(frame.color[::step, ::step, ::-1]))
        self._missed = -np.inf if result.multi_hand_landmarks or self._seen > frame.time - _LINGER else frame.time
        self._seen = frame.time if result.multi_hand_landmarks else self._seen
        hands = []
        for hand in result.multi_hand_landmarks or ():
            keypoints = np.array([(joint.x, joint.y) for joint in hand.landmark]) * frame.camera.size
            margin = _FLESH * np.ptp(keypoints, axis=0).max()
            box = _clipped(keypoints.min(axis=0) - margin, keypoints.max(axis=0) + margin, frame)
            if box[2:].min() > 0:
                hands.append((box, 0.9, keypoints, _center(keypoints, box, frame)))
        return hands

    def _grippers(self, frame: Frame) -> list[tuple]:
        if frame.grippers is None:
            return []
        grippers, half = [], self._parameters.gripper_size / 2
        for point in frame.grippers:
            box = np.zeros(4)
            if point[2] > half:
                low, high = frame.camera.project(point + np.outer((-half, half), (1, 1, 0)))
                box = _clipped(low, high, frame)
            grippers.append((box, 1.0, np.full((KEYPOINTS, 2), np.nan), point))
        return grippers


@contextmanager
def _quiet() -> Iterator[None]:
    """MediaPipe's C++ writes start-up notes straight to the standard error stream."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _clipped(low: np.ndarray, high: np.ndarray, frame: Frame) -> np.ndarray:
    low, high = low.clip(0, frame.camera.size), high.clip(0, frame.camera.size)
    return np.r_[low, high - low]


def _center(keypoints: np.ndarray, box: np.ndarray, frame: Frame) -> np.ndarray:
    """The middle of the box, at the median depth of the joints."""
    if frame.depth is not None:
        x, y = keypoints[((keypoints >= 0) & (keypoints < frame.camera.size)).all(axis=1)].astype(int).T
        depths = frame.depth[y, x]
        if depths.any():
            return frame.camera.lift(box[:2] + box[2:] / 2, np.median(depths[depths > 0]) * 0.001)
    return np.full(3, np.nan)

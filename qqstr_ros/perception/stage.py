"""The detector stage: one frame in, all that reasoning needs of it out."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.perception.classes import Classes
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Tracks

if TYPE_CHECKING:
    from qqstr_ros.perception.vision import Vision


class Perception:
    """With `live`, no frame waits for a slow detector, so the result depends on the machine's speed."""

    def __init__(self, parameters: DetectorParameters | None = None, live: bool = False) -> None:
        self._parameters = parameters or DetectorParameters()
        self._live = live
        self._classes = Classes(self._parameters)
        self._needs_pictures = self._parameters.detector not in ("auto", "external")
        self.reset()

    @cached_property
    def _vision(self) -> "Vision":
        # Boxes alone need no OpenCV, which is slow to import.
        from qqstr_ros.perception.vision import Vision

        return Vision(self._parameters, self._live)

    def reset(self) -> None:
        """Forget all that was seen. The targets in the settings are taken from the next frame again."""
        self._time = -np.inf
        self._new_targets = list(np.reshape(self._parameters.targets, (-1, 4)))
        if "_vision" in vars(self):
            self._vision.reset()

    def warm_up(self) -> None:
        """Load and compile now all that `update` may need."""
        self._vision.warm_up()

    def add_target(self, box: Sequence[float]) -> None:
        """Follow what is in this x, y, w, h box of the next frame."""
        target = np.array(box, float)
        if target.shape != (4,) or not np.isfinite(target).all() or target[2:].min() <= 0:
            raise InputError(f"a target is x, y, w, h with a positive width and height, not {target.tolist()}")
        self._new_targets.append(target)

    def update(self, frame: Frame, previous: Tracks | None = None) -> Detections:
        """`previous`, the latest tracks, says where to look for hidden targets."""
        if frame.time < self._time:
            self.reset()
        self._time = frame.time
        given = None if frame.detections is None else self._classes.apply(frame.detections)
        has_pictures = frame.color is not None or frame.depth is not None or frame.mask is not None
        if has_pictures or self._needs_pictures:
            targets, self._new_targets = self._new_targets, []
            return self._vision.update(frame, given, targets, previous)
        found = Detections(np.empty((0, 4))) if given is None else copy(given)
        found.camera, found.pose, found.gravity = frame.camera, frame.pose, frame.gravity
        return found

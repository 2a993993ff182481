"""The detector stage: one frame in, all that reasoning needs of it out."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.perception.detectors.classes import Classes
from qqstr_ros.perception.egomotion.anchor import Anchor
from qqstr_ros.perception.targets import flagged
from qqstr_ros.scene.checks import checked_frame
from qqstr_ros.scene.clock import Clock
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.rectification import rectified_boxes
from qqstr_ros.scene.tracks import Tracks

if TYPE_CHECKING:
    from qqstr_ros.perception.vision import Vision

_NOTHING = Detections(np.empty((0, 4)))


class Perception:
    """With `live`, no frame waits for a slow detector, so the result depends on the machine's speed."""

    def __init__(self, parameters: DetectorParameters | None = None, live: bool = False) -> None:
        self._parameters = parameters or DetectorParameters()
        self._live = live
        self._classes = Classes(self._parameters)
        self._needs_pictures = self._parameters.detector not in ("auto", "external")
        self._size: tuple[float, float] = np.inf, np.inf
        self.reset()

    @cached_property
    def _vision(self) -> "Vision":
        # Boxes alone need no OpenCV, which is slow to import.
        from qqstr_ros.perception.vision import Vision

        return Vision(self._parameters, self._live)

    def reset(self) -> None:
        """Forget all that was seen. The targets in the settings are taken from the next frame again."""
        self._clock, self._anchor = Clock(), Anchor()
        self._first_targets = np.reshape(self._parameters.targets, (-1, 4))
        self._new_targets: list[np.ndarray] = []
        if "_vision" in vars(self):
            self._vision.reset()

    def warm_up(self) -> None:
        """Load and compile now all that `update` may need, but for the models under `auto`."""
        self._vision.warm_up()

    def expect_pictures(self) -> None:
        """Load those too: the input has colour, and neither boxes nor masks of its own."""
        self._vision.expect_pictures()

    def snapshot(self) -> dict[str, np.ndarray]:
        """What a restart must not lose: the targets' looks and the camera's pose."""
        seen = self._vision.snapshot() if "_vision" in vars(self) else {}
        return {"time": np.array(astuple(self._clock)[:4]), "offset": self._anchor.offset, **seen}

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        self.reset()
        clock = Clock(*snapshot["time"].tolist())
        if clock.latest > -np.inf:
            self._clock, self._anchor.offset, self._first_targets = clock, snapshot["offset"], np.empty((0, 4))
            self._vision.restore(snapshot)

    def add_target(self, box: Sequence[float]) -> None:
        """Follow what is in this x, y, w, h box of the next frame."""
        self._new_targets.append(_within(np.array(box, float), self._size))

    def update(self, frame: Frame, previous: Tracks | None = None) -> Detections:
        """`previous`, the latest tracks, says where to look for hidden targets."""
        frame = checked_frame(frame)
        frame.time = self._clock.read(frame.time)
        if self._clock.restarted:
            self.reset()
            self._clock.read(frame.time)
            previous = None
        self._size = frame.camera.size
        targets = self._take_targets(frame)
        if frame.color is not None or frame.depth is not None or frame.mask is not None or self._needs_pictures:
            return self._vision.update(frame, targets, previous, self._anchor)
        return flagged(self._boxes_alone(frame), targets) if targets else self._boxes_alone(frame)

    def _take_targets(self, frame: Frame) -> list[np.ndarray]:
        """Those of the settings were drawn on the user's own picture, before its lens's distortion was taken out."""
        first, added, self._first_targets, self._new_targets = (
            self._first_targets,
            self._new_targets,
            np.empty((0, 4)),
            [],
        )
        if len(first) and frame.rectification is not None:
            first = rectified_boxes(first, frame.rectification, frame.camera.size)
        return [_within(box, self._size) for box in (*first, *added)]

    def _boxes_alone(self, frame: Frame) -> Detections:
        given = _NOTHING if frame.detections is None else self._classes.apply(frame.detections)
        found = Detections(
            given.boxes, given.scores, given.labels, given.flags, given.appearance, given.centers, given.extents
        )
        found.instances = given.instances
        found.camera, found.gravity = frame.camera, frame.gravity
        if frame.pose is not None:
            found.pose = self._anchor.update(frame.pose, found, frame.time, frame.camera.fx)
            self._anchor.relate(frame, found)
        return found


def _within(box: np.ndarray, size: tuple[float, float]) -> np.ndarray:
    """The part of a target that is in the picture."""
    if box.shape != (4,) or not np.isfinite(box).all() or box[2:].min() <= 0:
        raise InputError(f"a target is x, y, w, h with a positive width and height, not {box.tolist()}")
    low, high = box[:2].clip(0, size), (box[:2] + box[2:]).clip(0, size)
    if (high - low).min() < 2:
        x, y, w, h = box
        raise InputError(
            f"target {x:g},{y:g},{w:g},{h:g}: less than 2 pixels of it lie in the {size[0]}x{size[1]} picture"
        )
    return np.r_[low, high - low]

"""Chooses the detector for an input, and runs it."""

import logging
from dataclasses import replace
from functools import cache

import numpy as np

from qqstr_ros.perception.detectors.classes import FURNITURE, Classes
from qqstr_ros.perception.detectors.depth import DepthDetector
from qqstr_ros.perception.detectors.hub_model import HubModel
from qqstr_ros.perception.detectors.masks import detect_masks
from qqstr_ros.perception.detectors.motion import MotionDetector
from qqstr_ros.perception.detectors.neural import NeuralDetector
from qqstr_ros.perception.geometry.planes import Surfaces
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import joined, shared_areas, take
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters

_LOG = logging.getLogger(__name__)
# The part of a frame that each detector needs, and what users call it.
_NEEDS = {
    "external": ("detections", "boxes of its own"),
    "masks": ("mask", "masks"),
    "depth": ("depth", "depth pictures"),
    "neural": ("color", "colour pictures"),
    "motion": ("color", "colour pictures"),
}
_LATEST = 15  # frames
_NOTHING = Detections(np.empty((0, 4)), np.empty(0))


class Detectors:
    def __init__(self, parameters: DetectorParameters, live: bool) -> None:
        self._wanted = parameters.detector
        self.wants_still_camera = parameters.detector == "motion"
        self._classes = Classes(parameters)
        self._model = cache(lambda: HubModel(parameters))
        self._neural = NeuralDetector(self._model, parameters.interval, live)
        self._said = ""
        self.reset()

    def reset(self) -> None:
        self._chosen, self._frames = "", 0
        self._depth, self._motion = DepthDetector(), MotionDetector()
        self._neural.reset()

    def warm_up(self) -> None:
        """Most cameras have depth, and `auto` then never needs the model."""
        if self._wanted == "neural":
            self._model()

    def expect_color_only(self) -> None:
        if self._wanted == "auto" and _has_neural():
            self._model()

    def detect(self, view: View, surfaces: Surfaces | None, camera_moved: bool, has_targets: bool) -> Detections:
        frame = view.frame
        self._choose(frame, has_targets)
        if self._chosen == "external" and frame.detections is not None:
            return self._classes.apply(frame.detections)
        if self._chosen == "masks" and frame.mask is not None:
            return detect_masks(frame.mask, frame)
        if self._chosen == "depth" and surfaces is not None:
            return self._depth.detect(view, surfaces)
        if self._chosen == "motion" and frame.color is not None:
            return self._motion.detect(frame, camera_moved)
        if self._chosen == "neural" and frame.color is not None:
            named = self._neural.detect(view)
            if self._wanted == "auto" and not has_targets:
                named = _with_unnamed(named, self._motion.detect(frame, camera_moved))
            return self._classes.apply(named)
        return _NOTHING

    def _choose(self, frame: Frame, has_targets: bool) -> None:
        """The first that the input allows. A live input may get its better parts late, but one gap changes nothing."""
        possible = [
            name for name, (part, _) in _NEEDS.items() if getattr(frame, part) is not None or name == self._chosen
        ]
        if self._wanted != "auto":
            self._frames += 1
            self._chosen = self._wanted if self._wanted in (*possible, "external") else ""
            # In a bag, one of the picture streams may start a little late.
            if not self._chosen and (self._frames > _LATEST or (frame.color is None and frame.depth is None)):
                raise InputError(f"the {self._wanted} detector needs {_NEEDS[self._wanted][1]}, and the input has none")
            return
        self._chosen = next((name for name in possible if name != "neural" or _has_neural()), "")
        if self._chosen == "motion" and has_targets:  # its blobs and shadows mislead more than they tell
            self._chosen = ""
        if (reason := _reason(self._chosen, has_targets)) != self._said:
            self._said = reason
            _LOG.info("detector: %s", reason)


_has_neural = cache(is_installed)


def _reason(chosen: str, has_targets: bool) -> str:
    if not chosen:
        return "the targets and what hides them, as the input has colour alone and the 'neural' extra is not installed"
    if chosen == "neural":
        return (
            f"neural, with {'the targets and what hides them' if has_targets else 'motion for what it has no name for'}"
        )
    if chosen == "motion":
        return "motion, as the input has colour alone and the 'neural' extra is not installed"
    return f"{chosen}, as the input has {_NEEDS[chosen][1]}"


def _with_unnamed(named: Detections, moving: Detections) -> Detections:
    """Add what moves and is no part of anything that the model named."""
    if not len(moving):
        return named
    boxes = moving.boxes
    shares = shared_areas(boxes, named.boxes) / boxes[:, 2:].prod(axis=1)[:, None]
    is_thing = np.array([label not in FURNITURE for label in named.labels or ()], bool)
    return joined(named, replace(take(moving, ~(shares[:, is_thing] > 0.4).any(axis=1)), patches=None))

"""Chooses the detector for an input, and runs it, with the segmenter where that has a part."""

import logging
import time
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.perception.detectors.classes import Classes
from qqstr_ros.perception.detectors.depth import DepthDetector
from qqstr_ros.perception.detectors.masks import detect_masks
from qqstr_ros.perception.detectors.motion import MotionDetector, unexplained
from qqstr_ros.perception.detectors.neural import NeuralDetector
from qqstr_ros.perception.hub import is_installed, require_extra
from qqstr_ros.perception.request import Request
from qqstr_ros.perception.targets import SAME, flagged, merged, overlaps_with
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import joined
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters

if TYPE_CHECKING:
    from qqstr_ros.perception.segmenter.models import Models
    from qqstr_ros.perception.segmenter.segmenter import Segmenter

_LOG = logging.getLogger(__name__)
# The part of a frame that each detector needs, and what users call it, in the order in which `auto` tries them.
_NEEDS = {
    "external": ("detections", "boxes of its own"),
    "masks": ("mask", "masks"),
    "segmenter": ("color", "colour pictures"),
    "depth": ("depth", "depth pictures"),
    "motion": ("color", "colour pictures"),
    "neural": ("color", "colour pictures"),
}
_LATEST = 15  # frames
_NOTHING = Detections(np.empty((0, 4)), np.empty(0))


class Detectors:
    def __init__(self, parameters: DetectorParameters, live: bool) -> None:
        self._parameters, self._wanted, self._live = parameters, parameters.detector, live
        self._classes = Classes(parameters)
        self._neural = NeuralDetector(lambda: self._models.detector, parameters.interval, live)
        # The reasoner may outlive a live detector, and must not meet an old number on a new object.
        self._numbers = count(1 + live * (time.time_ns() // 10**7 % 10**9))
        self._said = ""
        self.reset()

    @cached_property
    def _models(self) -> "Models":
        require_extra(f"the {self._wanted} detector")
        from qqstr_ros.perception.segmenter.models import Models

        return Models(self._parameters)

    @property
    def wants_still_camera(self) -> bool:
        return "motion" in (self._wanted, self._chosen)

    @property
    def is_starting(self) -> bool:
        """A live segmenter has not looked yet, so that what it does not report may well be there."""
        return self._chosen == "segmenter" and not (self._segmenter and self._segmenter.has_answered)

    def unreported(self) -> np.ndarray | None:
        """The working pixels of the latest frame in which the segmenter may yet find an object."""
        return self._segmenter.unreported() if self._chosen == "segmenter" and self._segmenter else None

    def reset(self) -> None:
        self._chosen, self._frames = "", 0
        self._depth, self._motion = DepthDetector(), MotionDetector()
        self._segmenter: Segmenter | None = None
        self._saved: dict[str, np.ndarray] = {}
        self._neural.reset()

    def warm_up(self) -> None:
        follows = self._wanted == "motion" and self._parameters.targets and is_installed()
        if follows or self._wanted in ("segmenter", "neural"):
            self._models.load()

    def expect_pictures(self) -> None:
        if is_installed() and (self._wanted == "auto" or self._parameters.targets):
            self._models.load()

    def snapshot(self) -> dict[str, np.ndarray]:
        return self._saved if self._segmenter is None else self._segmenter.targets.snapshot()

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        self._saved = {name: value for name, value in snapshot.items() if name.startswith("target_")}
        numbers = [int(name.split("_")[1]) for name in self._saved if name.endswith("_view")]
        self._numbers = count(max([next(self._numbers), *(number + 1 for number in numbers)]))

    def forget_target(self, number: int) -> None:
        self._saved = {name: value for name, value in self._saved.items() if name.split("_")[1] != str(number)}
        if self._segmenter is not None:
            self._segmenter.targets.forget(number)

    def detect(self, view: View, request: Request) -> Detections:
        frame = view.frame
        self._choose(frame, bool(request.new_targets or self._saved))
        found = self._detected(view, request)
        if frame.color is None or not is_installed():
            return flagged(found, request.new_targets) if request.new_targets else found
        if self._chosen in ("masks", "depth"):  # these show every cover, so only what they lack is left to the models
            known = overlaps_with(found, request.new_targets).max(axis=1, initial=0) > SAME
            targets = np.reshape(request.new_targets, (-1, 4))
            found = flagged(found, list(targets[known])) if known.any() else found
            request = replace(request, new_targets=list(targets[~known]))
        refines = self._chosen in ("external", "neural") and self._parameters.outlines
        if self._segmenter is None and not (
            self._chosen == "segmenter" or refines or request.new_targets or self._saved
        ):
            return found
        segmenter = self._segmenter = self._segmenter or self._new_segmenter(view, request)
        followed = segmenter.update(view, replace(request, boxes=found.boxes) if refines else request)
        if self._chosen == "segmenter":
            found = self._classes.apply(followed)
        else:
            found = merged(segmenter.outline(found) if refines else found, followed)
        is_blind = frame.depth is None and found.backdrop is None and found.patches is not None
        return self._with_backdrop(found, view, request, segmenter) if is_blind else found

    def _with_backdrop(self, found: Detections, view: View, request: Request, segmenter: "Segmenter") -> Detections:
        """In colour alone, the learned background shows what is empty, and what is too small or fast for the model."""
        if not segmenter.finds_everything:
            return replace(found, backdrop=self._motion.watch(view, request.camera_moves, segmenter.owners)[1])
        moving = self._motion.detect(view.frame, request.camera_moves, segmenter.owners)
        return replace(
            joined(found, unexplained(moving, segmenter.owners, view.frame.camera.width)), backdrop=moving.backdrop
        )

    def _new_segmenter(self, view: View, request: Request) -> "Segmenter":
        from qqstr_ros.perception.segmenter.segmenter import Segmenter

        everything = self._chosen == "segmenter" and not self._wants_targets_alone(
            view.frame, bool(request.new_targets or self._saved)
        )
        segmenter = Segmenter(self._models, self._numbers, everything, self._live)
        segmenter.targets.restore(self._saved, view)
        return segmenter

    def _wants_targets_alone(self, frame: Frame, has_targets: bool) -> bool:
        return self._wanted == "auto" and frame.depth is None and has_targets

    def _detected(self, view: View, request: Request) -> Detections:
        frame = view.frame
        if self._chosen == "external" and frame.detections is not None:
            return self._classes.apply(frame.detections)
        if self._chosen == "masks" and frame.mask is not None:
            return detect_masks(frame.mask, frame)
        if self._chosen == "depth" and request.surfaces is not None:
            return self._depth.detect(view, request.surfaces)
        if self._chosen == "motion" and frame.color is not None:
            return self._motion.detect(frame, request.camera_moves)
        if self._chosen == "neural" and frame.color is not None:
            return self._classes.apply(self._neural.detect(view))
        return _NOTHING

    def _choose(self, frame: Frame, has_targets: bool) -> None:
        """The first that the input allows. A live input may get its better parts late, but one gap changes nothing."""
        before = self._chosen
        possible = [name for name, (part, _) in _NEEDS.items() if getattr(frame, part) is not None or name == before]
        if has_targets and set(possible) <= {"segmenter", "motion", "neural"}:
            require_extra("a target in colour alone")
        if self._wanted != "auto":
            self._frames += 1
            self._chosen = self._wanted if self._wanted in (*possible, "external") else ""
            if self._chosen == "segmenter":
                require_extra("the segmenter")
            # In a bag, one of the picture streams may start a little late.
            if not self._chosen and (self._frames > _LATEST or (frame.color is None and frame.depth is None)):
                raise InputError(f"the {self._wanted} detector needs {_NEEDS[self._wanted][1]}, and the input has none")
            return
        self._chosen = next((name for name in possible if name != "segmenter" or is_installed()), "")
        if self._chosen != before:
            self._segmenter = None if before == "segmenter" and not self.snapshot() else self._segmenter
            if self._chosen and (reason := self._reason(frame, has_targets)) != self._said:
                self._said = reason
                _LOG.info("detector: %s", reason)

    def _reason(self, frame: Frame, has_targets: bool) -> str:
        if self._chosen == "segmenter":
            wanted = (
                "the targets and what covers them" if self._wants_targets_alone(frame, has_targets) else "all objects"
            )
            return f"segmenter, for {wanted}"
        if self._chosen == "motion":
            return "motion, as the input has colour alone and the 'neural' extra is not installed"
        return f"{self._chosen}, as the input has {_NEEDS[self._chosen][1]}"

"""What is done with a frame's pictures, in order."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from qqstr_ros.perception.appearance.color import color_names, describe
from qqstr_ros.perception.detectors.choice import Detectors
from qqstr_ros.perception.egomotion.anchor import Anchor
from qqstr_ros.perception.egomotion.judge import EgoMotion
from qqstr_ros.perception.geometry.lifting import lift
from qqstr_ros.perception.geometry.planes import PlaneFinder, Surfaces
from qqstr_ros.perception.geometry.uprights import fit_uprights
from qqstr_ros.perception.lighting import Lighting
from qqstr_ros.perception.regions import cells_of
from qqstr_ros.perception.request import Request
from qqstr_ros.perception.shapes.surveyor import Surveyor
from qqstr_ros.perception.targets import hiding_places
from qqstr_ros.perception.view import View
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.network import load_network
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Tracks

if TYPE_CHECKING:
    from qqstr_ros.perception.appearance.embedding import Embedding

_BESIDE = 17  # working pixels


class Vision:
    def __init__(self, parameters: DetectorParameters, live: bool) -> None:
        self._parameters = parameters
        self._detectors, self._forms = Detectors(parameters, live), load_network("forms", parameters.weights)
        self.reset()

    @cached_property
    def _embedding(self) -> "Embedding | None":
        if self._parameters.appearance == "color":
            return None
        from qqstr_ros.perception.appearance.embedding import Embedding

        return Embedding(self._parameters.device, self._parameters.weights)

    def reset(self) -> None:
        self._camera: Camera | None = None
        self._egomotion, self._lighting, self._had_color = EgoMotion(), Lighting(), False
        self._restart()

    def _restart(self) -> None:
        """Forget what is kept in pixels."""
        self._detectors.reset()
        self._egomotion.forget_pixels()
        self._planes, self._surveyor = PlaneFinder(), Surveyor(self._forms)

    def warm_up(self) -> None:
        self._detectors.warm_up()
        _ = self._embedding
        _rehearse()

    def expect_pictures(self) -> None:
        self._detectors.expect_pictures()

    def snapshot(self) -> dict[str, np.ndarray]:
        return self._detectors.snapshot() | ({} if self._egomotion.pose is None else {"pose": self._egomotion.pose})

    def restore(self, snapshot: dict[str, np.ndarray]) -> None:
        self._detectors.restore(snapshot)
        self._egomotion = EgoMotion(snapshot.get("pose"))

    def forget_target(self, number: int) -> None:
        self._detectors.forget_target(number)

    def update(self, frame: Frame, targets: list[np.ndarray], previous: Tracks | None, anchor: Anchor) -> Detections:
        if self._camera is not None and frame.camera.size != self._camera.size:
            saved = self._detectors.snapshot()
            self._restart()
            self._detectors.restore(saved)
        frame = self._lighting.evened(frame)
        self._camera, view = frame.camera, View(frame)
        surfaces = None if frame.depth is None else self._planes.update(view, frame.gravity)
        moves = self._egomotion.moves(view, self._detectors.wants_still_camera)
        found = self._detectors.detect(view, Request(surfaces, moves, targets, hiding_places(previous)))
        found = _measured(found, view, surfaces)
        if surfaces is not None and not moves and (unreported := self._detectors.unreported()) is not None:
            found.depth = view.coarse_depth(_ground_beside(unreported, view))
        if frame.color is not None and self._embedding is not None:
            found.appearance = self._embedding(frame.color, found.boxes)
        self._had_color |= frame.color is not None and not view.is_grey
        if self._had_color and view.is_grey:  # night mode: it is the camera that has changed, not the objects
            found.appearance = None
        self._egomotion.locate(view, found, surfaces, anchor)
        found.shapes = None if self._detectors.is_starting else self._surveyor.measure(found, frame.time)
        return found


def _ground_beside(unreported: np.ndarray, view: View) -> np.ndarray:
    """It is no proof of an empty place: what is missing there may be the very thing that is yet to be reported."""
    return cv2.dilate(unreported.view(np.uint8), np.ones((_BESIDE, _BESIDE))).view(bool) & ~view.raised


def _measured(found: Detections, view: View, surfaces: Surfaces | None) -> Detections:
    """With each object's appearance and place in 3D, and what the depth says of the whole scene."""
    frame = view.frame
    found = replace(found, camera=frame.camera, gravity=frame.gravity)
    own, colors, depths = cells_of(found, frame)
    if frame.color is not None:
        found.appearance = describe(colors, own)
        if frame.detections is None and not view.is_grey:  # "red object 1" says more than "object 1"
            words = zip(found.labels or [""] * len(found), color_names(found.appearance), strict=True)
            found.labels = [label or (color and f"{color} object") for label, color in words]
    if surfaces is not None:
        found.depth, found.support, found.gravity = view.coarse_depth(), surfaces.support, surfaces.gravity
        found.noise = surfaces.noise
        found.centers, found.extents = lift(found.boxes, depths, own, frame.camera, surfaces.support, surfaces.noise)
        if surfaces.support is not None and surfaces.gravity is not None:
            found.uprights = fit_uprights(found, depths, own, frame.camera)
    return found


def _rehearse() -> None:
    """Run every kernel once, on a square that slides over a slope and changes colour."""
    camera = Camera.typical(160, 120)
    for detector in ("masks", "depth", "motion"):
        vision = Vision(DetectorParameters(detector=detector), live=False)
        for number in range(1, 4):
            mask = cv2.rectangle(np.zeros((120, 160), np.uint16), (10 * number, 40, 40, 40), (1,), -1)
            color = (mask[..., None] * np.roll((10, 60, 160), number) + 40).astype(np.uint8)
            depth = np.where(mask, 400, 1e5 / np.arange(80, 200)[:, None]).astype(np.uint16)
            vision.update(Frame(number, number / 30, camera, color, depth, mask), [], None, Anchor())

"""A simulated scene: bodies, a camera, and from them frames and truth."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sim.body import Body
from qqstr_ros.sim.detector import DETECTORS, SimulatedDetector
from qqstr_ros.sim.faults import Faults
from qqstr_ros.sim.optics.render import Lamp, Renderer
from qqstr_ros.sim.optics.sight import survey
from qqstr_ros.sim.sensor import millimetres, noisy_color, noisy_depth
from qqstr_ros.sim.truth import by_object, truth_table


@dataclass(eq=False)
class Scene:
    name: str
    seed: int  # of its noise
    camera: Camera
    fps: float
    length: int  # frames
    bodies: Sequence[Body]
    view: np.ndarray  # (4, 4) or (length, 4, 4): the camera's true pose, from the optical frame to the world
    odometry: np.ndarray | None = None  # (length, 4, 4) the poses that frames report, if they do
    lamp: Lamp = field(default_factory=Lamp)
    gain: ArrayLike = 1.0  # of the light, one value or one for each frame
    cater: bool = False  # CATER's conventions: exact boxes are amodal, and what is contained is never visible
    faulty: bool = False  # its depth has noise, and the faults of real cameras

    @cached_property
    def views(self) -> np.ndarray:
        return np.broadcast_to(self.view, (self.length, 4, 4)).copy()

    @cached_property
    def moments(self) -> np.ndarray:
        """(frames, bodies) of MOMENT."""
        return np.stack([body.over(self.length) for body in self.bodies], axis=1)

    @cached_property
    def objects(self) -> np.ndarray:
        """(frames, highest id + 1) of MOMENT."""
        return by_object(self.bodies, self.moments)

    @cached_property
    def sights(self) -> np.ndarray:
        """(frames, highest id + 1) of SIGHT."""
        sights = survey(self.bodies, self.moments, self.views, self.camera)
        if self.cater:
            contained = self.objects["holder"] > 0
            sights["visible"][contained] = sights["share"][contained] = 0.0
        return sights

    @cached_property
    def labels(self) -> np.ndarray:
        """By id."""
        first = {body.id: body.label for body in reversed(self.bodies)}
        return np.array([first.get(index, "") for index in range(max(first) + 1)])

    @cached_property
    def truth(self) -> pd.DataFrame:
        """Positions are in the odometry's frame as it has drifted, else in the first picture's optical frame."""
        if self.odometry is None:
            to_fixed = np.broadcast_to(np.linalg.inv(self.views[0]), self.views.shape)
        else:
            to_fixed = self.odometry @ np.linalg.inv(self.views)
        return truth_table(self.objects, self.sights, self.labels, to_fixed, self.fps)

    def detections(self, detector: str = "exact") -> list[Detections]:
        """Each frame's boxes under one of DETECTORS."""
        ids = sorted({body.id for body in self.bodies if body.id and body.reported})
        sights = self.sights[:, ids]
        boxes = sights["amodal" if self.cater and detector == "exact" else "visible"]
        model = SimulatedDetector(DETECTORS[detector], self.camera, self.fps, np.random.default_rng([self.seed, 1]))
        found = model.detect(boxes, sights["share"], self.labels[ids])
        for detections, pose in zip(found, () if self.odometry is None else self.odometry, strict=False):
            detections.pose = pose
        return found

    def frames(self, detector: str | None = None, *, masks: bool = True, noise: bool = False) -> Iterator[Frame]:
        """Boxes alone under a detector model; else pictures, with a D435's noise if asked."""
        if detector is None:
            yield from self.pictures(range(self.length), masks, noise)
        else:
            for index, detections in enumerate(self.detections(detector)):
                frame = self._frame(index)
                frame.detections = detections
                yield frame

    def _frame(self, index: int) -> Frame:
        pose = None if self.odometry is None else self.odometry[index]
        return Frame(index + 1, index / self.fps, self.camera, pose=pose)

    def pictures(self, indices: Iterable[int], masks: bool, noise: bool) -> Iterator[Frame]:
        """Only these frames, counted from 0."""
        gains = np.broadcast_to(self.gain, self.length)
        renderer = Renderer(self.bodies, self.camera, self.lamp)
        rng, shuffler = np.random.default_rng([self.seed, 2]).spawn(2)
        faults = Faults(self.camera.size[::-1], np.random.default_rng([self.seed, 3])) if self.faulty else None
        noise = noise or self.faulty
        for index in indices:
            color, depth, ids = renderer.render(self.moments[index], self.views[index])
            color = cv2.convertScaleAbs(color, alpha=gains[index])
            depth = faults.distort(depth, color) if faults else depth
            frame = self._frame(index)
            frame.color = noisy_color(color, rng) if noise else color
            frame.depth = millimetres(
                noisy_depth(depth, self.camera.fx, rng, faults.level if faults else 1.0) if noise else depth
            )
            if masks:
                # New values in each frame, so that a mask gives no identity away.
                values = shuffler.permutation(max(255, len(self.labels))) + 1
                frame.mask = np.append(0, values).astype(np.uint8 if len(values) < 256 else np.uint16).take(ids)
            yield frame

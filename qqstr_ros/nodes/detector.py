"""Frames to detections."""

from typing import Any

import qqstr_ros.msg as msg
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.perceived import pack_evidence
from qqstr_ros.nodes.convert.pictures import unpack_frame
from qqstr_ros.nodes.convert.reasoned import unpack_tracks
from qqstr_ros.nodes.topics import DETECTIONS, FRAMES, PICTURES_ONLY, TRACKS, newest
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.srv import SetTarget


class DetectorNode(StageNode[DetectorParameters]):
    name = "detector"

    def configure(self, parameters: DetectorParameters) -> None:
        self._perception = Perception(parameters, live=self.live)
        self.warm_up(self._perception)
        self.persist(self._perception.snapshot, self._perception.restore)
        self.previous: Tracks | None = None  # they say where to search; a live frame does not wait for them
        self._latest: Any = None
        self._is_external = parameters.detector == "external"
        self._detections = self.advertise(DETECTIONS)
        self.listen(FRAMES, self._on_frame)
        self.listen(newest(TRACKS), self._on_tracks, required=False)
        if self.live:
            self.hear(PICTURES_ONLY, self._on_pictures_only)
        self.serve(SetTarget, "set_target", self._set_target)

    def _on_frame(self, frame: Any) -> None:
        if self._is_external and self._latest is None and not frame.detections:
            self.get_logger().warning("the external detector gets no boxes: name their topic in detections_topic")
        self._latest = frame
        found = self._perception.update(unpack_frame(frame), self.previous)
        self.pass_on(self._detections, msg.Detections(evidence=pack_evidence(found)), frame)

    def _on_pictures_only(self, message: Any) -> None:
        if message.data and not self.active:  # an active node loads it in a thread, so that no frame waits
            self._perception.expect_pictures()

    def _on_tracks(self, tracks: Any) -> None:
        self.previous = unpack_tracks(tracks)

    def _set_target(self, request: Any, response: Any) -> Any:
        box = request.x, request.y, request.w, request.h
        try:
            self._require_in_picture(*box)
            self._perception.add_target(box)
            response.success, response.message = True, "following it from the next frame on"
        except InputError as error:
            response.message = str(error)
        return response

    def _require_in_picture(self, x: float, y: float, w: float, h: float) -> None:
        if self._latest is None or not (self._latest.color.data or self._latest.compressed_color.data):
            raise InputError("a target needs colour pictures, and none has arrived")
        width, height = self._latest.camera.width, self._latest.camera.height
        if not (0 <= x + w / 2 < width and 0 <= y + h / 2 < height):
            raise InputError(f"the centre of the box is outside the {width}x{height} picture")

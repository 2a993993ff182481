"""Frames to detections, and tracks to their descriptions in words."""

from collections import deque
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.task import Future

import qqstr_ros.msg as msg
from qqstr_ros.memory.files import lasting_file
from qqstr_ros.memory.knowledge import Memory
from qqstr_ros.memory.store import Store
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.perceived import pack_evidence
from qqstr_ros.nodes.convert.pictures import unpack_frame
from qqstr_ros.nodes.convert.reasoned import pack_description, unpack_fact, unpack_tracks
from qqstr_ros.nodes.topics import DESCRIPTIONS, DETECTIONS, FACTS, FRAMES, PICTURES_ONLY, TRACKS, newest
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Telling
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.srv import EmbedWords, SetTarget

_PATIENCE = 2.0  # seconds for which set_target waits for the id


class DetectorNode(StageNode[DetectorParameters]):
    name = "detector"

    def configure(self, parameters: DetectorParameters) -> None:
        self._chosen, self._perception = parameters, Perception(parameters, live=self.live)
        self._store: Store | None = None
        if path := lasting_file(parameters.memory):
            self._open(path)
        if self.live:  # before the slow part, so that the camera's word has come by the time of activation
            self.hear(PICTURES_ONLY, self._on_pictures_only)
        self.warm_up(self._perception)
        self.previous: Tracks | None = None  # they say where to search; a live frame does not wait for them
        self.descriptions = 0  # published
        self._frames: deque[Any] = deque(maxlen=8)  # undecoded, until their tracks come
        self._detections, self._descriptions = self.advertise(DETECTIONS), self.advertise(DESCRIPTIONS)
        self.listen(FRAMES, self._on_frame)
        self.listen(newest(TRACKS), self._on_tracks, required=False)
        self.hear(FACTS, self._on_fact)
        self.serve(SetTarget, "set_target", self._set_target)
        self.serve(EmbedWords, "embed_words", self._embed_words)
        self.repeat(0.5, self._take_notes)
        self.resources.callback(self._take_notes)

    def _on_frame(self, frame: Any) -> None:
        if not self._frames:
            self._begin(frame)
        self._frames.append(frame)
        found = self._perception.update(unpack_frame(frame), self.previous)
        self.pass_on(self._detections, msg.Detections(evidence=pack_evidence(found)), frame)

    def _begin(self, frame: Any) -> None:
        """The first frame tells whether the camera is live."""
        if self._chosen.detector == "external" and not frame.detections:
            self.get_logger().warning("the external detector gets no boxes: name their topic in detections_topic")
        path = lasting_file(self._chosen.memory, self.get_namespace(), frame.capture.live)
        if path and not self._store:
            self._open(path)
        if self.live:  # the lasting file has only the targets; this has the camera's pose in this launch too
            self._perception.restore(self.scratch.recall(), frame.capture.time)
            if self._chosen.detector in ("auto", "segmenter", "neural") and not (frame.detections or frame.mask):
                self._perception.keep_descriptions()

    def _open(self, path: Path) -> None:
        self._store = store = self.resources.enter_context(closing(Store(path)))
        self._perception.keep_descriptions(Memory(store).target_names if self._chosen.find else ())
        self._perception.restore(store.notes(self.name))

    def _take_notes(self) -> None:
        if self._frames:
            self.scratch.save(snapshot := self._perception.snapshot())
            if self._store:
                self._store.put_notes(self.name, snapshot)

    def _on_pictures_only(self, message: Any) -> None:
        if message.data and not self.active:  # an active node loads it in a thread, so that no frame waits
            self._perception.expect_pictures()

    def _on_tracks(self, message: Any) -> None:
        def picture() -> np.ndarray | None:
            frames = (each for each in self._frames if each.capture.number == message.capture.number)
            return next((unpack_frame(each).color for each in frames), None)

        tracks = unpack_tracks(message)
        for description in self._perception.describe(tracks, picture):
            self._descriptions.publish(pack_description(description))
            self.descriptions += 1
        self.previous = tracks

    def _on_fact(self, message: Any) -> None:
        if (fact := unpack_fact(message)).kind in (Telling.FORGET, Telling.WIPE):
            self._perception.forget_targets(fact.id)

    def _embed_words(self, request: Any, response: Any) -> Any:
        if embedding := self._perception.embed(request.words):
            response.model, response.embedding = embedding.model, embedding.vector.tolist()
        return response

    async def _set_target(self, request: Any, response: Any) -> Any:
        box, found = (request.x, request.y, request.w, request.h), Future(executor=self.executor)
        try:
            self._require_in_picture(*box)
            self._perception.add_target(box, request.name, found.set_result)
        except InputError as error:
            response.message = str(error)
            return response
        response.success, response.id = True, await self.within(_PATIENCE, found) or 0
        response.message = f"following it as object {response.id}" if response.id else "it will be followed shortly"
        return response

    def _require_in_picture(self, x: float, y: float, w: float, h: float) -> None:
        if not (self._frames and (self._frames[-1].color.data or self._frames[-1].compressed_color.data)):
            raise InputError("a target needs colour pictures, and none has arrived")
        width, height = self._frames[-1].camera.width, self._frames[-1].camera.height
        if not (0 <= x + w / 2 < width and 0 <= y + h / 2 < height):
            raise InputError(f"the centre of the box is outside the {width}x{height} picture")

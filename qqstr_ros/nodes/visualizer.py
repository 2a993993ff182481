"""Tracks to what other tools show: markers, the annotated picture, Detection3DArray and tf frames."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from std_msgs.msg import Header

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.pictures import pack_image, unpack_frame
from qqstr_ros.nodes.convert.reasoned import unpack_event, unpack_tracks
from qqstr_ros.nodes.exports import detections_3d, object_frames, view_frame
from qqstr_ros.nodes.graph import NAMESPACE
from qqstr_ros.nodes.layout import Layout
from qqstr_ros.nodes.markers import MarkerPainter, cleared
from qqstr_ros.nodes.topics import ANNOTATED, FRAMES, MARKERS, TRACKS, VERDICTS, Topic, newest
from qqstr_ros.outputs.annotate import Alarms, annotate, canvas
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.events import Event
from qqstr_ros.scene.parameters.visualizer import VisualizerParameters
from qqstr_ros.scene.tracks import Tracks


class VisualizerNode(StageNode[VisualizerParameters]):
    """It subscribes to an input only while someone reads an output that needs it."""

    name = "visualizer"

    def configure(self, parameters: VisualizerParameters) -> None:
        self._painter, self._alarms = MarkerPainter(parameters.trail), Alarms()
        self._frames: deque[Any] = deque(maxlen=15)  # undecoded, until their tracks come
        self._violations: list[Event] = []
        self._header, self._viewed = Header(), ""
        self._prefix = f"{self.get_namespace() if self.live else NAMESPACE}/".lstrip("/")
        self._markers, self._annotated = self.advertise(MARKERS), self.advertise(ANNOTATED)
        self._advertise_optional(parameters.publish_tf)
        self._scopes: dict[str, ExitStack] = {}
        self.resources.callback(self._stop_listening)
        self.repeat(0.25, self._follow_demand)

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if self._header.frame_id:
            self._markers.publish(cleared(self._header))

    def _follow_demand(self) -> None:
        pictures = _is_read(self._annotated)
        alarms = pictures or _is_read(self._markers)
        self._listen_if(pictures, FRAMES, self._frames.append)
        self._listen_if(alarms, VERDICTS, self._on_verdict)
        self._listen_if(alarms or _is_read(self._objects) or _is_read(self._tf), newest(TRACKS), self._on_tracks)
        if not pictures:
            self._frames.clear()

    def _advertise_optional(self, publish_tf: bool) -> None:
        self._objects = self._tf = self._tf_static = None
        with suppress(InputError):  # without these packages there is nobody to read them
            self._objects = self.advertise(topics.objects())
        with suppress(InputError):
            self._tf_static = self.advertise(topics.tf_static())
        if publish_tf:
            self._tf = self.advertise(topics.tf())

    def _listen_if(self, wanted: bool, topic: Topic, callback: Callable[[Any], None]) -> None:
        if wanted and topic.name not in self._scopes:
            self._scopes[topic.name] = ExitStack()
            self.listen(topic, callback, required=topic is not VERDICTS, scope=self._scopes[topic.name])
        elif not wanted and topic.name in self._scopes:
            self._scopes.pop(topic.name).close()
            self.health.resume()

    def _stop_listening(self) -> None:
        for scope in self._scopes.values():
            scope.close()

    def _on_verdict(self, verdict: Any) -> None:
        self._violations += map(unpack_event, verdict.violations)

    def _on_tracks(self, message: Any) -> None:
        tracks, self._header = unpack_tracks(message), message.header
        alarms = self._alarms.update(replace(tracks, events=self._violations))
        self._violations = []
        if any(map(_is_read, (self._markers, self._objects, self._tf))):
            self._show_in_3d(message, tracks, alarms)
        frame = next((each for each in self._frames if each.capture.number == message.capture.number), None)
        if frame is not None:
            picture = pack_image(annotate(canvas(unpack_frame(frame)), tracks, alarms))
            picture.header = frame.header
            self._annotated.publish(picture)
        self.health.note_frame(message.capture)

    def _show_in_3d(self, message: Any, tracks: Tracks, alarms: list[Event]) -> None:
        layout, header = Layout(tracks), message.header
        if self._tf_static and layout.centers and self._viewed != header.frame_id:
            self._viewed = header.frame_id
            self._tf_static.publish(self._tf_static.msg_type(transforms=[view_frame(header, layout, self._prefix)]))
        if _is_read(self._markers):
            self._markers.publish(self._painter.paint(tracks, layout, alarms, header))
        if self._objects and _is_read(self._objects):
            self._objects.publish(detections_3d(message, layout))
        if self._tf and _is_read(self._tf):
            self._tf.publish(self._tf.msg_type(transforms=object_frames(message, layout, self._prefix)))


def _is_read(publisher: Any) -> bool:
    return publisher is not None and publisher.get_subscription_count() > 0

"""Tracks to what other tools show: markers, the annotated picture, boxes, tf frames and collision objects."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from std_msgs.msg import Header

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.clicks import clicked_box
from qqstr_ros.nodes.convert.arrays import pack_image, xyz
from qqstr_ros.nodes.convert.pictures import unpack_frame
from qqstr_ros.nodes.convert.reasoned import unpack_event, unpack_tracks
from qqstr_ros.nodes.exports import detections_3d, object_frames, view_frame
from qqstr_ros.nodes.graph import NAMESPACE
from qqstr_ros.nodes.layout import Layout
from qqstr_ros.nodes.markers import MarkerPainter, cleared
from qqstr_ros.nodes.planning import PlanningScene
from qqstr_ros.nodes.topics import ANNOTATED, CLICKS, FRAMES, MARKERS, TRACKS, VERDICTS, Topic, newest
from qqstr_ros.outputs.annotate import Alarms, annotate, canvas
from qqstr_ros.scene.camera import transform
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.events import Event
from qqstr_ros.scene.parameters.visualizer import VisualizerParameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.srv import SetTarget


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
        self._scene = self.advertise(topics.planning_scene()) if parameters.collision_objects else None
        self._planning = PlanningScene(self._prefix)
        self._shown: tuple[Any, Tracks, Layout] | None = None
        self._view: np.ndarray | None = None  # from the view frame to the fixed frame
        self._set_target = self.create_client(SetTarget, "set_target")
        self.resources.callback(self.destroy_client, self._set_target)
        self.hear(CLICKS, self._on_click)
        self._scopes: dict[str, ExitStack] = {}
        self.resources.callback(self._stop_listening)
        self.repeat(0.25, self._follow_demand)

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if self._scene and self._shown and (removals := self._planning.changes(self._shown[0], None)):
            self._scene.publish(removals)
        if self._header.frame_id:
            self._markers.publish(cleared(self._header))

    def _follow_demand(self) -> None:
        pictures = _is_read(self._annotated)
        alarms = pictures or _is_read(self._markers)
        self._listen_if(pictures, FRAMES, self._frames.append)
        self._listen_if(alarms, VERDICTS, self._on_verdict)
        self._listen_if(
            alarms or any(map(_is_read, (self._objects, self._tf, self._scene))), newest(TRACKS), self._on_tracks
        )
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
        if any(map(_is_read, (self._markers, self._objects, self._tf, self._scene))):
            self._show_in_3d(message, tracks, alarms)
        frame = next((each for each in self._frames if each.capture.number == message.capture.number), None)
        if frame is not None:
            picture = pack_image(annotate(canvas(unpack_frame(frame)), tracks, alarms))
            picture.header = frame.header
            self._annotated.publish(picture)
        self.health.note_frame(message.capture)

    def _show_in_3d(self, message: Any, tracks: Tracks, alarms: list[Event]) -> None:
        layout, header = Layout(tracks), message.header
        self._shown = message, tracks, layout
        if self._tf_static and layout.centers and self._viewed != header.frame_id:
            self._viewed, self._view = header.frame_id, np.c_[layout.axes, layout.middle - layout.up * layout.unit / 2]
            self._tf_static.publish(self._tf_static.msg_type(transforms=[view_frame(header, layout, self._prefix)]))
        if _is_read(self._markers):
            self._markers.publish(self._painter.paint(tracks, layout, alarms, header))
        if self._objects and _is_read(self._objects):
            self._objects.publish(detections_3d(message, layout))
        if self._tf and _is_read(self._tf):
            self._tf.publish(self._tf.msg_type(transforms=object_frames(message, layout, self._prefix)))
        if self._scene and (changes := self._planning.changes(message, layout)):
            self._scene.publish(changes)

    def _on_click(self, click: Any) -> None:
        if self._shown is None:
            return
        message, tracks, layout = self._shown
        frames = {
            f"{self._prefix}view": self._view,
            message.capture.optical_frame: layout.pose,
            message.header.frame_id: np.eye(4),
        }
        try:
            if (pose := frames.get(click.header.frame_id)) is None:
                raise InputError(
                    f"it is in {click.header.frame_id}; make one of {', '.join(frames)} rviz's fixed frame"
                )
            x, y, w, h = clicked_box(transform(pose, np.array(xyz(click.point))), tracks, layout)
        except InputError as error:
            self.get_logger().warning(f"the clicked point makes no target: {error}")
            return
        asked = self._set_target.call_async(SetTarget.Request(x=x, y=y, w=w, h=h))
        asked.add_done_callback(lambda done: self.get_logger().info(f"clicked point: {done.result().message}"))


def _is_read(publisher: Any) -> bool:
    return publisher is not None and publisher.get_subscription_count() > 0

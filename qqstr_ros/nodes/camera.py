"""Any source to frames."""

import os
import threading
import time
import traceback
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

from rclpy.time import Time
from std_msgs.msg import Bool, Header

import qqstr_ros.msg as msg
from qqstr_ros.nodes.base import StageNode
from qqstr_ros.nodes.convert.arrays import pack_image
from qqstr_ros.nodes.convert.pictures import UNNAMED_WORLD, pack_camera_info, pack_frame
from qqstr_ros.nodes.health import Input
from qqstr_ros.nodes.playback import Playback
from qqstr_ros.nodes.poses import NoPoseError, Poses
from qqstr_ros.nodes.topics import CAMERA_INFO, COLOR, DEPTH, FRAMES, PICTURES_ONLY
from qqstr_ros.scene.clock import Clock
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import Source
from qqstr_ros.sources import open_source

_LIVE = 2_000_000_000  # nanoseconds


def stamp_of(frame: Frame) -> int:
    """Its capture time in nanoseconds."""
    return max(round(frame.time * 1e9), 0) if frame.stamp is None else frame.stamp


class CameraNode(StageNode[CameraParameters]):
    """Live, a thread of its own reads the source. In a replay, the runner calls `send`."""

    name = "camera"

    def configure(self, parameters: CameraParameters) -> None:
        self._chosen = parameters
        self._number = 0
        self._is_live = (
            self.live and parameters.source in ("realsense", "topics") and not self.get_parameter("use_sim_time").value
        )
        self._stamps = Clock()
        self._frames = self.advertise(FRAMES)
        self._color, self._depth, self._info = (self.advertise(topic) for topic in (COLOR, DEPTH, CAMERA_INFO))
        if self.live:
            self._start(parameters)

    def open(self, parameters: CameraParameters) -> Source:
        """Each kind is imported only when it is chosen."""
        if parameters.source == "realsense":
            from qqstr_ros.sources.realsense import RealSense

            return RealSense(parameters)
        if parameters.source == "topics":
            from qqstr_ros.nodes.camera_topics import CameraTopics

            return CameraTopics(self, parameters)
        if parameters.source == "sim":
            from qqstr_ros.sim.source import SimulatedSource

            return Playback(SimulatedSource(), True, self._is_heard)
        if not parameters.path:
            raise InputError("source 'file' needs the parameter 'path'")
        return Playback(open_source(parameters.path, parameters), parameters.loop, self._is_heard)

    def send(self, frame: Frame) -> None:
        stamp = stamp_of(frame)
        optical_frame = frame.optical_frame or self._chosen.optical_frame
        fixed_frame = frame.fixed_frame or self._chosen.fixed_frame or UNNAMED_WORLD
        self._number += 1
        capture = msg.Capture(
            number=self._number,
            time=float(frame.time),
            received=Time(nanoseconds=time.time_ns()).to_msg(),
            optical_frame=optical_frame,
            fixed_frame=optical_frame if frame.pose is None else fixed_frame,
            grippers=list(self._chosen.gripper_frames),
            live=self._is_live,
        )
        header = Header(stamp=Time(nanoseconds=stamp).to_msg(), frame_id=optical_frame)
        if self._frames.get_subscription_count():
            message = pack_frame(frame, self._chosen.compress and self.live)
            message.header, message.capture = header, capture
            self._frames.publish(message)
        self._send_standard(frame, header)
        self.health.note_frame(capture)

    def _send_standard(self, frame: Frame, header: Any) -> None:
        outputs: tuple[tuple[Any, Any, Any], ...] = (
            (self._color, pack_image, frame.color),
            (self._depth, pack_image, frame.depth),
            (self._info, pack_camera_info, frame.camera),
        )
        for publisher, pack, value in outputs:
            if value is not None and publisher.get_subscription_count():
                message = pack(value)
                message.header = header
                publisher.publish(message)

    def _start(self, parameters: CameraParameters) -> None:
        needs_tf = parameters.fixed_frame or parameters.gripper_frames
        self._poses = Poses(self, parameters.fixed_frame, parameters.gripper_frames) if needs_tf else None
        self._source = self.open(parameters)
        reader = threading.Thread(target=self._read, name="camera", daemon=True)
        self.resources.callback(self._stop, reader)
        self._announce()
        self.health.inputs[self._source.name] = self._input = Input()
        if saved := self.scratch.recall():
            self._restore(saved)
        self.repeat(1.0, lambda: self.scratch.save(self._snapshot()))
        reader.start()

    def _stop(self, reader: threading.Thread) -> None:
        self._source.close()
        if reader.is_alive():
            reader.join(2.0)

    def _announce(self) -> None:
        """Tell the detector, before either is active, whether it will need its model."""
        publisher = self.create_publisher(PICTURES_ONLY.kind, PICTURES_ONLY.name, PICTURES_ONLY.qos)
        self.resources.callback(self.destroy_publisher, publisher)
        publisher.publish(Bool(data=self._source.is_pictures_only()))

    def _is_heard(self) -> bool:
        return self.active and self._frames.get_subscription_count() > 0

    def _read(self) -> None:
        try:
            for frame in self._source:
                self._input.note()
                self.health.dropped |= self._source.dropped
                if self.active:
                    self._take(frame)
            self.health.inputs.pop(self._source.name, None)
            if self.active:
                self.get_logger().info(f"{self._source.name} has ended")
        except InputError as error:
            self.health.problem = str(error)
        except Exception:  # left alone, the node would look alive; ended, it is respawned
            self.get_logger().fatal(traceback.format_exc())
            os._exit(1)

    def _take(self, frame: Frame) -> None:
        recorded = isinstance(self._source, Playback)
        frame.optical_frame = frame.optical_frame or self._chosen.optical_frame
        frame.stamp = self.get_clock().now().nanoseconds if recorded and frame.stamp is None else stamp_of(frame)
        try:
            if self._poses:
                self._poses.place(frame, 0 if recorded else frame.stamp)
        except NoPoseError as error:
            self.health.dropped["no pose"] += 1
            self.health.problem = str(error)
            return
        if not recorded:
            frame.time = self._time_of(frame.stamp)
        self.send(frame)

    def _time_of(self, stamp: int) -> float:
        """Seconds from the first picture. Stamps that keep to this machine's clock are no recording's."""
        is_live = self._chosen.source == "realsense" or abs(stamp - time.time_ns()) < _LIVE
        seconds = self._stamps.read(stamp / 1e9, may_restart=not is_live)
        return seconds - self._stamps.first

    def _snapshot(self) -> dict[str, Any]:
        # The clock must run on after a restart, as time that returns to 0 makes every stage forget.
        position = self._source.position if isinstance(self._source, Playback) else 0
        return {
            "name": self._source.name,
            "number": self._number,
            "clock": astuple(self._stamps)[:4],
            "position": position,
        }

    def _restore(self, saved: Mapping[str, Any]) -> None:
        if saved["name"] != self._source.name:
            return
        self._number = int(saved["number"])
        self._stamps = Clock(*saved["clock"].tolist())
        if isinstance(self._source, Playback) and saved["position"]:
            # Up to a second more was played after the last save.
            self._source.position = int(saved["position"] + 1.5 * self._source.fps)

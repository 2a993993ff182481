"""Recordings of the RealSense Viewer and SDK: a .bag, or from its newer versions a .db3.

They are read as the bags that they are. The SDK's own player loses a varying number of frames at the start.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import inverse
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources.bag.pairing import Stamped
from qqstr_ros.sources.bag.reader import BagReader, Record
from qqstr_ros.sources.bag.source import BagSource
from qqstr_ros.sources.bag.topics import Topics
from qqstr_ros.sources.gravity import GravityFilter
from qqstr_ros.sources.images import decode_depth
from qqstr_ros.sources.messages import camera_of, matrix_of
from qqstr_ros.sources.pictures import to_millimetres
from qqstr_ros.sources.registration import register


def is_sdk_recording(bag: BagReader) -> bool:
    return "/file_version" in bag.types and any(topic.startswith("/device_0/") for topic in bag.types)


class SdkRecording(BagSource):
    """Its depth is in the sensor's own units, and not yet aligned to colour."""

    def __init__(self, bag: BagReader, parameters: CameraParameters) -> None:
        self._bag = bag
        color, depth = self._find("Color_0/image/data.*"), self._find("Depth_0/image/data.*")
        depth = None if parameters.depth_topic == "none" else depth
        if not (color or depth):
            raise InputError(f"{bag.path}: the recording has neither colour nor depth")
        lead = "Color" if color else "Depth"
        super().__init__(bag, parameters, Topics(color, depth, None, None, self._find(f"{lead}_0/.*/camera_info")))
        self._accelerometer = self._find("Accel_0/imu/data")
        self._gravity: deque[tuple[float, np.ndarray | None]] = deque()  # by time of receipt
        try:
            self._depth_camera = camera_of(self._first("Depth_0/.*/camera_info"))
            self._unit = float(getattr(self._first("option/Depth.Units/value"), "data", 0.001))  # metres
            self._from_depth, self._from_accelerometer = (
                self._extrinsics(lead) @ inverse(self._extrinsics(stream)) for stream in ("Depth", "Accel")
            )
        except (KeyError, ValueError) as error:
            raise InputError(f"{bag.path}: the recording's calibration cannot be read ({error})") from error

    def _read(self, topics: Sequence[str]) -> Iterator[Record]:
        """In a .db3 the header has the time of receipt, and the capture time follows in a message of its own."""
        notes = {f"{topic.split('/data')[0]}/metadata": topic for topic in self._topics.streams}
        notes = {note: topic for note, topic in notes.items() if self._bag.types.get(note) == "String"}
        waiting: dict[str, Record] = {}
        gravity = GravityFilter()
        self._gravity.clear()
        for record in self._bag.records([*topics, *notes, self._accelerometer or ""]):
            if record.topic == self._accelerometer:
                felt = record.message.linear_acceleration
                turned = self._from_accelerometer[:3, :3] @ (felt.x, felt.y, felt.z)
                self._gravity.append((record.received, gravity.update(turned, record.received)))
            elif record.topic in notes.values():
                waiting[record.topic] = record
            elif record.topic not in notes:
                yield record
            elif picture := waiting.pop(notes[record.topic], None):
                if found := re.search(r"(?:^|;)timestamp=(\d+\.?\d*)", record.message.data):
                    stamp = picture.message.header.stamp
                    stamp.sec, stamp.nanosec = divmod(round(float(found[1]) * 1e6), 1_000_000_000)
                yield picture

    def _frame(self, number: int, parts: dict[str, Stamped]) -> Frame:
        lead = parts[self._lead]
        frame = super()._frame(number, {self._lead: lead})
        if self._topics.depth in parts:
            units = decode_depth(parts[self._topics.depth].message) if frame.depth is None else frame.depth
            frame.depth = to_millimetres(units * np.float32(self._unit))
            if frame.color is not None:
                if self._depth_camera is None:
                    raise InputError("the recording has no calibration for its depth")
                frame.depth = register(frame.depth, self._depth_camera, frame.camera, self._from_depth)
        while len(self._gravity) > 1 and self._gravity[1][0] <= lead.received:
            self._gravity.popleft()
        frame.gravity = self._gravity[0][1] if self._gravity else None
        return frame

    def _find(self, pattern: str) -> str | None:
        return next((name for name in self._bag.types if re.fullmatch(rf"/device_0/sensor_\d+/{pattern}", name)), None)

    def _first(self, pattern: str) -> Any:
        topic = self._find(pattern)
        return self._bag.first(topic)[0].message if topic else None

    def _extrinsics(self, stream: str) -> np.ndarray:
        """From the device's reference frame to that of the stream."""
        message, pose = self._first(f"{stream}_0/tf/.*"), np.eye(4)
        if hasattr(message, "translation"):
            return matrix_of(message)
        if message is not None:  # "rotation=...;translation=...", column by column
            fields = {name: text.split(",") for name, text in re.findall(r"(\w+)=([^;]*)", message.data)}
            pose[:3, :3] = np.array(fields["rotation"], dtype=float).reshape(3, 3).T
            pose[:3, 3] = np.array(fields["translation"], dtype=float)
        return pose

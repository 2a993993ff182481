"""Writes a scene as a ROS 2 bag with realsense-ros's topics, the camera's pose on /tf, and the truth."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from scipy.spatial.transform import Rotation

from qqstr_ros.evaluation import truth_topic
from qqstr_ros.evaluation.matching import frame_slices
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sources.bag.reader import known_types

_START = 1000.0  # seconds; to tf, a stamp of zero means "the latest"
_OPTICAL_FRAME = "camera_color_optical_frame"
_FIXED_FRAME = "odom"


def write_bag(scene: Scene, frames: Iterable[Frame], path: Path) -> None:
    types, connections = known_types(), {}
    points = truth_topic.points_of(scene.truth)
    slices = frame_slices(scene.truth["frame"].to_numpy(), np.arange(scene.length) + 1)
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for frame, rows in zip(frames, slices, strict=True):
            nanoseconds = round((_START + frame.time) * 1e9)
            stamp = _new("builtin_interfaces/Time", *divmod(nanoseconds, 10**9))
            for topic, message in _messages(frame, points[rows], stamp):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=types)
                writer.write(connections[topic], nanoseconds, types.serialize_cdr(message, message.__msgtype__))


def _messages(frame: Frame, points: np.ndarray, stamp: Any) -> Iterator[tuple[str, Any]]:
    assert frame.color is not None and frame.depth is not None
    optical = _new("std_msgs/Header", stamp, _OPTICAL_FRAME)
    fixed = optical if frame.pose is None else _new("std_msgs/Header", stamp, _FIXED_FRAME)
    if frame.pose is not None:
        yield "/tf", _transform(fixed, frame.pose)
    for stream, picture, encoding in (
        ("color", frame.color[..., ::-1], "rgb8"),
        ("aligned_depth_to_color", frame.depth, "16UC1"),
    ):
        yield f"/camera/camera/{stream}/camera_info", _camera_info(optical, frame.camera)
        yield f"/camera/camera/{stream}/image_raw", _image(optical, picture, encoding)
    if frame.mask is not None:
        yield "/camera/camera/mask/image_raw", _image(optical, frame.mask, f"mono{8 * frame.mask.itemsize}")
    yield truth_topic.TOPIC, _cloud(fixed, points)


def _new(name: str, *fields: Any) -> Any:
    return known_types().types[name.replace("/", "/msg/")](*fields)


def _bytes(array: np.ndarray) -> np.ndarray:
    return np.frombuffer(array.tobytes(), np.uint8)


def _image(header: Any, picture: np.ndarray, encoding: str) -> Any:
    return _new("sensor_msgs/Image", header, *picture.shape[:2], encoding, 0, picture[0].nbytes, _bytes(picture))


def _camera_info(header: Any, camera: Camera) -> Any:
    matrices = np.zeros(5), camera.matrix.ravel(), np.eye(3).ravel(), (camera.matrix @ np.eye(3, 4)).ravel()
    whole = _new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    return _new("sensor_msgs/CameraInfo", header, camera.height, camera.width, "plumb_bob", *matrices, 0, 0, whole)


def _transform(header: Any, pose: np.ndarray) -> Any:
    turn = _new("geometry_msgs/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat())
    transform = _new("geometry_msgs/Transform", _new("geometry_msgs/Vector3", *pose[:3, 3]), turn)
    return _new("tf2_msgs/TFMessage", [_new("geometry_msgs/TransformStamped", header, _OPTICAL_FRAME, transform)])


def _cloud(header: Any, points: np.ndarray) -> Any:
    fields = [
        _new("sensor_msgs/PointField", name, offset, truth_topic.POINT_FORMATS.index(kind.str[1:]), 1)
        for name, (kind, offset, *_) in (points.dtype.fields or {}).items()
    ]
    sizes = points.itemsize, points.nbytes
    return _new("sensor_msgs/PointCloud2", header, 1, len(points), fields, False, *sizes, _bytes(points), True)

"""Turns standard ROS messages into frames. They may be rclpy's, or those of a ROS 1 or ROS 2 bag."""

import math
import re
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.limits import MAX_BOXES_A_FRAME, MAX_LABEL_LENGTH, require_picture_size
from qqstr_ros.sources.images import decode_color, decode_depth
from qqstr_ros.sources.lens import Lens
from qqstr_ros.sources.pictures import nearest
from qqstr_ros.sources.rigid import pose_matrix

_ALIGNED_TOPIC = "aligned_depth_to_color/image_raw"
_TOLERANCE = 0.005  # of the focal length, between two calibrations of one camera


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * 1_000_000_000 + stamp.nanosec)


def pose_of(transform: Any) -> tuple[float, ...]:
    """A geometry_msgs/Transform as tx, ty, tz, qx, qy, qz, qw."""
    shift, turn = transform.translation, transform.rotation
    return shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w


def matrix_of(transform: Any) -> np.ndarray:
    return pose_matrix(pose_of(transform))


def camera_of(info: Any, topic: str = "") -> Camera | None:
    """From a CameraInfo, for the pictures on a topic. None if there is none, or if the driver sends zeros.

    Its matrices are the whole sensor's, whatever is cropped or binned. P is for rectified pictures, and K for raw ones.
    """
    if info is None:
        return None
    matrix, projection = np.asarray(_field(info, "k")), np.reshape(_field(info, "p"), (3, 4))[:, :3].ravel()
    matrix = projection if _is_rectified(topic) and projection[0] > 0 and projection[4] > 0 else matrix
    if not (info.width and info.height and np.isfinite(matrix).all() and matrix[0] > 0 and matrix[4] > 0):
        return None
    require_picture_size(info.width, info.height, "camera_info")
    camera, roi = Camera.from_matrix(info.width, info.height, matrix), info.roi
    if roi.width and roi.height:
        camera = Camera(roi.width, roi.height, camera.fx, camera.fy, camera.cx - roi.x_offset, camera.cy - roi.y_offset)
    binned = max(camera.width // max(info.binning_x, 1), 1), max(camera.height // max(info.binning_y, 1), 1)
    return camera if binned == camera.size else camera.resized(*binned)


def lens_of(info: Any, topic: str) -> Lens:
    if camera_of(info) is None or _is_rectified(topic):
        return Lens()
    return Lens(info.distortion_model, tuple(map(float, _field(info, "d"))))


def _is_rectified(topic: str) -> bool:
    """By the names that image_pipeline and the drivers give: image_rect, image_rect_color, left/rect/image."""
    return bool(re.search(r"(?<![a-z])(rect|rectified|undistorted)(?![a-z])", topic.lower()))


def _field(info: Any, name: str) -> Any:
    return getattr(info, name if hasattr(info, name) else name.upper())  # ROS 1


def frame_of(number: int, color: Any, depth: Any = None, info: Any = None, topic: str = "") -> Frame:
    """From a colour picture, a depth picture or both, and the CameraInfo if there is one.

    A BrokenPictureError concerns this frame alone: drop it and count it. Any other InputError will recur.
    """
    bgr = None if color is None else decode_color(color)
    millimetres = None if depth is None else decode_depth(depth)
    picture = millimetres if bgr is None else bgr
    assert picture is not None
    size = (picture.shape[1], picture.shape[0])
    if millimetres is not None and millimetres.shape[::-1] != size:
        if not math.isclose(millimetres.shape[1] / millimetres.shape[0], size[0] / size[1], rel_tol=0.01):
            height, width = millimetres.shape
            raise _unaligned(f"depth is {width}x{height} and colour {size[0]}x{size[1]}", "")
        millimetres = nearest(millimetres, size)
    camera = camera_of(info, topic) or Camera.typical(*size)
    camera = camera if camera.size == size else camera.resized(*size)
    header = (depth if color is None else color).header
    stamp = nanoseconds(header.stamp)
    return Frame(number, stamp / 1e9, camera, bgr, millimetres, stamp=stamp, optical_frame=header.frame_id)


def is_aligned(color: Any, depth: Any, depth_topic: str, color_info: Any = None, depth_info: Any = None) -> bool:
    """Whether depth was taken from the colour camera's point of view. The same size does not show that."""
    first, second = camera_of(color_info), camera_of(depth_info)
    if first and second:
        return bool(np.abs(first.matrix - second.resized(*first.size).matrix).max() <= _TOLERANCE * first.fx)
    frames = {message.header.frame_id.lstrip("/") for message in (color, depth)} - {""}
    return len(frames) < 2 or bool(re.search(r"(?<![a-z])(aligned|registered)", depth_topic))


def require_aligned(color: Any, depth: Any, depth_topic: str, color_info: Any = None, depth_info: Any = None) -> None:
    if not is_aligned(color, depth, depth_topic, color_info, depth_info):
        frames = f"'{depth.header.frame_id}' against '{color.header.frame_id}'"
        raise _unaligned(f"{depth_topic} has another frame or camera matrix ({frames})", depth_topic)


def _unaligned(cause: str, depth_topic: str) -> InputError:
    device = depth_topic.rsplit("/depth", 1)[0] if "/depth" in depth_topic else "..."
    return InputError(
        f"depth is not aligned to colour: {cause}; use {device}/{_ALIGNED_TOPIC} "
        "(realsense-ros: align_depth.enable:=true), or set depth_topic to 'none'"
    )


def detections_of(message: Any) -> Detections:
    """From vision_msgs or yolo_msgs, with the likeliest class of each box as its label."""
    if len(message.detections) > MAX_BOXES_A_FRAME:
        raise InputError(f"more than the limit of {MAX_BOXES_A_FRAME:,} boxes a frame")
    boxes = np.array([_box(detection.bbox) for detection in message.detections], dtype=float).reshape(-1, 4)
    best = [_likeliest(detection) for detection in message.detections]
    return Detections(boxes, np.array([score for score, _ in best], dtype=float), [label for _, label in best])


def _box(box: Any) -> tuple[float, ...]:
    """Upright, around a box that may be turned."""
    center = getattr(box.center, "position", box.center)  # vision_msgs before 4.0 had no `position`
    cos, sin = np.abs([np.cos(box.center.theta), np.sin(box.center.theta)])
    across, down = (box.size.x, box.size.y) if hasattr(box, "size") else (box.size_x, box.size_y)
    width, height = across * cos + down * sin, across * sin + down * cos
    return center.x - width / 2, center.y - height / 2, width, height


def _likeliest(detection: Any) -> tuple[float, str]:
    if hasattr(detection, "class_name"):
        return detection.score, detection.class_name[:MAX_LABEL_LENGTH] or str(detection.class_id)
    return max(map(_hypothesis, detection.results), default=(1.0, ""))


def _hypothesis(result: Any) -> tuple[float, str]:
    if hasattr(result, "hypothesis"):
        return result.hypothesis.score, result.hypothesis.class_id[:MAX_LABEL_LENGTH]
    return result.score, str(result.id)  # ROS 1

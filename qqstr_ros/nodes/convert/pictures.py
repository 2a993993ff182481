"""Frames and their pictures."""

from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Vector3
from sensor_msgs.msg import CameraInfo, CompressedImage

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import (
    flat,
    pack_image,
    pack_points,
    refusing,
    shaped,
    unpack_image,
    unpack_points,
    xyz,
)
from qqstr_ros.nodes.convert.perceived import pack_camera, pack_evidence, unpack_camera, unpack_evidence
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.checks import checked_frame
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.rectification import GRID
from qqstr_ros.sources.pictures import decode_picture

UNNAMED_WORLD = "world"  # the frame of poses that came with a file


def pack_frame(frame: Frame, compress: bool = False) -> Any:
    """All but the header and the capture, which the camera node fills."""
    message = msg.Frame(
        camera=pack_camera(frame.camera),
        detections=[] if frame.detections is None else [pack_evidence(frame.detections)],
        mask=[] if frame.mask is None else [pack_image(frame.mask.astype(np.int32))],
        pose=flat(frame.pose, "d"),
        gravity=pack_points(frame.gravity, Vector3),
        grippers=pack_points(frame.grippers),
        rectification=flat(frame.rectification, "d"),
    )
    for name, picture, format_ in (("color", frame.color, "jpeg"), ("depth", frame.depth, "png")):
        if picture is not None and compress:
            setattr(message, f"compressed_{name}", _compress(picture, format_))
        elif picture is not None:
            setattr(message, name, pack_image(picture))
    return message


@refusing
def unpack_frame(message: Any) -> Frame:
    frame = Frame(
        message.capture.number,
        message.capture.time,
        unpack_camera(message.camera),
        _picture(message.color, message.compressed_color),
        _picture(message.depth, message.compressed_depth),
        detections=unpack_evidence(message.detections[0]) if message.detections else None,
        fixed_frame=""
        if message.capture.fixed_frame in (UNNAMED_WORLD, message.capture.optical_frame)
        else message.capture.fixed_frame,
        mask=unpack_image(message.mask[0]) if message.mask else None,
        pose=shaped(message.pose, (4, 4)),
        gravity=np.array(xyz(message.gravity[0])) if message.gravity else None,
        grippers=unpack_points(message.grippers),
        rectification=shaped(message.rectification, (GRID, GRID, 2)),
    )
    return checked_frame(frame)


def pack_camera_info(camera: Camera) -> Any:
    return CameraInfo(
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[camera.matrix, np.zeros(3)].ravel(),
    )


def _compress(picture: np.ndarray, format_: str) -> Any:
    message = CompressedImage(format=format_)
    message.data.frombytes(cv2.imencode(f".{format_}", picture)[1].tobytes())
    return message


def _picture(raw: Any, compressed: Any) -> np.ndarray | None:
    if compressed.data:
        return decode_picture(bytes(compressed.data), "a frame's picture")
    return unpack_image(raw) if raw.data else None

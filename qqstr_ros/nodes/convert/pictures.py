"""Frames and their pictures."""

from typing import Any

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

import qqstr_ros.msg as msg
from qqstr_ros.nodes.convert.arrays import pack_arrays, refusing, unpack_arrays
from qqstr_ros.nodes.convert.perceived import pack_camera, pack_evidence, unpack_camera, unpack_evidence
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.checks import checked_frame
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sources.pictures import decode_picture

UNNAMED_WORLD = "world"  # the frame of poses that came with a file
_NOT_ARRAYS = ("number", "time", "stamp", "optical_frame", "fixed_frame", "camera", "color", "depth", "detections")


def pack_frame(frame: Frame, compress: bool = False) -> Any:
    """All but the header and the capture, which the camera node fills."""
    message = msg.Frame(
        camera=pack_camera(frame.camera),
        detections=[] if frame.detections is None else [pack_evidence(frame.detections)],
        arrays=pack_arrays(frame, skip=_NOT_ARRAYS),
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
        **unpack_arrays(message.arrays),
    )
    return checked_frame(frame)


def pack_image(picture: np.ndarray) -> Any:
    """A BGR picture, or depth in millimetres."""
    height, width = picture.shape[:2]
    encoding = "bgr8" if picture.ndim == 3 else "16UC1"
    message = Image(height=height, width=width, encoding=encoding, step=picture.nbytes // height)
    message.data.frombytes(np.ascontiguousarray(picture).data.cast("B"))
    return message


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
    if raw.encoding == "bgr8":
        return np.frombuffer(raw.data, np.uint8).reshape(raw.height, raw.width, 3)
    return np.frombuffer(raw.data, np.uint16).reshape(raw.height, raw.width) if raw.data else None

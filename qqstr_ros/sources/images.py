"""Decodes ROS Image and CompressedImage messages, from rclpy or from a bag."""

import struct
from typing import Any

import cv2
import numpy as np

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import require_picture_size
from qqstr_ros.sources.pictures import BrokenPictureError, decode_picture, to_millimetres

# An encoding's type, channels and conversion to BGR.
_COLORS: dict[str, tuple[str, int, int | None]] = {
    "bgr8": ("u1", 3, None),
    "8uc3": ("u1", 3, None),
    "bgr16": ("u2", 3, None),
    "rgb8": ("u1", 3, cv2.COLOR_RGB2BGR),
    "rgb16": ("u2", 3, cv2.COLOR_RGB2BGR),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "8uc4": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2BGR),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "8uc1": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "mono16": ("u2", 1, cv2.COLOR_GRAY2BGR),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": ("u1", 1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr8": ("u1", 1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg8": ("u1", 1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg8": ("u1", 1, cv2.COLOR_BayerGRBG2BGR),
}
COLOR_ENCODINGS = frozenset(_COLORS)
_DEPTHS = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4", "64fc1": "f8"}
_MASKS = {"mono8": "u1", "8uc1": "u1", "mono16": "u2", "16uc1": "u2", "32sc1": "i4"}
# What compressed_depth_image_transport puts before the PNG. For floats, metres = a / (value - b).
_DEPTH_HEADER = struct.Struct("<iff")
_PNG, _JPEG = b"\x89PNG", b"\xff\xd8"


def encoding_of(message: Any) -> str:
    """In lower case. For a compressed picture, what it was before; "jpeg" or "png" if that is not said."""
    return (message.encoding if hasattr(message, "encoding") else message.format.split(";")[0]).strip().lower()


def decode_color(message: Any) -> np.ndarray:
    """(h, w, 3) uint8 BGR."""
    if hasattr(message, "format"):
        picture = decode_picture(bytes(message.data), "colour", cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        return cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if "compressed rgb" in message.format else picture
    kind, channels, conversion = _look_up(_COLORS, message, "colour")
    picture = _pixels(message, kind, channels)
    picture = picture if kind == "u1" else (picture >> 8).astype(np.uint8)
    try:
        return picture.copy() if conversion is None else cv2.cvtColor(picture, conversion)
    except cv2.error as error:
        raise BrokenPictureError(f"colour: {message.encoding} cannot be {message.width} pixels wide") from error


def decode_depth(message: Any) -> np.ndarray:
    """(h, w) uint16 millimetres, 0 where unknown."""
    if not hasattr(message, "format"):
        return to_millimetres(_pixels(message, _look_up(_DEPTHS, message, "depth"), 1).copy())
    data = bytes(message.data)
    if data.startswith(_JPEG):
        raise InputError("depth is sent as JPEG, which destroys its values; use the raw or compressedDepth topic")
    if "rvl" in message.format:
        raise InputError("depth is compressed with RVL; set the compressedDepth transport's format to png")
    has_header = not data.startswith(_PNG)
    values = decode_picture(data[_DEPTH_HEADER.size * has_header :], "depth")
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("depth is sent as an 8-bit or colour picture; use the raw or compressedDepth topic")
    if has_header and encoding_of(message) == "32fc1":
        _, a, b = _DEPTH_HEADER.unpack_from(data)
        with np.errstate(divide="ignore", invalid="ignore"):
            return to_millimetres(np.where(values > 0, a / (values.astype(np.float32) - b), 0))
    return values


def decode_mask(message: Any) -> np.ndarray:
    if hasattr(message, "format"):
        return decode_picture(bytes(message.data), "mask", cv2.IMREAD_ANYDEPTH)
    return _pixels(message, _look_up(_MASKS, message, "mask"), 1).copy()


def _look_up(table: dict[str, Any], message: Any, part: str) -> Any:
    if encoding_of(message) not in table:
        raise InputError(f"{part} has the encoding '{message.encoding}'; those known are {', '.join(table)}")
    return table[encoding_of(message)]


def _pixels(message: Any, kind: str, channels: int) -> np.ndarray:
    """The rows less their padding, in this machine's byte order. It may be a view of the message."""
    width, height = message.width, message.height
    stored = np.dtype(f"{'>' if message.is_bigendian else '<'}{kind}")
    row = width * channels * stored.itemsize
    if not (width and height):
        raise BrokenPictureError("the picture is empty")
    require_picture_size(width, height, "picture")
    step = message.step or row
    if step < row or len(message.data) < step * height:
        raise BrokenPictureError("the picture is cut short")
    strides = (step, channels * stored.itemsize, stored.itemsize)
    pixels = np.ndarray((height, width, channels), stored, message.data, strides=strides).astype(kind, copy=False)
    return pixels[..., 0] if channels == 1 else pixels

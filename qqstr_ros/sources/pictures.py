"""Decodes colour, depth and mask pictures, and scales frames."""

import io
import warnings
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.limits import MAX_PICTURE_SIDE, require_picture_size

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
_MAX_MILLIMETRES = np.iinfo(np.uint16).max


class BrokenPictureError(InputError):
    """A picture is cut short or corrupt. In a stream, that costs one frame and not the run."""


def picture_size(data: bytes, place: object) -> tuple[int, int]:
    """From the header alone, so that an oversized picture is refused before it is decoded."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
                size, kind = picture.size, picture.format
                picture.verify()  # a PNG's checksums, of which OpenCV would complain on the terminal
    except Image.DecompressionBombError as error:
        raise InputError(f"{place}: the picture is beyond the limit of {MAX_PICTURE_SIDE} pixels a side") from error
    except UnidentifiedImageError as error:
        raise BrokenPictureError(f"{place}: not a picture ({', '.join(_FORMATS)})") from error
    except (OSError, ValueError, SyntaxError, IndexError) as error:
        raise BrokenPictureError(f"{place}: the picture is cut short or corrupt") from error
    require_picture_size(*size, place)
    if kind == "JPEG" and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):  # OpenCV would fill the rest with grey
        raise BrokenPictureError(f"{place}: the picture is cut short")
    return size


def decode_picture(data: bytes, place: object, flags: int = cv2.IMREAD_UNCHANGED) -> np.ndarray:
    picture_size(data, place)
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if picture is None:
        raise BrokenPictureError(f"{place}: the picture is corrupt")
    return picture


def read_color(path: Path) -> np.ndarray:
    return decode_picture(path.read_bytes(), path, cv2.IMREAD_COLOR)


def read_depth(path: Path) -> np.ndarray:
    depth = decode_picture(path.read_bytes(), path)
    if depth.ndim == 3 and (depth[..., 0] == depth[..., 1]).all():
        depth = np.ascontiguousarray(depth[..., 0])
    if depth.ndim == 3 or depth.dtype.itemsize == 1:
        raise InputError(f"{path}: depth must be a 16-bit grey picture in millimetres, and this one is 8-bit or colour")
    return to_millimetres(depth)


def read_mask(path: Path) -> np.ndarray:
    mask = decode_picture(path.read_bytes(), path)
    if mask.ndim == 2:
        return mask if mask.dtype.kind in "iu" else mask.astype(np.int32)
    # A colour for each object, as in a palette picture. Its alpha is ignored.
    blue, green, red = (mask[..., channel].astype(np.int64) for channel in range(3))
    if (blue == green).all() and (blue == red).all():
        return np.ascontiguousarray(mask[..., 0])
    colors = blue | green << 16 | red << 32
    return np.searchsorted(np.union1d(colors, [0]), colors).astype(np.int32)


def to_millimetres(depth: np.ndarray) -> np.ndarray:
    """Whole numbers are millimetres and floats are metres, as in ROS. What is no distance becomes 0.

    Some drivers send floats in millimetres. No depth camera sees only what is over 65 m away, which tells them.
    """
    if depth.dtype == np.uint16:
        return depth
    with np.errstate(invalid="ignore", over="ignore"):
        in_metres = depth.dtype.kind == "f" and ((depth > 0) & (depth < _MAX_MILLIMETRES / 1000)).any()
        millimetres = np.rint(depth * 1000 if in_metres else depth)
        return np.where((millimetres > 0) & (millimetres <= _MAX_MILLIMETRES), millimetres, 0).astype(np.uint16)


def resized(frame: Frame, size: tuple[int, int] | None) -> Frame:
    """The frame with its pictures, boxes and intrinsics scaled to `size`."""
    if size is None or size == frame.camera.size:
        return frame
    detections = frame.detections
    if detections is not None:
        scale = np.tile(np.divide(size, frame.camera.size), 2)
        detections = replace(detections, boxes=detections.boxes * scale)
    return replace(
        frame,
        camera=frame.camera.resized(*size),
        color=None if frame.color is None else cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA),
        depth=None if frame.depth is None else nearest(frame.depth, size),
        mask=None if frame.mask is None else nearest(frame.mask, size),
        detections=detections,
    )


def nearest(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scaled with no blending, which would invent depths and objects along edges."""
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST_EXACT)

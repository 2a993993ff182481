"""Checks what comes from a user's arrays or from a topic, and gives it the types that the kernels take."""

import math
from collections.abc import Sequence
from dataclasses import astuple, replace
from numbers import Real
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import APPEARANCE_SIZE, Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.limits import MAX_BOXES_A_FRAME, require_picture_size
from qqstr_ros.scene.patches import PATCH
from qqstr_ros.scene.rectification import GRID
from qqstr_ros.scene.shapes import SHAPE

_BY_BOX = {
    "flags": ((), np.uint8),
    "instances": ((), np.int32),
    "appearance": ((APPEARANCE_SIZE,), np.float32),
    "centers": ((3,), np.float64),
    "extents": ((3,), np.float64),
    "uprights": ((6,), np.float64),
}
_BY_FRAME: dict[str, tuple[int | None, ...]] = {"support": (4,), "gravity": (3,), "grippers": (None, 3)}


def as_array(name: str, values: Any, shape: tuple[int | None, ...], kind: Any = np.float64) -> np.ndarray:
    """A contiguous array of this type and shape, in which None is any length. A torch tensor will do."""
    try:
        array = np.asarray(values.detach().cpu().double() if hasattr(values, "detach") else values)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"it holds {array.dtype}")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error
    if not array.size and shape[0] in (0, None) and None not in shape[1:]:
        array = array.reshape(0, *shape[1:])
    if array.ndim != len(shape) or any(side not in (None, own) for side, own in zip(shape, array.shape, strict=True)):
        raise InputError(f"{name} must have the shape {str(shape).replace('None', 'n')}, not {array.shape}")
    with np.errstate(invalid="ignore", over="ignore"):
        return np.require(array, kind, ("C", "A", "W"))


def as_labels(labels: Any) -> list[str]:
    """Class numbers read the same whether they come as integers, floats or a tensor."""
    values = labels.tolist() if hasattr(labels, "tolist") else labels
    values = (value.item() if getattr(value, "ndim", 1) == 0 else value for value in values)
    return [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]


def box_arrays(detections: Detections) -> tuple[np.ndarray, np.ndarray]:
    """The boxes and scores, once the labels are known to match them."""
    boxes, scores, labels = detections.boxes, detections.scores, detections.labels
    if not (_is_plain(boxes) and boxes.shape[1:] == (4,)):
        boxes = as_array("boxes, for x, y, w and h,", boxes, (None, 4))
    count = len(boxes)
    if count > MAX_BOXES_A_FRAME:
        raise InputError(f"{count} boxes in one frame; the limit is {MAX_BOXES_A_FRAME}")
    if labels is not None and (isinstance(labels, str) or not hasattr(labels, "__len__") or len(labels) != count):
        raise InputError(f"{count} boxes need a sequence of {count} labels, not {labels!r:.60}")
    if scores is not None and not (_is_plain(scores) and scores.shape == (count,)):
        scores = as_array(f"the scores of {count} boxes", scores, (count,))
    return np.array(boxes, np.float64, order="C"), np.ones(count) if scores is None else np.array(scores, np.float64)


def _is_plain(values: Any) -> bool:
    return type(values) is np.ndarray and values.dtype.kind in "iuf"


def checked_camera(camera: Camera) -> Camera:
    if not all(isinstance(value, Real) and math.isfinite(value) for value in astuple(camera)):
        raise InputError(f"the camera's size and intrinsics must be finite numbers, not {astuple(camera)}")
    require_picture_size(camera.width, camera.height, "camera")
    if not 1e-3 < min(camera.fx, camera.fy) <= max(camera.fx, camera.fy, abs(camera.cx), abs(camera.cy)) < 1e7:
        raise InputError(f"the camera's focal lengths must be positive, and in pixels like its centre: {camera}")
    return Camera(int(camera.width), int(camera.height), *map(float, astuple(camera)[2:]))


def checked_matrix(name: str, values: Any, size: int) -> np.ndarray:
    matrix = as_array(name, values, (size, size))
    if not (abs(matrix).max() < 1e12 and abs(np.linalg.det(matrix)) > 1e-9):
        raise InputError(f"{name} must be a finite, invertible {size}x{size} matrix")
    return matrix.copy()


def checked_detections(found: Detections) -> Detections:
    boxes, scores = box_arrays(found)
    count, labels = len(boxes), found.labels
    checked = Detections(boxes, None if found.scores is None else scores, None if labels is None else as_labels(labels))
    for name, (shape, kind) in _BY_BOX.items():
        if (values := getattr(found, name)) is not None:
            setattr(checked, name, as_array(f"the {name} of {count} boxes", values, (count, *shape), kind))
    for name, whole in _BY_FRAME.items():
        if (values := getattr(found, name)) is not None:
            setattr(checked, name, as_array(name, values, whole))
    for name, size in (("pose", 4), ("given_pose", 4), ("motion", 3)):
        if (values := getattr(found, name)) is not None:
            setattr(checked, name, checked_matrix(name, values, size))
    for name, number in (("depth", np.float32), ("backdrop", np.bool_)):
        if (values := getattr(found, name)) is not None:
            grid = as_array(f"the {name} map", values, (None, None), number)
            setattr(checked, name, grid if grid.size else None)
    checked.patches = None if found.patches is None else checked_records("patches", found.patches, PATCH, count)
    checked.shapes = None if found.shapes is None else checked_records("shapes", found.shapes, SHAPE, count)
    checked.noise = None if found.noise is None else checked_noise(found.noise)
    checked.camera = None if found.camera is None else checked_camera(found.camera)
    return checked


def checked_noise(noise: Any) -> float:
    if not (isinstance(noise, Real) and 0 <= float(noise) < 1e3):
        raise InputError(f"the depth's noise must be a finite number of at least 0, not {noise!r:.60}")
    return float(noise)


def checked_records(name: str, records: Any, kind: np.dtype, count: int | None = None) -> np.ndarray:
    if getattr(records, "dtype", None) != kind or records.ndim != 1 or count not in (None, len(records)):
        raise InputError(f"{name} must be a row of {'' if count is None else f'{count} '}records of this version")
    return np.require(records, requirements=("C", "A", "W"))


def checked_frame(frame: Frame) -> Frame:
    camera = checked_camera(frame.camera)
    size = camera.height, camera.width
    checked = replace(frame, camera=camera)
    if frame.color is not None:
        checked.color = _picture("color", frame.color, (*size, 3), np.uint8, "8-bit blue, green and red")
    if frame.depth is not None:
        checked.depth = _picture("depth", frame.depth, size, np.uint16, "whole millimetres, up to 65535")
    if frame.mask is not None:
        checked.mask = _picture("mask", frame.mask, size, None, "a whole number for each object")
    if frame.detections is not None:
        checked.detections = checked_detections(frame.detections)
    if frame.pose is not None:
        checked.pose = checked_matrix("pose", frame.pose, 4)
    if frame.gravity is not None:
        gravity = as_array("gravity", frame.gravity, (3,))
        checked.gravity = gravity / length if 0 < (length := math.hypot(*gravity)) < math.inf else None
    if frame.grippers is not None:
        grippers = as_array("grippers", frame.grippers, (None, 3))
        checked.grippers = np.where((abs(grippers) < 1e6).all(axis=1, keepdims=True), grippers, np.nan)
    if frame.rectification is not None:
        checked.rectification = np.nan_to_num(as_array("rectification", frame.rectification, (GRID, GRID, 2)))
    return checked


def _picture(name: str, values: Any, shape: Sequence[int], kind: Any, meaning: str) -> np.ndarray:
    picture = np.asarray(values)
    if picture.shape != shape:
        raise InputError(f"Frame.{name} has the shape {picture.shape}, where the camera's size needs {shape}")
    if picture.dtype != kind and not (picture.dtype.kind in "biu" and _fits(picture, kind)):
        raise InputError(f"Frame.{name} must hold {meaning}, not these {picture.dtype} values")
    return np.ascontiguousarray(picture, kind or picture.dtype.newbyteorder("="))


def _fits(picture: np.ndarray, kind: Any) -> bool:
    return kind is None or 0 <= picture.min() <= picture.max() <= np.iinfo(kind).max

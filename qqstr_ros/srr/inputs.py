"""The optional parts of a caller's detections, in the types that the kernels were compiled for."""

import math

import numpy as np

from qqstr_ros.scene.checks import as_array, checked_records
from qqstr_ros.scene.detections import APPEARANCE_SIZE, Detections
from qqstr_ros.scene.shapes import SHAPE

_NO_DEPTH = np.zeros((0, 0), np.float32)
_NO_BACKDROP = np.zeros((0, 0), np.bool_)
_NO_GRIPPERS = np.zeros((0, 3))
_EXTRAS = (
    ("flags", "flags", (), 0),
    ("instances", "instance", (), 0),
    ("centers", "center", (3,), math.nan),
    ("extents", "extent", (3,), math.nan),
    ("appearance", "appearance", (APPEARANCE_SIZE,), math.nan),
)


def depth_map(detections: Detections) -> np.ndarray:
    if detections.depth is None:
        return _NO_DEPTH
    return as_array("the depth map", detections.depth, (None, None), np.float32)


def backdrop_map(detections: Detections) -> np.ndarray:
    if detections.backdrop is None or detections.depth is not None:
        return _NO_BACKDROP
    return as_array("the backdrop map", detections.backdrop, (None, None), np.bool_)


def gripper_points(detections: Detections) -> np.ndarray:
    return _NO_GRIPPERS if detections.grippers is None else as_array("grippers", detections.grippers, (None, 3))


def fill_extras(extras: np.ndarray, detections: Detections, count: int) -> None:
    for name, field, shape, absent in _EXTRAS:
        values = getattr(detections, name)
        kind = extras.dtype[field].base
        extras[field][:count] = absent if values is None else as_array(name, values, (count, *shape), kind)
    extras["bounds"][:count] = math.nan if detections.shapes is None else _bounds(detections.shapes, count)


def _bounds(shapes: np.ndarray, count: int) -> np.ndarray:
    shapes = checked_records("shapes", shapes, SHAPE, count)
    along, base = np.array([shapes["low_y"], shapes["high_y"]]) - shapes["y"], shapes["low_z"] * ~shapes["cut_bottom"]
    return np.where(
        (shapes["depth"] > 0) & (shapes["level"] > 0), [*along, base, shapes["high_z"], shapes["farthest"]], math.nan
    ).T

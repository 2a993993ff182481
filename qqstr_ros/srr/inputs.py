"""The optional parts of a caller's detections, in the types that the kernels were compiled for."""

import math

import numpy as np

from qqstr_ros.scene.checks import as_array
from qqstr_ros.scene.detections import APPEARANCE_SIZE, Detections

_NO_DEPTH = np.zeros((0, 0), np.float32)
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


def gripper_points(detections: Detections) -> np.ndarray:
    return _NO_GRIPPERS if detections.grippers is None else as_array("grippers", detections.grippers, (None, 3))


def fill_extras(extras: np.ndarray, detections: Detections, count: int) -> None:
    for name, field, shape, absent in _EXTRAS:
        values = getattr(detections, name)
        kind = extras.dtype[field].base
        extras[field][:count] = absent if values is None else as_array(name, values, (count, *shape), kind)

"""Checks a caller's detections, and gives them the types that the kernels were compiled for."""

import math

import numpy as np

from qqstr_ros.scene.detections import APPEARANCE_SIZE, Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_BOXES_A_FRAME

_NO_DEPTH = np.zeros((0, 0), np.float32)
_EXTRAS = (
    ("flags", "flags", (), 0),
    ("centers", "center", (3,), math.nan),
    ("extents", "extent", (3,), math.nan),
    ("appearance", "appearance", (APPEARANCE_SIZE,), math.nan),
)


def box_arrays(detections: Detections, time: float) -> tuple[np.ndarray, np.ndarray]:
    """The boxes and scores as fresh float64 arrays."""
    try:
        boxes = np.array(detections.boxes, np.float64, order="C")
        scores = np.ones(len(boxes)) if detections.scores is None else np.array(detections.scores, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"boxes and scores must be arrays of numbers: {error}") from error
    count = len(boxes)
    if boxes.shape != (count, 4):
        if count:
            raise InputError(f"boxes must have the shape (n, 4), for x, y, w and h, not {boxes.shape}")
        boxes = np.empty((0, 4))
    if scores.shape != (count,):
        raise InputError(f"{count} boxes need scores of the shape ({count},), not {scores.shape}")
    if detections.labels is not None and (len(detections.labels) != count or isinstance(detections.labels, str)):
        raise InputError(f"{count} boxes need a sequence of {count} labels, not {detections.labels!r:.60}")
    if count > MAX_BOXES_A_FRAME:
        raise InputError(f"{count} boxes in one frame; the limit is {MAX_BOXES_A_FRAME}")
    if not math.isfinite(time):
        raise InputError(f"time must be a finite number of seconds, not {time}")
    return boxes, scores


def depth_map(detections: Detections) -> np.ndarray:
    if detections.depth is None:
        return _NO_DEPTH
    if np.ndim(detections.depth) != 2:
        raise InputError(f"depth must be a map of the shape (rows, columns), not {np.shape(detections.depth)}")
    return np.require(detections.depth, np.float32, ["C", "A", "W"])


def fill_extras(extras: np.ndarray, detections: Detections) -> None:
    count = len(detections)
    for name, field, shape, absent in _EXTRAS:
        values = getattr(detections, name)
        if values is not None and count and np.shape(values) != (count, *shape):
            raise InputError(f"{count} boxes need {name} of the shape {(count, *shape)}, not {np.shape(values)}")
        extras[field][:count] = absent if values is None or not count else values

"""The form and size of an object from one view of it, whatever its pose and though part of it is covered."""

import math

import numpy as np

from qqstr_ros.perception.shapes.samples import SELF
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.network import Model
from qqstr_ros.scene.patches import INNER, MARGIN
from qqstr_ros.scene.records import Rows
from qqstr_ros.scene.shapes import Shape

CHANNELS = 8
_RIM = 2  # samples round the box that the network sees
_SIDE = INNER + 2 * _RIM
_SMALLEST = 7  # pixels a side
_MOST_COVERED = 0.6
_LEAST_ERROR = -3.5  # log share


def is_judgeable(shapes: np.ndarray) -> np.ndarray:
    sides = np.minimum(shapes["right"] - shapes["left"], shapes["bottom"] - shapes["top"])
    in_view = (shapes["covered"] <= _MOST_COVERED) & (shapes["base_hidden"] <= _MOST_COVERED * INNER)
    return (shapes["area"] > 0) & (sides >= _SMALLEST) & ~shapes["border"] & in_view


def judge_forms(shapes: np.ndarray, patches: np.ndarray, covers: np.ndarray, rows: np.ndarray, network: Model) -> None:
    """The network gives a logit for each form, then log(diameter / span) and its log error."""
    results = network(form_features(shapes, patches, covers, rows)).astype(float)
    spans = np.sqrt(shapes["area"][rows] / shapes["fill"][rows])
    shapes["forms"][rows] = results[:, :-2] - np.logaddexp.reduce(results[:, :-2], axis=1, keepdims=True)
    shapes["diameter"][rows] = np.exp(results[:, -2]) * np.where(shapes["size"][rows], shapes["size"][rows], spans)
    shapes["diameter_error"][rows] = np.exp(results[:, -1].clip(_LEAST_ERROR))


@kernel
def form_features(shapes: Rows[Shape], patches: np.ndarray, covers: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(n, CHANNELS, 24, 24): outline, occluders, shading, relief and how far to trust it, and the box's sides."""
    features = np.zeros((len(rows), CHANNELS, _SIDE, _SIDE), np.float32)
    for index, row in enumerate(rows):
        shape, patch, out = shapes[row], patches[row], features[index]
        width, height = shape.right - shape.left, shape.bottom - shape.top
        for y in range(_SIDE):
            for x in range(_SIDE):
                v, u = y + MARGIN - _RIM, x + MARGIN - _RIM
                own, z = patch.owner[v, u] == SELF, patch.depth[v, u] * 0.001
                grey = 12.0 + patch.color[v, u, 0] + patch.color[v, u, 1] + patch.color[v, u, 2]
                out[0, y, x], out[1, y, x] = own, covers[row, v, u]
                out[2, y, x] = own * min(max(4 * (grey / shape.brightness - 1), -2), 2)
                if own and z > 0 and shape.depth > 0:
                    out[3, y, x] = min(max((z - shape.depth) / (0.25 * shape.size + shape.noise), -3), 3)
                    out[4, y, x] = shape.size / (shape.size + 8 * shape.noise)
                out[5, y, x], out[6, y, x], out[7, y, x] = 2 * math.log(width / height), 12 / width, 12 / height
    return features

"""Extends a mask along its own surface."""

import numpy as np

from qqstr_ros.perception.detectors.pieces import continuous, surface_gap
from qqstr_ros.perception.segmenter.keyframe import Keyframe
from qqstr_ros.scene.compiled import kernel

_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def flooded(keyframe: Keyframe, mask: np.ndarray, free: np.ndarray) -> np.ndarray:
    """With the free pixels that it reaches without a step in depth."""
    if (surfaces := keyframe.request.surfaces) is not None:
        _flood(mask := mask.copy(), free, keyframe.view.depth, surface_gap(keyframe.view.camera.fx, surfaces.noise))
    return mask


@kernel
def _flood(mask: np.ndarray, free: np.ndarray, depth: np.ndarray, gap: tuple[float, float]) -> None:
    height, width = mask.shape
    queue, count = np.empty((mask.size, 2), np.int32), 0
    for y in range(height):
        for x in range(width):
            queue[count, 0], queue[count, 1] = y, x
            count += mask[y, x]
    head = 0
    while head < count:
        y, x = queue[head, 0], queue[head, 1]
        head += 1
        for dy, dx in _STEPS:
            v, u = y + dy, x + dx
            is_free = 0 <= v < height and 0 <= u < width and free[v, u] and not mask[v, u]
            if is_free and continuous(depth[y, x], depth[v, u], gap):
                mask[v, u], queue[count, 0], queue[count, 1] = True, v, u
                count += 1

"""Redraws a depth picture from the colour camera's point of view."""

import numpy as np

from qqstr_ros.scene.camera import Camera, inverse
from qqstr_ros.scene.compiled import kernel


def register(depth: np.ndarray, source: Camera, target: Camera, pose: np.ndarray) -> np.ndarray:
    """Millimetres in `source` to millimetres in `target`. `pose` takes points from the first to the second."""
    mapping = target.matrix @ pose[:3, :3] @ inverse(source.matrix)
    shift = target.matrix @ pose[:3, 3] * 1000
    reach = np.array([target.fx / source.fx, target.fy / source.fy]) * 0.55  # half a pixel, and a little for seams
    registered = np.zeros((target.height, target.width), np.uint16)
    _splat(depth, mapping, shift, reach, registered)
    return registered


@kernel
def _splat(depth: np.ndarray, mapping: np.ndarray, shift: np.ndarray, reach: np.ndarray, out: np.ndarray) -> None:
    """(x z', y z', z') = z · mapping · (u, v, 1) + shift. Each pixel covers its footprint, and the nearest wins."""
    height, width = out.shape
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            z = depth[v, u]
            far = z * (mapping[2, 0] * u + mapping[2, 1] * v + mapping[2, 2]) + shift[2]
            if z == 0 or not 1 <= far < 65535:
                continue
            x = (z * (mapping[0, 0] * u + mapping[0, 1] * v + mapping[0, 2]) + shift[0]) / far
            y = (z * (mapping[1, 0] * u + mapping[1, 1] * v + mapping[1, 2]) + shift[1]) / far
            value = int(far + 0.5)
            for row in range(max(int(y - reach[1] + 1), 0), min(int(y + reach[1] + 1), height)):
                for column in range(max(int(x - reach[0] + 1), 0), min(int(x + reach[0] + 1), width)):
                    if out[row, column] == 0 or value < out[row, column]:
                        out[row, column] = value

"""Tells the pixels that stand out from the support and the walls."""

import cv2
import numpy as np

from qqstr_ros.scene.compiled import kernel

BEYOND = 1.1  # things may be this many times as far away as the support was seen
# Background; an object; a little above the support; the support; no depth.
EMPTY, RAISED, FAINT, LOW, UNKNOWN = range(5)
_CLEARANCE = 0.006  # a support may be this share of its distance from flat
_SMOOTHING = 2.5  # samples
_UNDER = np.ones((9, 9), np.uint8)  # samples across what may lie on a layer


def surface_of(heights: np.ndarray, layers: list[np.ndarray]) -> np.ndarray:
    """How far the support lies above its plane, at each of a grid of samples. `layers` pick the samples of each plane.

    Real depth is warped, so each layer is smoothed rather than flat. A mat or a board counts where it lies.
    """
    surface = np.full(heights.shape, -np.inf, np.float32)
    for index, own in enumerate(layers):
        weights = own.astype(np.float32)
        total, weight = (cv2.GaussianBlur(part, (0, 0), _SMOOTHING) for part in (weights * heights, weights))
        level = (total + 0.02 * heights[own].mean()) / (weight + 0.02)
        solid = cv2.morphologyEx(own.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        lies = cv2.dilate(cv2.morphologyEx(solid, cv2.MORPH_CLOSE, _UNDER), _UNDER[:3, :3]) > 0
        surface = np.where(lies | (index == 0), np.maximum(surface, level), surface)
    return surface


@kernel
def classify(
    depth: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    support: np.ndarray,
    surface: np.ndarray,
    walls: np.ndarray,
    noise: float,
    reach: float,
) -> tuple[np.ndarray, np.ndarray]:
    """What each pixel is, and its height. At a plane d metres from the camera, noise moves a height by d z noise."""
    kinds, heights = np.full(depth.shape, EMPTY, np.uint8), np.zeros(depth.shape, np.float32)
    for row in range(len(y)):
        for column in range(len(x)):
            z, u, v = depth[row, column], x[column], y[row]
            height = (support[0] * u + support[1] * v + support[2]) * z + support[3] - surface[row, column]
            margin = z * (_CLEARANCE + 3 * noise * min(support[3], z))
            heights[row, column] = height
            if z == 0:
                kinds[row, column] = UNKNOWN
            elif -3 * margin <= height <= margin:
                kinds[row, column] = FAINT if height > 0.45 * margin else LOW
            elif height > 0 and z < reach:
                kinds[row, column] = RAISED
                for wall in range(len(walls)):
                    before = (walls[wall, 0] * u + walls[wall, 1] * v + walls[wall, 2]) * z + walls[wall, 3]
                    if before < z * (2.5 * _CLEARANCE + 4 * noise * walls[wall, 3]):
                        kinds[row, column] = EMPTY
    return kinds, heights

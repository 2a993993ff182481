"""Turns a frame's evidence by quarters until gravity points down the picture, for a camera on its side or its head."""

from dataclasses import replace

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections

_QUARTER = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])  # clockwise, in the optical frame
_LEAN = 0.3  # by which gravity must favour another side of the picture


def quarters_for(gravity: np.ndarray | None, quarters: int) -> int:
    """How many clockwise quarter turns make the picture upright. `quarters` holds while that is in doubt."""
    if gravity is None:
        return quarters
    x, y = float(gravity[0]), float(gravity[1])
    downs = y, x, -y, -x
    return downs.index(max(downs)) if max(downs) > downs[quarters] + _LEAN else quarters


def turned_boxes(boxes: np.ndarray, size: tuple[int, int], quarters: int) -> np.ndarray:
    """(n, 4) boxes of a picture of this size."""
    width, height = size
    for _ in range(quarters % 4):
        x, y, w, h = boxes.T
        boxes, width, height = np.column_stack([height - y - h, x, h, w]), height, width
    return boxes


def turned_vectors(vectors: np.ndarray, quarters: int) -> np.ndarray:
    """(..., 2), (..., 3) or (..., 4), with x and y first."""
    vectors = vectors.copy()
    for _ in range(quarters % 4):
        vectors[..., 0], vectors[..., 1] = -vectors[..., 1], vectors[..., 0].copy()
    return vectors


def turned_sizes(sizes: np.ndarray, quarters: int) -> np.ndarray:
    return abs(turned_vectors(sizes, quarters))


def turned_camera(camera: Camera, quarters: int) -> Camera:
    for _ in range(quarters % 4):
        camera = Camera(camera.height, camera.width, camera.fy, camera.fx, camera.height - 1 - camera.cy, camera.cx)
    return camera


def turned(found: Detections, camera: Camera, quarters: int) -> Detections:
    """Positions in the fixed frame stay as they are."""
    upright, turn = turned_camera(camera, quarters), np.linalg.matrix_power(_QUARTER, quarters)
    result = replace(found, camera=upright, boxes=turned_boxes(found.boxes, camera.size, quarters))
    for name in ("centers", "support", "gravity", "grippers"):
        if (vectors := getattr(found, name)) is not None:
            setattr(result, name, turned_vectors(vectors, quarters))
    for name in ("depth", "backdrop"):
        if (grid := getattr(found, name)) is not None:
            setattr(result, name, np.rot90(grid, -quarters).copy())
    if found.extents is not None:
        result.extents = turned_sizes(found.extents, quarters)
    if found.patches is not None:
        result.patches = found.patches.copy()
        for name in found.patches.dtype.names or ():
            result.patches[name] = np.rot90(found.patches[name], -quarters, axes=(1, 2))
    if found.motion is not None:
        pixels = upright.matrix @ turn[:3, :3] @ np.linalg.inv(camera.matrix)
        result.motion = pixels @ found.motion @ np.linalg.inv(pixels)
    if found.pose is not None or found.centers is not None:
        result.pose = turn.T if found.pose is None else found.pose @ turn.T
    if found.given_pose is not None:
        result.given_pose = found.given_pose @ turn.T
    return result

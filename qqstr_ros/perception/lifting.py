"""Each detection's centre and size in metres, from the surface of it that the camera sees."""

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.patches import INNER

_LEAST_SHARE = 0.1  # of an object's cells that must have depth
_TOP_IN_VIEW = 0.2  # sine of the angle from above at which the top tells how far back an object reaches
_SHEET_ANGLE = 0.14  # radians: a flat face wider and taller than this is a screen or a door, not a cube


def lift(
    boxes: np.ndarray, depths: np.ndarray, own: np.ndarray, camera: Camera, support: np.ndarray | None, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and extents, (n, 3) each, from the millimetres in each box's cells and which cells are the object's.

    `noise` is that of 1/z. Both are NaN where too little depth is known.
    """
    scale = camera.fx, camera.fy, camera.fx, camera.fy
    angles = (boxes - (camera.cx + 0.5, camera.cy + 0.5, 0, 0)) / scale
    return _lift(angles, depths, own, np.zeros(4) if support is None else support, noise)


@kernel
def _lift(
    angles: np.ndarray, depths: np.ndarray, own: np.ndarray, support: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    centers, extents = np.full((len(angles), 3), np.nan), np.full((len(angles), 3), np.nan)
    for row in range(len(angles)):
        points = _surface(angles[row], depths[row], own[row], support)
        if points.shape[1] < max(_LEAST_SHARE * own[row].sum(), 3):
            continue
        x, y, w, h = angles[row]
        ray = np.array([x + w / 2, y + h / 2, 1.0])
        z, thickness = _body(points, ray, w, h, support[:3], noise)
        centers[row] = ray * z
        extents[row, 0], extents[row, 1], extents[row, 2] = w * z, h * z, thickness
    return centers, extents


@kernel
def _surface(angle: np.ndarray, depths: np.ndarray, own: np.ndarray, support: np.ndarray) -> np.ndarray:
    """(3, n) points on the object, less those of the table and those far in front of or behind the rest."""
    points, raised, count = np.empty((3, own.size)), np.empty(own.size, np.bool_), 0
    for row in range(INNER):
        for column in range(INNER):
            z = depths[row, column] * 0.001
            if own[row, column] and z > 0:
                x = (angle[0] + angle[2] * (column + 0.5) / INNER) * z
                y = (angle[1] + angle[3] * (row + 0.5) / INNER) * z
                points[0, count], points[1, count], points[2, count] = x, y, z
                raised[count] = abs(support[0] * x + support[1] * y + support[2] * z + support[3]) > 0.004 * z
                count += 1
    points, raised = points[:, :count], raised[:count]
    if count == 0:
        return points[:, raised]
    kept = raised if raised.sum() > count // 4 else np.ones(count, np.bool_)
    middle = np.median(points[2][kept])
    return points[:, kept & (np.abs(points[2] - middle) < middle * (max(angle[2], angle[3]) + 0.01))]


@kernel
def _along(points: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return points[0] * direction[0] + points[1] * direction[1] + points[2] * direction[2]


@kernel
def _span(values: np.ndarray) -> tuple[float, float, float]:
    """The least, the median and the greatest, strays aside."""
    ordered, strays = np.sort(values), len(values) // 25
    return ordered[strays], ordered[len(values) // 2], ordered[-1 - strays]


@kernel
def _body(
    points: np.ndarray, ray: np.ndarray, width: float, height: float, up: np.ndarray, noise: float
) -> tuple[float, float]:
    """The depth of the centre on its ray, and the thickness.

    The top of a cup, ball or box lies over its centre, so a top in view gives the centre. Otherwise the object is
    taken to be as thick as it is wide, unless it is large and flat.
    """
    length = np.sqrt((ray * ray).sum())
    sight = ray / length
    near, middle, far = _span(_along(points, sight))
    narrow = min(width, height) * middle / length
    blur = 3.5 * noise * middle * middle  # what noise alone adds to a span
    from_above = -(sight * up).sum()
    if from_above > _TOP_IN_VIEW:
        heights = _along(points, up)
        low, _, high = _span(heights)
        top_from_above = -high / middle
        if top_from_above > _TOP_IN_VIEW and from_above < 0.9:
            ahead = (sight + from_above * up) / np.sqrt(1 - from_above**2)
            distances = _along(points, ahead)
            top_near, _, top_far = _span(distances[heights >= high - 0.25 * (high - low)])
            center = (top_near + top_far) / 2
            thickness = max(2 * (center - _span(distances)[0]) - blur / 2, 0.05 * narrow)
            return center / (ray * ahead).sum(), thickness
    z_near, z_middle, z_far = _span(points[2])
    if min(width, height) > _SHEET_ANGLE and min(far - near, z_far - z_near) - blur < 0.15 * narrow:
        return z_middle, max(z_far - z_near - blur, 0.05 * narrow)
    return (middle + 0.38 * narrow) / length, max(narrow, z_far - z_near - blur)

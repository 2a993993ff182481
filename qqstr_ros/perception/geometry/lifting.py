"""Each detection's centre and size in metres, from the surface of it that the camera sees."""

import numpy as np

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.patches import INNER

_LEAST_SHARE = 0.1  # of an object's cells that must have depth
_TOP_IN_VIEW = (
    0.1,
    0.35,
)  # sines of the angle from above over which the top comes to tell how far back an object reaches
_SHEET_ANGLE = 0.14  # radians: a flat face wider and taller than this is a screen or a door, not a cube


def lift(
    boxes: np.ndarray, depths: np.ndarray, own: np.ndarray, camera: Camera, support: np.ndarray | None, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and extents, (n, 3) each, from the millimetres in each box's cells and which cells are the object's.

    `noise` is that of 1/z. Both are NaN where too little depth is known.
    """
    return _lift(angles_of(boxes, camera), depths, own, np.zeros(4) if support is None else support, noise)


def angles_of(boxes: np.ndarray, camera: Camera) -> np.ndarray:
    return (boxes - (camera.cx + 0.5, camera.cy + 0.5, 0, 0)) / (camera.fx, camera.fy, camera.fx, camera.fy)


@kernel
def _lift(
    angles: np.ndarray, depths: np.ndarray, own: np.ndarray, support: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    centers, extents = np.full((len(angles), 3), np.nan), np.full((len(angles), 3), np.nan)
    for row in range(len(angles)):
        points = surface_of(angles[row], depths[row], own[row], support)
        if points.shape[1] < max(_LEAST_SHARE * own[row].sum(), 3):
            continue
        x, y, w, h = angles[row, 0], angles[row, 1], angles[row, 2], angles[row, 3]
        x, y = x + w / 2, y + h / 2
        z, thickness = _body(points, x, y, min(w, h), support, noise)
        centers[row, 0], centers[row, 1], centers[row, 2] = x * z, y * z, z
        extents[row, 0], extents[row, 1], extents[row, 2] = w * z, h * z, thickness
    return centers, extents


@kernel
def surface_of(angle: np.ndarray, depths: np.ndarray, own: np.ndarray, support: np.ndarray) -> np.ndarray:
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
    if raised[:count].sum() <= count // 4:
        raised[:] = True
    middle, kept = span_of(points[2, :count], raised)[1], 0
    for index in range(count):
        if raised[index] and abs(points[2, index] - middle) < middle * (max(angle[2], angle[3]) + 0.01):
            for axis in range(3):
                points[axis, kept] = points[axis, index]
            kept += 1
    return points[:, :kept]


@kernel
def along(points: np.ndarray, x: float, y: float, z: float) -> np.ndarray:
    distances = np.empty(points.shape[1])
    for index in range(len(distances)):
        distances[index] = points[0, index] * x + points[1, index] * y + points[2, index] * z
    return distances


@kernel
def span_of(values: np.ndarray, wanted: np.ndarray) -> tuple[float, float, float]:
    """The least, the median and the greatest of the wanted values, strays aside, from a fine histogram."""
    low, high, count = np.inf, -np.inf, 0
    for index in range(len(values)):
        if wanted[index]:
            low, high, count = min(low, values[index]), max(high, values[index]), count + 1
    counts, width = np.zeros(256, np.int64), (high - low + 1e-6) / 256
    for index in range(len(values)):
        if wanted[index]:
            counts[int((values[index] - low) / width)] += 1
    least = median = greatest = low
    below = 0
    for index in range(256):
        value = low + (index + 0.5) * width
        least = value if below <= count // 25 else least
        median = value if below <= count // 2 else median
        greatest = value if below < count - count // 25 else greatest
        below += counts[index]
    return least, median, greatest


@kernel
def _body(points: np.ndarray, x: float, y: float, narrow: float, up: np.ndarray, noise: float) -> tuple[float, float]:
    """The depth of the centre on the ray through (x, y, 1), and the thickness. `narrow` is the lesser angular size.

    The top of a cup, ball or box lies over its centre, so a top in view gives the centre. Otherwise the object is
    taken to be as thick as it is wide, unless it is large and flat.
    """
    length, everything = np.sqrt(x * x + y * y + 1), np.ones(points.shape[1], np.bool_)
    near, middle, far = span_of(along(points, x / length, y / length, 1 / length), everything)
    z_near, z_middle, z_far = span_of(along(points, 0.0, 0.0, 1.0), everything)
    width, blur = narrow * z_middle, 3.5 * noise * middle * middle  # the blur is what noise alone adds to a span
    z, thickness = (middle + 0.38 * width) / length, max(width, z_far - z_near - blur)
    if narrow > _SHEET_ANGLE and min(far - near, z_far - z_near) - blur < 0.15 * width:
        z, thickness = z_middle, max(z_far - z_near - blur, 0.05 * width)
    heights = along(points, up[0], up[1], up[2])
    low, _, high = span_of(heights, everything)
    down = -(x * up[0] + y * up[1] + up[2]) / length  # the sine of the angle from above
    trust = min(ramp(-high / middle, *_TOP_IN_VIEW), ramp(down, 0.95, 0.85))
    if trust > 0:
        level = np.sqrt(1 - down * down)
        ahead = along(points, x / length + down * up[0], y / length + down * up[1], 1 / length + down * up[2]) / level
        top_near, _, top_far = span_of(ahead, heights >= high - 0.25 * (high - low))
        front, _, back = span_of(ahead, everything)
        center = max(top_near + top_far, front + back) / 2
        shift = center / (length * level) - z
        z += trust * (shift if shift > 0 else 0.45 * shift)  # the far part of a top is easily missed
        thickness += trust * (max(2 * (center - front) - blur / 2, 0.05 * width) - thickness)
    return z, thickness

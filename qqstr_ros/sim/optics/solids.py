"""Kernels for a solid before a camera: the pixels that can show it, and its depth along a pixel's ray."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, kernel
from qqstr_ros.sim.shapes import Solid

# A part as one camera sees it. The ray of pixel (u, v), in the part's own frame, is eye + depth * rays @ (u, v, 1).
PLACED = np.dtype(
    [
        ("solid", "i8"),
        ("owner", "i8"),
        ("size", "f8", 3),
        ("center", "f8", 3),  # optical frame
        ("axes", "f8", (3, 3)),  # from its own frame to the optical frame
        ("eye", "f8", 3),
        ("rays", "f8", (3, 3)),
        ("window", "i8", 4),  # first column, first row, last column, last row; inverted if empty
    ]
)

Vector = tuple[float, float, float]
Lens = tuple[float, float, float, float, float, float]  # width, height, fx, fy, cx, cy


@kernel
def place(placed: Record, part: Record, moment: Record, view: np.ndarray, lens: Lens) -> None:
    """Put a body's part before the camera whose pose is `view`."""
    placed.solid = part.solid
    placed.center[:] = 0.0
    placed.axes[:] = 0.0
    for k in range(3):
        placed.size[k] = part.size[k] * moment.scale
        for i in range(3):
            placed.center[i] += view[k, i] * (moment.position[k] - view[k, 3])
            for m in range(3):
                turn = view[k, i] * moment.rotation[k, m]
                placed.center[i] += turn * part.offset[m] * moment.scale
                for j in range(3):
                    placed.axes[i, j] += turn * part.rotation[m, j]
    for j in range(3):
        x, y, z = placed.axes[0, j], placed.axes[1, j], placed.axes[2, j]
        placed.eye[j] = -(x * placed.center[0] + y * placed.center[1] + z * placed.center[2])
        placed.rays[j, 0], placed.rays[j, 1] = x / lens[2], y / lens[3]
        placed.rays[j, 2] = z - x * lens[4] / lens[2] - y * lens[5] / lens[3]
    for axis in range(2):
        low, high = _span(placed, axis, lens[axis], lens[2 + axis], lens[4 + axis])
        placed.window[axis], placed.window[2 + axis] = low, high


@kernel
def _span(placed: Record, axis: int, pixels: float, focal: float, middle: float) -> tuple[int, int]:
    """The first and last pixel along one of the picture's axes that can show the part."""
    if _farthest(placed, axis, 0.0, 1.0)[1] <= 0.0:
        return 0, -1
    if _farthest(placed, axis, 0.0, -1.0)[1] <= 1e-3:
        return 0, int(pixels) - 1
    low, high = middle + focal * _slope(placed, axis, -1.0), middle + focal * _slope(placed, axis, 1.0)
    return max(0, math.ceil(low)), min(int(pixels) - 1, math.floor(high))


@kernel
def _slope(placed: Record, axis: int, side: float) -> float:
    """The extreme s = x / z over a convex solid, by Dinkelbach's iteration: s <- x / z at argmax(x - s z)."""
    slope = placed.center[axis] / placed.center[2]
    for _ in range(4):
        across, depth = _farthest(placed, axis, side, -side * slope)
        slope = across / depth
    return slope


@kernel
def _farthest(placed: Record, axis: int, across: float, ahead: float) -> tuple[float, float]:
    """The solid's farthest point in a direction of the plane of one optical axis and z."""
    a, z = placed.axes[axis], placed.axes[2]
    direction = (across * a[0] + ahead * z[0], across * a[1] + ahead * z[1], across * a[2] + ahead * z[2])
    p = _support(placed.solid, (placed.size[0], placed.size[1], placed.size[2]), direction)
    return placed.center[axis] + _dot((a[0], a[1], a[2]), p), placed.center[2] + _dot((z[0], z[1], z[2]), p)


@kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _support(solid: int, size: Vector, direction: Vector) -> Vector:
    (a, b, c), (x, y, z) = size, direction
    if solid == Solid.BOX:
        return math.copysign(a, x), math.copysign(b, y), math.copysign(c, z)
    if solid == Solid.ELLIPSOID:
        norm = math.sqrt((a * x) ** 2 + (b * y) ** 2 + (c * z) ** 2)
        return a * a * x / norm, b * b * y / norm, c * c * z / norm
    if solid == Solid.CAPSULE:
        reach = a / math.sqrt(_dot(direction, direction))
        return reach * x, reach * y, reach * z + math.copysign(c, z)
    flat = math.sqrt(x * x + y * y) + 1e-12
    radius, level = (b, c) if b * flat + c * z > a * flat - c * z else (a, -c)
    return radius * x / flat, radius * y / flat, level


@kernel
def depth_at(placed: Record, u: int, v: int) -> float:
    """Where the ray of a pixel first meets the part; infinity if it misses."""
    rays, eye = placed.rays, (placed.eye[0], placed.eye[1], placed.eye[2])
    ray = (
        rays[0, 0] * u + rays[0, 1] * v + rays[0, 2],
        rays[1, 0] * u + rays[1, 1] * v + rays[1, 2],
        rays[2, 0] * u + rays[2, 1] * v + rays[2, 2],
    )
    a, b, c = placed.size[0], placed.size[1], placed.size[2]
    if placed.solid == Solid.BOX:
        return _hit_box(eye, ray, (a, b, c))
    if placed.solid == Solid.ELLIPSOID:
        return _hit_ellipsoid(eye, ray, (a, b, c), 0.0)
    depth = _hit_mantle(eye, ray, a, b, c)
    if placed.solid == Solid.CAPSULE:
        return min(depth, _hit_ellipsoid(eye, ray, (a, a, a), c), _hit_ellipsoid(eye, ray, (a, a, a), -c))
    depth = min(depth, _hit_disc(eye, ray, a, -c))
    return depth if placed.solid == Solid.CUP else min(depth, _hit_disc(eye, ray, b, c))


@kernel
def _hit_box(eye: Vector, ray: Vector, size: Vector) -> float:
    enter, leave = -math.inf, math.inf
    for k in range(3):
        middle, half = -eye[k] / (ray[k] + 1e-15), abs(size[k] / (ray[k] + 1e-15))
        enter, leave = max(enter, middle - half), min(leave, middle + half)
    return enter if 0.0 < enter <= leave else math.inf


@kernel
def _roots(a: float, half_b: float, c: float) -> tuple[float, float]:
    discriminant = half_b * half_b - a * c
    if discriminant < 0.0:
        return math.inf, math.inf
    return (-half_b - math.sqrt(discriminant)) / a, (-half_b + math.sqrt(discriminant)) / a


@kernel
def _hit_ellipsoid(eye: Vector, ray: Vector, radii: Vector, level: float) -> float:
    start = (eye[0] / radii[0], eye[1] / radii[1], (eye[2] - level) / radii[2])
    step = (ray[0] / radii[0], ray[1] / radii[1], ray[2] / radii[2])
    depth = _roots(_dot(step, step), _dot(start, step), _dot(start, start) - 1.0)[0]
    return depth if depth > 0.0 else math.inf


@kernel
def _hit_mantle(eye: Vector, ray: Vector, bottom: float, top: float, half: float) -> float:
    """x² + y² = r(z)², with r linear from the bottom radius to the top one."""
    flare = (top - bottom) / (2.0 * half)
    radius, growth = (top + bottom) / 2.0 + flare * eye[2], flare * ray[2]
    nearest = math.inf
    for depth in _roots(
        ray[0] ** 2 + ray[1] ** 2 - growth**2,
        eye[0] * ray[0] + eye[1] * ray[1] - radius * growth,
        eye[0] ** 2 + eye[1] ** 2 - radius**2,
    ):
        if 0.0 < depth < nearest and abs(eye[2] + depth * ray[2]) <= half:
            nearest = depth
    return nearest


@kernel
def _hit_disc(eye: Vector, ray: Vector, radius: float, level: float) -> float:
    depth = (level - eye[2]) / ray[2]
    inside = (eye[0] + depth * ray[0]) ** 2 + (eye[1] + depth * ray[1]) ** 2 <= radius**2
    return depth if depth > 0.0 and inside else math.inf

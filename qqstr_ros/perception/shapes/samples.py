"""Where a patch's samples lie."""

import math

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.patches import INNER, MARGIN, Owner
from qqstr_ros.scene.shapes import Shape

SELF, OTHER, OUTSIDE, NOBODY = int(Owner.SELF), int(Owner.OTHER), int(Owner.OUTSIDE), int(Owner.NOBODY)

Lens = tuple[float, float, float, float]  # fx, fy, cx, cy


@piece
def pixel_of(shape: Shape, row: int, column: int) -> tuple[float, float]:
    u = math.floor(shape.left + (shape.right - shape.left) * (column - MARGIN + 0.5) / INNER)
    return u, math.floor(shape.top + (shape.bottom - shape.top) * (row - MARGIN + 0.5) / INNER)


@piece
def lift(u: float, v: float, z: float, lens: Lens, level: np.ndarray) -> tuple[float, float, float]:
    x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
    return (
        level[0, 0] * x + level[0, 1] * y + level[0, 2] * z + level[0, 3],
        level[1, 0] * x + level[1, 1] * y + level[1, 2] * z + level[1, 3],
        level[2, 0] * x + level[2, 1] * y + level[2, 2] * z + level[2, 3],
    )


@piece
def steadied(shape: Shape, z: float) -> float:
    """A depth, moved towards the median by as much as noise may have moved it away."""
    return z - max(min(z - shape.depth, 1.5 * shape.noise), -1.5 * shape.noise)


@piece
def frays(shape: Shape) -> bool:
    return shape.noise > 0.0005 + 0.0007 * shape.depth**2

"""Where a patch's samples lie. `m` is the record of MEASURES that is being filled in."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.patches import INNER, MARGIN, Owner

SELF, OTHER, OUTSIDE, NOBODY = int(Owner.SELF), int(Owner.OTHER), int(Owner.OUTSIDE), int(Owner.NOBODY)

Lens = tuple[float, float, float, float]  # fx, fy, cx, cy


@piece
def pixel_of(m: Record, row: int, column: int) -> tuple[float, float]:
    u = math.floor(m.left + (m.right - m.left) * (column - MARGIN + 0.5) / INNER)
    return u, math.floor(m.top + (m.bottom - m.top) * (row - MARGIN + 0.5) / INNER)


@piece
def lift(u: float, v: float, z: float, lens: Lens, level: np.ndarray) -> tuple[float, float, float]:
    x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
    return (
        level[0, 0] * x + level[0, 1] * y + level[0, 2] * z + level[0, 3],
        level[1, 0] * x + level[1, 1] * y + level[1, 2] * z + level[1, 3],
        level[2, 0] * x + level[2, 1] * y + level[2, 2] * z + level[2, 3],
    )


@piece
def steadied(m: Record, z: float) -> float:
    """A depth, moved towards the median by as much as noise may have moved it away."""
    return z - max(min(z - m.depth, 1.5 * m.blur), -1.5 * m.blur)


@piece
def frays(m: Record) -> bool:
    return m.blur > 0.0005 + 0.0007 * m.depth**2

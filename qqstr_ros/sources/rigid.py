"""Rigid transforms from the seven numbers that ROS and TUM files use."""

from collections.abc import Sequence

import numpy as np


def pose_matrix(pose: Sequence[float] | np.ndarray) -> np.ndarray:
    """The 4x4 matrix of tx, ty, tz, qx, qy, qz, qw."""
    tx, ty, tz, x, y, z, w = (float(value) for value in pose)
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), tx],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), ty],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), tz],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )

"""Gravity's direction from an accelerometer."""

import math

import numpy as np

_SMOOTHING_SECONDS = 0.3  # it feels every jolt too


class GravityFilter:
    def __init__(self) -> None:
        self._mean: np.ndarray | None = None
        self._time = 0.0

    def update(self, acceleration: np.ndarray, time: float) -> np.ndarray | None:
        """The unit vector that points down, in the axes of `acceleration`; None while there is no reading."""
        kept = math.exp(-abs(time - self._time) / _SMOOTHING_SECONDS)
        self._mean = acceleration if self._mean is None else kept * self._mean + (1 - kept) * acceleration
        self._time = time
        size = np.linalg.norm(self._mean)
        return -self._mean / size if size > 0 else None  # at rest, it feels the support pushing up

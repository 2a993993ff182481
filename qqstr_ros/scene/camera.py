"""Pinhole geometry. The optical frame has x to the right, y down and z forward, in metres."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Camera:
    """Picture size and intrinsics, in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_matrix(cls, width: int, height: int, matrix: np.ndarray) -> "Camera":
        fx, _, cx, _, fy, cy = (float(value) for value in np.ravel(matrix)[:6])
        return cls(width, height, fx, fy, cx, cy)

    @classmethod
    def typical(cls, width: int, height: int) -> "Camera":
        """For uncalibrated input: 64 degrees across the longer side."""
        focal = 0.8 * max(width, height)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]])

    def resized(self, width: int, height: int) -> "Camera":
        """The same camera, for its picture scaled to another size."""
        sx, sy = width / self.width, height / self.height
        return Camera(width, height, self.fx * sx, self.fy * sy, (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) points in the optical frame to (..., 2) pixels."""
        return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)

    def lift(self, pixels: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """(..., 2) pixels at (...) metres of depth to (..., 3) points in the optical frame."""
        z = np.asarray(depth)[..., None]
        return np.concatenate([(pixels - (self.cx, self.cy)) / (self.fx, self.fy) * z, z], axis=-1)


def transform(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Apply a 4x4 rigid transform to (..., 3) points."""
    return points @ pose[:3, :3].T + pose[:3, 3]


def inverse(matrix: np.ndarray) -> np.ndarray:
    """For every frame: numpy 1.26's `inv` and `solve` wake OpenBLAS's threads, which then spin on every core."""
    if not np.isfinite(matrix).all():  # as `inv` does, so that the reasoner can refuse a bad pose by name
        return np.full(matrix.shape, np.nan)
    return np.linalg.lstsq(matrix, np.eye(len(matrix)), rcond=None)[0]

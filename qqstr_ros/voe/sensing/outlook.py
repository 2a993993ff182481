"""One frame's geometry: where up is, how noisy depth is, and where something could be hiding."""

import math
from functools import cached_property

import cv2
import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections

Point = tuple[float, float, float]

_UPRIGHT = np.array([0.0, -1.0, 0.0, 0.0])


def depth_noise(depth: np.ndarray) -> float:
    """The standard deviation of 1/z, from second differences, which are zero on any plane."""
    rows = depth[::3]
    nearness = np.divide(1, rows, out=np.full(rows.shape, np.nan, np.float32), where=rows > 0)
    bends = np.abs(nearness[:, :-4] - 2 * nearness[:, 2:-2] + nearness[:, 4:])
    bends = bends[np.isfinite(bends)]
    return 0.75 * float(np.median(bends)) if len(bends) else 0.0


class Outlook:
    """The level frame has x to the right, y ahead and z up from the support, and stays with the reference view.

    `turn` takes this frame's optical frame to the reference view's; None if they are the same. `support` is
    the level plane that things stand on, if one is known.
    """

    def __init__(
        self,
        evidence: Detections,
        camera: Camera,
        time: float,
        noise: float = 0.0,
        turn: np.ndarray | None = None,
        support: np.ndarray | None = None,
    ) -> None:
        self.camera, self.time, self.noise, self.turn = camera, time, noise, turn
        self.depth, self.backdrop, self.pose = evidence.depth, evidence.backdrop, evidence.fixed_pose
        self.metric = evidence.depth is not None
        self.grounded = support is not None
        self.level = _level_frame(_UPRIGHT if support is None else support, turn)
        grid = self.depth if self.metric else self.backdrop
        assert grid is not None
        self.shape: tuple[int, ...] = grid.shape
        self.cell = camera.width / grid.shape[1], camera.height / grid.shape[0]  # pixels

    def blur(self, depth: float) -> float:
        """The error of one depth sample, in metres."""
        return self.noise * depth * depth + 0.0005

    def to_optical(self, point: Point) -> np.ndarray:
        return (np.array(point) - self.level[:, 3]) @ self.level[:, :3]

    def project(self, point: Point) -> tuple[float, float, float]:
        """Column, row and depth of a point of the level frame."""
        x, y, z = self.to_optical(point).tolist()
        z = max(z, 1e-3)
        return self.camera.cx + self.camera.fx * x / z, self.camera.cy + self.camera.fy * y / z, z

    def cells_in(self, left: float, top: float, right: float, bottom: float) -> np.ndarray:
        """A map that is 1 in the cells that a box of pixels touches."""
        cells = np.zeros(self.shape, np.uint8)
        across, down = self.cell
        rows = slice(max(int(top / down), 0), max(math.ceil(bottom / down), 0))
        cells[rows, max(int(left / across), 0) : max(math.ceil(right / across), 0)] = 1
        return cells

    @cached_property
    def rise(self) -> np.ndarray:
        """For each cell, the height that its ray gains in a metre of depth."""
        camera, (a, b, c, _) = self.camera, self.level[2]
        x = ((np.arange(self.shape[1], dtype=np.float32) + 0.5) * self.cell[0] - 0.5 - camera.cx) / camera.fx
        y = ((np.arange(self.shape[0], dtype=np.float32) + 0.5) * self.cell[1] - 0.5 - camera.cy) / camera.fy
        return (a * x + (b * y + c)[:, None]).astype(np.float32)

    def floor_margin(self, depth: float) -> float:
        """How far above the support its own points may seem to be, at a depth."""
        return 2.2 * self.blur(depth) * abs(self.level[2, 3]) / depth + 0.5 * self.cell[1] * depth / self.camera.fy

    def hiding(self, depth: float, size: float, core: tuple[float, float]) -> np.ndarray:
        """The cells in which a thing of this depth and size (metres) could be, with `core` (pixels) of it unseen.

        A hole in the depth could hide it, and so could its own surface, if the detector missed it.
        """
        if self.depth is None:
            assert self.backdrop is not None
            cover = ~self.backdrop
        else:
            cover = self.depth < depth + 0.75 * size + 2.0 * self.blur(depth)
            if self.grounded:
                cover &= self.depth * self.rise + self.level[2, 3] > self.floor_margin(depth)
                cover |= self.depth == 0
        across, down = (max(round(pixels / cell), 1) for pixels, cell in zip(core, self.cell, strict=True))
        return cv2.erode(cover.view(np.uint8), np.ones((down, across), np.uint8))


def _level_frame(support: np.ndarray, turn: np.ndarray | None) -> np.ndarray:
    """(3, 4), from the optical frame."""
    a, b, c, height = support.tolist()
    x, y, z = (1.0, 0.0, 0.0) if turn is None else turn[0, :3].tolist()
    lean = a * x + b * y + c * z
    length = math.sqrt(max(1 - lean * lean, 1e-9))
    x, y, z = (x - lean * a) / length, (y - lean * b) / length, (z - lean * c) / length
    level = np.array([[x, y, z, 0.0], [b * z - c * y, c * x - a * z, a * y - b * x, 0.0], [a, b, c, height]])
    if turn is not None:
        level[:2, 3] = level[:2, :3] @ (turn[:3, 3] @ turn[:3, :3])
    return level

"""What real RGB-D cameras do beyond their noise.

The sizes were measured on the tables and floors of eight RealSense, Kinect and Xtion recordings, as standard
deviations of 1/z.
"""

import cv2
import numpy as np

from qqstr_ros.sim.sensor import blotches

_WARP = 0.001, 0.004  # 1/m: a smooth bend over the whole picture
_LEVELS = 0.15, 1.0  # of its noise, from a structured-light camera's to a D435's
_PATCHES = 0.0035  # 1/m: errors that stay where they are, about a thirtieth of the picture wide
_FATTENING = 0.006  # share of the picture's width by which near things spread over far ones, at most
_MISALIGNMENT = 0.004  # likewise, between depth and colour
_DARK = 40  # the grey level under which a surface often returns no depth, at most


class Faults:
    """One camera's own, which last from frame to frame. In half the cameras, depth lags colour by a frame."""

    def __init__(self, shape: tuple[int, int], rng: np.random.Generator) -> None:
        self.level = rng.uniform(*_LEVELS)
        self._bias = rng.uniform(*_WARP) * blotches(rng, shape, 3) + self.level * _PATCHES * blotches(rng, shape, 32)
        self._fray = blotches(rng, shape, 60)
        self._fattening = np.ones((1 + 2 * round(self.level * _FATTENING * shape[1]),) * 2, np.uint8)
        self._misalignment = np.c_[np.eye(2), rng.normal(0, _MISALIGNMENT / 2 * shape[1], 2)]
        self._dark = rng.uniform(0, _DARK)
        self._lags, self._rng = rng.random() < 0.5, rng
        self._last: np.ndarray | None = None

    def distort(self, depth: np.ndarray, color: np.ndarray) -> np.ndarray:
        """Metres to metres."""
        lagging, self._last = self._last if self._lags and self._last is not None else depth, depth
        nearness = np.divide(1, lagging, out=np.zeros_like(lagging), where=lagging > 0)
        fray = self._fray + 0.5 * blotches(self._rng, depth.shape, 60)
        spread = cv2.dilate(nearness, self._fattening)
        nearness = np.where((fray > -0.3) & (spread > 1.03 * nearness), spread, nearness)
        smooth = cv2.GaussianBlur(nearness, (0, 0), depth.shape[1] / 320)  # stereo matching rounds corners off
        nearness = np.where(abs(smooth - nearness) < 0.02 * nearness, smooth, nearness)
        nearness = cv2.warpAffine(nearness, self._misalignment, depth.shape[::-1], flags=cv2.INTER_NEAREST)
        known = (nearness > 0.05) & ~((color.max(axis=2) < self._dark) & (fray > -0.5))
        return np.divide(1, nearness + self._bias, out=np.zeros_like(depth), where=known)

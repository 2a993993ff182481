"""The large planes in a depth picture: the table or floor that things stand on, and the walls behind them.

A plane is fitted as 1/z = a x/z + b y/z + c. That is linear, and a stereo camera's noise is even in 1/z.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from qqstr_ros.perception.geometry.ground import BEYOND, FAINT, LOW, RAISED, classify, surface_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece

_STRIDE = 7  # working pixels between samples
_MOST_PLANES = 7
_LEAST_SHARE = 0.03  # of the samples
_TRIALS = np.random.default_rng(0).random((48, 5))  # fixed, so that a picture always gives the same planes
_WARP = 0.006  # no sensor is flatter than this share of the distance
_LEVEL = np.cos(np.radians(12))
_KEPT = np.cos(np.radians(30))
_LARGE = 0.08  # share of the samples
_STANDING = 0.015, 0.2  # metres from a plane
_UPRIGHT = 6.0  # odds
_LAYERS = 0.035  # metres between level planes that are one support

_Fit = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Surfaces:
    """Planes are (4,) in the optical frame: plane @ (x, y, z, 1) is the distance on the camera's side."""

    support: np.ndarray | None
    gravity: np.ndarray | None
    walls: np.ndarray  # (n, 4) large planes with nothing behind them
    noise: float  # standard deviation of 1/z, in 1/m
    reach: float  # metres of depth out to which the support was seen
    surface: np.ndarray  # metres by which the support lies above its plane, on a coarse grid

    def classify(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """What each working pixel shows, as `ground` names it, and its height above the support."""
        camera = view.camera
        x, y = (np.arange(camera.width) - camera.cx) / camera.fx, (np.arange(camera.height) - camera.cy) / camera.fy
        support = np.array([0.0, 0.0, 0.0, 1e3]) if self.support is None else self.support
        surface = cv2.resize(self.surface, camera.size)
        return classify(view.depth, x, y, support, surface, self.walls, self.noise, 1.3 * BEYOND * self.reach)

    def mark(self, view: View) -> None:
        kinds = self.classify(view)[0]
        view.raised, view.bare = kinds == RAISED, cv2.erode((kinds == LOW).view(np.uint8), np.ones((3, 3))) > 0

    def divide(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """The pixels that stand out from the support and the walls, and those of the support."""
        kinds = self.classify(view)[0]
        return kinds == RAISED, (kinds == LOW) | (kinds == FAINT)


class PlaneFinder:
    def __init__(self) -> None:
        self._reach = 0.0
        self._fits = np.empty((0, 3))
        self._last: Surfaces | None = None  # that had a support

    @property
    def _support(self) -> np.ndarray | None:
        return None if self._last is None else self._last.support

    def update(self, view: View, down: np.ndarray | None) -> Surfaces:
        """`down` is gravity's direction if something else tells it."""
        depth, camera = view.depth[_STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE], view.camera
        x = (np.arange(depth.shape[1]) * _STRIDE + _STRIDE // 2 - camera.cx) / camera.fx
        y = (np.arange(depth.shape[0]) * _STRIDE + _STRIDE // 2 - camera.cy) / camera.fy
        nearness = np.divide(1, depth, out=np.zeros(depth.shape), where=depth > 0)
        noise = _noise(nearness)
        rows, columns = np.nonzero(nearness)
        values = nearness[rows, columns]
        samples = np.array([x[columns], y[rows], values, 2.5 * noise + _WARP * values])  # the last is the tolerance
        self._fits, owners = _find_planes(samples, nearness, x, y, self._fits, _TRIALS)
        planes = _planes(self._fits)
        shares = np.bincount(owners, minlength=_MOST_PLANES)[: len(planes)] / nearness.size
        behind = (values - self._fits @ np.r_[samples[:2], [np.ones(len(values))]] < -3 * samples[3]).sum(axis=1)
        is_wall = (shares > 0.06) & (behind < 0.1 * shares * nearness.size)
        points = (np.r_[samples[:2], [np.ones(len(values))]] / values).T
        loose = points[np.r_[shares < _LARGE, np.ones(_MOST_PLANES + 1 - len(planes), bool)][owners]]
        if down is None and (covered := self._covered(planes, points)):
            return replace(covered, walls=planes[is_wall], noise=noise)
        chosen, certain = self._choose(
            planes, shares, down, self._up(planes, shares, behind / nearness.size, loose) if down is None else -down
        )
        if chosen is None:
            return Surfaces(None, down, planes[is_wall], noise, np.inf, np.zeros((1, 1), np.float32))
        level = planes[:, :3] @ planes[chosen, :3] > _LEVEL
        walls = planes[is_wall & ~level]
        # Mats and papers are planes of their own, and one support with the table under them.
        parts = level & (abs(planes[:, 3] - planes[chosen, 3]) < _LAYERS)
        parts &= shares > 0.15 * shares[chosen]
        support = planes[chosen]
        heights, grid = np.zeros(depth.shape, np.float32), np.full(depth.shape, _MOST_PLANES)
        heights[rows, columns], grid[rows, columns] = points @ support[:3] + support[3], owners
        layers = sorted((grid == part for part in np.flatnonzero(parts)), key=lambda own: heights[own].mean())
        distances = np.sort(points[np.isin(owners, np.flatnonzero(parts)), 2])
        self._reach = reach = max(float(distances[-1 - len(distances) // 50]), 0.995 * self._reach)
        gravity = -support[:3] if certain else None
        self._last = Surfaces(support, gravity, walls, noise, reach, surface_of(heights, layers))
        return self._last

    def _covered(self, planes: np.ndarray, points: np.ndarray) -> Surfaces | None:
        """The last support, if too little of it shows to be found anew, and all else is still above it."""
        if self._support is None or not len(points) or (planes[:, :3] @ self._support[:3] > _KEPT).any():
            return None
        heights = (points @ self._support[:3] + self._support[3]) / (2 * _WARP * points[:, 2])
        return self._last if (abs(heights) < 1).mean() > _LEAST_SHARE / 6 > (heights < -3).mean() else None

    def _up(self, planes: np.ndarray, shares: np.ndarray, behind: np.ndarray, loose: np.ndarray) -> np.ndarray | None:
        """With nothing to say which way is down, it is towards the large plane on which most things stand.

        Most cameras are upright, and a plane that has served as the support keeps serving. One that has much behind it
        is likelier the face of an object.
        """
        if not len(planes):
            return None
        heights = planes[:, :3] @ loose.T + planes[:, 3:]
        standing = ((heights > _STANDING[0]) & (heights < _STANDING[1])).sum(axis=1) + 10
        odds = np.where(planes[:, 1] < -0.35, _UPRIGHT, 1.0)
        if self._support is not None:
            is_kept = planes[:, :3] @ self._support[:3] > _KEPT
            cuts = behind > behind.min(where=is_kept, initial=1) + _LARGE  # through the scene, as a chair's back does
            odds = np.where(is_kept, _UPRIGHT**2, odds * ~cuts)
        return planes[(standing * shares * odds / (1 + behind / shares)).argmax(), :3]

    def _choose(
        self, planes: np.ndarray, shares: np.ndarray, down: np.ndarray | None, up: np.ndarray | None
    ) -> tuple[int | None, bool]:
        """The highest large level plane, and whether it is known to be level."""
        if up is None:
            return None, False
        # A plane that faces the camera is a table from above, or else a wall.
        level, certain = planes[:, :3] @ up > _LEVEL, down is not None or up[1] < -0.35 or up[2] > -0.8
        if not level.any():
            return None, False
        largest = np.where(level, shares, 0).argmax()
        level &= planes[:, :3] @ planes[largest, :3] > _LEVEL
        large = (shares > 0.2 * shares[largest]) & (shares > _LARGE)
        if self._support is not None:
            large |= abs(planes[:, 3] / self._support[3] - 1) < 0.08
        # A table is far above the floor, where the lid of a box is not far above the table.
        level &= (large & (planes[:, 3] < 0.7 * planes[largest, 3])) | (np.arange(len(planes)) == largest)
        return int(np.where(level, planes[:, 3], np.inf).argmin()), bool(certain)


def _noise(nearness: np.ndarray) -> float:
    """From second differences, which are zero on any plane."""
    left, middle, right = nearness[:, :-2], nearness[:, 1:-1], nearness[:, 2:]
    bends = abs(left - 2 * middle + right)[left * middle * right > 0]
    return float(np.partition(bends, len(bends) // 2)[len(bends) // 2] / (0.6745 * np.sqrt(6))) if len(bends) else 0.0


def _planes(fits: np.ndarray) -> np.ndarray:
    return np.c_[-fits, np.ones(len(fits))] / np.linalg.norm(fits, axis=1, keepdims=True)


@kernel
def _find_planes(
    samples: np.ndarray, nearness: np.ndarray, x: np.ndarray, y: np.ndarray, last: np.ndarray, trials: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take planes out one by one, by RANSAC: their fits, and each sample's plane, or _MOST_PLANES."""
    fits, owners = np.zeros((_MOST_PLANES, 3)), np.full(samples.shape[1], _MOST_PLANES)
    rest, least = np.arange(samples.shape[1]), max(_LEAST_SHARE * nearness.size, 8)
    for plane in range(_MOST_PLANES):
        if len(rest) < least:
            return fits[:plane], owners
        a, b, c = _refit(samples, rest, _refit(samples, rest, _best_trial(samples, rest, nearness, x, y, last, trials)))
        left = 0
        for index in rest:
            if _weight(samples, int(index), (a, b, c)) > 0:
                owners[index] = plane
            else:
                rest[left] = index
                left += 1
        if len(rest) - left < least:
            return fits[:plane], owners
        fits[plane, 0], fits[plane, 1], fits[plane, 2], rest = a, b, c, rest[:left]
    return fits[:_MOST_PLANES], owners


@piece
def _weight(samples: np.ndarray, index: int, fit: _Fit) -> float:
    """1 - (miss / tolerance)², or 0 for an outlier."""
    miss = (samples[2, index] - fit[0] * samples[0, index] - fit[1] * samples[1, index] - fit[2]) / samples[3, index]
    return 1 - miss * miss if abs(miss) < 1 else 0.0


@piece
def _best_trial(
    samples: np.ndarray,
    rest: np.ndarray,
    nearness: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    last: np.ndarray,
    trials: np.ndarray,
) -> _Fit:
    """The best of the last frame's planes, and of planes through a sample and two others beside and below it."""
    best, best_score = (0.0, 0.0, 1.0), 0.0
    for trial in range(len(last) + len(trials)):
        if trial < len(last):
            fit = last[trial, 0], last[trial, 1], last[trial, 2]
        else:
            draw = trials[trial - len(last)]
            index = rest[int(draw[0] * len(rest))]
            u, v, value = samples[0, index], samples[1, index], samples[2, index]
            column, row = _beside(x, u, int(2 + 8 * draw[1]), draw[3]), _beside(y, v, int(1 + 5 * draw[2]), draw[4])
            a = (nearness[_beside(y, v, 0, 0.0), column] - value) / (x[column] - u)
            b = (nearness[row, _beside(x, u, 0, 0.0)] - value) / (y[row] - v)
            fit = a, b, value - a * u - b * v
        score = 0.0
        for place in range(0, len(rest), 2):
            score += _weight(samples, rest[place], fit)
        if score > best_score:
            best, best_score = fit, score
    return best


@piece
def _beside(grid: np.ndarray, value: float, steps: int, draw: float) -> int:
    """The index so many steps to one side of a value of an even grid."""
    index = round((value - grid[0]) / max(grid[-1] - grid[0], 1e-9) * (len(grid) - 1))
    return min(max(index + (steps if draw < 0.5 else -steps), 0), len(grid) - 1)


@piece
def _refit(samples: np.ndarray, rest: np.ndarray, fit: _Fit) -> _Fit:
    """Weighted least squares on the inliers."""
    n = x = y = w = xx = xy = yy = xw = yw = 0.0
    for index in rest:
        weight, u, v, value = _weight(samples, index, fit), samples[0, index], samples[1, index], samples[2, index]
        n, x, y, w = n + weight, x + weight * u, y + weight * v, w + weight * value
        xx, xy, yy = xx + weight * u * u, xy + weight * u * v, yy + weight * v * v
        xw, yw = xw + weight * u * value, yw + weight * v * value
    xx, xy, yy, xw, yw = xx - x * x / n, xy - x * y / n, yy - y * y / n, xw - x * w / n, yw - y * w / n
    determinant = xx * yy - xy * xy
    if not determinant > 1e-12:
        return fit
    a, b = (xw * yy - yw * xy) / determinant, (yw * xx - xw * xy) / determinant
    return a, b, (w - a * x - b * y) / n

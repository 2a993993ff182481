"""The large planes in a depth picture: the table or floor that things stand on, and the walls behind them.

A plane is fitted as 1/z = a x/z + b y/z + c. That is linear, and a stereo camera's noise is even in 1/z.
"""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece

_STRIDE = 7  # working pixels between samples
_MOST_PLANES = 7
_LEAST_SHARE = 0.03  # of the samples
_TRIALS = np.random.default_rng(0).random((48, 5))  # fixed, so that a picture always gives the same planes
_WARP = 0.006  # no sensor is flatter than this share of the distance
_LEVEL = np.cos(np.radians(12))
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
    roughness: float  # metres, one standard deviation, by which a support of several layers is not flat


class PlaneFinder:
    def __init__(self) -> None:
        self._reach = self._roughness = 0.0
        self._fits = np.empty((0, 3))
        self._support: np.ndarray | None = None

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
        chosen, certain = self._choose(planes, shares, down)
        if chosen is None:
            return Surfaces(None, down, planes[is_wall], noise, np.inf, 0.0)
        level = planes[:, :3] @ planes[chosen, :3] > _LEVEL
        walls = planes[is_wall & ~level]
        # Mats and papers are planes of their own, and one support with the table under them.
        parts = level & (abs(planes[:, 3] - planes[chosen, 3]) < _LAYERS)
        parts &= shares > 0.15 * shares[chosen]
        points = (np.r_[samples[:2], [np.ones(len(values))]] / values)[:, np.isin(owners, np.flatnonzero(parts))].T
        support, roughness = planes[chosen], 0.0
        if parts.sum() > 1:
            support = _planes(np.linalg.lstsq(points, np.ones(len(points)), rcond=None)[0][None])[0]
            roughness = float((points @ support[:3] + support[3]).std())
        self._support, self._roughness = support, max(roughness, 0.98 * self._roughness)
        self._reach = reach = max(float(np.sort(points[:, 2])[-1 - len(points) // 50]), 0.995 * self._reach)
        return Surfaces(support, -support[:3] if certain else None, walls, noise, reach, self._roughness)

    def _choose(self, planes: np.ndarray, shares: np.ndarray, down: np.ndarray | None) -> tuple[int | None, bool]:
        """The highest large level plane, and whether it is known to be level."""
        certain = True
        level = planes[:, 1] < -0.35 if down is None else planes[:, :3] @ down < -_LEVEL
        if down is None and not level.any() and (self._support is None or self._support[1] >= -0.35):
            level, certain = planes[:, 2] < -0.8, False  # a table from above, or else a wall
        if not level.any():
            return None, False
        largest = np.where(level, shares, 0).argmax()
        level &= planes[:, :3] @ planes[largest, :3] > _LEVEL
        large = (shares > 0.2 * shares[largest]) & (shares > 0.08)
        if self._support is not None:
            large |= abs(planes[:, 3] / self._support[3] - 1) < 0.08
        # A table is far above the floor, where the lid of a box is not far above the table.
        level &= (large & (planes[:, 3] < 0.7 * planes[largest, 3])) | (np.arange(len(planes)) == largest)
        return int(np.where(level, planes[:, 3], np.inf).argmin()), certain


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
            if _weight(samples, index, (a, b, c)) > 0:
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

"""The large planes in a depth picture: the table or floor that things stand on, and the walls behind them.

A plane is fitted as 1/z = a x/z + b y/z + c. That is linear, and a stereo camera's noise is even in 1/z.
"""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel

_STRIDE = 7  # working pixels between samples
_MOST_PLANES = 5
_LEAST_SHARE = 0.03  # of the samples
_TRIALS = np.random.default_rng(0).random((48, 5))  # fixed, so that a picture always gives the same planes
_WARP = 0.006  # no sensor is flatter than this share of the distance
_LEVEL = np.cos(np.radians(12))


@dataclass(frozen=True, slots=True)
class Surfaces:
    """Planes are (4,) in the optical frame: plane @ (x, y, z, 1) is the distance on the camera's side."""

    support: np.ndarray | None
    gravity: np.ndarray | None
    walls: np.ndarray  # (n, 4) large planes with nothing behind them
    noise: float  # standard deviation of 1/z, in 1/m
    reach: float  # metres of depth out to which the support was seen


class PlaneFinder:
    def __init__(self) -> None:
        self._fits = np.empty((0, 3))
        self._support: np.ndarray | None = None

    def update(self, view: View, down: np.ndarray | None) -> Surfaces:
        """`down` is gravity's direction if something else tells it."""
        depth, camera = view.depth[_STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE], view.camera
        x = (np.arange(depth.shape[1]) * _STRIDE + _STRIDE // 2 - camera.cx) / camera.fx
        y = (np.arange(depth.shape[0]) * _STRIDE + _STRIDE // 2 - camera.cy) / camera.fy
        nearness = np.divide(1, depth, out=np.zeros(depth.shape), where=depth > 0)
        noise = _noise(nearness)
        self._fits, shares, behind, reaches = _find_planes(nearness, x, y, noise, self._fits, _TRIALS)
        planes = np.c_[-self._fits, np.ones(len(shares))] / np.linalg.norm(self._fits, axis=1, keepdims=True)
        chosen, certain = self._choose(planes, shares, down)
        is_wall = (shares > 0.06) & (behind < 0.1 * shares) & (np.arange(len(shares)) != chosen)
        if chosen is None:
            return Surfaces(None, down, planes[is_wall], noise, np.inf)
        self._support = support = planes[chosen]
        return Surfaces(support, -support[:3] if certain else None, planes[is_wall], noise, reaches[chosen])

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
        held = np.zeros(len(planes), bool)
        if self._support is not None:
            held = abs(planes[:, 3] / self._support[3] - 1) < 0.08
        # A table is far above the floor, where the lid of a box is not far above the table.
        raised = (planes[:, 3] < 0.7 * planes[largest, 3]) & (shares > 0.2 * shares[largest])
        level &= (raised & (shares > 0.08)) | held | (np.arange(len(planes)) == largest)
        return int(np.where(level, planes[:, 3], np.inf).argmin()), certain


@kernel
def _noise(nearness: np.ndarray) -> float:
    """From second differences, which are zero on any plane."""
    bends = [0.0]
    for row in nearness:
        for x in range(1, len(row) - 1):
            if min(row[x - 1], row[x], row[x + 1]) > 0:
                bends.append(abs(row[x - 1] - 2 * row[x] + row[x + 1]))
    return float(np.median(np.array(bends))) / (0.6745 * np.sqrt(6))


@kernel
def _find_planes(
    nearness: np.ndarray, x: np.ndarray, y: np.ndarray, noise: float, last: np.ndarray, trials: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Take planes out one by one, by RANSAC: each one's fit, the shares of samples on and behind it, and its reach."""
    rows, columns = np.nonzero(nearness)
    samples = np.empty((4, len(rows)))  # x/z, y/z, 1/z, tolerance
    for index in range(len(rows)):
        value = nearness[rows[index], columns[index]]
        samples[0, index], samples[1, index] = x[columns[index]], y[rows[index]]
        samples[2, index], samples[3, index] = value, 2.5 * noise + _WARP * value
    fits, figures = np.zeros((_MOST_PLANES, 3)), np.zeros((3, _MOST_PLANES))
    rest, count = samples, 0
    while count < _MOST_PLANES and rest.shape[1] > max(_LEAST_SHARE * nearness.size, 8):
        fit = _best_trial(rest, nearness, x, y, last, trials)
        for _ in range(2):
            fit = _refit(rest, fit)
        on = np.abs(_residuals(rest, fit)) < 1
        if on.sum() < max(_LEAST_SHARE * nearness.size, 8):
            break
        fits[count] = fit
        figures[0, count] = on.sum() / nearness.size
        figures[1, count] = (_residuals(samples, fit) < -3).sum() / nearness.size
        figures[2, count] = 1 / np.sort(rest[2][on])[on.sum() // 50]
        rest, count = np.ascontiguousarray(rest[:, ~on]), count + 1
    return fits[:count], figures[0, :count], figures[1, :count], figures[2, :count]


@kernel
def _residuals(samples: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """In tolerances; positive in front of the plane."""
    return (samples[2] - fit[0] * samples[0] - fit[1] * samples[1] - fit[2]) / samples[3]


@kernel
def _best_trial(
    samples: np.ndarray, nearness: np.ndarray, x: np.ndarray, y: np.ndarray, last: np.ndarray, trials: np.ndarray
) -> np.ndarray:
    """The best of the last frame's planes, and of planes through a sample and two others beside and below it."""
    best, best_score = np.array([0.0, 0.0, 1.0]), -1.0
    for trial in range(len(last) + len(trials)):
        if trial < len(last):
            a, b, c = last[trial]
        else:
            pick, across, down, left, up = trials[trial - len(last)]
            u, v, value = samples[:3, int(pick * samples.shape[1])]
            column, row = np.searchsorted(x, u), np.searchsorted(y, v)
            other_column = min(max(column + int(2 + 8 * across) * (-1 if left < 0.5 else 1), 0), len(x) - 1)
            other_row = min(max(row + int(1 + 5 * down) * (-1 if up < 0.5 else 1), 0), len(y) - 1)
            a = (nearness[row, other_column] - value) / (x[other_column] - u)
            b = (nearness[other_row, column] - value) / (y[other_row] - v)
            c = value - a * u - b * v
        score = 0.0
        for index in range(0, samples.shape[1], 2):
            miss = (samples[2, index] - a * samples[0, index] - b * samples[1, index] - c) / samples[3, index]
            score += max(1 - miss * miss, 0.0)
        if score > best_score:
            best[0], best[1], best[2], best_score = a, b, c, score
    return best


@kernel
def _refit(samples: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """Weighted least squares on the inliers."""
    weights = np.maximum(1 - _residuals(samples, fit) ** 2, 0.0)
    total = weights.sum()
    mean_x, mean_y = (weights * samples[0]).sum() / total, (weights * samples[1]).sum() / total
    mean = (weights * samples[2]).sum() / total
    xx = xy = yy = xw = yw = 0.0
    for index in np.flatnonzero(weights):
        u, v, w = samples[0, index] - mean_x, samples[1, index] - mean_y, samples[2, index] - mean
        weight = weights[index]
        xx, xy, yy = xx + weight * u * u, xy + weight * u * v, yy + weight * v * v
        xw, yw = xw + weight * u * w, yw + weight * v * w
    determinant = xx * yy - xy * xy
    if not determinant > 1e-12:
        return fit
    a, b = (xw * yy - yw * xy) / determinant, (yw * xx - xw * xy) / determinant
    return np.array([a, b, mean - a * mean_x - b * mean_y])

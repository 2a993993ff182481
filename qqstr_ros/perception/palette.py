"""The colours that tell an object from its surroundings."""

import cv2
import numpy as np

from qqstr_ros.scene.compiled import kernel

_BINS = 8, 32, 32  # of L, a and b
_LEAK = np.array([0.2, 1, 0.2])
_RANGES = 0, 256, 0, 256, 0, 256


def _histogram(lab: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """Smoothed, the more along lightness, which shade changes; it sums to one."""
    counts = cv2.calcHist([lab], [0, 1, 2], mask, _BINS, _RANGES)
    counts = cv2.sepFilter2D(counts.reshape(-1, _BINS[2]), -1, _LEAK, _LEAK).reshape(_BINS[0], -1)
    counts = cv2.sepFilter2D(counts, -1, np.ones(1), np.array([0.4, 1, 0.4])).reshape(_BINS)
    return counts / max(counts.sum(), 1)


def window(box: np.ndarray, margin: float = 0.0) -> tuple[slice, slice]:
    """The rows and columns of a box that has grown by a share of its size on each side."""
    low, high = np.rint([box[:2] - margin * box[2:], box[:2] + (1 + margin) * box[2:]]).clip(0).astype(int)
    return np.s_[low[1] : high[1], low[0] : high[0]]


@kernel
def _look_up(table: np.ndarray, lab: np.ndarray) -> np.ndarray:
    values = np.empty(lab.shape[:2], np.float32)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            values[y, x] = table[lab[y, x, 0] >> 5, lab[y, x, 1] >> 3, lab[y, x, 2] >> 3]
    return values


class Palette:
    def __init__(self, lab: np.ndarray, box: np.ndarray) -> None:
        self._inside, self._around = self._measure(lab, box)
        self._first = self._inside
        self._tabulate()

    def learn(self, lab: np.ndarray, box: np.ndarray, rate: float) -> None:
        """The first view always keeps half the say."""
        inside, around = self._measure(lab, box)
        self._inside = self._inside + rate * ((inside + self._first) / 2 - self._inside)
        self._around = self._around + rate * (around - self._around)
        self._tabulate()

    def belief(self, lab: np.ndarray) -> np.ndarray:
        """For each pixel, how surely its colour is the object's."""
        return _look_up(self._table, lab)

    def likeness(self, lab: np.ndarray, box: np.ndarray) -> float:
        """How much of the object's own colours the box holds, in their proportions, and its surroundings do not."""
        inside, around = self._measure(lab, box)
        own = self._table**2
        expected = (own * self._inside).sum() + 1e-6
        held = (own * np.sqrt(inside * self._inside)).sum() / expected
        return float(min(held, 1) - 1.5 * max((own * (around - self._around)).sum(), 0) / expected)

    def _tabulate(self) -> None:
        self._table = self._inside / (self._inside + 2 * self._around + 3e-4)

    @staticmethod
    def _measure(lab: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = window(box, 0.6)
        near = lab[rows, columns]
        if not near.size:
            return np.zeros(_BINS, np.float32), np.zeros(_BINS, np.float32)
        local = box - (columns.start, rows.start, 0, 0)
        inside, around = np.zeros(near.shape[:2], np.uint8), np.ones(near.shape[:2], np.uint8)
        cv2.ellipse(inside, (tuple(local[:2] + local[2:] / 2 - 0.5), tuple(0.95 * local[2:]), 0), (1,), -1)
        around[window(local, 0.06)] = 0
        return _histogram(near, inside), _histogram(near, around)

"""The colours that tell an object from its surroundings."""

import cv2
import numpy as np

_BINS = 8, 32, 32  # of L, a and b
_RANGES = 0, 256, 0, 256, 0, 256


def histogram(lab: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """Smoothed, the more along lightness, which shade changes; it sums to one."""
    counts = cv2.calcHist([lab], [0, 1, 2], mask, _BINS, _RANGES)
    for axis, leak in enumerate((0.4, 0.2, 0.2)):
        padded = np.pad(counts.swapaxes(0, axis), ((1, 1), (0, 0), (0, 0)))
        counts = (padded[1:-1] + leak * (padded[2:] + padded[:-2])).swapaxes(0, axis)
    return counts / max(counts.sum(), 1)


def window(box: np.ndarray, margin: float = 0.0) -> tuple[slice, slice]:
    """The rows and columns of a box that has grown by a share of its size on each side."""
    low, high = np.rint([box[:2] - margin * box[2:], box[:2] + (1 + margin) * box[2:]]).clip(0).astype(int)
    return np.s_[low[1] : high[1], low[0] : high[0]]


def bins_of(lab: np.ndarray) -> np.ndarray:
    """Each pixel's place in a flattened histogram."""
    return cv2.transform((lab >> 3 & np.uint8((28, 31, 31))).astype(np.uint16), np.array([[256.0, 32.0, 1.0]]))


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

    def belief(self, bins: np.ndarray) -> np.ndarray:
        """For each pixel of `bins_of`, how surely its colour is the object's."""
        return self._table.take(bins)

    def likeness(self, lab: np.ndarray, box: np.ndarray) -> float:
        """How much of the object's own colours the box holds, in their proportions, and its surroundings do not."""
        inside, around = self._measure(lab, box)
        own = self._table.reshape(_BINS) ** 2
        expected = (own * self._inside).sum() + 1e-6
        held = (own * np.sqrt(inside * self._inside)).sum() / expected
        return float(min(held, 1) - 1.5 * max((own * (around - self._around)).sum(), 0) / expected)

    def _tabulate(self) -> None:
        self._table = (self._inside / (self._inside + 2 * self._around + 3e-4)).ravel()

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
        return histogram(near, inside), histogram(near, around)

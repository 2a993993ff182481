"""Holds back regions until they have lasted, the longer the more such regions have come and gone there."""

import numpy as np

from qqstr_ros.perception.regions import Regions

_CELL = 16  # working pixels
_BRIEF = 0.6  # seconds: a region that ends sooner was a flicker
_MEMORY = 6.0  # seconds
_WAIT = 0.25  # seconds for each recent flicker in its place
_LONGEST_WAIT = 1.0


class Steadiness:
    def __init__(self) -> None:
        self._flickers: np.ndarray | None = None  # by cell
        self._time = 0.0
        self._ages, self._cells = np.zeros(1), np.zeros((1, 2), int)  # by the last frame's regions
        self._candidates, self._reported = np.zeros((2, 1), bool)

    def update(self, regions: Regions, candidates: np.ndarray, time: float) -> np.ndarray:
        """Which of the candidates to report."""
        elapsed, self._time = time - self._time, time
        if self._flickers is None:
            self._flickers, elapsed = np.zeros(np.floor_divide(regions.picture.shape, _CELL) + 3), 0.0
        self._flickers *= np.exp(-elapsed / _MEMORY)
        ended = self._candidates & (self._ages < _BRIEF)
        ended[regions.origins[candidates]] = False
        for row, column in self._cells[ended]:
            self._flickers[row : row + 3, column : column + 3] += 1
        lasted = self._candidates[regions.origins]
        self._ages = np.where(lasted, self._ages[regions.origins] + elapsed, 0.0)
        self._cells = (regions.boxes[:, 1::-1] + regions.boxes[:, :1:-1] // 2) // _CELL
        rows, columns = self._cells.T + 1
        waits = np.minimum(_WAIT * (self._flickers[rows, columns] - 1), _LONGEST_WAIT)
        self._candidates = candidates
        self._reported = candidates & (self._reported[regions.origins] | (self._ages >= waits))
        return self._reported

"""Arrays of records for each frame's results."""

import numpy as np

_BLOCK = 256  # records; a result that is kept keeps its block alive


class Stock:
    """Cuts them from larger blocks, as making a structured array costs as much as filling a small one."""

    def __init__(self, kind: np.dtype) -> None:
        self._block, self._used = np.empty(0, kind), 0

    def take(self, count: int) -> np.ndarray:
        start, end = self._used, self._used + count
        if end > len(self._block):
            self._block, start, end = np.empty(max(count, _BLOCK), self._block.dtype), 0, count
        self._used = end
        return self._block[start:end]

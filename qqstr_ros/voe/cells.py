"""Sets of places, as maps of the picture's coarse cells that are 1 where a thing may be."""

import cv2
import numpy as np


def shifted(cells: np.ndarray, across: float, down: float) -> np.ndarray:
    move = np.array([[1.0, 0.0, round(across)], [0.0, 1.0, round(down)]])
    return cv2.warpAffine(cells, move, cells.shape[::-1], flags=cv2.INTER_NEAREST)


def spread(cells: np.ndarray, left: int, up: int, right: int, down: int) -> np.ndarray:
    return cv2.dilate(cells, np.ones((up + down + 1, left + right + 1), np.uint8), anchor=(right, down))
